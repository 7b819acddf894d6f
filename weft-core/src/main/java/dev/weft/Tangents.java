package dev.weft;

import java.util.function.Supplier;

/**
 * Carries one directional derivative forwards through what a device does to its fields: a
 * Jacobian-vector product. Nothing is recorded, so memory does not grow with the launches. It
 * refuses what a {@link Tape} does.
 *
 * {@snippet :
 * try (Tangents tangents = device.tangents().watch(v, direction)) {
 *   for (int t = 0; t < 100; t++) step(x, v);
 *   Field<Vec2> moved = tangents.tangent(x);
 * }
 * }
 *
 * <p>A tape that is opened inside has tangents too. That of a gradient is a Hessian-vector product.
 */
public interface Tangents extends AutoCloseable {
  /** Makes {@code direction} the derivative of the values that a field holds now. */
  <T> Tangents watch(Field<T> field, Field<T> direction);

  /** As {@link Tape#constant(Runnable)}. */
  void constant(Runnable code);

  /** As {@link Tape#constant(Supplier)}. */
  <T> T constant(Supplier<T> code);

  /**
   * The derivative of what a field holds now, as a new field of the same type and layout. It can be
   * read at once, and stays open when this is closed.
   */
  <T> Field<T> tangent(Field<T> field);

  /** Stops differentiating, and frees the memory that took. Idempotent. */
  @Override
  void close();
}
