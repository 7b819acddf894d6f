package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.IVec2;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuantTest {
  private final Random random = new Random(1);

  /** What packing makes of each value, which must be the same for the host and for kernels. */
  private static <T> List<T> stored(Device device, Quant<T> type, List<T> values) {
    Field<T> plain = device.field(type.type(), values.size());
    Field<T> packed = device.root().dense(I, values.size()).place(type);
    packed.copyFrom(values);
    List<T> byHost = packed.toList();
    packed.copyFrom(values.reversed());
    plain.copyFrom(values);
    plain.forEach(
        i -> {
          packed.set(i, plain.get(i));
          plain.set(i, packed.get(i));
        });
    assertThat(packed.toList()).as("%s written by a kernel", type).isEqualTo(byHost);
    assertThat(plain.toList()).as("%s read by a kernel", type).isEqualTo(byHost);
    return byHost;
  }

  /** Floats of any size; half of them have few digits, so that ties are common. */
  private List<Float> floats(int leastExponent, int mostExponent) {
    List<Float> values = new ArrayList<>(List.of(0f, -0f, 1 / 0f, -1 / 0f, Float.NaN));
    values.addAll(List.of(Float.MAX_VALUE, Float.MIN_VALUE));
    while (values.size() < 4000) {
      int digits = random.nextBoolean() ? 24 : random.nextInt(1, 24);
      int exponent = random.nextInt(leastExponent, mostExponent + 1);
      values.add(Math.scalb((float) random.nextInt(-1 << digits, 1 << digits), exponent - digits));
    }
    return values;
  }

  @OnEveryDevice
  void integersWrap(Device device) {
    List<Integer> values = random.ints(300).boxed().toList();
    for (int bits : new int[] {1, 4, 13, 32}) {
      long range = 1L << bits;
      assertThat(stored(device, Quant.unsigned(bits), values))
          .isEqualTo(values.stream().map(v -> (int) Math.floorMod((long) v, range)).toList());
      assertThat(stored(device, Quant.signed(bits), values))
          .isEqualTo(
              values.stream()
                  .map(v -> (int) (Math.floorMod(v + range / 2, range) - range / 2))
                  .toList());
    }
  }

  @OnEveryDevice
  void ofRacingWritesOneWinsWhole(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Field<Integer> packed = device.root().dense(I, 64).place(Quant.unsigned(24));
      Field<Short> narrow = device.field(Short.class, 64);
      for (int round = 0; round < 100; round++) {
        device.forEach(
            1 << 14,
            i -> {
              packed.set(i * 37 & 63, (i >> 6) * 0x010101);
              narrow.set(i * 37 & 63, (short) (1 << (i >> 6) % 15));
            });
        assertThat(packed.toList()).allMatch(value -> value % 0x010101 == 0);
        assertThat(narrow.toList()).allMatch(value -> Integer.bitCount(value) == 1);
      }
    }
  }

  @OnEveryDevice
  void halfIsJavasFloat16(Device device) {
    List<Float> values = floats(-27, 18);
    for (int bits = 0; bits < 0x7C00; bits++) {
      float value = Float.float16ToFloat((short) bits);
      float next = bits == 0x7BFF ? 65536 : Float.float16ToFloat((short) (bits + 1));
      values.addAll(List.of(-value, (value + next) / 2));
    }
    assertThat(stored(device, Quant.half(), values))
        .isEqualTo(
            values.stream().map(v -> Float.float16ToFloat(Float.floatToFloat16(v))).toList());
  }

  @OnEveryDevice
  void customFloatsRoundToNearestEven(Device device) {
    for (int[] format : new int[][] {{2, 1}, {4, 3}, {8, 7}, {8, 23}}) {
      int bias = (1 << (format[0] - 1)) - 1;
      List<Float> values = floats(-bias - format[1] - 2, bias + 3);
      assertThat(stored(device, Quant.floating(format[0], format[1]), values))
          .isEqualTo(values.stream().map(v -> roundedFloat(v, bias, format[1])).toList());
    }
  }

  private static float roundedFloat(float value, int bias, int fractionBits) {
    if (!Float.isFinite(value)) {
      return value;
    }
    double step = Math.pow(2, Math.max(Math.getExponent(value), 1 - bias) - fractionBits);
    double magnitude = steps(Math.abs(value), step).doubleValue() * step;
    return (float) Math.copySign(magnitude < Math.pow(2, bias + 1) ? magnitude : 1 / 0.0, value);
  }

  private static BigDecimal steps(double value, double step) {
    return new BigDecimal(value).divide(new BigDecimal(step), 0, RoundingMode.HALF_EVEN);
  }

  @OnEveryDevice
  void fixedPointGoesToTheNearestStepAndSaturates(Device device) {
    List<Float> values = floats(-12, 5);
    for (var format :
        List.of(new Quant.Fixed(2, 1), new Quant.Fixed(11, 3.7f), new Quant.Fixed(32, 8))) {
      double limit = Math.pow(2, format.bits() - 1);
      double step = format.max() / limit;
      List<Float> expected = new ArrayList<>();
      for (float value : values) {
        double steps = Float.isFinite(value) ? steps(value, step).doubleValue() : value;
        expected.add(
            Float.isNaN(value) ? 0 : (float) (Math.clamp(steps, -limit, limit - 1) * step));
      }
      assertThat(stored(device, Quant.fixed(format.bits(), format.max()), values))
          .isEqualTo(expected);
    }
  }

  @OnEveryDevice
  void aSharedExponentFollowsTheLargestComponent(Device device) {
    List<Vec3> values = new ArrayList<>(List.of(new Vec3(1 / 0f, Float.NaN, -1e30f)));
    while (values.size() < 2000) {
      Vec3 unit = new Vec3(random.nextFloat(-1, 1), random.nextFloat(-1, 1), random.nextFloat());
      values.add(unit.mul(Math.scalb(1f, random.nextInt(-8, 14))));
    }
    List<Vec3> packed = stored(device, Quant.sharedExponent(Vec3.class, 5, 9), values);
    assertThat(packed.getFirst()).isEqualTo(new Vec3(255 * 256, 0, -255 * 256));
    for (int n = 1; n < values.size(); n++) {
      Vec3 v = values.get(n);
      // The finest power of two of which every component is at most 255 steps.
      double step = 0x1p-23;
      while (steps(Math.max(Math.max(Math.abs(v.x()), Math.abs(v.y())), v.z()), step).longValue()
          > 255) {
        step *= 2;
      }
      for (int c = 0; c < 3; c++) {
        assertThat((double) packed.get(n).get(c))
            .isEqualTo(steps(v.get(c), step).doubleValue() * step);
      }
    }
  }

  @OnEveryDevice
  void atomicsWorkOnPackedValues(Device device) {
    for (Caller caller : Caller.values()) {
      Node node = device.root().dense(I, 8);
      Field<Integer> small = node.place(Quant.signed(5));
      Field<Float> fixed = node.place(Quant.fixed(8, 16));
      Kernel.Query<Integer> atomics =
          () -> {
            small.at(0).min(-3);
            small.at(1).max(-3);
            small.at(2).compareAndSet(0, -7);
            small.at(2).compareAndSet(1, 2);
            small.set(4, 15);
            fixed.add(0, 15f);
            fixed.add(0, 15f);
            fixed.at(1).min(-2.3f);
            fixed.at(4).compareAndSet(0f, 1f);
            return small.at(4).getAndAdd(2);
          };
      assertThat(caller.get(device, atomics)).isEqualTo(15);
      assertThat(small.toInts()).containsExactly(-3, 0, -7, 0, -15, 0, 0, 0);
      assertThat(fixed.toFloats()).containsExactly(15.875f, -2.25f, 0, 0, 1, 0, 0, 0);
    }
  }

  @OnEveryDevice
  void racingWritesAndAddsSpareTheirNeighbours(DeviceName name) {
    try (Device device = name.withThreads(5).open()) {
      // Cells of 47 bits lie across words on a dense node, and share words with a byte on the
      // other.
      Node mixed = device.root().bitmasked(I, 23);
      for (Node node : List.of(device.root().dense(I, 23), mixed)) {
        Field<Byte> plain =
            node.equals(mixed) ? node.place(Byte.class) : device.field(Byte.class, 23);
        Field<Integer> written = node.place(Quant.unsigned(3));
        Field<Integer> counted = node.place(Quant.unsigned(19));
        Field<Integer> untouched = node.place(Quant.signed(6));
        Field<Float> summed = node.place(Quant.fixed(19, 1 << 16));
        device.forEach(23, i -> untouched.set(i, -1));
        device.forEach(
            23 * 4000,
            n -> {
              written.set(n % 23, n % 23);
              counted.add(n % 23, 100);
              summed.add(n % 23, -0.25f);
              plain.add(n % 23, (byte) 1);
            });
        assertThat(written.toInts()).isEqualTo(IntStream.range(0, 23).map(i -> i % 8).toArray());
        assertThat(counted.toInts()).containsOnly(400_000);
        assertThat(untouched.toInts()).containsOnly(-1);
        assertThat(summed.toFloats()).containsOnly(-1000);
        assertThat(plain.toInts()).containsOnly((byte) 4000);
      }
    }
  }

  @OnEveryDevice
  void aDenseNodeIsPackedToTheBit(Device device) {
    for (int bits : new int[] {1, 3, 17}) {
      try (Field<Integer> x = device.root().dense(I, 1 << 20).place(Quant.unsigned(bits))) {
        x.set(0, 1);
        assertThat(device.stats().bytesInUse()).isCloseTo((long) bits << 17, within(256L));
      }
    }
  }

  @OnEveryDevice
  void thePackedValuesOfACellShareWords(Device device) {
    Node node = device.root().dense(I, 10_000);
    Field<Float> plain = node.place(Float.class);
    Field<IVec3> colour = node.place(Quant.unsigned(5).each(IVec3.class));
    Field<Float> half = node.place(Quant.half());
    colour.forEach(i -> colour.member(IVec3::y).set(i, 33));
    assertThat(colour.get(9999)).isEqualTo(new IVec3(0, 1, 0));
    assertThat(List.of(plain.get(9999), half.get(9999))).containsOnly(0f);
    assertThat(device.stats().bytesInUse()).isCloseTo(80_000, within(256L));
  }

  @Test
  void formatsThatCannotBeStoredAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Quant.signed(33))
        .withMessage("bits must be between 1 and 32, but is 33");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Quant.fixed(8, Float.NaN))
        .withMessage("max must be positive and finite, but is NaN");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Quant.floating(9, 3))
        .withMessage("exponentBits must be between 2 and 8, but is 9");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Quant.sharedExponent(Vec4.class, 8, 15))
        .withMessage("The total of bits must be between 1 and 64, but is 68");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Quant.half().each(IVec2.class))
        .withMessage("Every scalar of this packed type must be a float, but one is int");
  }
}
