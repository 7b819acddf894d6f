package dev.weft.internal.back.glsl;

/**
 * What differs between the GLSL of two drivers.
 *
 * @param preamble the version, and the extensions for all that the device's abilities claim
 * @param doublePreamble what follows that in a shader that has doubles
 */
public record Dialect(Api api, Flavour flavour, String preamble, String doublePreamble) {
  /** Who takes the shader. */
  public enum Api {
    VULKAN,
    OPENGL
  }

  /** Whose faults are worked round. */
  public enum Flavour {
    /** Nobody's. */
    CARD,
    /** Those of Mesa's software drivers. */
    SOFTWARE,
    /** Those of MoltenVK, which has SPIRV-Cross translate shaders to Metal's language. */
    METAL;

    /** The flavour for a device that is not Metal's, by its name. */
    public static Flavour of(String device) {
      return device.contains("llvmpipe") ? SOFTWARE : CARD;
    }
  }

  public Dialect with(Flavour other) {
    return new Dialect(api, other, preamble, doublePreamble);
  }

  public boolean software() {
    return flavour == Flavour.SOFTWARE;
  }

  boolean metal() {
    return flavour == Flavour.METAL;
  }

  /**
   * The qualifier without which a driver may fuse and reorder floating-point operations, and
   * compare as if there were no NaN. For Metal it would make each operation a call that is not
   * optimised, and a product's zero positive. There, fast maths is turned off instead, and {@link
   * Expressions#unfusableProduct} stops the fusing.
   */
  String precise() {
    return metal() ? "" : "precise ";
  }
}
