package dev.weft.internal.runtime.model;

import dev.weft.Cell;
import dev.weft.Components;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.internal.analysis.AccessKind;
import dev.weft.internal.front.bytecode.Lambda;
import dev.weft.internal.front.bytecode.Redefinitions;
import dev.weft.internal.front.bytecode.Unreadable;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Element;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.tree.Cursor;
import dev.weft.math.Index;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A field, or a view of one. */
public final class HostField<T> extends TreeDomain implements Field<T> {
  /**
   * Which values of a node's cells a field stands for.
   *
   * @param position among the fields placed in the node
   * @param members the record components to follow from there
   */
  public record Selection(int position, List<String> members, ElementType type) {}

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static final Function<Class<?>, List<String>[]> MEMBER_PATHS =
      Redefinitions.cached(_ -> new List[1]);

  private final HostNode node;
  private final Selection selection;

  /** The lifetime of the field that was placed, which its views depend on. */
  private final Lifetime placed;

  private volatile @Nullable String name;
  private @Nullable Values values;

  private HostField(
      HostNode node,
      Selection selection,
      int[] origin,
      Lifetime placed,
      Lifetime own,
      @Nullable String name) {
    super(node.tree(), node.spec, origin, own);
    this.node = node;
    this.selection = selection;
    this.placed = placed;
    this.name = name;
  }

  static <T> HostField<T> placed(
      HostNode node, int position, ElementType type, int[] origin, Lifetime lifetime) {
    return new HostField<>(
        node, new Selection(position, List.of(), type), origin, lifetime, lifetime, null);
  }

  /** The same field, in the same node of a tree of the same layout. */
  HostField<T> in(HostNode other, Lifetime own) {
    return new HostField<>(other, selection, origin, own, own, null);
  }

  /** Tells the recorder, if there is one, that the host is about to read values. */
  void reading() {
    Recorder recorder = device().recorder();
    if (recorder != null) {
      recorder.reading(this);
    }
  }

  /** Runs an action that replaces every value, through the recorder if there is one. */
  void overwrite(Runnable action) {
    requireWritable();
    Recorder recorder = device().recorder();
    if (recorder == null) {
      action.run();
    } else {
      recorder.overwrite(this, action);
    }
  }

  @Override
  Part findPart() {
    Class<?> type = layout().fields().get(selection.position()).type().schema().type();
    return new Part(layout().id(), selection.position(), selection.members(), type);
  }

  public Selection selection() {
    return selection;
  }

  /** Where this field's scalars lie. It puts the tree in use, and needs the lock. */
  public Element element() {
    return values().element();
  }

  Values values() {
    if (values == null) {
      Element element = layout().fields().get(selection.position());
      for (String member : selection.members()) {
        element = element.member(member);
      }
      values = new Values(element);
    }
    return values;
  }

  @Override
  public String name() {
    String given = name;
    return given == null ? "Field<" + type().getSimpleName() + ">" : given;
  }

  @Override
  @SuppressWarnings("unchecked")
  public Class<T> type() {
    return (Class<T>) selection.type().schema().type();
  }

  @Override
  public boolean isList() {
    return spec.kind() == NodeKind.DYNAMIC;
  }

  @Override
  public Optional<Quant.Format> packing() {
    return Optional.ofNullable(selection.type().packing());
  }

  @Override
  public Optional<T> background() {
    ElementType type = selection.type();
    return Optional.ofNullable(type.background())
        .map(_ -> type.schema().build(type.backgroundLeaves(), 0))
        .map(this::cast);
  }

  @Override
  public Field<T> region(Index from, Index to) {
    return FieldPart.regionOfField(this, from, to);
  }

  @Override
  public Field<T> slice(int axis, int at) {
    return FieldPart.sliceOf(this, axis, at);
  }

  @Override
  public Field<Integer> steps(int scalar) {
    return select(List.of(Element.stepsOf(scalar)));
  }

  @SuppressWarnings("unchecked")
  T cast(Object value) {
    return (T) value;
  }

  @Override
  public T get(Index index) {
    return cast(Objects.requireNonNull(selection.type().schema().build(leavesAt(index), 0)));
  }

  long[] leavesAt(Index index) {
    enter(true);
    try {
      reading();
      int[] at = locate(index, rank());
      Cursor cursor = cursorFor(at);
      var _ = cursor.seek(at);
      return observed(index, AccessKind.READ, values().read(cursor));
    } finally {
      leave();
    }
  }

  @Override
  public void copyCell(Index index, Field<T> source, Index from) {
    if (source instanceof FieldPart<T> part) {
      copyCell(index, part.field, part.locate(from));
      return;
    }
    var other = (HostField<T>) source;
    if (other.type() != type()) {
      throw cannotCopy(other, this, "types");
    }
    long[] leaves = other.leavesAt(from);
    enter();
    try {
      if (!isRecorded()) {
        store(index, leaves);
      } else if (other.device().equals(device())) {
        var _ = locate(index, rank());
        CellKernels.copy(this, index, other, from);
      } else {
        set(index, cast(values().build(leaves)));
      }
    } finally {
      leave();
    }
  }

  static IllegalArgumentException cannotCopy(Field<?> source, Field<?> target, String differing) {
    return new IllegalArgumentException(
        Faults.here(
            "Cannot copy " + source + " to " + target + ": their " + differing + " differ"));
  }

  /** Throws if the cells that are active in neither field would differ after a copy. */
  void requireBackgroundOf(HostField<?> source) {
    if (isSparse()
        && source.isSparse()
        && !Objects.equals(selection.type().background(), source.selection.type().background())) {
      throw cannotCopy(source, this, "backgrounds");
    }
  }

  @Override
  public void set(Index index, T value) {
    if (joinsBatch(index, value)) {
      CellKernels.set(this, index, value);
      return;
    }
    enter();
    try {
      long[] leaves = values().flatten(value);
      if (isRecorded()) {
        var _ = locate(index, rank());
        CellKernels.set(this, index, value);
      } else {
        store(index, leaves);
      }
    } finally {
      leave();
    }
  }

  /** Whether a change to a cell is to be a launch in a batch. If so, it has been checked. */
  private boolean joinsBatch(Index index, T value) {
    if (!device().batchesChanges(tree()) || !spec.isAlwaysActive()) {
      return false;
    }
    requireOpen();
    var _ = values().flatten(value);
    var _ = locate(index, rank());
    requireWritable();
    return true;
  }

  private long[] observed(Index index, AccessKind kind, long[] leaves) {
    HostSums sums = device().sums();
    if (sums != null && kind != AccessKind.UPDATE) {
      sums.used(tree().storage(), layout(), element().slots(), () -> locate(index, rank()));
    }
    AccessObserver observer = device().observer();
    if (observer != null) {
      observer.saw(this, locate(index, rank()), kind, leaves);
    }
    return leaves;
  }

  void requireWritable() {
    if (tree().isReadOnly()) {
      throw new UnsupportedOperationException(Faults.here(Faults.readOnly(name())));
    }
  }

  private void store(Index index, long[] leaves) {
    if (activated(index, leaves) instanceof Cursor cell) {
      values().write(cell, observed(index, AccessKind.WRITE, leaves));
    }
  }

  /** Null if only other processes hold the cell. */
  private @Nullable Cursor activated(Index index, long[] leaves) {
    Cursor cursor = cursor();
    int[] at = locate(index, rank());
    requireWritable();
    if (!holds(at, leaves)) {
      return null;
    }
    cursor.activate(at);
    return cursor;
  }

  @Override
  public T getOr(Index index, T fallback) {
    requireOpen();
    return contains(index) ? get(index) : fallback;
  }

  @Override
  public T getClamped(Index index) {
    requireRank(rank(), index.rank());
    int[] nearest = index.toArray();
    for (int axis = 0; axis < nearest.length; axis++) {
      nearest[axis] =
          Math.max(Math.min(nearest[axis], origin[axis] + shape[axis] - 1), origin[axis]);
    }
    return get(Index.of(nearest));
  }

  @Override
  public void add(Index index, T value) {
    combine(index, value, Combiner.ADD);
  }

  /** Folds a value into a cell. */
  void combine(Index index, T value, Combiner how) {
    selection.type().requireNumeric();
    if (how == Combiner.ADD && joinsBatch(index, value)) {
      CellKernels.combine(this, index, value, how);
      return;
    }
    enter();
    try {
      long[] leaves = values().flatten(value);
      if (isRecorded()) {
        var _ = locate(index, rank());
        CellKernels.combine(this, index, value, how);
      } else if (activated(index, leaves) instanceof Cursor cell) {
        long[] olds = values().combine(cell, observed(index, AccessKind.UPDATE, leaves), how);
        HostSums sums = device().sums();
        if (sums != null && how == Combiner.ADD) {
          sums.added(
              tree().storage(),
              layout(),
              element().slots(),
              locate(index, rank()),
              leaves,
              olds,
              cell);
        }
      }
    } finally {
      leave();
    }
  }

  T getAndAdd(Index index, T value) {
    enter();
    try {
      T old = get(index);
      add(index, value);
      return old;
    } finally {
      leave();
    }
  }

  boolean compareAndSet(Index index, T expected, T value) {
    enter();
    try {
      selection.type().requireScalar();
      long[] before = values().flatten(expected);
      long[] after = values().flatten(value);
      if (isRecorded()) {
        reading();
        var _ = locate(index, rank());
        return CellKernels.compareAndSet(this, index, expected, value);
      }
      var _ = cursorFor(locate(index, rank()));
      Cursor cell = Objects.requireNonNull(activated(index, after));
      return values().compareAndSet(cell, before, observed(index, AccessKind.UPDATE, after));
    } finally {
      leave();
    }
  }

  @Override
  public Cell<T> at(Index index) {
    requireOpen();
    var _ = locate(index, rank());
    return new HostCell<>(this, index);
  }

  private int[] locateList(Index index) {
    if (!isList()) {
      throw new IllegalArgumentException(Faults.here(Faults.notAList(name())));
    }
    return locate(index, rank() - 1);
  }

  @Override
  public int append(Index index, T value) {
    enter();
    try {
      long[] leaves = values().flatten(value);
      // A full list is refused below, and stays as it is.
      if (isRecorded() && length(index) < shape[rank() - 1]) {
        return CellKernels.append(this, index, value);
      }
      int[] at = locateList(index);
      Cursor cursor = cursorFor(at);
      var _ = holds(at, leaves);
      int slot = cursor.append(at);
      if (slot < 0) {
        throw new IllegalStateException(
            Faults.here(Faults.fullList(name(), index.toArray(), shape[rank() - 1])));
      }
      values().write(cursor, leaves);
      return slot + origin[rank() - 1];
    } finally {
      leave();
    }
  }

  @Override
  public int length(Index index) {
    enter();
    try {
      int[] at = locateList(index);
      return cursorFor(at).length(at);
    } finally {
      leave();
    }
  }

  @Override
  public void clearList(Index index) {
    enter();
    try {
      int[] at = locateList(index);
      if (isRecorded()) {
        CellKernels.clearList(this, index);
      } else if (holds(at)) {
        cursor().clearList(at);
      }
    } finally {
      leave();
    }
  }

  @Override
  public void truncate(Index index, int length) {
    Extents.ofList(length);

    enter();
    try {
      int[] at = locateList(index);
      if (cursorFor(at).length(at) <= length) {
        return;
      }
      if (isRecorded()) {
        CellKernels.truncate(this, index, length);
      } else {
        cursor().truncate(at, length);
      }
    } finally {
      leave();
    }
  }

  /** The parts of this field that none of the others stands for: all of it, members, or none. */
  List<Field<?>> except(Collection<? extends Field<?>> others) {
    List<String> own = selection.members();
    boolean partly = false;
    for (Field<?> other : others) {
      if ((other instanceof FieldPart<?> part ? part.field : other) instanceof HostField<?> view
          && view.placed.equals(placed)) {
        List<String> path = view.selection.members();
        int shared = Math.min(own.size(), path.size());
        if (path.subList(0, shared).equals(own.subList(0, shared))) {
          if (path.size() == shared || !Components.isComposite(type())) {
            return List.of();
          }
          partly = true;
        }
      }
    }
    if (!partly) {
      return type().isArray() ? scalars() : List.of(this);
    }
    return Components.of(type()).stream()
        .flatMap(component -> select(List.of(component.getName())).except(others).stream())
        .toList();
  }

  @Override
  public <C> Field<C> member(Member<T, C> component) {
    return select(memberPath(component));
  }

  @Override
  public List<Field<?>> scalars() {
    if (!(selection.type().schema() instanceof Schema.Aggregate record)) {
      return List.of(this);
    }
    return record.components().stream()
        .flatMap(part -> select(List.of(part.name())).scalars().stream())
        .toList();
  }

  private <C> HostField<C> select(List<String> path) {
    requireOpen();
    List<String> members = new ArrayList<>(selection.members());
    ElementType type = selection.type();
    String label = name();
    for (String member : path) {
      type = Element.memberType(type, member);
      members.add(member);
      label += "." + member;
    }
    var part = new Selection(selection.position(), List.copyOf(members), type);
    return new HostField<>(node, part, origin, placed, new Lifetime(placed), label);
  }

  private static List<String> memberPath(Member<?, ?> component) {
    var _ = Redefinitions.generation();
    List<String>[] known = MEMBER_PATHS.apply(component.getClass());
    if (known[0] == null) {
      try {
        known[0] = memberPath(Lambda.isLambda(component.getClass()) ? Lambda.of(component) : null);
      } catch (Unreadable e) {
        throw new IllegalArgumentException(
            "member cannot tell which component is meant: " + e.getMessage(), e);
      }
    }
    return known[0];
  }

  /** The components that the argument of {@link #member} names; null stands for a named class. */
  public static List<String> memberPath(@Nullable Lambda lambda) {
    List<String> path = lambda == null ? List.of() : List.copyOf(lambda.accessorPath());
    if (path.isEmpty()) {
      throw new IllegalArgumentException("member needs an accessor, such as Sphere::radius");
    }
    return path;
  }

  @Override
  public HostField<T> withOrigin(int... moved) {
    requireOpen();
    return new HostField<>(node, selection, checkOrigin(moved), placed, new Lifetime(placed), name);
  }

  @Override
  public Node parent() {
    return node.from(origin);
  }

  @Override
  public Field<T> named(String newName) {
    name = Objects.requireNonNull(newName);
    return this;
  }

  @Override
  public void fill(T value) {
    Objects.requireNonNull(value, "A field cannot hold null");
    requireWritable();
    Field<T> target = this;
    forEachUncounted(index -> target.set(index, value));
  }

  @Override
  public void copyFrom(Field<T> other) {
    if (!(other instanceof HostField<T> source)) {
      PartCopies.copy(this, other);
      return;
    }

    if (!Arrays.equals(shape, source.shape) || type() != source.type()) {
      throw cannotCopy(source, this, type() == source.type() ? "shapes" : "types");
    }
    requireBackgroundOf(source);
    requireWritable();
    if (!source.device().equals(device()) || tree().overlaps(source.tree())) {
      Transfer.staged(source, this);
      return;
    }
    HostField<T> from = source.withOrigin(origin);
    Field<T> to = this;
    Kernel.BodyN copy = index -> to.copyCell(index, from, index);
    if (from.spec.isAlwaysActive()) {
      requireOpen();
      from.forEachUncounted(copy);
      return;
    }
    enter();
    try {
      forEachUncounted(copy);
      if (!spec.isAlwaysActive()) {
        from.forEachUncounted(copy);
      }
    } finally {
      leave();
    }
  }

  @Override
  public void copyFrom(float[] source) {
    Transfer.array(this, MemorySegment.ofArray(source), Scalar.F32).copyIn();
  }

  @Override
  public void copyFrom(int[] source) {
    Transfer.array(this, MemorySegment.ofArray(source), Scalar.I32).copyIn();
  }

  @Override
  public void copyFrom(double[] source) {
    Transfer.array(this, MemorySegment.ofArray(source), Scalar.F64).copyIn();
  }

  @Override
  public void copyFrom(long[] source) {
    Transfer.array(this, MemorySegment.ofArray(source), Scalar.I64).copyIn();
  }

  @Override
  public void copyFrom(short[] source) {
    Transfer.array(this, MemorySegment.ofArray(source), Scalar.I16).copyIn();
  }

  @Override
  public void copyFrom(byte[] source) {
    Transfer.array(this, MemorySegment.ofArray(source), Scalar.I8).copyIn();
  }

  @Override
  public void copyTo(float[] target) {
    Transfer.array(this, MemorySegment.ofArray(target), Scalar.F32).copyOut();
  }

  @Override
  public void copyTo(int[] target) {
    Transfer.array(this, MemorySegment.ofArray(target), Scalar.I32).copyOut();
  }

  @Override
  public void copyTo(double[] target) {
    Transfer.array(this, MemorySegment.ofArray(target), Scalar.F64).copyOut();
  }

  @Override
  public void copyTo(long[] target) {
    Transfer.array(this, MemorySegment.ofArray(target), Scalar.I64).copyOut();
  }

  @Override
  public void copyTo(short[] target) {
    Transfer.array(this, MemorySegment.ofArray(target), Scalar.I16).copyOut();
  }

  @Override
  public void copyTo(byte[] target) {
    Transfer.array(this, MemorySegment.ofArray(target), Scalar.I8).copyOut();
  }

  @Override
  public MemorySegment lend(Arena arena) {
    return Lending.lend(this, arena);
  }

  @Override
  public float[] toFloats() {
    float[] array = new float[Transfer.arrayLength(this)];
    copyTo(array);
    return array;
  }

  @Override
  public int[] toInts() {
    int[] array = new int[Transfer.arrayLength(this)];
    copyTo(array);
    return array;
  }

  @Override
  public long[] toLongs() {
    long[] array = new long[Transfer.arrayLength(this)];
    copyTo(array);
    return array;
  }

  @Override
  public double[] toDoubles() {
    double[] array = new double[Transfer.arrayLength(this)];
    copyTo(array);
    return array;
  }

  @Override
  public void copyFrom(List<? extends T> source) {
    Transfer.fromList(this, source);
  }

  @Override
  public void copyFrom(MemorySegment source) {
    Transfer.structs(this, source).copyIn();
  }

  @Override
  public void copyTo(List<? super T> target) {
    Transfer.requireLength(this, cellCount(), target.size(), "elements");
    var places = target.listIterator();
    for (T value : toList()) {
      places.next();
      places.set(value);
    }
  }

  @Override
  public void copyTo(MemorySegment target) {
    Transfer.structs(this, target).copyOut();
  }

  @Override
  public boolean tryCopyTo(WritableByteChannel target) throws IOException {
    return ChannelTransfer.copy(this, false, target::write);
  }

  @Override
  public boolean tryCopyFrom(ReadableByteChannel source) throws IOException {
    return ChannelTransfer.copy(this, true, source::read);
  }

  @Override
  public List<T> toList() {
    enter();
    try {
      reading();
      int length = Transfer.arrayLength(cellCount(), "A list of " + this);
      List<T> list = new ArrayList<>(Collections.nCopies(length, null));
      Cursor cursor = cursor();
      readBands(
          band ->
              visitAll(
                  band,
                  at -> {
                    var _ = cursor.seek(at);
                    list.set((int) number(at), cast(values().get(cursor)));
                  }));
      return list;
    } finally {
      leave();
    }
  }

  @Override
  public List<T> activeValues() {
    enter();
    try {
      List<T> list = new ArrayList<>();
      activeIndices().forEach(index -> list.add(get(index)));
      return list;
    } finally {
      leave();
    }
  }
}
