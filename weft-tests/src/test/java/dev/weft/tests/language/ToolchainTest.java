package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.refused;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static dev.weft.tests.language.Sources.NATIVE_ACCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.KernelCompileException;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kernels in classes that were compiled, loaded or launched in other ways. */
@SuppressWarnings("ReturnValueIgnored")
class ToolchainTest {
  private static final String OLD_STYLE =
      """
      public class Old implements IntToLongFunction {
        enum Op {
          NEGATE { @Override int on(int x) { return -x; } }, KEEP;
          int on(int x) { return x; }
        }
        private int secret = 3;
        private static int twice(int x) { return 2 * x; }
        class Inner { int peek(int x) { return twice(secret) + x; } }
        public long applyAsLong(int i) {
          assert i >= 0 : "negative " + i;
          if (i == -1) System.out.println("i=" + i + 'c' + 1.5f);
          if (i < -1) throw new IllegalStateException("got " + i + '!' + Op.KEEP);
          IntUnaryOperator own = x -> x + secret;
          Op op = Op.values()[i & 1];
          long sum = own.applyAsInt(op.on(i)) + new Inner().peek(i);
          switch (op) { case KEEP: sum += 5; break; default: sum *= 2; }
          switch (i % 3 == 0 ? "a" : "b") { case "a": return sum; default: return -sum; }
        }
      }
      """;

  @OnCompiledDevices
  void classesForOlderReleases(Device device, @TempDir Path folder) throws Exception {
    assumeTrue(
        Files.exists(Path.of(System.getProperty("java.home"), "lib", "ct.sym")),
        "This runtime cannot compile for older releases");
    for (String release : List.of("8", "11", "17")) {
      Sources.compile(folder, "Old", OLD_STYLE, "--release", release, "-Xlint:-options");
      try (URLClassLoader loader = Sources.loader(folder)) {
        loader.setClassAssertionStatus("Old", false);
        IntToLongFunction old = Sources.instance(loader, "Old");
        sameAsJava(device, old::applyAsLong);
        assertThat(
                faults(device, IllegalStateException.class, i -> old.applyAsLong(i == 3 ? -2 : i)))
            .hasMessage("got -2!KEEP");
      }
    }
  }

  @OnEveryDevice
  void assertionsFollowTheirClassesSetting(Device device, @TempDir Path folder) throws Exception {
    Sources.compile(
        folder,
        "Checked",
        "public class Checked implements IntToLongFunction { public long applyAsLong(int i) { assert ++i < 0; return i; } }");
    try (URLClassLoader off = Sources.loader(folder);
        URLClassLoader on = Sources.loader(folder)) {
      off.setClassAssertionStatus("Checked", false);
      on.setClassAssertionStatus("Checked", true);
      sameAsJava(device, Sources.instance(off, "Checked")::applyAsLong);
      faults(device, AssertionError.class, Sources.instance(on, "Checked")::applyAsLong);
    }
  }

  @OnCompiledDevices
  void classesWithoutLineNumbers(Device device, @TempDir Path folder) throws Exception {
    Sources.compile(
        folder,
        "Bare",
        """
        public class Bare implements IntToLongFunction {
          static int cells(int n) { int c = 0; for (int k = 0; k < n; k++) c += 2; return c; }
          public long applyAsLong(int i) { return cells(i) + new int[cells(3)].length + 9 / (i + 1); }
          public String toString() { synchronized (this) { return ""; } }
        }
        """,
        "-g:none");
    try (URLClassLoader loader = Sources.loader(folder)) {
      IntToLongFunction bare = Sources.instance(loader, "Bare");
      sameAsJava(device, bare::applyAsLong);
      assertThat(faults(device, ArithmeticException.class, i -> bare.applyAsLong(i - 1)))
          .hasMessageEndingWith("at Bare in applyAsLong");
      assertThatThrownBy(() -> device.serial(bare::toString))
          .isInstanceOf(KernelCompileException.class)
          .hasMessageStartingWith("Bare in toString: ");
    }
  }

  /** The method is what Eclipse's compiler makes for a switch on an enum. */
  @OnCompiledDevices
  void switchTablesThatAreFilledAtFirstUse(Device device, @TempDir Path folder) throws Exception {
    Sources.compile(
        folder,
        "Lazy",
        """
        public class Lazy implements IntToLongFunction {
          private static volatile int[] table;
          static int[] $SWITCH_TABLE$State() {
            if (table != null) return table;
            int[] made = new int[Thread.State.values().length];
            try { made[Thread.State.BLOCKED.ordinal()] = 1; } catch (NoSuchFieldError e) {}
            return table = made;
          }
          public long applyAsLong(int i) { return $SWITCH_TABLE$State()[i % 6]; }
        }
        """);
    try (URLClassLoader loader = Sources.loader(folder)) {
      sameAsJava(device, Sources.instance(loader, "Lazy")::applyAsLong);
    }
  }

  @OnCompiledDevices
  void aClassThatIsMissing(Device device, @TempDir Path folder) throws Exception {
    Sources.compile(
        folder,
        "Needy",
        """
        public class Needy implements IntToLongFunction {
          static class Gone { static int one() { return 1; } }
          public long applyAsLong(int i) { return i > 9 ? Gone.one() : 0; }
        }
        """);
    Files.delete(folder.resolve("Needy$Gone.class"));
    try (URLClassLoader loader = Sources.loader(folder)) {
      refused(device, "Needy$Gone is missing", Sources.instance(loader, "Needy")::applyAsLong);
    }
  }

  @OnEveryDevice
  void staticInitialisers(Device device, @TempDir Path folder) throws Exception {
    Sources.compile(
        folder,
        "Early",
        """
        public class Early implements Function<Device, List<Integer>> {
          static Device device;
          static class Launching {
            static final int BEFORE = read();
            static final int LATE = Integer.parseInt("4");
            static final int AFTER = read();
            static int read() { return device.serial(() -> LATE + 1); }
          }
          static class Holder {
            static final Field<Integer> X = device.field(Integer.class);
            static { device.serial(() -> X.set(7)); }
          }
          enum Kind { ONLY; final Field<Integer> x = device.field(Integer.class, 3); }
          public List<Integer> apply(Device given) {
            device = given;
            return List.of(Launching.BEFORE, Launching.AFTER, device.serial(() -> Holder.X.get()),
                device.serial(() -> Kind.values()[0].x.size(0)));
          }
        }
        """);
    try (URLClassLoader loader = Sources.loader(folder)) {
      Object early = loader.loadClass("Early").getConstructor().newInstance();
      Object results = Function.class.getMethod("apply", Object.class).invoke(early, device);
      assertThat(results).isEqualTo(List.of(1, 5, 7, 3));
    }
  }

  @Test
  void aSourceFileThatJavaRuns(@TempDir Path folder) throws Exception {
    Sources.write(
        folder,
        "Script",
        """
        record Point(int x) {}
        int offset = 2;
        void main() {
          try (Device device = Device.open("cpu")) {
            IO.println(device.range(10).sum(i -> new Point(i).x() + offset));
          }
        }
        """);
    assertThat(
            Sources.run(folder, "java", NATIVE_ACCESS, "-cp", Sources.classPath(), "Script.java")
                .strip())
        .endsWith("65.0");
  }

  @Test
  void snippetsInJshell(@TempDir Path folder) throws Exception {
    Files.writeString(
        folder.resolve("session.jsh"),
        """
        var device = dev.weft.Device.open("cpu");
        int gain = 2;
        int term(int i) { return gain * i; }
        double total() { return device.range(10).sum(i -> term(i)); }
        System.out.println("first " + total());
        int term(int i) { return gain * i + 1; }
        System.out.println("second " + total());
        /exit
        """);
    String output =
        Sources.run(
            folder,
            "jshell",
            "--execution",
            "local",
            "-J" + NATIVE_ACCESS,
            "-J-Djava.util.prefs.userRoot=" + folder,
            "--class-path",
            Sources.classPath(),
            "session.jsh");
    assertThat(output).contains("first 90.0", "second 100.0");
  }
}
