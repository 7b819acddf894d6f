package dev.weft;

import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import java.io.IOException;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A value in each cell of a node.
 *
 * <p>{@code T} is {@code Boolean}, {@code Byte}, {@code Short}, {@code Integer}, {@code Long},
 * {@code Float}, {@code Double}, an enum, or a record of primitives, enums and such records. Boxing
 * and records cost nothing in a kernel.
 *
 * <p>An inactive cell reads zero or the {@link #background}, and any write activates it. An index
 * outside the shape throws {@link IndexOutOfBoundsException}; one of the wrong rank throws {@link
 * IllegalArgumentException}.
 *
 * <p>Bulk transfers, which are for the host only, cover the whole shape in row-major order, with a
 * record's components in declaration order. One whose type could lose bits throws {@link
 * IllegalArgumentException}, as does one of the wrong length. Zeros copied in activate nothing.
 */
public interface Field<T> extends Domain, AutoCloseable {
  /** Names a component of a record, as {@code Sphere::radius} does. */
  @FunctionalInterface
  interface Member<R, C> extends Function<R, C>, Serializable {}

  /** The value that lies {@code share} of the way between two, as {@code Vec3::mix} gives it. */
  @FunctionalInterface
  interface Blend<T> extends Serializable {
    T mix(T from, T to, float share);
  }

  /** The class of the values, which is a box for a primitive. Host only. */
  Class<T> type();

  /** Whether this field is placed in a dynamic node. Host only. */
  boolean isList();

  /**
   * How the values are encoded, if they were placed as a {@link Quant}. A member has its whole
   * field's. Host only.
   */
  Optional<Quant.Format> packing();

  /** What inactive cells read as, unless that is zero. Host only. */
  Optional<T> background();

  /**
   * A view of one scalar of a {@link Quant#fixed} field as the whole number of steps that is
   * stored, which beyond 24 bits has more digits than a float. Host only.
   *
   * @param scalar its position among the scalars of {@code T}, in declaration order
   */
  Field<Integer> steps(int scalar);

  T get(Index index);

  default T get() {
    return get(Index.of());
  }

  default T get(int i) {
    return get(Index.of(i));
  }

  default T get(int i, int j) {
    return get(Index.of(i, j));
  }

  default T get(int i, int j, int k) {
    return get(Index.of(i, j, k));
  }

  default T get(int i, int j, int k, int l) {
    return get(Index.of(i, j, k, l));
  }

  void set(Index index, T value);

  default void set(T value) {
    set(Index.of(), value);
  }

  default void set(int i, T value) {
    set(Index.of(i), value);
  }

  default void set(int i, int j, T value) {
    set(Index.of(i, j), value);
  }

  default void set(int i, int j, int k, T value) {
    set(Index.of(i, j, k), value);
  }

  default void set(int i, int j, int k, int l, T value) {
    set(Index.of(i, j, k, l), value);
  }

  /** The value at an index, or {@code fallback} if the index is outside the shape. */
  T getOr(Index index, T fallback);

  default T getOr(int i, T fallback) {
    return getOr(Index.of(i), fallback);
  }

  default T getOr(int i, int j, T fallback) {
    return getOr(Index.of(i, j), fallback);
  }

  default T getOr(int i, int j, int k, T fallback) {
    return getOr(Index.of(i, j, k), fallback);
  }

  default T getOr(int i, int j, int k, int l, T fallback) {
    return getOr(Index.of(i, j, k, l), fallback);
  }

  /** The value at the nearest index inside the shape. */
  T getClamped(Index index);

  default T getClamped(int i) {
    return getClamped(Index.of(i));
  }

  default T getClamped(int i, int j) {
    return getClamped(Index.of(i, j));
  }

  default T getClamped(int i, int j, int k) {
    return getClamped(Index.of(i, j, k));
  }

  default T getClamped(int i, int j, int k, int l) {
    return getClamped(Index.of(i, j, k, l));
  }

  /**
   * The value between the cells of a field of rank 2, by bilinear interpolation. A cell lies at its
   * index, and a place outside the shape moves to the nearest one inside.
   *
   * @throws IllegalArgumentException unless {@code T} is {@code Float}, {@code Double} or a vector
   *     of those; other types need a {@link Blend}
   */
  default T sample(Vec2 place) {
    return sample(place, Interpolation::mix);
  }

  default T sample(Vec2 place, Blend<T> blend) {
    return Interpolation.bilinear(this, place, blend);
  }

  /** As {@link #sample(Vec2)} for a field of rank 3, by trilinear interpolation. */
  default T sample(Vec3 place) {
    return sample(place, Interpolation::mix);
  }

  default T sample(Vec3 place, Blend<T> blend) {
    return Interpolation.trilinear(this, place, blend);
  }

  /**
   * Adds to a cell, atomically for each scalar of {@code T}. The floats that a launch adds to one
   * cell are summed without drift, in an order of its own.
   */
  void add(Index index, T value);

  default void add(T value) {
    add(Index.of(), value);
  }

  default void add(int i, T value) {
    add(Index.of(i), value);
  }

  default void add(int i, int j, T value) {
    add(Index.of(i, j), value);
  }

  default void add(int i, int j, int k, T value) {
    add(Index.of(i, j, k), value);
  }

  default void add(int i, int j, int k, int l, T value) {
    add(Index.of(i, j, k, l), value);
  }

  /** A cell, for atomic operations. */
  Cell<T> at(Index index);

  default Cell<T> at() {
    return at(Index.of());
  }

  default Cell<T> at(int i) {
    return at(Index.of(i));
  }

  default Cell<T> at(int i, int j) {
    return at(Index.of(i, j));
  }

  default Cell<T> at(int i, int j, int k) {
    return at(Index.of(i, j, k));
  }

  default Cell<T> at(int i, int j, int k, int l) {
    return at(Index.of(i, j, k, l));
  }

  /**
   * Adds a value to the end of a list and returns its index there. The index leaves out the last
   * axis.
   *
   * @throws IllegalStateException if the list is full
   */
  int append(Index index, T value);

  default int append(T value) {
    return append(Index.of(), value);
  }

  default int append(int i, T value) {
    return append(Index.of(i), value);
  }

  default int append(int i, int j, T value) {
    return append(Index.of(i, j), value);
  }

  default int append(int i, int j, int k, T value) {
    return append(Index.of(i, j, k), value);
  }

  default int append(int i, int j, int k, int l, T value) {
    return append(Index.of(i, j, k, l), value);
  }

  /** The length of a list. The index leaves out the last axis. */
  int length(Index index);

  default int length() {
    return length(Index.of());
  }

  default int length(int i) {
    return length(Index.of(i));
  }

  default int length(int i, int j) {
    return length(Index.of(i, j));
  }

  default int length(int i, int j, int k) {
    return length(Index.of(i, j, k));
  }

  default int length(int i, int j, int k, int l) {
    return length(Index.of(i, j, k, l));
  }

  /** Empties a list, for every field placed in it. The index leaves out the last axis. */
  void clearList(Index index);

  default void clearList() {
    clearList(Index.of());
  }

  default void clearList(int i) {
    clearList(Index.of(i));
  }

  default void clearList(int i, int j) {
    clearList(Index.of(i, j));
  }

  default void clearList(int i, int j, int k) {
    clearList(Index.of(i, j, k));
  }

  default void clearList(int i, int j, int k, int l) {
    clearList(Index.of(i, j, k, l));
  }

  /**
   * Shortens a list to at most {@code length} cells, for every field placed in it. The index leaves
   * out the last axis.
   */
  void truncate(Index index, int length);

  default void truncate(int length) {
    truncate(Index.of(), length);
  }

  default void truncate(int i, int length) {
    truncate(Index.of(i), length);
  }

  /** A view of one component of this field's records. */
  <C> Field<C> member(Member<T, C> component);

  /**
   * A view of each scalar of this field's values, in declaration order, for code that works on any
   * record. Host only.
   */
  List<Field<?>> scalars();

  @Override
  Field<T> region(Index from, Index to);

  /** A view without one axis, of the cells that have a given coordinate on it. */
  Field<T> slice(int axis, int at);

  /** A view whose indices start at {@code origin}. */
  Field<T> withOrigin(int... origin);

  /**
   * The node that this field is placed in, with this field's origin. Where that is zero, it is the
   * node itself and not a view. A region or a slice gives the whole node.
   */
  Node parent();

  /** Gives this field a name for messages, and returns it. */
  Field<T> named(String name);

  /** Sets every active cell. */
  void fill(T value);

  /**
   * Copies a field of the same shape, from any device, over the cells that are active in either.
   * Cells correspond by their distance from each field's origin.
   */
  void copyFrom(Field<T> source);

  /**
   * As {@code set(index, source.get(from))}, on the host or in a kernel, but without making the
   * value as an object. So it also moves the records that their constructor would reject or change.
   */
  void copyCell(Index index, Field<T> source, Index from);

  void copyFrom(float[] source);

  void copyFrom(int[] source);

  void copyFrom(double[] source);

  void copyFrom(long[] source);

  void copyFrom(short[] source);

  void copyFrom(byte[] source);

  void copyFrom(List<? extends T> source);

  /** Copies from memory in which records are laid out as C structs. */
  void copyFrom(MemorySegment source);

  void copyTo(float[] target);

  void copyTo(int[] target);

  void copyTo(double[] target);

  void copyTo(long[] target);

  void copyTo(short[] target);

  void copyTo(byte[] target);

  /** Replaces the elements of a list that has one for each cell. */
  void copyTo(List<? super T> target);

  /** Copies to memory in which records are laid out as C structs. */
  void copyTo(MemorySegment target);

  /**
   * Writes the bytes of {@link #copyTo(MemorySegment)} to a blocking channel, straight from this
   * field's memory, if they lie there in that order and without gaps. Otherwise it does nothing and
   * returns false.
   */
  boolean tryCopyTo(WritableByteChannel target) throws IOException;

  /**
   * The reverse of {@link #tryCopyTo}. It also returns false for types whose values need checking,
   * such as enums, and while derivatives are being taken. If the channel fails or ends early, what
   * it gave stays written.
   */
  boolean tryCopyFrom(ReadableByteChannel source) throws IOException;

  /**
   * This field's own memory, without a copy: the bytes of {@link #copyTo(MemorySegment)}. The loan
   * lasts until the arena ends, even if the field or its device is closed first. A field that
   * {@link Device#wrap wraps} a segment gives that, whose own arena decides. Host only.
   *
   * @throws UnsupportedOperationException unless the values lie in the host's memory, in that order
   *     and without gaps
   * @throws IllegalStateException for a field's first loan, while derivatives are being taken
   */
  MemorySegment lend(Arena arena);

  float[] toFloats();

  int[] toInts();

  long[] toLongs();

  double[] toDoubles();

  List<T> toList();

  /** The values of the active cells, in the order of {@link #activeIndices()}. */
  List<T> activeValues();

  /** Closes this field; on a view, only the view. Idempotent. */
  @Override
  void close();
}
