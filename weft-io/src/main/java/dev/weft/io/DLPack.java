package dev.weft.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.weft.Device;
import dev.weft.Field;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Fields as the tensors of NumPy, PyTorch and other libraries in the same process, and the reverse,
 * without a copy. A tensor is the address of a {@code DLManagedTensorVersioned} of DLPack 1, in the
 * host's memory and in row-major order.
 *
 * <p>A vector, or any record whose scalars have one type, adds an axis to the shape, and a matrix
 * two. This class needs native access.
 */
public final class DLPack {
  // The offsets in a DLManagedTensorVersioned, on a 64-bit machine.
  private static final long MAJOR_VERSION = 0;
  private static final long DELETER = 16;
  private static final long FLAGS = 24;
  private static final long DATA = 32;
  private static final long DEVICE_TYPE = 40;
  private static final long RANK = 48;
  private static final long TYPE_CODE = 52;
  private static final long TYPE_BITS = 53;
  private static final long TYPE_LANES = 54;
  private static final long SHAPE = 56;
  private static final long STRIDES = 64;
  private static final long BYTE_OFFSET = 72;
  private static final long BYTES = 80;

  private static final long READ_ONLY = 1;
  private static final int CPU = 1;
  private static final int PINNED_BY_CUDA = 3;

  /** The kinds of scalar, by their codes. */
  private static final List<String> KINDS =
      List.of("int", "uint", "float", "handle", "bfloat", "complex", "bool");

  private static final MethodHandle DELETE =
      Linker.nativeLinker().downcallHandle(FunctionDescriptor.ofVoid(JAVA_LONG));

  /** An element type as a tensor sees it. */
  private record Scalars(Primitive scalar, List<Long> axes) {
    static Scalars of(Class<?> type) {
      FileElement element = FileElement.of(type);
      List<Primitive> scalars = element.struct().columns().stream().map(Column::type).toList();
      if (scalars.stream().distinct().count() != 1) {
        throw new IllegalArgumentException(
            "A tensor has scalars of one type, unlike " + element + ": take its members");
      }
      return new Scalars(
          scalars.getFirst(),
          element.isStructured() ? List.of((long) scalars.size()) : element.axes());
    }

    int code() {
      return KINDS.indexOf(scalar.toString().replaceAll("\\d", ""));
    }
  }

  private DLPack() {}

  /**
   * A new tensor over a field's memory, which it {@link Field#lend borrows} until the consumer
   * calls the tensor's deleter. The field and its device may be closed before that. The memory of a
   * field that {@link Device#wrap wraps} a segment lasts only as long as that segment's own arena.
   *
   * @return the tensor's address
   * @throws UnsupportedOperationException if the field cannot lend its memory
   */
  public static long export(Field<?> field) {
    Scalars element = Scalars.of(field.type());
    long[] shape =
        LongStream.concat(
                IntStream.of(field.shape()).asLongStream(),
                element.axes.stream().mapToLong(size -> size))
            .toArray();
    Arena arena = Arena.ofShared();
    try {
      MemorySegment data = field.lend(arena);
      MemorySegment tensor = arena.allocate(BYTES, Long.BYTES);
      tensor.set(JAVA_INT, MAJOR_VERSION, 1);
      tensor.set(JAVA_LONG, DELETER, ExportedTensors.DELETER);
      tensor.set(JAVA_LONG, FLAGS, data.isReadOnly() ? READ_ONLY : 0);
      tensor.set(JAVA_LONG, DATA, data.byteSize() == 0 ? 0 : data.address());
      tensor.set(JAVA_INT, DEVICE_TYPE, CPU);
      tensor.set(JAVA_INT, RANK, shape.length);
      tensor.set(JAVA_BYTE, TYPE_CODE, (byte) element.code());
      tensor.set(JAVA_BYTE, TYPE_BITS, (byte) (8 * element.scalar.bytes()));
      tensor.set(JAVA_SHORT, TYPE_LANES, (short) 1);
      tensor.set(JAVA_LONG, SHAPE, arena.allocateFrom(JAVA_LONG, shape).address());
      tensor.set(JAVA_LONG, STRIDES, arena.allocateFrom(JAVA_LONG, rowMajor(shape)).address());
      ExportedTensors.keepUntilDeleted(tensor, data, arena);
      return tensor.address();
    } catch (RuntimeException e) {
      arena.close();
      throw e;
    }
  }

  /**
   * A field over a tensor's memory, which is read-only if the tensor is. It takes the tensor over,
   * and calls its deleter when the arena ends, or at once if it throws. With {@link Arena#ofAuto}
   * that is when the field has become unreachable.
   *
   * @param tensor the tensor's address
   * @throws IllegalArgumentException unless it is a row-major tensor of this type on the host
   */
  public static <T> Field<T> wrap(Device device, long tensor, Class<T> type, Arena arena) {
    if (tensor == 0) {
      throw new IllegalArgumentException("The tensor's address is null");
    }
    Runnable delete = deleter(tensor);
    try {
      MemorySegment header = MemorySegment.ofAddress(tensor).reinterpret(BYTES);
      Scalars element = Scalars.of(type);
      requireReadable(header, element, type);
      long[] shape = longs(header, SHAPE);
      int[] cells = cellsOf(shape, element, type);
      long scalars = LongStream.of(shape).reduce(1, Math::multiplyExact);
      if (scalars > 0 && header.get(JAVA_LONG, STRIDES) != 0) {
        requireRowMajor(shape, longs(header, STRIDES));
      }
      MemorySegment data =
          MemorySegment.ofAddress(header.get(JAVA_LONG, DATA) + header.get(JAVA_LONG, BYTE_OFFSET))
              .reinterpret(
                  Math.multiplyExact(scalars, element.scalar.bytes()), arena, _ -> delete.run());
      boolean readOnly = (header.get(JAVA_LONG, FLAGS) & READ_ONLY) != 0;
      return device.wrap(readOnly ? data.asReadOnly() : data, type, cells);
    } catch (RuntimeException e) {
      delete.run();
      throw e;
    }
  }

  /** What calls a tensor's deleter, the first time that it is run. */
  private static Runnable deleter(long tensor) {
    var function =
        new AtomicLong(MemorySegment.ofAddress(tensor).reinterpret(FLAGS).get(JAVA_LONG, DELETER));
    return () -> {
      long address = function.getAndSet(0);
      try {
        if (address != 0) {
          DELETE.invokeExact(MemorySegment.ofAddress(address), tensor);
        }
      } catch (Throwable e) {
        throw new IllegalStateException("A tensor's deleter could not be called", e);
      }
    };
  }

  private static void requireReadable(MemorySegment header, Scalars element, Class<?> type) {
    int version = header.get(JAVA_INT, MAJOR_VERSION);
    if (version != 1) {
      throw new IllegalArgumentException("The tensor is of DLPack " + version + ", not of 1");
    }
    int device = header.get(JAVA_INT, DEVICE_TYPE);
    if (device != CPU && device != PINNED_BY_CUDA) {
      throw new IllegalArgumentException(
          "The tensor is on a device of DLPack's type " + device + ": move it to the CPU");
    }
    int code = Byte.toUnsignedInt(header.get(JAVA_BYTE, TYPE_CODE));
    int bits = Byte.toUnsignedInt(header.get(JAVA_BYTE, TYPE_BITS));
    int lanes = header.get(JAVA_SHORT, TYPE_LANES);
    if (code != element.code() || bits != 8 * element.scalar.bytes() || lanes != 1) {
      throw new IllegalArgumentException(
          "The tensor holds %s%s%s, but %s needs %s"
              .formatted(
                  code < KINDS.size() ? KINDS.get(code) : "a type " + code + " of width ",
                  bits,
                  lanes == 1 ? "" : "x" + lanes,
                  type.getSimpleName(),
                  element.scalar));
    }
  }

  /** The field's shape: the tensor's, without the element's axes. */
  private static int[] cellsOf(long[] shape, Scalars element, Class<?> type) {
    List<Long> sizes = LongStream.of(shape).boxed().toList();
    int rank = shape.length - element.axes.size();
    if (rank < 0 || !sizes.subList(rank, shape.length).equals(element.axes)) {
      throw new IllegalArgumentException(
          "The tensor has the shape %s, but one of %s must end in %s"
              .formatted(sizes, type.getSimpleName(), element.axes));
    }
    if (sizes.stream().anyMatch(size -> size < 0 || size > Integer.MAX_VALUE)) {
      throw new IllegalArgumentException(
          "The tensor has the shape " + sizes + ", but a field's axis has fewer than 2^31 cells");
    }
    return LongStream.of(shape).limit(rank).mapToInt(size -> (int) size).toArray();
  }

  private static void requireRowMajor(long[] shape, long[] strides) {
    long[] expected = rowMajor(shape);
    for (int axis = 0; axis < shape.length; axis++) {
      if (shape[axis] > 1 && strides[axis] != expected[axis]) {
        throw new IllegalArgumentException(
            "The tensor of shape %s has the strides %s, so it is not row-major: make it contiguous"
                .formatted(Arrays.toString(shape), Arrays.toString(strides)));
      }
    }
  }

  private static long[] rowMajor(long[] shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= shape[axis];
    }
    return strides;
  }

  /** The array, with a number for each axis, that a member of the tensor points to. */
  private static long[] longs(MemorySegment header, long member) {
    return MemorySegment.ofAddress(header.get(JAVA_LONG, member))
        .reinterpret((long) Long.BYTES * header.get(JAVA_INT, RANK))
        .toArray(JAVA_LONG);
  }
}
