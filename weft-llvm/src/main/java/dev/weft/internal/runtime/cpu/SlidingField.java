package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.Struct;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.tiling.SlidingBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/** The addresses behind a {@link SlidingBuffer}, which counts only cells. */
final class SlidingField {
  /** Takes the address of a plane's first cell, and the bytes that each cell has in it. */
  interface PlaneVisitor {
    void visit(long start, long width);
  }

  /** A buffer at an address. Its planes lie as far apart as those of the whole field would. */
  record Placed(SlidingField field, SlidingBuffer buffer, long address) {
    /** The base for a kernel, if the field's first cell would be at a cell of the buffer. */
    long base(long first) {
      return address + first * field.planes.firstEntry().getValue();
    }

    void forEachPlane(PlaneVisitor visitor) {
      field.planes.forEach((offset, width) -> visitor.visit(address + offset, width));
    }
  }

  private final SequencedMap<Long, Long> planes = new TreeMap<>();
  private final long wholeBytes;
  private final IntUnaryOperator baseArguments;

  /** Takes which argument of each launch is the field's base. */
  SlidingField(Storage tree, IntUnaryOperator baseArguments) {
    this.baseArguments = baseArguments;
    wholeBytes = tree.topBytes();
    NodeLayout node = tree.layout().top();
    for (Slot slot : node.fields().getFirst().slots()) {
      planes.put(
          slot.planeOffset() * NodeLayout.planeCells(tree.cells(node)),
          node.isPlanar() ? slot.planeBytes() : node.cellBytes());
    }
  }

  /** Whether a tree of this layout is one field, whose rows one change of its base can move. */
  static boolean suits(TreeLayout layout) {
    NodeLayout top = layout.top();
    return layout.nodes().size() == 1
        && top.kind() == NodeKind.DENSE
        && top.fields().size() == 1
        && top.fields().getFirst().type().packing() == null
        && top.fields().getFirst().slots().stream().map(Slot::planeBytes).distinct().count() == 1;
  }

  int baseArgument(int launch) {
    return baseArguments.applyAsInt(launch);
  }

  private long bytes(SlidingBuffer buffer) {
    Map.Entry<Long, Long> last = planes.lastEntry();
    return Struct.align(last.getKey() + buffer.cells() * last.getValue(), 64);
  }

  /**
   * A kernel may load, and then not use, any cell within its field's bounds. So a whole field's
   * worth of addresses lies on either side of the buffers. Nothing writes there, so it takes no
   * memory.
   */
  private static long margin(List<SlidingBuffer> buffers, IntFunction<SlidingField> fields) {
    return buffers.stream()
        .mapToLong(buffer -> Struct.align(fields.apply(buffer.field()).wholeBytes + 64, 64))
        .max()
        .orElse(0);
  }

  /** The addresses that some buffers need. */
  static long bytes(List<SlidingBuffer> buffers, IntFunction<SlidingField> fields) {
    return 2 * margin(buffers, fields)
        + buffers.stream().mapToLong(buffer -> fields.apply(buffer.field()).bytes(buffer)).sum();
  }

  static List<Placed> place(
      List<SlidingBuffer> buffers, IntFunction<SlidingField> fields, long start) {
    List<Placed> placed = new ArrayList<>();
    long address = start + margin(buffers, fields);
    for (SlidingBuffer buffer : buffers) {
      SlidingField field = fields.apply(buffer.field());
      placed.add(new Placed(field, buffer, address));
      address += field.bytes(buffer);
    }
    return placed;
  }
}
