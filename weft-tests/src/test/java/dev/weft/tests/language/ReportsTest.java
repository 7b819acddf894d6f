package dev.weft.tests.language;

import static dev.weft.math.Maths.vec2;
import static dev.weft.tests.language.Kernels.printed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a kernel hands to the host: text and results. */
class ReportsTest {
  enum Colour {
    RED,
    GREEN {
      @Override
      public String toString() {
        return "green";
      }
    }
  }

  record Sample(Vec2 at, Colour colour, char letter, boolean seen) {}

  static final class Counter {
    int count;

    @Override
    public String toString() {
      return "counted " + count;
    }
  }

  private static void assertPrintsAsJava(Device device, Kernel.Body1 body) {
    List<String> expected = printed(() -> body.run(1));
    assertThat(expected).isNotEqualTo(List.of("", ""));
    assertThat(
            printed(
                () ->
                    device.forEach(
                        20,
                        i -> {
                          if (i % 100 == 1) {
                            body.run(i);
                          }
                        })))
        .isEqualTo(expected);
  }

  private static void assertReturnsAsJava(Device device, Kernel.Query<?> query) {
    assertThat((Object) device.serial(query)).isEqualTo(query.get());
  }

  @OnEveryDevice
  void printlnJoinsEveryPrimitive(Device device) {
    String label = "label";
    assertPrintsAsJava(
        device,
        i -> {
          System.out.println(
              label
                  + (byte) -i
                  + ' '
                  + (char) ('a' + i)
                  + (i > 0)
                  + (1L << (40 * i))
                  + i / 3f
                  + " \1 "
                  + i / 3.0
                  + null);
          System.out.println((char) (i + 64));
          System.out.print(i == 1);
          System.err.println(i * 0.1f);
          IO.print(i);
          IO.println();
          IO.println(i > 0 ? "yes" : null);
        });
  }

  @OnEveryDevice
  @SuppressWarnings("UnnecessaryStringBuilder")
  void printlnShowsObjectsAsTheyAreThen(Device device) {
    assertPrintsAsJava(
        device,
        i -> {
          Counter counter = new Counter();
          String before = "before: " + counter;
          counter.count += i;
          Sample sample = new Sample(vec2(i, 2), Colour.values()[i], 'x', i > 0);
          IO.println(before + counter + sample + sample.toString() + Optional.of(i));
          IO.println(new StringBuilder("b").append(i).append('c').append(sample.colour()));
        });
  }

  @OnEveryDevice
  void formatsAndTheJdksRenderings(Device device) {
    double[] captured = {1, 2};
    assertPrintsAsJava(
        device,
        i -> {
          int[][] rows = {{i}, {2, 3}};
          char[] letters = {'o', (char) ('j' + i)};
          String early = Arrays.deepToString(rows);
          rows[0][0] = 9;
          System.out.printf("%5d %s %.2f%n", i, Colour.GREEN, i / 3f);
          System.out.printf(Locale.GERMANY, "%.1f%n", i / 2.0);
          System.out.println(letters);
          IO.println(
              early
                  + Arrays.toString(rows[0])
                  + Arrays.toString(captured)
                  + String.valueOf(letters));
          IO.println(
              "%x".formatted(i * 255)
                  + Integer.toHexString(-i)
                  + Long.toString(i * 35L, 36)
                  + Character.toString(96 + i));
        });
  }

  @OnEveryDevice
  void everyIterationPrintsWholeLinesInItsOwnOrder(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      List<String> lines =
          printed(
                  () ->
                      device.forEach(
                          300,
                          i -> {
                            for (int n = 0; n < i % 3; n++) {
                              IO.println(i + ":" + n);
                            }
                          }))
              .getFirst()
              .lines()
              .toList();
      assertThat(lines)
          .hasSize(300)
          .doesNotHaveDuplicates()
          .allMatch(line -> line.matches("\\d+:[01]"))
          .containsSubsequence("299:0", "299:1");
    }
  }

  @OnEveryDevice
  void serialReturnsEveryElementType(Device device) {
    Field<Integer> one = device.field(Integer.class);
    one.set(1);
    assertReturnsAsJava(device, () -> one.get() > 0);
    assertReturnsAsJava(device, () -> (byte) -one.get());
    assertReturnsAsJava(device, () -> (short) -one.get());
    assertReturnsAsJava(device, () -> (char) -one.get());
    assertReturnsAsJava(device, () -> Long.MIN_VALUE + one.get());
    assertReturnsAsJava(device, () -> one.get() * -0f);
    assertReturnsAsJava(device, () -> one.get() / 3.0);
    assertReturnsAsJava(device, () -> Colour.values()[one.get()]);
    assertReturnsAsJava(device, () -> new Sample(vec2(one.get(), 2), Colour.RED, 'q', true));
  }

  @OnEveryDevice
  void serialReturnsStringsArraysNullAndCapturedObjects(Device device) {
    Field<Integer> one = device.field(Integer.class);
    one.set(1);
    Counter captured = new Counter();
    assertReturnsAsJava(device, () -> "n=" + one.get());
    assertReturnsAsJava(device, () -> new float[][] {{one.get()}, new float[100]});
    assertReturnsAsJava(device, () -> one.get() == 1 ? null : "text");
    assertReturnsAsJava(device, () -> one.get() == 1 ? captured : Colour.RED);
  }
}
