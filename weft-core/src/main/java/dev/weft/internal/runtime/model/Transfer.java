package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.Struct;
import dev.weft.internal.storage.tree.Cursor;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.math.Index;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.RandomAccess;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A copy of a field's whole shape to or from the user's memory. Nothing changes if it throws. */
final class Transfer {
  private final HostField<?> field;
  private final MemorySegment outside;
  private final List<Conversion> conversions;
  private final long stride;

  private Transfer(
      HostField<?> field, MemorySegment outside, List<Conversion> conversions, long stride) {
    this.field = field;
    this.outside = outside;
    this.conversions = conversions;
    this.stride = stride;
  }

  /** With an array in which each leaf is one element. */
  static Transfer array(HostField<?> field, MemorySegment array, Scalar scalar) {
    List<Conversion> conversions = new ArrayList<>();
    for (Class<?> leaf : field.selection().type().schema().leaves()) {
      conversions.add(new Conversion(leaf, scalar, (long) conversions.size() * scalar.bytes()));
    }
    requireLength(field, scalars(field), array.byteSize() / scalar.bytes(), "numbers");
    return new Transfer(field, array, conversions, (long) conversions.size() * scalar.bytes());
  }

  /** With memory in which each value is a C struct. */
  static Transfer structs(HostField<?> field, MemorySegment memory) {
    Transfer transfer = ofStructs(field, memory);
    requireLength(field, saturated(field.cellCount(), transfer.stride), memory.byteSize(), "bytes");
    return transfer;
  }

  /** Consecutive bytes of a tree. */
  record Run(long position, long bytes) {}

  /** Where a field's memory is its C structs, if it is. Needs the lock. */
  static @Nullable Run runOf(HostField<?> field, boolean inward) {
    Transfer transfer = ofStructs(field, MemorySegment.NULL);
    if (!transfer.isStrided()
        || (inward && transfer.conversions.stream().anyMatch(Conversion::isChecked))) {
      return null;
    }
    Cursor first = field.cursor();
    var _ = first.seek(new int[field.rank()]);
    return transfer.isIdentical(first)
        ? new Run(
            first.position(field.element().slots().getFirst()), field.cellCount() * transfer.stride)
        : null;
  }

  private static Transfer ofStructs(HostField<?> field, MemorySegment memory) {
    Schema schema = field.selection().type().schema();
    Struct struct = Struct.of(schema);
    List<Conversion> conversions = new ArrayList<>();
    for (Class<?> leaf : schema.leaves()) {
      conversions.add(
          new Conversion(leaf, Schema.storage(leaf), struct.offsets().get(conversions.size())));
    }
    return new Transfer(field, memory, conversions, struct.bytes());
  }

  private static long scalars(HostField<?> field) {
    return saturated(field.cellCount(), field.selection().type().schema().leaves().size());
  }

  private static long saturated(long a, long b) {
    return b != 0 && a > Long.MAX_VALUE / b ? Long.MAX_VALUE : a * b;
  }

  /** The length of an array for all of a field's leaves. */
  static int arrayLength(HostField<?> field) {
    field.requireOpen();
    return arrayLength(scalars(field), "An array of " + field);
  }

  static int arrayLength(long length, String what) {
    if (length > Integer.MAX_VALUE - 8) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "%s would have %,d elements, which is more than Java allows",
              what,
              length));
    }
    return (int) length;
  }

  static void requireLength(HostField<?> field, long expected, long actual, String unit) {
    if (expected != actual) {
      throw new IllegalArgumentException(
          Faults.here(
              String.format(
                  Locale.ROOT, "%s takes %,d %s, not %,d", field, expected, unit, actual)));
    }
  }

  private IllegalArgumentException lossy(Conversion conversion, String direction) {
    return new IllegalArgumentException(
        Faults.here(
            "Copying the %s values of %s %s %s numbers could lose bits"
                .formatted(
                    conversion.leaf().getSimpleName(),
                    field.name(),
                    direction,
                    conversion.outside())));
  }

  void copyOut() {
    ElementType type = field.selection().type();
    for (Conversion conversion : conversions) {
      if (conversion.inside() != conversion.outside()
          && !conversion.exportsExactly(type.packing())) {
        throw lossy(conversion, "to");
      }
    }
    field.enter();
    try {
      field.reading();
      if (isStrided()) {
        field.readBands(band -> strided(band, false));
        return;
      }
      outside.fill((byte) 0);
      field.readBands(this::eachCellOut);
    } finally {
      field.leave();
    }
  }

  private void eachCellOut(RowBand band) {
    Cursor cursor = field.cursor();
    long[] leaves = new long[conversions.size()];
    BiConsumer<RowBand, Consumer<int[]>> cells =
        field.selection().type().background() == null ? field::visit : field::visitAll;
    cells.accept(
        band,
        at -> {
          var _ = cursor.seek(at);
          field.values().read(cursor, leaves);
          long start = field.number(at) * stride;
          for (int l = 0; l < leaves.length; l++) {
            Conversion to = conversions.get(l);
            Raw.store(outside, start + to.offset(), to.outside(), to.toOutside(leaves[l]));
          }
        });
  }

  void copyIn() {
    for (Conversion conversion : conversions) {
      if (!conversion.importsExactly()) {
        throw lossy(conversion, "from");
      }
      if (conversion.isChecked()) {
        long limit = conversion.limit();
        for (long at = conversion.offset(); at < outside.byteSize(); at += stride) {
          conversion.validate(Raw.load(outside, at, conversion.outside()), limit);
        }
      }
    }
    field.enter();
    try {
      field.overwrite(
          () -> field.writeBands(isStrided() ? band -> strided(band, true) : this::eachCellIn));
    } finally {
      field.leave();
    }
  }

  private void eachCellIn(RowBand band) {
    Cursor cursor = field.cursor();
    long[] leaves = new long[conversions.size()];
    field.visitAll(
        band,
        at -> {
          long start = field.number(at) * stride;
          for (int l = 0; l < leaves.length; l++) {
            Conversion from = conversions.get(l);
            leaves[l] = from.toInside(Raw.load(outside, start + from.offset(), from.outside()));
          }
          store(field, cursor, at, leaves);
        });
  }

  private static void store(HostField<?> field, Cursor cursor, int[] at, long[] leaves) {
    if (!field.values().isZero(leaves) || cursor.seek(at)) {
      cursor.activate(at);
      field.values().write(cursor, leaves);
    }
  }

  /**
   * Whether each leaf lies at a constant distance from that of the next cell in row-major order.
   */
  private boolean isStrided() {
    return field.layout().isTop()
        && field.layout().isAlwaysActive()
        && field.selection().type().isPlain();
  }

  /**
   * Whether the cells lie exactly as the user's elements do, with nothing else between their
   * leaves.
   */
  private boolean isIdentical(Cursor first) {
    List<Slot> slots = field.element().slots();
    long filled = 0;
    for (int l = 0; l < slots.size(); l++) {
      Conversion leaf = conversions.get(l);
      long offset = first.position(slots.get(l)) - first.position(slots.getFirst());
      if (leaf.inside() != leaf.outside()
          || offset != leaf.offset()
          || first.stride(slots.get(l)) != stride) {
        return false;
      }
      filled += leaf.inside().bytes();
    }
    return filled > 0 && filled == stride;
  }

  private void strided(RowBand band, boolean inward) {
    int[] start = new int[field.rank()];
    Arrays.setAll(start, band::from);
    Cursor first = field.cursor();
    var _ = first.seek(start);
    Storage storage = field.tree().storage();
    long cells = field.cellCount(band);
    MemorySegment part = outside.asSlice(field.number(start) * stride, cells * stride);
    if (cells > 0 && isIdentical(first)) {
      storage.copy(first.position(field.element().slots().getFirst()), part, inward);
      return;
    }
    for (int l = 0; l < conversions.size() && cells > 0; l++) {
      Slot slot = field.element().slots().get(l);
      Conversion leaf = conversions.get(l);
      long step = first.stride(slot);
      Scalar scalar = slot.scalar();
      MemorySegment inside =
          storage.view(first.position(slot), (cells - 1) * step + scalar.bytes(), inward);
      for (long cell = 0; cell < cells; cell++) {
        long there = leaf.offset() + cell * stride;
        long here = cell * step;
        if (inward) {
          Raw.store(inside, here, scalar, leaf.toInside(Raw.load(part, there, leaf.outside())));
        } else {
          Raw.store(part, there, leaf.outside(), leaf.toOutside(Raw.load(inside, here, scalar)));
        }
      }
    }
  }

  static void fromList(HostField<?> field, List<?> source) {
    requireLength(field, field.cellCount(), source.size(), "elements");
    field.enter();
    try {
      // A null, however deep, is found before anything is written.
      source.forEach(field.values()::flatten);
      List<?> values = source instanceof RandomAccess ? source : new ArrayList<>(source);
      Cursor cursor = field.cursor();
      Consumer<int[]> each =
          at ->
              store(field, cursor, at, field.values().flatten(values.get((int) field.number(at))));
      field.overwrite(() -> field.writeBands(band -> field.visitAll(band, each)));
    } finally {
      field.leave();
    }
  }

  /**
   * Reads all of the source before it writes the target, so the two may overlap or be on different
   * devices. It holds one lock at a time, so that opposite copies cannot deadlock.
   */
  static <T> void staged(HostField<T> source, HostField<T> target) {
    if (!isAlwaysActive(source) || !isAlwaysActive(target)) {
      cellByCell(source, target);
      return;
    }
    Struct struct = Struct.of(source.selection().type().schema());
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment staging = arena.allocate(saturated(source.cellCount(), struct.bytes()));
      source.copyTo(staging);
      target.copyFrom(staging);
    }
  }

  private static boolean isAlwaysActive(HostField<?> field) {
    field.enter();
    try {
      return field.layout().isAlwaysActive();
    } finally {
      field.leave();
    }
  }

  private static <T> void cellByCell(HostField<T> source, HostField<T> target) {
    HostField<T> from = source.withOrigin(target.origin);
    List<Index> indices;
    List<long[]> values;
    from.enter();
    try {
      indices = from.activeIndices();
      values = indices.stream().map(from::leavesAt).toList();
    } finally {
      from.leave();
    }
    target.enter();
    try {
      Cursor cursor = target.cursor();
      long[] inactive = source.selection().type().backgroundLeaves();
      Consumer<RowBand> writer =
          band -> {
            target.visit(band, at -> store(target, cursor, at, inactive));
            for (int n = 0; n < indices.size(); n++) {
              int[] at = target.locate(indices.get(n), target.rank());
              if (band.contains(at)) {
                cursor.activate(at);
                target.values().write(cursor, values.get(n));
              }
            }
          };
      target.overwrite(() -> target.writeBands(writer));
    } finally {
      target.leave();
    }
  }
}
