package dev.weft.internal.capture;

import dev.weft.internal.layout.Schema;
import dev.weft.internal.layout.Schemas;
import dev.weft.internal.layout.Struct;
import dev.weft.internal.memory.Libc;
import dev.weft.internal.memory.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Native copies of a launch's captured arrays; pinning them would stall the collector. An array
 * that is reached in two ways has one copy.
 *
 * <p>Elements are C structs. In an array of arrays, each is the row's address and its length, which
 * is -1 for null.
 */
public final class ArrayCopies implements AutoCloseable {
  /** The size of an element of an array of arrays. The length follows the address. */
  public static final int ROW_BYTES = 16;

  private final IdentityHashMap<Object, Copy> copies = new IdentityHashMap<>();

  private static final class Copy {
    long address;
    boolean written;
  }

  /** Whether arrays of this class can be copied. */
  public static boolean canCopy(Class<?> arrayType) {
    Class<?> component = arrayType.getComponentType();
    return component.isArray() ? canCopy(component) : Schemas.ofArray(component).isPresent();
  }

  /** Copies the arrays, and puts their addresses among the arguments. */
  public void copyIn(List<CapturedArray> arrays, Binding binding) {
    for (CapturedArray array : arrays) {
      binding.words[array.argument()] = copy(binding.object(array.slot()), array.written());
    }
  }

  private long copy(Object array, boolean written) {
    Copy copy = copies.get(array);
    if (copy != null && (copy.written || !written)) {
      return copy.address;
    }
    Class<?> component = array.getClass().getComponentType();
    if (copy == null) {
      copy = new Copy();
      long bytes =
          (long) Array.getLength(array)
              * (component.isArray() ? ROW_BYTES : Struct.of(schema(array)).bytes());
      copy.address = Libc.calloc(1, bytes + 1);
      if (copy.address == 0) {
        throw new IllegalStateException(
            "Out of memory for a copy of a captured array of %,d bytes".formatted(bytes));
      }
      copies.put(array, copy);
      if (!component.isArray()) {
        transfer(array, copy.address, true);
      }
    }
    copy.written = written;
    if (component.isArray()) {
      @Nullable Object[] rows = (Object[]) array;
      for (int r = 0; r < rows.length; r++) {
        Object row = rows[r];
        Raw.set(copy.address + (long) r * ROW_BYTES, row == null ? 0 : copy(row, written));
        Raw.set(copy.address + (long) r * ROW_BYTES + 8, row == null ? -1 : Array.getLength(row));
      }
    }
    return copy.address;
  }

  /** Copies back the arrays that the kernel may have written. */
  public void copyOut() {
    copies.forEach(
        (array, copy) -> {
          if (copy.written && !array.getClass().getComponentType().isArray()) {
            transfer(array, copy.address, false);
          }
        });
  }

  @Override
  public void close() {
    copies.values().forEach(copy -> Libc.free(copy.address));
  }

  private static Schema schema(Object array) {
    return Schemas.ofArray(array.getClass().getComponentType()).orElseThrow();
  }

  private static void transfer(Object array, long address, boolean inward) {
    MemorySegment heap =
        switch (array) {
          case float[] a -> MemorySegment.ofArray(a);
          case int[] a -> MemorySegment.ofArray(a);
          case double[] a -> MemorySegment.ofArray(a);
          case long[] a -> MemorySegment.ofArray(a);
          case byte[] a -> MemorySegment.ofArray(a);
          case short[] a -> MemorySegment.ofArray(a);
          case char[] a -> MemorySegment.ofArray(a);
          default -> null;
        };
    if (heap == null) {
      transferElements(array, address, inward);
    } else if (inward) {
      MemorySegment.copy(heap, 0, Raw.ALL, address, heap.byteSize());
    } else {
      MemorySegment.copy(Raw.ALL, address, heap, 0, heap.byteSize());
    }
  }

  /** On the way out, an element that has not changed keeps its identity. */
  private static void transferElements(Object array, long address, boolean inward) {
    Schema schema = schema(array);
    Struct struct = Struct.of(schema);
    var scalars = schema.leaves().stream().map(Schema::storage).toList();
    long[] leaves = new long[scalars.size()];
    for (int e = 0; e < Array.getLength(array); e++) {
      Arrays.fill(leaves, 0);
      schema.flatten(
          array instanceof Object[] objects ? objects[e] : Array.get(array, e), leaves, 0);
      boolean changed = false;
      for (int l = 0; l < leaves.length; l++) {
        long at = address + (long) e * struct.bytes() + struct.offsets().get(l);
        if (inward) {
          Raw.store(Raw.ALL, at, scalars.get(l), leaves[l]);
        } else {
          long bits = Raw.load(Raw.ALL, at, scalars.get(l));
          changed |= bits != scalars.get(l).normalise(leaves[l]);
          leaves[l] = bits;
        }
      }
      if (changed) {
        Array.set(array, e, schema.build(leaves, 0));
      }
    }
  }
}
