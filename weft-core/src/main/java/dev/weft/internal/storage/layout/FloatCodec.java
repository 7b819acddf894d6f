package dev.weft.internal.storage.layout;

import dev.weft.Quant;

/**
 * Packs floats into the bits of one slot. The host runs this code and kernels are compiled from it,
 * so they agree on every bit. Zero bits decode to zero.
 */
public sealed interface FloatCodec {
  /** How many floats one slot holds. */
  int count();

  long encode(float[] values);

  float decode(long bits, int position);

  /** The bits of what is stored, with {@code values} in place of those that it stands for. */
  default long replace(long bits, float[] values) {
    return encode(values);
  }

  /** The bits of what is stored plus {@code values}. */
  default long add(long bits, float[] values) {
    float[] sums = new float[count()];
    for (int v = 0; v < count(); v++) {
      sums[v] = decode(bits, v) + values[v];
    }
    return replace(bits, sums);
  }

  /** The bits of the smaller, or else the larger, of what is stored and {@code values}. */
  default long extreme(long bits, float[] values, boolean smaller) {
    float[] kept = new float[count()];
    for (int v = 0; v < count(); v++) {
      float old = decode(bits, v);
      kept[v] = smaller ? Math.min(old, values[v]) : Math.max(old, values[v]);
    }
    return replace(bits, kept);
  }

  static FloatCodec of(Quant.Format format) {
    return switch (format) {
      case Quant.Fixed f -> new Fixed(f.bits(), Math.scalb((double) f.max(), 1 - f.bits()));
      case Quant.Floating f -> new Floating(f.exponentBits(), f.fractionBits());
      case Quant.SharedExponent f -> new Shared(f.count(), f.exponentBits(), f.digitBits());
      case Quant.Integral f -> throw new IllegalArgumentException(f + " holds no floats");
    };
  }

  private static double powerOfTwo(int exponent) {
    return Double.longBitsToDouble((long) (exponent + 1023) << 52);
  }

  private static int exponentOf(double magnitude) {
    return (int) (Double.doubleToRawLongBits(magnitude) >>> 52) - 1023;
  }

  private static long signExtend(long bits, int width) {
    return bits << (64 - width) >> (64 - width);
  }

  /** Fixed point. Adding works on whole steps, so it loses nothing of what is stored. */
  record Fixed(int bits, double step) implements FloatCodec {
    @Override
    public int count() {
      return 1;
    }

    @Override
    public long encode(float[] values) {
      return add(0, values);
    }

    @Override
    public long add(long stored, float[] values) {
      double limit = powerOfTwo(bits - 1);
      double by = Float.isNaN(values[0]) ? 0 : values[0] / step;
      double steps = Math.rint((double) signExtend(stored, bits) + by);
      return (int) Math.min(Math.max(steps, -limit), limit - 1) & ((1L << bits) - 1);
    }

    @Override
    public float decode(long stored, int position) {
      return (float) ((int) signExtend(stored, bits) * step);
    }
  }

  /** A small IEEE 754 float. */
  record Floating(int exponentBits, int fractionBits) implements FloatCodec {
    @Override
    public int count() {
      return 1;
    }

    private int bias() {
      return (1 << (exponentBits - 1)) - 1;
    }

    private int infinity() {
      return ((1 << exponentBits) - 1) << fractionBits;
    }

    @Override
    public long encode(float[] values) {
      int raw = Float.floatToRawIntBits(values[0]);
      int magnitude = raw & Integer.MAX_VALUE;
      int own = Math.max(magnitude >>> 23, 1);
      int exponent = own - 127 + bias();
      // There is a spare digit, so that rounding always has one to drop.
      int digits = (magnitude - ((own - 1) << 23)) << 1;
      int dropped = Math.min(24 - fractionBits + Math.max(1 - exponent, 0), 26);
      int rounded = (digits + (1 << (dropped - 1)) - 1 + (digits >>> dropped & 1)) >>> dropped;
      // The leading digit carries into the exponent, which also makes subnormals come out right.
      int bits = Math.min((Math.max(exponent - 1, 0) << fractionBits) + rounded, infinity());
      return Integer.toUnsignedLong(
          magnitude > 0x7F800000
              ? infinity() | 1 << (fractionBits - 1)
              : bits | raw >>> 31 << (exponentBits + fractionBits));
    }

    @Override
    public float decode(long stored, int position) {
      int bits = (int) stored;
      int unsigned = bits & ((1 << (exponentBits + fractionBits)) - 1);
      int finite = (unsigned << (23 - fractionBits)) + ((127 - bias()) << 23);
      if (exponentBits < 8 && unsigned < 1 << fractionBits) {
        finite =
            Float.floatToRawIntBits(
                (float) unsigned * (float) powerOfTwo(1 - bias() - fractionBits));
      }
      int special = unsigned == infinity() ? 0x7F800000 : 0x7FC00000;
      int sign = bits >>> (exponentBits + fractionBits) << 31;
      return Float.intBitsToFloat((unsigned < infinity() ? finite : special) | sign);
    }
  }

  /** Some neighbours among floats that share an exponent. Changing them may round the others. */
  record Share(Shared whole, int first, int count) implements FloatCodec {
    @Override
    public long encode(float[] values) {
      return replace(0, values);
    }

    @Override
    public long replace(long bits, float[] values) {
      float[] all = new float[whole.count()];
      for (int v = 0; v < all.length; v++) {
        all[v] = (v >= first && v < first + count) ? values[v - first] : whole.decode(bits, v);
      }
      return whole.encode(all);
    }

    @Override
    public float decode(long bits, int position) {
      return whole.decode(bits, first + position);
    }
  }

  /** Signed digits, lowest first, under one exponent in the highest bits. */
  record Shared(int count, int exponentBits, int digitBits) implements FloatCodec {
    /** The exponent of one step of the digits. */
    private int unit(int stored) {
      return stored - (1 << (exponentBits - 1)) - digitBits + 2;
    }

    @Override
    public long encode(float[] values) {
      double largest = 0;
      for (int v = 0; v < count; v++) {
        largest = Math.max(largest, Float.isNaN(values[v]) ? 0 : Math.abs(values[v]));
      }
      double most = (1 << (digitBits - 1)) - 1;
      int top = (1 << exponentBits) - 1;
      int stored = Math.min(Math.max(exponentOf(largest) + (1 << (exponentBits - 1)), 0), top);
      if (stored < top && Math.rint(largest * powerOfTwo(-unit(stored))) > most) {
        stored++;
      }
      long digits = 0;
      for (int v = 0; v < count; v++) {
        double steps = Math.rint(values[v] * powerOfTwo(-unit(stored)));
        long digit = (int) Math.min(Math.max(steps, -most), most) & ((1L << digitBits) - 1);
        digits |= digit << (v * digitBits);
      }
      return digits | (long) stored << (count * digitBits);
    }

    @Override
    public float decode(long bits, int position) {
      int digit = (int) signExtend(bits >>> (position * digitBits), digitBits);
      return (float) (digit * powerOfTwo(unit((int) (bits >>> (count * digitBits)))));
    }
  }
}
