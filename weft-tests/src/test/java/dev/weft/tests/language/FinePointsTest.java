package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.playsAsJava;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.tests.OnEveryDevice;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Rules of the language and of its library that are easy to lose in translation. */
class FinePointsTest {
  /** It is not equal to itself if it holds a NaN. */
  record Loose(float x) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Loose that && x == that.x;
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  record Holder(Loose loose) {}

  @OnEveryDevice
  void aCallAndANewInitialiseTheirClass(Device device, @TempDir Path folder) throws Exception {
    // Each device needs classes that nothing has used yet.
    Sources.compile(
        folder,
        "Fresh",
        """
        public class Fresh implements IntToLongFunction {
          static int registered;
          static class Called { static { registered += 1; } static int hundred() { return 100; } }
          static class Made { static { registered += 10; } }
          public long applyAsLong(int i) { new Made(); return Called.hundred() + registered; }
        }
        """);
    try (URLClassLoader loader = Sources.loader(folder)) {
      IntToLongFunction fresh = Sources.instance(loader, "Fresh");
      assertThat(device.serial(() -> fresh.applyAsLong(0))).isEqualTo(111);
    }
  }

  @OnEveryDevice
  @SuppressWarnings("SelfEquals")
  void theLibraryAsksEqualsOnlyOfTwoObjects(Device device) {
    Loose[] captured = {new Loose(Float.NaN)};
    sameAsJava(
        device,
        i -> {
          Loose a = new Loose(i % 2 == 0 ? Float.NaN : 1);
          Loose b = i % 3 == 0 ? a : new Loose(a.x());
          return (Objects.equals(a, b) ? 1 : 0)
              + (new Holder(a).equals(new Holder(b)) ? 2 : 0)
              + (Arrays.equals(new Loose[] {a}, new Loose[] {b}) ? 4 : 0)
              + (Arrays.equals(captured, captured) ? 8 : 0)
              + (List.of(a).contains(b) ? 16L : 0);
        });
  }

  @OnEveryDevice
  @SuppressWarnings("UnnecessaryStringBuilder") // The constructors are what is tested.
  void listsAndStringsFaultWhereTheJdksDo(Device device) {
    List<Integer> strict = List.of(1, 2, 3);
    List<Integer> lenient = Stream.of(1, null).toList();
    playsAsJava(
        device,
        9,
        (n, log) -> {
          Integer none = n < 100 ? null : (Integer) 1;
          String text = n < 100 ? null : "";
          switch (n) {
            case 0 -> log[0] = strict.indexOf(none);
            case 1 -> log[0] = lenient.indexOf(none);
            case 2 -> log[0] = List.of(n).indexOf(none);
            case 3 -> log[0] = Arrays.asList(n, none).indexOf(none);
            case 4 -> log[0] = Arrays.asList(1, 2).get(n);
            case 5 -> log[0] = List.of(n) instanceof RandomAccess ? 1 : 2;
            case 6 -> IO.print("".concat(text));
            case 7 -> IO.print(new StringBuilder(text));
            default -> IO.print(new StringBuilder(-n));
          }
        });
  }

  @OnEveryDevice
  void aChoiceAmongCapturedRecordsReturnsThatObject(Device device) {
    Loose first = new Loose(1);
    Loose second = new Loose(2);
    Field<Integer> which = device.field(Integer.class);
    Kernel.Query<Loose> choose =
        () -> which.get() == 0 ? first : which.get() == 1 ? second : new Loose(3);
    assertThat(device.serial(choose)).isSameAs(first);
    which.set(1);
    assertThat(device.serial(choose)).isSameAs(second);
    which.set(2);
    assertThat(device.serial(choose).x()).isEqualTo(3);
  }
}
