package dev.weft.internal.runtime.model;

import dev.weft.Cell;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.Index;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A region or a slice of a field. */
public final class FieldPart<T> extends DomainPart implements Field<T> {
  /** A view that is this part's own, so that closing or naming it touches nothing else. */
  final HostField<T> field;

  private FieldPart(Field<T> view, Cutout cutout) {
    super((HostDomain) view, cutout);
    field = (HostField<T>) view;
  }

  private static <T> FieldPart<T> of(Field<T> whole, Cutout cutout) {
    return new FieldPart<>(whole.withOrigin(Cutout.origin(whole)), cutout);
  }

  public static <T> Field<T> regionOfField(Field<T> whole, Index from, Index to) {
    return of(whole, Cutout.of(whole).region(from, to));
  }

  public static <T> Field<T> sliceOf(Field<T> whole, int axis, int at) {
    return of(whole, Cutout.of(whole).slice(axis, at));
  }

  @Override
  public Field<T> region(Index from, Index to) {
    return of(field, cutout.region(from, to));
  }

  @Override
  public Field<T> slice(int axis, int at) {
    return of(field, cutout.slice(axis, at));
  }

  @Override
  public Field<T> withOrigin(int... origin) {
    requireRank(origin.length);
    Index whole = Index.of(Cutout.origin(field));
    Index moved = Index.of(origin);
    Index shifted = cutout.fromWhole(whole).add(moved).sub(Index.of(Cutout.origin(this)));
    return new FieldPart<>(
        field.withOrigin(cutout.overlay(whole, shifted).toArray()), cutout.withOrigin(moved));
  }

  @Override
  public <C> Field<C> member(Member<T, C> component) {
    return new FieldPart<>(field.member(component), cutout);
  }

  @Override
  public Field<Integer> steps(int scalar) {
    return new FieldPart<>(field.steps(scalar), cutout);
  }

  @Override
  public List<Field<?>> scalars() {
    return field.scalars().stream().<Field<?>>map(scalar -> of(scalar, cutout)).toList();
  }

  @Override
  public Class<T> type() {
    return field.type();
  }

  @Override
  public Optional<Quant.Format> packing() {
    return field.packing();
  }

  @Override
  public Optional<T> background() {
    return field.background();
  }

  @Override
  public Node parent() {
    return field.parent();
  }

  @Override
  public Field<T> named(String name) {
    var _ = field.named(name);
    return this;
  }

  @Override
  public void close() {
    field.close();
  }

  @Override
  public T get(Index index) {
    return field.get(locate(index));
  }

  @Override
  public T getOr(Index index, T fallback) {
    field.requireOpen();
    return contains(index) ? field.get(cutout.toWhole(index)) : fallback;
  }

  @Override
  public T getClamped(Index index) {
    requireRank(index.rank());
    int[] nearest = index.toArray();
    for (int axis = 0; axis < nearest.length; axis++) {
      nearest[axis] =
          Math.max(Math.min(nearest[axis], origin(axis) + size(axis) - 1), origin(axis));
    }
    return get(Index.of(nearest));
  }

  @Override
  public void set(Index index, T value) {
    field.set(locate(index), value);
  }

  @Override
  public void add(Index index, T value) {
    field.add(locate(index), value);
  }

  @Override
  public Cell<T> at(Index index) {
    return field.at(locate(index));
  }

  @Override
  public void copyCell(Index index, Field<T> source, Index from) {
    field.copyCell(locate(index), source, from);
  }

  @Override
  public boolean isList() {
    int last = field.rank() - 1;
    return field.isList() && cutout.keeps(last) && size(rank() - 1) == field.size(last);
  }

  /** Checks the index of a list, and gives the whole's. */
  private Index list(Index index) {
    if (!isList()) {
      throw new IllegalArgumentException("This view does not hold whole lists");
    }
    int[] first = new int[index.rank() + 1];
    for (int axis = 0; axis < first.length; axis++) {
      first[axis] = axis < index.rank() ? index.get(axis) : origin(rank() - 1);
    }
    Index cell = locate(Index.of(first));
    int[] list = new int[cell.rank() - 1];
    for (int axis = 0; axis < list.length; axis++) {
      list[axis] = cell.get(axis);
    }
    return Index.of(list);
  }

  @Override
  public int append(Index index, T value) {
    return field.append(list(index), value);
  }

  @Override
  public int length(Index index) {
    return field.length(list(index));
  }

  @Override
  public void clearList(Index index) {
    field.clearList(list(index));
  }

  @Override
  public void truncate(Index index, int length) {
    field.truncate(list(index), length);
  }

  @Override
  public void fill(T value) {
    Objects.requireNonNull(value, "A field cannot hold null");
    field.requireWritable();
    forEachUncounted(index -> set(index, value));
  }

  @Override
  public void copyFrom(Field<T> source) {
    PartCopies.copy(this, source);
  }

  @Override
  public void copyFrom(float[] source) {
    PartCopies.fill(this, dense -> dense.copyFrom(source));
  }

  @Override
  public void copyFrom(int[] source) {
    PartCopies.fill(this, dense -> dense.copyFrom(source));
  }

  @Override
  public void copyFrom(double[] source) {
    PartCopies.fill(this, dense -> dense.copyFrom(source));
  }

  @Override
  public void copyFrom(long[] source) {
    PartCopies.fill(this, dense -> dense.copyFrom(source));
  }

  @Override
  public void copyFrom(short[] source) {
    PartCopies.fill(this, dense -> dense.copyFrom(source));
  }

  @Override
  public void copyFrom(byte[] source) {
    PartCopies.fill(this, dense -> dense.copyFrom(source));
  }

  @Override
  public void copyFrom(List<? extends T> source) {
    PartCopies.fill(this, dense -> dense.copyFrom(source));
  }

  @Override
  public void copyFrom(MemorySegment source) {
    PartCopies.fill(this, dense -> dense.copyFrom(source));
  }

  @Override
  public void copyTo(float[] target) {
    PartCopies.show(this, dense -> dense.copyTo(target));
  }

  @Override
  public void copyTo(int[] target) {
    PartCopies.show(this, dense -> dense.copyTo(target));
  }

  @Override
  public void copyTo(double[] target) {
    PartCopies.show(this, dense -> dense.copyTo(target));
  }

  @Override
  public void copyTo(long[] target) {
    PartCopies.show(this, dense -> dense.copyTo(target));
  }

  @Override
  public void copyTo(short[] target) {
    PartCopies.show(this, dense -> dense.copyTo(target));
  }

  @Override
  public void copyTo(byte[] target) {
    PartCopies.show(this, dense -> dense.copyTo(target));
  }

  @Override
  public void copyTo(List<? super T> target) {
    PartCopies.show(this, dense -> dense.copyTo(target));
  }

  @Override
  public void copyTo(MemorySegment target) {
    PartCopies.show(this, dense -> dense.copyTo(target));
  }

  @Override
  public float[] toFloats() {
    return PartCopies.read(this, Field::toFloats);
  }

  @Override
  public int[] toInts() {
    return PartCopies.read(this, Field::toInts);
  }

  @Override
  public long[] toLongs() {
    return PartCopies.read(this, Field::toLongs);
  }

  @Override
  public double[] toDoubles() {
    return PartCopies.read(this, Field::toDoubles);
  }

  @Override
  public List<T> toList() {
    return PartCopies.read(this, Field::toList);
  }

  @Override
  public List<T> activeValues() {
    return activeIndices().stream().map(this::get).toList();
  }

  @Override
  public boolean tryCopyTo(WritableByteChannel target) {
    return false;
  }

  @Override
  public boolean tryCopyFrom(ReadableByteChannel source) {
    return false;
  }

  @Override
  public MemorySegment lend(Arena arena) {
    throw new UnsupportedOperationException(
        "Only a whole field can lend its memory, and not " + this);
  }
}
