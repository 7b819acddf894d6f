package dev.weft.tests.fuzz;

/**
 * A way in which a program went wrong.
 *
 * @param kind what a smaller program must also show to count as the same failure
 * @param oneByOne whether it showed when each iteration was launched by itself
 */
record Failure(String device, String kind, boolean oneByOne, String detail) {
  /** The program itself is at fault, not a device. */
  static final String INVALID = "invalid program";

  static final String HANG = "hang";

  /** One line. */
  String summary() {
    String line = detail.lines().findFirst().orElse("");
    return "%s on %s%s: %s"
        .formatted(
            kind,
            device,
            oneByOne ? ", one iteration a launch" : "",
            line.length() > 300 ? line.substring(0, 300) + "..." : line);
  }
}
