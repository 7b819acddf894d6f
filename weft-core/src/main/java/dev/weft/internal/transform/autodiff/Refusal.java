package dev.weft.internal.transform.autodiff;

/**
 * Why a launch has no derivative.
 *
 * @param site the place in the user's code, or -1 for the launch itself
 * @param leak whether a value would leave for the host, rather than be lost in the kernel
 * @param reason it ends with a remedy
 */
public record Refusal(int site, boolean leak, String reason) {
  static Refusal bits(int site) {
    return new Refusal(
        site,
        false,
        "this line reads the bits of a number that depends on a watched field, and a gradient"
            + " cannot follow them; use arithmetic, or give the launch a rule with custom");
  }

  static Refusal packed(int site) {
    return new Refusal(
        site,
        false,
        "this line stores a number that depends on a watched field in a Quant field or one with a background, which"
            + " would lose its gradient; use a Float field without one, or launch it inside constant");
  }

  static Refusal atomic(int site) {
    return new Refusal(
        site,
        false,
        "this atomic works on a number that depends on a watched field, and its result depends on"
            + " the order of the iterations, so it has no gradient; use add, min or max, and read"
            + " the cell in a later launch");
  }

  static Refusal mixedExtremes(int site) {
    return new Refusal(
        site,
        false,
        "the gradient of an atomic min or max needs the launch to do nothing else to that field;"
            + " split the launch in two");
  }

  static Refusal secondOfExtreme(int site) {
    return new Refusal(
        site,
        false,
        "an atomic min or max has no second derivative; use Math.min or Math.max in a loop, or a smooth maximum made of adds");
  }

  static Refusal secondOfFunction() {
    return new Refusal(
        -1,
        true,
        "This kernel takes svd or symmetricEigen of a matrix that depends on a watched field, and"
            + " they have no second derivative; use polar, or invariants such as the determinant");
  }

  static Refusal leak(int site, String route) {
    return new Refusal(
        site,
        true,
        route
            + " depends on a watched field, and its gradient would be cut; keep it in a field, or"
            + " launch the kernel inside constant");
  }
}
