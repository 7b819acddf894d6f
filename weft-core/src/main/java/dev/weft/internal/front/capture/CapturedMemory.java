package dev.weft.internal.front.capture;

import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Captures buffers and memory segments. A kernel takes each as an array of one scalar, its
 * <em>unit</em>, and trusts that two such arrays are either the same or apart. So a launch checks
 * that nothing which it writes overlaps them in any other way.
 */
public final class CapturedMemory {
  /** What takes the place of an array among a launch's arguments. */
  record Block(MemorySegment segment, Scalar unit) {
    /** The JDK tells a shared arena's scope, which any thread may close, only by its class. */
    boolean canStayInPlace() {
      return segment.isNative()
          && segment.address() % unit.bytes() == 0
          && !segment.scope().getClass().getSimpleName().equals("SharedSession");
    }
  }

  /** The slot of a buffer or a segment, and that of its block. */
  private record Use(int owner, int block, Scalar unit, boolean copied) {}

  /** Some memory that a launch uses, and what stands for it. */
  private record Extent(Object holder, MemorySegment segment, boolean written) {}

  private final Captures captures;
  private final Map<Integer, Use> uses = new LinkedHashMap<>();

  CapturedMemory(Captures captures) {
    this.captures = captures;
  }

  /** A segment, or a buffer's elements up to its limit. */
  public static MemorySegment segment(Object owner) {
    return owner instanceof Buffer buffer
        ? MemorySegment.ofBuffer(buffer.duplicate().position(0))
        : (MemorySegment) owner;
  }

  /**
   * The slot that {@link Captures#copyOf} takes for a buffer or a segment.
   *
   * @param copied whether it must hold a real array, which a tape can keep
   */
  public int block(int owner, Scalar unit, boolean copied) {
    return uses.computeIfAbsent(owner, _ -> new Use(owner, captures.newSlot(), unit, copied)).block;
  }

  /** The slot of the user's object behind a block; any other slot is its own. */
  int owner(int slot) {
    return uses.values().stream()
        .filter(use -> use.block == slot)
        .map(Use::owner)
        .findAny()
        .orElse(slot);
  }

  /** The last step of a launch that uses these arrays and blocks; null if there are no blocks. */
  @Nullable Step link(List<CapturedArray> arrays) {
    Map<Integer, Use> byBlock = new HashMap<>();
    uses.values().forEach(use -> byBlock.put(use.block, use));
    Changes changes = captures.changes();
    return uses.isEmpty()
        ? null
        : binding -> {
          List<Extent> blocks = new ArrayList<>();
          List<Extent> others = new ArrayList<>();
          for (CapturedArray array : arrays) {
            Use use = byBlock.get(array.slot());
            if (use == null) {
              addArrays(binding.object(array.slot()), array.written(), others);
            } else {
              Block block = block(segment(binding.object(use.owner)), use.unit, blocks);
              blocks.add(new Extent(block, block.segment, array.written()));
              binding.objects[use.block] =
                  use.copied ? block.segment.toArray(ValueLayout.JAVA_BYTE) : block;
            }
          }
          for (int tree = 0; tree < binding.trees.size(); tree++) {
            MemorySegment wrapped = binding.trees.get(tree).wrapped();
            if (wrapped != null) {
              others.add(new Extent(wrapped, wrapped, changes.writesTree(tree)));
            }
          }
          others.addAll(blocks);
          blocks.forEach(block -> others.forEach(other -> requireApart(block, other)));
          return true;
        };
  }

  private static void addArrays(Object array, boolean written, List<Extent> into) {
    Set<Object> rows = Collections.newSetFromMap(new IdentityHashMap<>());
    Changes.addRows(array, rows);
    for (Object row : rows) {
      MemorySegment segment = ArrayCopy.segmentOf(row);
      if (segment != null) {
        into.add(new Extent(row, segment, written));
      }
    }
  }

  /** A kernel checks that a segment can be used before it touches it. */
  private static Block block(MemorySegment segment, Scalar unit, List<Extent> earlier) {
    if (!segment.scope().isAlive() || !segment.isAccessibleBy(Thread.currentThread())) {
      return new Block(MemorySegment.ofArray(new byte[0]), unit);
    }
    if (segment.byteSize() / unit.bytes() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "A captured segment of %,d bytes has more elements than an array can: capture a slice, or wrap it as a field"
              .formatted(segment.byteSize()));
    }
    for (Extent other : earlier) {
      if (other.holder instanceof Block same
          && same.unit == unit
          && same.segment.equals(segment)
          && same.segment.byteSize() == segment.byteSize()
          && same.segment.isReadOnly() == segment.isReadOnly()) {
        return same;
      }
    }
    return new Block(segment, unit);
  }

  @SuppressWarnings("ReferenceEquality")
  private static void requireApart(Extent one, Extent other) {
    if (one.holder != other.holder
        && (one.written || other.written)
        && one.segment.asOverlappingSlice(other.segment).isPresent()) {
      throw new IllegalArgumentException(
          Faults.located(
              "A captured buffer or segment overlaps another, an array or a wrapped field, and the kernel writes one of them: reach that memory in one way only",
              new Throwable().getStackTrace()));
    }
  }
}
