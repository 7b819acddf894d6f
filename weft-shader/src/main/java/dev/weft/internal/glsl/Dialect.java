package dev.weft.internal.glsl;

/**
 * What differs between the GLSL of two drivers.
 *
 * @param preamble the version, and the extensions for all that the device's abilities claim
 * @param doublePreamble what follows that in a shader that has doubles
 * @param software whether it is one of Mesa's software drivers, whose faults are worked round
 */
public record Dialect(String preamble, String doublePreamble, boolean software) {
  /** The dialect of the device with this name. */
  public static Dialect of(String name, String preamble, String doublePreamble) {
    return new Dialect(preamble, doublePreamble, name.contains("llvmpipe"));
  }
}
