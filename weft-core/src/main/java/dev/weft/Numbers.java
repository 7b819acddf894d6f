package dev.weft;

/** The arithmetic that {@link Algorithms} needs of a type. A kernel is compiled for each. */
sealed interface Numbers<T> {
  T zero();

  T add(T a, T b);

  /** A number that orders as the type's {@code compare} method does. */
  long order(T value);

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

  record Ints() implements Numbers<Integer> {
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
  }

  record Longs() implements Numbers<Long> {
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
  }

  record Floats() implements Numbers<Float> {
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
      int bits = Float.floatToIntBits(value);
      return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
    }
  }

  record Doubles() implements Numbers<Double> {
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
      long bits = Double.doubleToLongBits(value);
      return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }
  }
}
