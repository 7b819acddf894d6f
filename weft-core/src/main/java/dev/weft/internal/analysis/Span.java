package dev.weft.internal.analysis;

import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The numbers that a scalar can be in one launch, with both ends included. Of a float it gives only
 * the bits of a known one.
 */
public record Span(long low, long high) {
  static final Span TRUE = point(1);
  static final Span FALSE = point(0);

  public static Span point(long value) {
    return new Span(value, value);
  }

  /** All that a type can hold. */
  static Span any(Scalar type) {
    long most = -1L >>> (65 - type.bits());
    return type == Scalar.BOOL ? new Span(0, 1) : new Span(~most, most);
  }

  boolean isPoint() {
    return low == high;
  }

  boolean isNatural() {
    return low >= 0;
  }

  /** How far apart its ends are, roughly. */
  public double width() {
    return (double) high - (double) low;
  }

  boolean contains(Span other) {
    return low <= other.low && other.high <= high;
  }

  public Span hull(Span other) {
    return new Span(Math.min(low, other.low), Math.max(high, other.high));
  }

  /** The numbers that are also from one up to another; null if there are none. */
  public @Nullable Span within(long least, long most) {
    return least > high || most < low || least > most
        ? null
        : new Span(Math.max(low, least), Math.min(high, most));
  }

  /** Its lower and upper half. It must not be a point. */
  public List<Span> halves() {
    long middle = low + ((high - low) >>> 1);
    return List.of(new Span(low, middle), new Span(middle + 1, high));
  }
}
