package dev.weft.internal.back.glsl;

/**
 * What differs between the GLSL of two drivers.
 *
 * @param preamble the version, and the extensions for all that the device's abilities claim
 * @param doublePreamble what follows that in a shader that has doubles
 * @param aliased the qualifier of a buffer that is also bound as another type
 * @param software whether it is one of Mesa's software drivers, whose faults are worked round
 */
public record Dialect(String preamble, String doublePreamble, String aliased, boolean software) {
  /** The dialect of the device with this name. */
  public static Dialect of(String name, String preamble, String doublePreamble, String aliased) {
    return new Dialect(preamble, doublePreamble, aliased, name.contains("llvmpipe"));
  }
}
