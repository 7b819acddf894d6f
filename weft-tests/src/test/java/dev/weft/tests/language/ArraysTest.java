package dev.weft.tests.language;

import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.math.IVec2;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Arrays that a kernel makes, and arrays and lists that it captures. */
@SuppressWarnings({"IntLongMath", "ReferenceEquality"})
class ArraysTest {
  private static final int[] PRIMES = {2, 3, 5, 7, 11};

  record Sphere(Vec3 center, float radius) {}

  static int scratch(int seed) {
    int[] table = new int[20_000];
    table[seed] = seed;
    return table[seed] + table[seed / 2];
  }

  static int[] filled(int value) {
    int[] array = new int[100];
    Arrays.fill(array, value);
    return array;
  }

  @OnEveryDevice
  void localArraysOfEveryPrimitive(Device device) {
    sameAsJava(
        device,
        i -> {
          boolean[] flags = new boolean[70];
          byte[] bytes = new byte[12];
          char[] chars = new char[70];
          short[] shorts = new short[3];
          double[] doubles = new double[20];
          flags[i % 70] = true;
          bytes[i % 12] = (byte) i;
          chars[i % 70] -= (char) i;
          shorts[i % 3] += (short) (i * 99);
          doubles[i % 20]++;
          return (flags[i % 35] ? 1 : 0)
              + bytes[i % 6]
              + chars[i % 35]
              + shorts[1]
              + (long) doubles[i % 10];
        });
  }

  @OnEveryDevice
  void localMatricesAndTheirRows(Device device) {
    sameAsJava(
        device,
        i -> {
          int[][] large = new int[40][30];
          int[][] small = {{1, 2}, {3}, null};
          large[i % 40][i % 30] = i;
          int[] row = large[i % 8];
          large[i % 8] = large[i % 40];
          large[i % 40] = row;
          small[i % 2][0] += row.length;
          return large[i % 8][i % 30]
              + row[i % 30]
              + small[0][0]
              + (row == large[i % 8] ? 5000 : 0);
        });
    faults(device, ArrayIndexOutOfBoundsException.class, i -> (new int[40][70])[i][70 * (i & 1)]++);
  }

  @OnEveryDevice
  void aLocalStackOfRecords(Device device) {
    sameAsJava(
        device,
        i -> {
          IVec2[] stack = new IVec2[8];
          int top = 0;
          int sum = 0;
          stack[top++] = ivec2(0, i % 16);
          while (top > 0) {
            IVec2 span = stack[--top];
            int middle = (span.x() + span.y()) / 2;
            sum = sum * 3 + middle;
            if (span.y() - span.x() > 1) {
              stack[top++] = span.withY(middle);
              stack[top++] = span.withX(middle);
            }
          }
          return sum;
        });
  }

  @OnEveryDevice
  void deadArraysGiveUpTheirMemoryAndLiveOnesDoNot(Device device, DeviceName name) {
    name.assumeLongLoops();
    sameAsJava(
        device,
        i -> {
          int[] first = filled(i);
          int[] second = filled(-1);
          int sum = 0;
          for (int n = 0; n < 4; n++) {
            sum += scratch(i + n) + filled(n)[i % 100];
          }
          return sum + scratch(i) + first[i % 100] + second[i % 100];
        });
  }

  @OnEveryDevice
  void anArrayThatOneTurnHandsToTheNext(Device device) {
    sameAsJava(
        device,
        i -> {
          int[] row = new int[10];
          row[0] = 1;
          for (int n = 0; n < i % 12; n++) {
            int[] next = new int[10];
            next[i % 10] = n;
            for (int k = 1; k < 10; k++) {
              next[k] += row[k] + row[k - 1];
            }
            row = next;
          }
          return row[i % 7];
        });
  }

  @OnEveryDevice
  void capturedArraysAreReadAndWrittenAsInJava(Device device) {
    float[] a = {1, 2, 3};
    float[] b = new float[3];
    device.forEach(3, i -> b[i] = PRIMES[0] * a[i]);
    a[0] = 5;
    device.forEach(3, i -> b[i] += a[i]);
    assertThat(b).containsExactly(7, 6, 9);

    boolean[] flags = new boolean[2];
    char[] chars = {'a', '\uffff'};
    long[] longs = new long[2];
    device.forEach(
        2,
        i -> {
          flags[i] = chars[i] > 200;
          longs[i] = chars[i]++;
        });
    assertThat(flags).containsExactly(false, true);
    assertThat(chars).containsExactly('b', '\0');
    assertThat(longs).containsExactly(97, 65_535);
  }

  @OnEveryDevice
  void capturedArraysOfRecords(Device device) {
    Sphere kept = new Sphere(Vec3.ONE, 1);
    Sphere[] spheres = {kept, new Sphere(Vec3.ZERO, 2), null};
    device.forEach(
        3,
        i -> {
          if (i > 0) {
            spheres[i] =
                spheres[i] == null
                    ? new Sphere(null, 9)
                    : new Sphere(spheres[i].center().add(4), 3);
          }
        });
    assertThat(spheres).containsExactly(kept, new Sphere(vec3(4, 4, 4), 3), new Sphere(null, 9));
    assertThat(spheres[0]).isSameAs(kept);
  }

  @OnEveryDevice
  void jaggedArraysAndSharedRows(Device device) {
    int[] shared = {1, 2, 3};
    int[][] rows = {shared, {}, null, {4}, shared};
    sameAsJava(
        device,
        i -> rows[i % 5] == null ? -1 : rows[i % 5] == shared ? shared[i % 3] : rows[i % 5].length);
    assertThat(
            device.serial(
                () -> {
                  rows[0][1] = 20;
                  return rows[4][1] + shared[1];
                }))
        .isEqualTo(40);
    assertThat(shared).containsExactly(1, 20, 3);
  }

  @OnEveryDevice
  void capturedLists(Device device) {
    List<Sphere> spheres = new ArrayList<>();
    List<Integer> numbers = List.of(4, 8, 15);
    for (int s = 0; s < 2000; s++) {
      spheres.add(new Sphere(vec3(s, 0, 1), s % 7));
    }
    sameAsJava(
        device,
        i -> {
          float[] sum = {spheres.get(i).radius() + spheres.getLast().center().x()};
          for (int number : numbers) {
            sum[0] += number * i;
          }
          numbers.forEach(number -> sum[0] -= number);
          return (long) sum[0]
              + spheres.size()
              + numbers.indexOf(i)
              + (numbers.contains(i) ? 100 : 0);
        });
  }

  @OnEveryDevice
  void constantSizesAnArray(Device device) {
    for (int n : new int[] {3, 90}) {
      sameAsJava(
          device,
          i -> {
            int[] bins = new int[device.constant(n) + 1];
            bins[i % n] = i;
            return bins[2] + bins.length;
          });
    }
  }
}
