package dev.weft;

/**
 * One cell of a field, for atomic operations. Each is atomic for each scalar of {@code T} alone,
 * and is the only sure way for an iteration to see what another has done in the same launch.
 */
public interface Cell<T> {
  T get();

  void set(T value);

  void add(T value);

  /** Keeps the smaller value, as {@link Math#min} chooses it. */
  void min(T value);

  /** Keeps the larger value, as {@link Math#max} chooses it. */
  void max(T value);

  /** Adds, and returns what was there before. */
  T getAndAdd(T value);

  /**
   * Stores {@code value} if the cell has the bits of {@code expected}, and says whether it did.
   *
   * @throws IllegalArgumentException if {@code T} is a record
   */
  boolean compareAndSet(T expected, T value);
}
