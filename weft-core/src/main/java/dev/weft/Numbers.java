package dev.weft;

/** The arithmetic that {@link Algorithms} needs of a type. A kernel is compiled for each. */
sealed interface Numbers<T> {
  T zero();

  T add(T a, T b);

  /** A number that orders as the type's {@code compare} method does. */
  long order(T value);

  /** The same, except that NaNs keep their payloads, and so differ from each other. */
  default long code(T value) {
    return order(value);
  }

  /** The value that has a {@link #code}. */
  T decode(long code);

  // Each case is guarded by the class that it is for.
  @SuppressWarnings("unchecked")
  static <T> Numbers<T> of(Field<T> field) {
    Class<T> type = field.type();
    if (type == Integer.class) {
      return (Numbers<T>) new Ints();
    } else if (type == Long.class) {
      return (Numbers<T>) new Longs();
    } else if (type == Float.class) {
      return (Numbers<T>) new Floats();
    } else if (type == Double.class) {
      return (Numbers<T>) new Doubles();
    }
    throw new IllegalArgumentException(
        "Only Integer, Long, Float and Double can be summed or sorted, but "
            + field
            + " holds "
            + type.getSimpleName());
  }

  /** Numbers whose sum is the same in any order. */
  sealed interface Whole<T> extends Numbers<T> {
    /** An array of zeros, for a kernel. */
    Tile<T> tile(int length);
  }

  /** An array of primitives. */
  interface Tile<T> {
    T get(int at);

    void set(int at, T value);
  }

  record Ints() implements Whole<Integer> {
    /** Sees an array as a tile. */
    static Tile<Integer> tile(int[] array) {
      return new Tile<>() {
        @Override
        public Integer get(int at) {
          return array[at];
        }

        @Override
        public void set(int at, Integer value) {
          array[at] = value;
        }
      };
    }

    @Override
    public Tile<Integer> tile(int length) {
      return tile(new int[length]);
    }

    @Override
    public Integer zero() {
      return 0;
    }

    @Override
    public Integer add(Integer a, Integer b) {
      return a + b;
    }

    @Override
    public long order(Integer value) {
      return value;
    }

    @Override
    public Integer decode(long code) {
      return (int) code;
    }
  }

  record Longs() implements Whole<Long> {
    @Override
    public Tile<Long> tile(int length) {
      long[] array = new long[length];
      return new Tile<>() {
        @Override
        public Long get(int at) {
          return array[at];
        }

        @Override
        public void set(int at, Long value) {
          array[at] = value;
        }
      };
    }

    @Override
    public Long zero() {
      return 0L;
    }

    @Override
    public Long add(Long a, Long b) {
      return a + b;
    }

    @Override
    public long order(Long value) {
      return value;
    }

    @Override
    public Long decode(long code) {
      return code;
    }
  }

  record Floats() implements Numbers<Float> {
    /** Taking this away wraps the NaNs with a sign round to the top. */
    private static final int NANS = (1 << 23) - 1;

    @Override
    public Float zero() {
      return 0f;
    }

    @Override
    public Float add(Float a, Float b) {
      return a + b;
    }

    @Override
    public long order(Float value) {
      return code(Float.isNaN(value) ? Float.NaN : value);
    }

    @Override
    public long code(Float value) {
      int wrapped = mirrored(Float.floatToRawIntBits(value)) - NANS;
      return wrapped;
    }

    @Override
    public Float decode(long code) {
      return Float.intBitsToFloat(mirrored((int) code + NANS));
    }

    private static int mirrored(int bits) {
      return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
    }
  }

  record Doubles() implements Numbers<Double> {
    private static final long NANS = (1L << 52) - 1;

    @Override
    public Double zero() {
      return 0.0;
    }

    @Override
    public Double add(Double a, Double b) {
      return a + b;
    }

    @Override
    public long order(Double value) {
      return code(Double.isNaN(value) ? Double.NaN : value);
    }

    @Override
    public long code(Double value) {
      return mirrored(Double.doubleToRawLongBits(value)) - NANS;
    }

    @Override
    public Double decode(long code) {
      return Double.longBitsToDouble(mirrored(code + NANS));
    }

    private static long mirrored(long bits) {
      return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }
  }
}
