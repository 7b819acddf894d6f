package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Captured objects that show state which the kernel changes. */
class AliasesTest {
  enum Mood {
    CALM {
      @Override
      public String toString() {
        return "calm " + LEVEL[0];
      }
    };

    static final int[] LEVEL = {0};
  }

  static final class Gauge {
    final Field<Integer> field;
    final int[] array = {0};

    Gauge(Field<Integer> field) {
      this.field = field;
    }

    @Override
    public String toString() {
      return field.get() + "/" + array[0];
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Gauge gauge && gauge.array[0] == array[0];
    }

    @Override
    public int hashCode() {
      return 255 + array[0];
    }
  }

  record Panel(Gauge gauge) {}

  /** Only the host can run its {@code toString}. */
  record Shouting(Object inner) {
    @Override
    public String toString() {
      return inner.toString().toUpperCase(Locale.ROOT);
    }
  }

  record Mass(float kilos) {
    Mass {
      if (kilos <= 0) {
        throw new IllegalArgumentException("no mass");
      }
    }
  }

  private static String show(Gauge gauge, Panel panel, Optional<Gauge> maybe) {
    return gauge + " " + panel + new Panel(gauge) + maybe + Mood.CALM + "%4s %<h".formatted(gauge);
  }

  @OnEveryDevice
  void textShowsTheStateAtItsCall(Device device) {
    var gauge = new Gauge(device.field(Integer.class));
    var panel = new Panel(gauge);
    Optional<Gauge> maybe = Optional.of(gauge);
    Mood.LEVEL[0] = 0;
    String before = show(gauge, panel, maybe);
    String both =
        device.serial(
            () -> {
              String early = show(gauge, panel, maybe);
              gauge.field.set(2);
              gauge.array[0] = 3;
              Mood.LEVEL[0] = 4;
              return early + "|" + show(gauge, panel, maybe);
            });
    assertThat(both).isEqualTo(before + "|" + show(gauge, panel, maybe)).contains("0/0", "2/3");
  }

  @OnEveryDevice
  void aMessageIsNotChangedByWhatRunsAfterTheThrow(Device device) {
    var gauge = new Gauge(device.field(Integer.class));
    Throwable fault =
        faults(
            device,
            AssertionError.class,
            i -> {
              if (i == 3) {
                try {
                  throw new AssertionError(gauge);
                } finally {
                  gauge.field.set(9);
                }
              }
            });
    assertThat(fault).hasMessage("0/0");
  }

  @OnCompiledDevices
  void theHostDescribesOnlyWhatTheKernelLeavesAlone(Device device) {
    var gauge = new Gauge(device.field(Integer.class).named("level"));
    var loud = new Shouting(List.of("at", gauge));
    int[] other = {0};
    assertThat(device.serial(() -> ++other[0] + " " + loud)).isEqualTo("1 [AT, 0/0]");
    assertThatIllegalStateException()
        .isThrownBy(() -> device.serial(() -> "" + loud + gauge.field.at().getAndAdd(1)))
        .withMessageContainingAll("changes level", "AliasesTest.java");
    assertThatIllegalStateException()
        .isThrownBy(() -> device.serial(() -> "" + loud + gauge.array[0]++))
        .withMessageContainingAll("changes an array", "AliasesTest.java");
  }

  private static int readAroundAWrite(Device device, Integer[] array, List<Integer> list) {
    return device.serial(
        () -> {
          int before = list.get(1);
          array[3] = 50;
          int sum = 0;
          for (int element : list) {
            sum += element;
          }
          return 10_000 * before + 100 * sum + list.indexOf(50);
        });
  }

  @OnEveryDevice
  void listsFollowTheArraysThatTheyAreViewsOf(Device device) {
    List<Function<Integer[], List<Integer>>> lists =
        List.of(
            array -> Arrays.asList(array.clone()),
            Arrays::asList,
            array -> Arrays.asList(array.clone()),
            array -> Arrays.asList(array).subList(2, 5),
            array -> Arrays.asList(array).subList(3, 6),
            array -> Collections.unmodifiableList(Arrays.asList(array).subList(1, 4)),
            array -> new ArrayList<>(Arrays.asList(array)));
    try (Device jvm = Device.open("jvm")) {
      for (Function<Integer[], List<Integer>> list : lists) {
        Integer[] expected = {1, 1, 1, 1, 1, 1, 2};
        Integer[] actual = expected.clone();
        assertThat(readAroundAWrite(device, actual, list.apply(actual)))
            .isEqualTo(readAroundAWrite(jvm, expected, list.apply(expected)));
        assertThat(actual).isEqualTo(expected);
      }
    }
  }

  @OnEveryDevice
  void aViewOfAnEmptyRowOfRecords(Device device) {
    Mass[][] rows = new Mass[2][40];
    List<Mass> view = Arrays.asList(rows[1]).subList(3, 40);
    double total =
        device
            .range(37)
            .sum(
                i -> {
                  rows[1][i + 3] = new Mass(i + 1);
                  return view.get(i).kilos();
                });
    assertThat(total).isEqualTo(37 * 38 / 2);
  }

  private static List<Integer> wrapped(int size, IntFunction<Integer> element) {
    return Collections.unmodifiableList(
        new AbstractList<>() {
          @Override
          public Integer get(int index) {
            return element.apply(index);
          }

          @Override
          public int size() {
            return size;
          }
        });
  }

  @OnCompiledDevices
  void otherViewsOfWhatTheKernelWritesAreRefused(Device device) {
    Integer[] boxes = {1, 2, 3, 4};
    List<Integer> backwards = Arrays.asList(boxes).reversed();
    refused(device, "may be a view", i -> boxes[i] = backwards.get(i));
    int[] numbers = {1, 2, 3, 4};
    List<Integer> ofNumbers = wrapped(4, n -> numbers[n]);
    refused(device, "may be a view", i -> numbers[i] = ofNumbers.get(i) + 1);
    Field<Integer> field = device.field(Integer.class, 4);
    List<Integer> ofField = wrapped(4, n -> field.get(n));
    refused(device, "may be a view", i -> field.set(i, ofField.get(i) + 1));
    field.forEach(i -> field.set(i, ofNumbers.get(i) + backwards.get(i)));
    assertThat(field.toInts()).containsOnly(5);
  }
}
