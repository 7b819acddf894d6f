package dev.weft;

import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * Records what a device does to its fields, to find the gradient of a loss by the watched ones.
 *
 * {@snippet :
 * try (Tape tape = device.tape().watch(v0)) {
 *   v.copyFrom(v0);
 *   tape.steps(100, t -> step(x, v));
 *   x.forEach(p -> loss.add(x.get(p).sub(target).lengthSquared()));
 *   tape.backward(loss);
 *   Field<Vec2> g = tape.gradient(v0);
 * }
 * }
 *
 * <p>A gradient is right or refused. A kernel that cannot be differentiated throws {@link
 * KernelCompileException} before it runs. Letting a value that depends on a watched field reach the
 * host, outside {@link #constant} and before {@link #backward}, throws {@link
 * IllegalStateException}. The tape goes on after either. After a launch has failed, or memory has
 * run out, it records no more, and {@code backward} throws.
 */
public interface Tape extends AutoCloseable {
  /**
   * What the backward half of a {@link #custom} block works with. Each method gives a field of the
   * same type and layout as the one it is asked about, which lasts until that half returns.
   */
  interface Rule {
    /** A field that the block read, as it was when the block began. */
    <T> Field<T> before(Field<T> field);

    /** A field that the block wrote, as the block left it. */
    <T> Field<T> after(Field<T> field);

    /** The gradient of the loss by {@link #after}, active wherever that is. */
    <T> Field<T> gradientAfter(Field<T> field);

    /**
     * Zeros, in which to put the gradient that passes through the block to {@link #before}, with
     * the same active cells. The tape itself passes on that of the cells which the block only added
     * to or left alone.
     */
    <T> Field<T> gradientBefore(Field<T> field);

    /**
     * Says that no gradient passes through the block to these fields, although it read them, as a
     * solver reads its first guess.
     */
    void zeroGradient(Field<?>... fields);
  }

  /**
   * Asks for the gradient by the values that these fields hold now. If this throws before anything
   * has been recorded, it closes the tape, which its caller may not have been given yet.
   *
   * @throws IllegalArgumentException if one holds no floats or doubles, is packed, or is watched
   */
  Tape watch(Field<?>... fields);

  /**
   * Calls {@code step} once with each number below {@code count}. The tape keeps only some of the
   * states between steps, and launches the steps' kernels again during {@link #backward}, so its
   * memory grows as the square root of the count.
   */
  void steps(int count, IntConsumer step);

  /** Runs code that may read anything, and whose results count as not depending on what it read. */
  void constant(Runnable code);

  /** As {@link #constant(Runnable)}, with a result. */
  <T> T constant(Supplier<T> code);

  /**
   * Runs {@code forward} without differentiating it. During {@link #backward}, the tape calls
   * {@code backward} in its place, if the block read anything that depends on a watched field. The
   * rule must pass each such field to {@link Rule#gradientBefore} or {@link Rule#zeroGradient}, or
   * {@link #backward} throws {@link IllegalStateException}. It is called twice more if a gradient
   * comes out as NaN.
   */
  void custom(Runnable forward, Consumer<Rule> backward);

  /**
   * Ends the recording, and finds the gradients of a field that holds one float or double. No field
   * changes. It can be called again, for another of the recording's results, until the device opens
   * another tape; the new gradients replace the last.
   */
  void backward(Field<?> loss);

  /** As {@link #backward(Field)}, for the sum of every number in a field times its weight. */
  <T> void backward(Field<T> output, Field<T> weights);

  /** Records a {@link Domain#sum sum} as the last launch, runs backward from it, and returns it. */
  default double backwardSum(Domain domain, Kernel.Term1 term) {
    return backwardSumByIndex(ranked(domain, 1), at -> term.at(at.get(0)));
  }

  /** The same in two dimensions. */
  default double backwardSum(Domain domain, Kernel.Term2 term) {
    return backwardSumByIndex(ranked(domain, 2), at -> term.at(at.get(0), at.get(1)));
  }

  /** The same in three. */
  default double backwardSum(Domain domain, Kernel.Term3 term) {
    return backwardSumByIndex(ranked(domain, 3), at -> term.at(at.get(0), at.get(1), at.get(2)));
  }

  /** The same for any rank. */
  double backwardSumByIndex(Domain domain, Kernel.TermN term);

  private static Domain ranked(Domain domain, int rank) {
    if (domain.rank() != rank) {
      throw new IllegalArgumentException(
          "A term of rank " + rank + " cannot be summed over " + domain);
    }
    return domain;
  }

  /**
   * The gradient by a watched field, or by a view of one, after {@link #backward}. It is a new
   * field of the same type and layout, and stays open when the tape is closed.
   *
   * <p>A field that was computed from watched ones counts as watched just after its last write.
   * Finding its gradient takes one more backward pass.
   */
  <T> Field<T> gradient(Field<T> field);

  /** Copies that gradient into a field of the same type and shape, and of any layout. */
  <T> void gradient(Field<T> field, Field<T> into);

  /**
   * Forgets the recording and its gradients, and begins another that watches what the same fields
   * hold now. The tape's memory is used again.
   */
  void restart();

  /** Ends the recording, and frees the tape's memory. Idempotent. */
  @Override
  void close();
}
