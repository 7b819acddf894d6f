package dev.weft.tests.fuzz;

/** Constants, among them those at which an operation changes its behaviour. */
final class Literals {
  private static final String[] INTS =
      split(
          "0 -1 1 31 32 33 63 64 127 128 255 256 -128 -129 32767 32768 65535 65536 16777217 46341"
              + " 0x40000000 0x55555555 0x7ffffffe 0x80000001 Integer.MIN_VALUE Integer.MAX_VALUE");
  private static final String[] LONGS =
      split(
          "0L -1L 63L 64L 0x7fffffffL 0x80000000L 0xffffffffL 0x100000000L -0x80000001L"
              + " 0x20000000000001L 0x4000004000000001L Long.MIN_VALUE Long.MAX_VALUE");
  private static final String[] FLOATS =
      split(
          "0f -0f 1f -1f 0.5f -0.5f 2.5f 0.49999997f 8388607.5f 0x1p24f 0x1p31f -0x1p31f 0x1p63f"
              + " 1e30f 1e-30f Float.MIN_VALUE Float.MIN_NORMAL Float.MAX_VALUE Float.NaN"
              + " Float.POSITIVE_INFINITY Float.NEGATIVE_INFINITY");
  private static final String[] DOUBLES =
      split(
          "0d -0d 1d -1d 0.5 -0.5 2.5 0.49999999999999994 2147483647.5 -2147483648.5 0x1p52 0x1p63"
              + " -0x1p63 1e300 1e-300 1e-40 Double.MIN_VALUE Double.MAX_VALUE Double.NaN"
              + " Double.POSITIVE_INFINITY Double.NEGATIVE_INFINITY");

  private final Dice dice;

  /** The share of edge values, in percent. With many, most floats end as NaN and hide the rest. */
  final int edges;

  Literals(Dice dice) {
    this.dice = dice;
    edges = dice.pick(0, 3, 10, 10, 35);
  }

  private static String[] split(String words) {
    return words.split(" ", -1);
  }

  String of(Type type) {
    boolean edge = dice.chance(edges);
    String text =
        switch (type.code()) {
          case 'I' -> edge ? dice.pick(INTS) : Integer.toString((int) whole());
          case 'L' -> edge ? dice.pick(LONGS) : whole() + "L";
          case 'F' -> edge ? dice.pick(FLOATS) : (float) fraction() + "f";
          case 'D' -> edge ? dice.pick(DOUBLES) : Double.toString(fraction());
          case 'Z' -> dice.pick("true", "false");
          case 'B', 'S', 'C' -> "((" + type.name() + ") " + of(Type.INT) + ")";
          case 'E' -> dice.pick("Color.RED", "Color.GREEN", "Color.BLUE", "Color.GREY");
          case 'U' -> dice.pick("\"\"", "\"up\"", "\"down\"", "\"Aa\"", "\"BB\"");
          default -> type.simplest();
        };
    return text.startsWith("-") ? "(" + text + ")" : text;
  }

  String divisor() {
    return dice.pick(
        "1", "(-1)", "2", "3", "4", "5", "7", "8", "(-8)", "10", "(-3)", "16", "641", "0x80000000");
  }

  private long whole() {
    return dice.chance(85) ? dice.between(-4, 17) : dice.bits() >> dice.between(0, 56);
  }

  private double fraction() {
    return dice.between(-40, 60) / (double) dice.pick(1, 4, 10, 7);
  }
}
