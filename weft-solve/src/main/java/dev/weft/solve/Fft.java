package dev.weft.solve;

import dev.weft.Device;
import dev.weft.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Discrete Fourier transforms of one shape, of rank 1 to 3 and any sizes. It keeps its tables and
 * some fields between calls, so one thread uses it at a time.
 *
 * <p>The conventions are NumPy's: a forward transform sums {@code x[j] exp(-2 pi i j k / n)}, and
 * an inverse divides by the number of cells. Fields may have any layout and origin, and their cells
 * count from that. It does not move the random numbers.
 */
public final class Fft implements AutoCloseable {
  private static final int LONGEST = 1 << 28;

  private final Device device;
  private final int[] shape;
  private final Holder holder = new Holder();

  /** By their class, the type of their numbers, and the length of their rows. */
  private final Map<List<Object>, Object> transforms = new HashMap<>();

  private boolean isClosed;

  private Fft(Device device, int[] shape) {
    this.device = device;
    this.shape = shape;
  }

  /** Takes the shape of the signals, which is also that of the spectra of complex ones. */
  public static Fft of(Device device, int... shape) {
    if (shape.length < 1
        || shape.length > 3
        || Arrays.stream(shape).anyMatch(size -> size < 1 || size > LONGEST)) {
      throw new IllegalArgumentException(
          "A transform has 1 to 3 sizes from 1 to 2^28, not " + Arrays.toString(shape));
    }
    return new Fft(device, shape.clone());
  }

  /** Transforms a field of {@code Complex} or {@code DComplex}. The two may be one field. */
  public <C> void forward(Field<C> signal, Field<C> spectrum) {
    transform(signal, spectrum, false);
  }

  /** Undoes {@link #forward}. */
  public <C> void inverse(Field<C> spectrum, Field<C> signal) {
    transform(spectrum, signal, true);
  }

  private <C> void transform(Field<C> in, Field<C> out, boolean isInverse) {
    Signal<C> from = complex(in, shape);
    Signal<C> to = complex(out, shape);
    quietly(() -> withLastSize(to, shape[shape.length - 1]).run(from, to, isInverse));
  }

  /** The shape of a real signal's spectrum. Of a last axis of n, it has the first n / 2 + 1. */
  public int[] halfShape() {
    int[] half = shape.clone();
    half[half.length - 1] = half[half.length - 1] / 2 + 1;
    return half;
  }

  /** Transforms floats or doubles, to complex numbers of the {@link #halfShape}. */
  public <C> void forwardReal(Field<? extends Number> signal, Field<C> spectrum) {
    Scalars<?> from = real(signal);
    Signal<C> to = complex(spectrum, halfShape());
    quietly(() -> packing(to).forward(from, to));
  }

  /** Undoes {@link #forwardReal}. What no real signal could have in its spectrum is left out. */
  public <C> void inverseReal(Field<C> spectrum, Field<? extends Number> signal) {
    Signal<C> from = complex(spectrum, halfShape());
    Scalars<?> to = real(signal);
    quietly(() -> packing(from).inverse(from, to));
  }

  private void quietly(Runnable work) {
    if (isClosed) {
      throw new IllegalStateException("The transform is closed");
    }
    Matching.quietly(
        device,
        () -> {
          work.run();
          return this;
        });
  }

  // A key has the class of its value, and the type of that one's numbers.
  @SuppressWarnings("unchecked")
  private <V> V kept(Class<?> kind, Signal<?> like, int size, Supplier<V> make) {
    return (V) transforms.computeIfAbsent(List.of(kind, like.precision(), size), _ -> make.get());
  }

  private <C> ComplexTransform<C> withLastSize(Signal<C> like, int size) {
    int[] own = shape.clone();
    own[own.length - 1] = size;
    return kept(
        ComplexTransform.class, like, size, () -> new ComplexTransform<>(holder, like, own));
  }

  private <C> RealTransform<C> packing(Signal<C> like) {
    int size = shape[shape.length - 1];
    ComplexTransform<C> complex = withLastSize(like, size % 2 == 0 ? size / 2 : size);
    return kept(
        RealTransform.class, like, size, () -> new RealTransform<>(holder, device, complex, size));
  }

  private <C> Signal<C> complex(Field<C> field, int[] wanted) {
    Signal<C> signal = Signal.of(field);
    if (signal == null) {
      throw new IllegalArgumentException(field + " must hold Complex or DComplex");
    }
    require(field, wanted);
    return signal;
  }

  private Scalars<?> real(Field<? extends Number> field) {
    require(field, shape);
    return new Scalars<>(field.withOrigin(new int[shape.length]));
  }

  private void require(Field<?> field, int[] wanted) {
    if (!Arrays.equals(field.shape(), wanted) || !field.device().equals(device)) {
      throw new IllegalArgumentException(
          field
              + " must have the shape "
              + Arrays.toString(wanted)
              + ", on the transform's device");
    }
  }

  /** Frees its fields. Idempotent. */
  @Override
  public void close() {
    isClosed = true;
    holder.close();
  }
}
