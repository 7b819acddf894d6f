package dev.weft;

import java.util.function.LongBinaryOperator;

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

  /**
   * Keeps only these bits, and returns what was there before.
   *
   * @throws IllegalArgumentException unless {@code T} is a whole number or {@code Boolean}
   */
  default T getAndAnd(T bits) {
    return getAndUpdate(bits, (old, given) -> old & given);
  }

  /** As {@link #getAndAnd}, but it sets the bits. */
  default T getAndOr(T bits) {
    return getAndUpdate(bits, (old, given) -> old | given);
  }

  /** As {@link #getAndAnd}, but it flips the bits. */
  default T getAndXor(T bits) {
    return getAndUpdate(bits, (old, given) -> old ^ given);
  }

  @SuppressWarnings("unchecked")
  private T getAndUpdate(T bits, LongBinaryOperator how) {
    while (true) {
      T old = get();
      Object changed =
          switch (bits) {
            case Integer given -> (int) how.applyAsLong((Integer) old, given);
            case Long given -> how.applyAsLong((Long) old, given);
            case Short given -> (short) how.applyAsLong((Short) old, given);
            case Byte given -> (byte) how.applyAsLong((Byte) old, given);
            case Character given -> (char) how.applyAsLong((Character) old, given);
            case Boolean given -> how.applyAsLong((Boolean) old ? 1 : 0, given ? 1 : 0) != 0;
            default ->
                throw new IllegalArgumentException(
                    "Only a cell of a whole number or a boolean has and, or and xor");
          };
      if (compareAndSet(old, (T) changed)) {
        return old;
      }
    }
  }
}
