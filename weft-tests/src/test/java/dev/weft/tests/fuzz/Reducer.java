package dev.weft.tests.fuzz;

import java.util.List;

/**
 * The source of a {@code reduce} whose result is the same in any order.
 *
 * @param value makes an element of the long {@code @}
 * @param bits turns the element {@code @} into a long
 */
record Reducer(String identity, String value, String merge, String bits) {
  static final List<Reducer> ALL =
      List.of(
          new Reducer("0L", "@", "Long::sum", "@"),
          new Reducer("1", "(int) @ | 1", "(one, other) -> one * other", "@"),
          new Reducer("(byte) 0", "(byte) @", "(one, other) -> (byte) (one ^ other)", "@"),
          new Reducer("true", "@ % 97 != 0", "(one, other) -> one && other", "(@ ? 1 : 2)"),
          new Reducer(
              "new Pair(0, Float.NEGATIVE_INFINITY)",
              "((LongFunction<Pair>) whole -> new Pair((int) whole, whole >> 7)).apply(@)",
              "(one, other) -> new Pair(one.a() + other.a(), Math.max(one.b(), other.b()))",
              "@.bits()"),
          new Reducer(
              "Color.RED",
              "Color.of((int) @)",
              "(one, other) -> one.ordinal() > other.ordinal() ? one : other",
              "@.ordinal()"));

  /** The source of the element for an integer. */
  String of(String integer) {
    return value.replace("@", "((long) (" + integer + "))");
  }
}
