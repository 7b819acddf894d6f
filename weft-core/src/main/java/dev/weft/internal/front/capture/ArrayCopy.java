package dev.weft.internal.front.capture;

import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Schemas;
import dev.weft.internal.storage.layout.Struct;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The native copy of one array, or the array itself if it is pinned. Only elements that differ from
 * what was copied in go back, so the others keep their identity, and whatever other threads have
 * stored in them meanwhile.
 */
final class ArrayCopy {

  private static final ClassValue<Integer> ELEMENT_BYTES =
      new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> component) {
          return component.isArray()
              ? ArrayCopies.ROW_BYTES
              : Struct.of(Schemas.ofArray(component).orElseThrow()).bytes();
        }
      };

  final long address;
  private final CopyBuffer buffer;
  private final @Nullable Pinner pinnedBy;
  private final boolean inPlace;
  private final Object array;
  private final int length;
  private final int elementBytes;

  /** The address of the elements as they were, or zero if the kernel does not write them. */
  private long original;

  private boolean expectsChanges;

  /** Copies the elements in. An array of arrays is left for the caller to fill. */
  ArrayCopy(Object array, CopyBuffer buffer, @Nullable Pinner pinner) {
    this.array = array;
    this.buffer = buffer;
    if (array instanceof CapturedMemory.Block block) {
      elementBytes = block.unit().bytes();
      length = (int) (block.segment().byteSize() / elementBytes);
      pinnedBy = null;
      inPlace = pinner != null && block.canStayInPlace();
      address = inPlace ? block.segment().address() : buffer.allocate((long) length * elementBytes);
    } else {
      length = Array.getLength(array);
      Class<?> component = array.getClass().getComponentType();
      elementBytes = ELEMENT_BYTES.get(component);
      long pinned = pinner != null && component.isPrimitive() ? pinner.pin(array) : 0;
      inPlace = pinned != 0;
      pinnedBy = inPlace ? pinner : null;
      address = inPlace ? pinned : buffer.allocate((long) length * elementBytes);
    }
    if (!inPlace && !hasRows(array)) {
      transfer(0, length, true);
    }
  }

  static boolean hasRows(Object array) {
    return array instanceof Object[] && array.getClass().getComponentType().isArray();
  }

  long copiedBytes() {
    return inPlace || hasRows(array) ? 0 : (long) length * elementBytes;
  }

  MemorySegment contents() {
    return Raw.ALL.asSlice(address, (long) length * elementBytes);
  }

  boolean expectsChanges() {
    return expectsChanges;
  }

  void expectChanges() {
    expectsChanges = true;
    if (original == 0 && !inPlace) {
      original = buffer.allocate((long) length * elementBytes);
      MemorySegment.copy(Raw.ALL, address, Raw.ALL, original, (long) length * elementBytes);
    }
  }

  void copyChangesBack() {
    forEachChange(this::copyBack);
  }

  /** Takes some consecutive elements. */
  interface Run {
    void accept(int first, int count);
  }

  /** Copies the elements in again. */
  void reload() {
    transfer(0, length, true);
  }

  MemorySegment elements(int first, int count) {
    return contents().asSlice((long) first * elementBytes, (long) count * elementBytes);
  }

  void copyBack(int first, int count) {
    transfer(first, count, false);
  }

  /** Visits the elements that differ from what they were. */
  void forEachChange(Run visitor) {
    long end = original == 0 ? 0 : (long) length * elementBytes;
    for (long at = 0, same;
        at < end
            && (same =
                    MemorySegment.mismatch(
                        Raw.ALL,
                        address + at,
                        address + end,
                        Raw.ALL,
                        original + at,
                        original + end))
                >= 0; ) {
      int from = (int) ((at + same) / elementBytes);
      int to = from + 1;
      while (to < length && differs((long) to * elementBytes)) {
        to++;
      }
      visitor.accept(from, to - from);
      at = (long) to * elementBytes;
    }
  }

  private boolean differs(long element) {
    if (elementBytes % Integer.BYTES != 0) {
      return MemorySegment.mismatch(
              Raw.ALL,
              address + element,
              address + element + elementBytes,
              Raw.ALL,
              original + element,
              original + element + elementBytes)
          >= 0;
    }
    for (long at = element; at < element + elementBytes; at += Integer.BYTES) {
      if (Raw.ALL.get(ValueLayout.JAVA_INT_UNALIGNED, address + at)
          != Raw.ALL.get(ValueLayout.JAVA_INT_UNALIGNED, original + at)) {
        return true;
      }
    }
    return false;
  }

  void unpin() {
    if (pinnedBy != null) {
      pinnedBy.unpin(array, address);
    }
  }

  private Schema schema() {
    return Schemas.ofArray(array.getClass().getComponentType()).orElseThrow();
  }

  static @Nullable MemorySegment segmentOf(Object array) {
    return switch (array) {
      case CapturedMemory.Block block -> block.segment();
      case float[] a -> MemorySegment.ofArray(a);
      case int[] a -> MemorySegment.ofArray(a);
      case double[] a -> MemorySegment.ofArray(a);
      case long[] a -> MemorySegment.ofArray(a);
      case byte[] a -> MemorySegment.ofArray(a);
      case short[] a -> MemorySegment.ofArray(a);
      case char[] a -> MemorySegment.ofArray(a);
      default -> null;
    };
  }

  private void transfer(int first, int count, boolean inward) {
    MemorySegment heap = segmentOf(array);
    long start = (long) first * elementBytes;
    if (heap == null) {
      transferElements(first, count, inward);
    } else if (inward) {
      MemorySegment.copy(heap, start, Raw.ALL, address + start, (long) count * elementBytes);
    } else {
      MemorySegment.copy(Raw.ALL, address + start, heap, start, (long) count * elementBytes);
    }
  }

  private void transferElements(int first, int count, boolean inward) {
    Schema schema = schema();
    List<Integer> offsets = Struct.of(schema).offsets();
    List<Scalar> scalars = schema.leaves().stream().map(Schema::storage).toList();
    long[] leaves = new long[scalars.size()];
    for (int e = first; e < first + count; e++) {
      long element = address + (long) e * elementBytes;
      if (inward) {
        Arrays.fill(leaves, 0);
        schema.flatten(
            array instanceof Object[] objects ? objects[e] : Array.get(array, e), leaves, 0);
        for (int l = 0; l < leaves.length; l++) {
          Raw.store(Raw.ALL, element + offsets.get(l), scalars.get(l), leaves[l]);
        }
      } else {
        Arrays.setAll(leaves, l -> Raw.load(Raw.ALL, element + offsets.get(l), scalars.get(l)));
        Array.set(array, e, schema.build(leaves, 0));
      }
    }
  }
}
