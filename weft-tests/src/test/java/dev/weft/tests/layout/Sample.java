package dev.weft.tests.layout;

import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.IVec2;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;

/**
 * An element type for random trees, with values whose sums are exact in any order.
 *
 * @param packing null for a plain type
 * @param make a value that the type holds exactly, for a small number; zero for zero
 * @param plus null for a type without arithmetic
 */
record Sample<T>(Class<T> type, Quant<T> packing, IntFunction<T> make, BinaryOperator<T> plus) {
  enum Phase {
    SOLID,
    LIQUID,
    GAS
  }

  record Padded(byte small, double wide, short middle) {}

  record Tagged(Phase phase, boolean wet, char letter, Vec2 at) {}

  /** Larger than a cache line. */
  record Wide(Padded a, Padded b, Padded c, long last) {}

  static final List<Sample<?>> ALL =
      List.of(
          plain(Integer.class, n -> n * 0x3779B9B1, Integer::sum),
          plain(Long.class, n -> n * 0x3779B97F4A7C15L, Long::sum),
          plain(Float.class, n -> n / 4f, Float::sum),
          plain(Double.class, n -> n / 8.0, Double::sum),
          plain(Byte.class, n -> (byte) (n * 37), (a, b) -> (byte) (a + b)),
          plain(Short.class, n -> (short) (n * 9973), (a, b) -> (short) (a + b)),
          plain(Boolean.class, n -> n % 3 != 0, null),
          plain(Phase.class, Sample::phase, null),
          plain(Vec3.class, n -> new Vec3(n, -n, n / 2f), (a, b) -> a.add(b)),
          plain(Padded.class, Sample::padded, Sample::add),
          plain(
              Tagged.class, n -> new Tagged(phase(n), n % 2 != 0, (char) n, new Vec2(n, -n)), null),
          plain(Wide.class, n -> new Wide(padded(n), padded(-n), padded(2 * n), n), null),
          unsigned(1),
          unsigned(3),
          unsigned(32),
          signed(4),
          signed(13),
          signed(31),
          packed(Quant.half(), n -> (float) n, Float::sum),
          packed(Quant.floating(6, 12), n -> n / 2f, Float::sum),
          packed(Quant.fixed(15, 2048), n -> n / 8f, Float::sum),
          packed(
              Quant.signed(7).each(IVec2.class),
              n -> new IVec2(wrap(n, 7), wrap(5 * n, 7)),
              (a, b) -> new IVec2(wrap(a.x() + b.x(), 7), wrap(a.y() + b.y(), 7))),
          packed(
              Quant.sharedExponent(Vec3.class, 5, 14),
              n -> new Vec3(n, -n, 2 * n),
              (a, b) -> a.add(b)));

  private static <T> Sample<T> plain(Class<T> type, IntFunction<T> make, BinaryOperator<T> plus) {
    return new Sample<>(type, null, make, plus);
  }

  private static <T> Sample<T> packed(Quant<T> type, IntFunction<T> make, BinaryOperator<T> plus) {
    return new Sample<>(type.type(), type, make, plus);
  }

  private static Sample<Integer> unsigned(int bits) {
    int mask = -1 >>> (32 - bits);
    return packed(Quant.unsigned(bits), n -> n & mask, (a, b) -> (a + b) & mask);
  }

  private static Sample<Integer> signed(int bits) {
    return packed(Quant.signed(bits), n -> wrap(n * 1_000_003, bits), (a, b) -> wrap(a + b, bits));
  }

  private static int wrap(int value, int bits) {
    return value << (32 - bits) >> (32 - bits);
  }

  private static Phase phase(int n) {
    return Phase.values()[Math.floorMod(n, 3)];
  }

  private static Padded padded(int n) {
    return new Padded((byte) (n * 37), n / 2.0, (short) (n * 9973));
  }

  private static Padded add(Padded a, Padded b) {
    return new Padded((byte) (a.small + b.small), a.wide + b.wide, (short) (a.middle + b.middle));
  }

  Field<T> placeIn(Node node) {
    return packing == null ? node.place(type) : node.place(packing);
  }

  @Override
  public String toString() {
    return packing == null ? type.getSimpleName() : packing.toString();
  }
}
