package dev.weft.internal.front.capture;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.storage.layout.Schemas;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A launch's captured arrays as native memory. Arrays of primitives stay in place if a {@link
 * Pinner} can hold them, and others are copied. An array that is reached in two ways has one copy.
 *
 * <p>Elements are C structs. In an array of arrays, each is the row's address and its length, which
 * is -1 for null.
 */
public final class ArrayCopies implements AutoCloseable {
  /** The size of an element of an array of arrays. The length follows the address. */
  public static final int ROW_BYTES = 16;

  /** An array of a launch, and the argument word that takes its copy's address. */
  public record Argument(Object array, int word, boolean written) {}

  private final IdentityHashMap<Object, ArrayCopy> copies = new IdentityHashMap<>();

  /** Those that may be written, in the order that they were met. */
  final List<ArrayCopy> changing = new ArrayList<>();

  private final CopyBuffer buffer;
  private final @Nullable Pinner pinner;
  private boolean aliased;

  public ArrayCopies(CopyBuffer buffer, @Nullable Pinner pinner) {
    this.buffer = buffer;
    this.pinner = pinner;
    buffer.enter();
  }

  /** Whether arrays of this class can be copied. */
  public static boolean canCopy(Class<?> arrayType) {
    Class<?> component = arrayType.getComponentType();
    return component.isArray() ? canCopy(component) : Schemas.ofArray(component).isPresent();
  }

  /** Says at what address a kernel will find a copy. It may be asked more than once. */
  public interface Placement {
    long place(MemorySegment copy, boolean written);
  }

  /** Copies the arrays, and puts their addresses among the arguments. */
  public void copyIn(List<Argument> arrays, long[] words, Placement placement) {
    for (Argument array : arrays) {
      words[array.word()] = copy(array.array(), array.written(), placement);
    }
    words[Abi.ALIASED] = aliased ? 1 : 0;
  }

  private long copy(Object array, boolean written, Placement placement) {
    boolean seen = copies.containsKey(array);
    ArrayCopy copy = copies.computeIfAbsent(array, _ -> new ArrayCopy(array, buffer, pinner));
    boolean expected = copy.expectsChanges();
    if (ArrayCopy.hasRows(array)) {
      @Nullable Object[] rows = (Object[]) array;
      for (int r = 0; r < rows.length; r++) {
        Object row = rows[r];
        requireExactRow(array, row, r);
        Raw.set(
            copy.address + (long) r * ROW_BYTES, row == null ? 0 : copy(row, written, placement));
        Raw.set(copy.address + (long) r * ROW_BYTES + 8, row == null ? -1 : Array.getLength(row));
      }
    } else if (written) {
      copy.expectChanges();
    }
    if (!expected && copy.expectsChanges()) {
      changing.add(copy);
    }
    aliased |= seen && copy.expectsChanges();
    return placement.place(copy.contents(), written);
  }

  /** The kernel reads every row in the layout of the declared type, which a subtype's is not. */
  private static void requireExactRow(Object array, @Nullable Object row, int number) {
    Class<?> declared = array.getClass().getComponentType();
    if (row != null && row.getClass() != declared) {
      throw new IllegalArgumentException(
          "Row %d of a captured %s is a %s; make it a %s"
              .formatted(
                  number,
                  array.getClass().getSimpleName(),
                  row.getClass().getSimpleName(),
                  declared.getSimpleName()));
    }
  }

  /** The memory at which a kernel finds one of the arrays. */
  public MemorySegment contents(Object array) {
    return Objects.requireNonNull(copies.get(array)).contents();
  }

  /** The size of the elements that were copied in, those of arrays of arrays apart. */
  public long copiedBytes() {
    long total = 0;
    for (ArrayCopy copy : copies.values()) {
      total += copy.copiedBytes();
    }
    return total;
  }

  /** Copies back the elements that the kernel changed. */
  public void copyOut() {
    copies.values().forEach(ArrayCopy::copyChangesBack);
  }

  @Override
  public void close() {
    copies.values().forEach(ArrayCopy::unpin);
    buffer.leave();
  }
}
