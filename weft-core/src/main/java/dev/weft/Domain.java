package dev.weft;

import dev.weft.math.Index;
import java.util.List;

/**
 * A box of indices, some or all of them active: what ranges, nodes and fields share.
 *
 * <p>On the host, a loop method launches its lambda as a parallel kernel over the cells that are
 * active at that moment, once each, in no promised order. Inside a kernel it runs serially.
 * Reductions give the same bits for any number of threads; over no cells, {@code sum} is zero,
 * {@code min} is positive infinity and {@code max} is negative infinity.
 */
public interface Domain {
  /** The device that this domain's loops run on. */
  Device device();

  /** The number of axes. */
  int rank();

  int size(int axis);

  /** The first valid index on an axis; the last is {@code origin + size - 1}. */
  int origin(int axis);

  int[] shape();

  /** Whether the index lies in the box, active or not. */
  boolean contains(Index index);

  default boolean contains(int i) {
    return contains(Index.of(i));
  }

  default boolean contains(int i, int j) {
    return contains(Index.of(i, j));
  }

  default boolean contains(int i, int j, int k) {
    return contains(Index.of(i, j, k));
  }

  default boolean contains(int i, int j, int k, int l) {
    return contains(Index.of(i, j, k, l));
  }

  /**
   * Whether a cell is active.
   *
   * @throws IndexOutOfBoundsException if the index lies outside the box
   */
  boolean isActive(Index index);

  default boolean isActive(int i) {
    return isActive(Index.of(i));
  }

  default boolean isActive(int i, int j) {
    return isActive(Index.of(i, j));
  }

  default boolean isActive(int i, int j, int k) {
    return isActive(Index.of(i, j, k));
  }

  default boolean isActive(int i, int j, int k, int l) {
    return isActive(Index.of(i, j, k, l));
  }

  long activeCount();

  /** The active cells in row-major order. Host only. */
  List<Index> activeIndices();

  /**
   * The index in {@code other} of the same place: {@code (i - origin) * other.size / size +
   * other.origin} on each axis that both use. The result has only those axes.
   *
   * @throws IllegalArgumentException unless, on each shared axis, one size divides the other
   */
  Index rescale(Index index, Domain other);

  /**
   * A view of the box from one index up to, but not including, another. It has the same indices.
   *
   * @throws IndexOutOfBoundsException if the box reaches outside this domain
   */
  Domain region(Index from, Index to);

  void forEach(Kernel.Body1 body);

  void forEach(Kernel.Body2 body);

  void forEach(Kernel.Body3 body);

  void forEachIndex(Kernel.BodyN body);

  /** A loop over two axes, whose body gets the index as a vector. */
  default void forEach2(Kernel.BodyIVec2 body) {
    Ranks.require(this, 2, "forEach2");
    forEachIndex(body);
  }

  /** A loop over three axes, whose body gets the index as a vector. */
  default void forEach3(Kernel.BodyIVec3 body) {
    Ranks.require(this, 3, "forEach3");
    forEachIndex(body);
  }

  double sum(Kernel.Term1 term);

  double sum(Kernel.Term2 term);

  double sum(Kernel.Term3 term);

  double sumByIndex(Kernel.TermN term);

  double min(Kernel.Term1 term);

  double min(Kernel.Term2 term);

  double min(Kernel.Term3 term);

  double minByIndex(Kernel.TermN term);

  double max(Kernel.Term1 term);

  double max(Kernel.Term2 term);

  double max(Kernel.Term3 term);

  double maxByIndex(Kernel.TermN term);

  /**
   * Merges a value for each active cell, of any type that a field can hold.
   *
   * @param identity the result for no cells, which changes nothing that it is merged with; all
   *     values have its class
   */
  <T> T reduceByIndex(T identity, Kernel.ValueN<T> value, Kernel.Merge<T> merge);

  default <T> T reduce(T identity, Kernel.Value1<T> value, Kernel.Merge<T> merge) {
    Ranks.require(this, 1, "A lambda of one index");
    return reduceByIndex(identity, at -> value.at(at.get(0)), merge);
  }

  default <T> T reduce(T identity, Kernel.Value2<T> value, Kernel.Merge<T> merge) {
    Ranks.require(this, 2, "A lambda of two indices");
    return reduceByIndex(identity, at -> value.at(at.get(0), at.get(1)), merge);
  }

  default <T> T reduce(T identity, Kernel.Value3<T> value, Kernel.Merge<T> merge) {
    Ranks.require(this, 3, "A lambda of three indices");
    return reduceByIndex(identity, at -> value.at(at.get(0), at.get(1), at.get(2)), merge);
  }

  /**
   * As {@link #reduceByIndex}, but it leaves the result in a field of no axes. The host reads
   * nothing, so derivatives follow it, and it can be a tape's loss. Host only.
   */
  <T> void reduceIntoByIndex(
      Field<T> target, T identity, Kernel.ValueN<T> value, Kernel.Merge<T> merge);

  default <T> void reduceInto(
      Field<T> target, T identity, Kernel.Value1<T> value, Kernel.Merge<T> merge) {
    Ranks.require(this, 1, "A lambda of one index");
    reduceIntoByIndex(target, identity, at -> value.at(at.get(0)), merge);
  }

  default <T> void reduceInto(
      Field<T> target, T identity, Kernel.Value2<T> value, Kernel.Merge<T> merge) {
    Ranks.require(this, 2, "A lambda of two indices");
    reduceIntoByIndex(target, identity, at -> value.at(at.get(0), at.get(1)), merge);
  }

  default <T> void reduceInto(
      Field<T> target, T identity, Kernel.Value3<T> value, Kernel.Merge<T> merge) {
    Ranks.require(this, 3, "A lambda of three indices");
    reduceIntoByIndex(target, identity, at -> value.at(at.get(0), at.get(1), at.get(2)), merge);
  }
}
