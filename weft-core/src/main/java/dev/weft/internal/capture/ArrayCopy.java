package dev.weft.internal.capture;

import dev.weft.internal.layout.Scalar;
import dev.weft.internal.layout.Schema;
import dev.weft.internal.layout.Schemas;
import dev.weft.internal.layout.Struct;
import dev.weft.internal.memory.Libc;
import dev.weft.internal.memory.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The native copy of one array. Only elements that differ from what was copied in go back, so the
 * others keep their identity, and whatever other threads have stored in them meanwhile.
 */
final class ArrayCopy {
  private static final int BATCH_BYTES = 1 << 14;

  final long address;
  private final Object array;
  private final int length;
  private final int elementBytes;

  /** The address of the elements as they were, or zero if the kernel does not write them. */
  private long original;

  /** Copies the elements in. An array of arrays is left for the caller to fill. */
  ArrayCopy(Object array) {
    this.array = array;
    length = Array.getLength(array);
    boolean rows = array.getClass().getComponentType().isArray();
    elementBytes = rows ? ArrayCopies.ROW_BYTES : Struct.of(schema()).bytes();
    address = allocate();
    if (!rows) {
      transfer(0, length, true);
    }
  }

  private long allocate() {
    long bytes = (long) length * elementBytes;
    long memory = Libc.calloc(1, bytes + 1);
    if (memory == 0) {
      throw new IllegalStateException(
          "Out of memory for a copy of a captured array of %,d bytes".formatted(bytes));
    }
    return memory;
  }

  MemorySegment contents() {
    return Raw.ALL.asSlice(address, (long) length * elementBytes);
  }

  boolean expectsChanges() {
    return original != 0;
  }

  void expectChanges() {
    if (original == 0) {
      original = allocate();
      MemorySegment.copy(Raw.ALL, address, Raw.ALL, original, (long) length * elementBytes);
    }
  }

  void copyChangesBack() {
    if (original == 0) {
      return;
    }
    int batch = Math.min(Math.max(BATCH_BYTES / elementBytes, 1), length);
    byte[] now = new byte[batch * elementBytes];
    byte[] before = new byte[now.length];
    for (long first = 0; first < length; first += batch) {
      int bytes = (int) Math.min(batch, length - first) * elementBytes;
      MemorySegment.copy(
          Raw.ALL, ValueLayout.JAVA_BYTE, address + first * elementBytes, now, 0, bytes);
      MemorySegment.copy(
          Raw.ALL, ValueLayout.JAVA_BYTE, original + first * elementBytes, before, 0, bytes);
      for (int at = 0, same; (same = Arrays.mismatch(now, at, bytes, before, at, bytes)) >= 0; ) {
        int from = (at + same) / elementBytes;
        at = from * elementBytes;
        while (at < bytes && differs(now, before, at)) {
          at += elementBytes;
        }
        transfer((int) first + from, at / elementBytes - from, false);
      }
    }
  }

  private boolean differs(byte[] now, byte[] before, int element) {
    for (int at = element; at < element + elementBytes; at++) {
      if (now[at] != before[at]) {
        return true;
      }
    }
    return false;
  }

  void free() {
    Libc.free(address);
    Libc.free(original);
  }

  private Schema schema() {
    return Schemas.ofArray(array.getClass().getComponentType()).orElseThrow();
  }

  private @Nullable MemorySegment segment() {
    return switch (array) {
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
    MemorySegment heap = segment();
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
