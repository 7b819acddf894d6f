package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.internal.front.lift.Lifter;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import java.lang.foreign.Arena;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Large and deep kernels: the work of lifting them, and the stacks that they need. */
class ScaleTest {
  /** Lifts without compiling. */
  private static Lifter.Lifted lift(Kernel.Body1 body) {
    try (Device device = Device.open("jvm")) {
      return Lifter.lift(
          (HostDevice) device,
          new Launch((HostDomain) device.range(8), body, Launch.Form.BODY1, null, true));
    }
  }

  private static int size(Lifter.Lifted lifted) {
    return lifted.program().iteration().body().size();
  }

  private static String repeat(int count, String statement) {
    return IntStream.range(0, count)
        .mapToObj(n -> statement.replace("#", "" + n))
        .collect(Collectors.joining("\n"));
  }

  private static String generated(String name, String body) {
    return "public static class "
        + name
        + " implements IntToLongFunction { public long applyAsLong(int i) { int s = i; int[] a = {0}; "
        + body
        + " return s + a[0]; } }\n";
  }

  private static String nest(int depth, String innermost) {
    return repeat(depth, "for (int k# = 0; k# < (i & 1) + 1; k#++)") + innermost;
  }

  @Test
  void workGrowsWithSizeAndNotMuchFaster(@TempDir Path folder) throws Exception {
    List<IntFunction<String>> families =
        List.of(
            n -> repeat(n, "s = s * 31 + (s >> #);"),
            n -> repeat(n, "if ((s & #) != 1) { s = s / 3 + Index.of(s, #).get(1); }"),
            n -> repeat(n, "if (s * s == #) return #;"),
            n -> repeat(n, "for (int k = 0; k < i; k++) { a[0] += k ^ #; }"),
            n -> "switch (s) {" + repeat(n, "case # -> s = 9 / (i + #);") + "}");
    var source = new StringBuilder("public class Sizes {");
    for (int f = 0; f < families.size(); f++) {
      source
          .append(generated("Small" + f, families.get(f).apply(100)))
          .append(generated("Large" + f, families.get(f).apply(400)));
    }
    source
        .append(generated("Shallow", nest(6, "a[0] += Maths.randomInt();")))
        .append(generated("Deep", nest(12, "a[0] += Maths.randomInt();")));
    Sources.compile(folder, "Sizes", source + "}");
    try (URLClassLoader loader = Sources.loader(folder)) {
      for (int f = 0; f < families.size(); f++) {
        Lifter.Lifted small = lift(loader, "Small" + f);
        Lifter.Lifted large = lift(loader, "Large" + f);
        assertThat(large.steps()).as("steps of family %d", f).isLessThan(5 * small.steps());
        assertThat(size(large)).as("size of family %d", f).isLessThan(6 * size(small));
      }
      assertThat(lift(loader, "Deep").steps()).isLessThan(8 * lift(loader, "Shallow").steps());
    }
  }

  private static Lifter.Lifted lift(ClassLoader loader, String name)
      throws ReflectiveOperationException {
    IntToLongFunction function = Sources.instance(loader, "Sizes$" + name);
    long[] out = new long[8];
    return lift(i -> out[i] = function.applyAsLong(i));
  }

  private static int spin(int x, int turns) {
    for (int n = 0; n < turns; n++) {
      x = x * x + n;
    }
    return x;
  }

  @Test
  void workDoesNotGrowWithLoopCounts() {
    int[] out = new int[8];
    Lifter.Lifted few = lift(i -> out[i] = spin(i, 1000));
    Lifter.Lifted many = lift(i -> out[i] = spin(i, 1_000_000_000));
    assertThat(List.of(many.steps(), size(many))).containsExactly(few.steps(), size(few));
    assertThat(size(many)).isLessThan(50);
  }

  @Test
  void aNestOfShortLoopsThatFoldsIsNotRunAtCompileTime() {
    int[] out = new int[8];
    Lifter.Lifted nest =
        lift(
            i -> {
              int sum = 0;
              for (int a = 0; a < 60; a++) {
                for (int b = 0; b < 60; b++) {
                  for (int c = 0; c < 60; c++) {
                    for (int d = 0; d < 60; d++) {
                      sum += a ^ b ^ c ^ d;
                    }
                  }
                }
              }
              out[i] = sum;
            });
    assertThat(nest.steps()).isLessThan(1_000_000);
  }

  private static int descend(int depth, int x) {
    return depth == 0 ? x : x % 7 == depth ? depth : 1 + descend(depth - 1, x / 2 + 9);
  }

  @OnCompiledDevices
  void smallStacksAndVirtualThreads(DeviceName name) throws Exception {
    for (Thread.Builder builder :
        List.of(Thread.ofPlatform().stackSize(256 << 10), Thread.ofVirtual())) {
      try (Device device = name.open()) {
        var task =
            new FutureTask<>(
                () ->
                    device
                        .range(70)
                        .sum(
                            i -> {
                              long[] huge = new long[32_768];
                              huge[i * 400] = descend(110, i);
                              return (double) (huge[i * 400] + huge[i + 1]);
                            }));
        builder.start(task);
        assertThat(task.get()).isEqualTo(IntStream.range(0, 70).map(i -> descend(110, i)).sum());
      }
    }
  }

  @OnCompiledDevices
  void theCallersLocksAndConfinedMemoryAreNoObstacle(Device device) {
    List<Integer> list = Collections.synchronizedList(new ArrayList<>(List.of(4)));
    try (Arena arena = Arena.ofConfined()) {
      Field<Integer> wrapped = device.wrap(arena.allocate(4, 4), Integer.class);
      synchronized (list) {
        device.serial(() -> wrapped.set(list.getFirst()));
      }
      assertThat(wrapped.get()).isEqualTo(4);
    }
  }
}
