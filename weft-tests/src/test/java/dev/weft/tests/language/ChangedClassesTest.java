package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.sameAsJava;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.tests.OnCompiledDevices;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.function.IntToLongFunction;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kernel runs the code that the JVM has for a class, whatever has become of its file. */
class ChangedClassesTest {
  @TempDir Path folder;

  private Path compilePlug(int factor) throws IOException {
    Sources.compile(
        folder,
        "Plug",
        """
        public class Plug implements IntToLongFunction {
          public long applyAsLong(int i) {
            IntUnaryOperator scale = x -> x * %d;
            switch (i) { case 1: return 1L << 40; case 2: return "two".length(); default: }
            return scale.applyAsInt(i);
          }
        }
        """
            .formatted(factor));
    return folder.resolve("Plug.class");
  }

  private static Path jar(Path jar, String entry, byte[] contents) throws IOException {
    try (var out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry(entry));
      out.write(contents);
    }
    return jar;
  }

  private static void runs(Device device, IntToLongFunction plug, int factor) {
    assertThat(plug.applyAsLong(5)).isEqualTo(5L * factor);
    sameAsJava(device, plug::applyAsLong);
  }

  @OnCompiledDevices
  void aClassThatIsRebuiltOrDeletedInItsFolder(Device device) throws Exception {
    try (URLClassLoader first = Sources.loader(folder);
        URLClassLoader second = Sources.loader(folder)) {
      compilePlug(3);
      IntToLongFunction old = Sources.instance(first, "Plug");
      Path file = Files.setLastModifiedTime(compilePlug(4), FileTime.fromMillis(0));
      IntToLongFunction rebuilt = Sources.instance(second, "Plug");
      runs(device, old, 3);
      Files.delete(file);
      runs(device, rebuilt, 4);
    }
  }

  @OnCompiledDevices
  void aClassWhoseJarIsReplaced(Device device) throws Exception {
    Path jar = jar(folder.resolve("plug.jar"), "Plug.class", Files.readAllBytes(compilePlug(3)));
    Path next = jar(folder.resolve("next.jar"), "Plug.class", Files.readAllBytes(compilePlug(4)));
    try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
      IntToLongFunction old = Sources.instance(loader, "Plug");
      Files.move(next, jar, StandardCopyOption.REPLACE_EXISTING);
      runs(device, old, 3);
    }
  }

  private static IntToLongFunction define(byte[] bytes) throws ReflectiveOperationException {
    var loader =
        new ClassLoader() {
          @Override
          protected Class<?> findClass(String name) {
            return defineClass(name, bytes, 0, bytes.length);
          }
        };
    return Sources.instance(loader, "Plug");
  }

  private static WeakReference<ClassLoader> runOnce(Device device, byte[] bytes) throws Exception {
    IntToLongFunction plug = define(bytes);
    assertThat(device.serial(() -> plug.applyAsLong(5))).isEqualTo(15);
    return new WeakReference<>(plug.getClass().getClassLoader());
  }

  @Test
  void aClassWithoutAFileRunsAndIsUnloadedWithItsKernel() throws Exception {
    byte[] bytes = Files.readAllBytes(compilePlug(3));
    try (Device device = Device.open("cpu:kernels=1")) {
      WeakReference<ClassLoader> first = runOnce(device, bytes);
      WeakReference<ClassLoader> second = runOnce(device, bytes);
      System.gc();
      assertThat(first.get()).isNull();
      assertThat(second.get()).isNotNull();
    }
  }

  @Test
  void aMethodThatJshellRedefinesInPlace() throws Exception {
    Files.writeString(
        folder.resolve("session.jsh"),
        """
        var device = dev.weft.Device.open("cpu");
        int term(int i) { return 2 * i; }
        double total() { return device.range(10).sum(i -> term(i)); }
        System.out.println("first " + total());
        int term(int i) { return 2 * i + 1; }
        System.out.println("second " + total());
        /exit
        """);
    // Unlike local execution, a second JVM has its classes redefined rather than replaced.
    String output =
        Sources.run(
            folder,
            "jshell",
            "--execution",
            "jdi:hostname(127.0.0.1),timeout(60000)",
            "-R" + Sources.NATIVE_ACCESS,
            "-R-XX:TieredStopAtLevel=1",
            "-J-Djava.util.prefs.userRoot=" + folder,
            "--class-path",
            Sources.classPath(),
            "session.jsh");
    assertThat(output).contains("first 90.0", "second 100.0");
  }

  @Test
  void classesThatAreRebuiltOnTheClassPathOrRedefinedByAnAgent() throws Exception {
    String helpers =
        """
        class Rebuilt { static int value() { return %1$d; } }
        class Early { static int value() { return %1$d; } }
        class Late { static int value() { return %1$d; } }
        """;
    Sources.compile(Files.createDirectory(folder.resolve("new")), "Late", helpers.formatted(2));
    Sources.compile(
        folder,
        "Main",
        """
        import java.lang.instrument.*;
        import java.nio.file.*;
        public class Main {
          static Instrumentation agent;
          public static void premain(String options, Instrumentation given) { agent = given; }
          static byte[] next(Class<?> type) throws Exception {
            return Files.readAllBytes(Path.of("new", type.getName() + ".class"));
          }
          static int digits(Device device) {
            return device.serial(() -> 100 * Rebuilt.value() + 10 * Early.value() + Late.value());
          }
          public static void main(String[] arguments) throws Exception {
            Files.write(Path.of("Rebuilt.class"), next(Rebuilt.class));
            agent.redefineClasses(new ClassDefinition(Early.class, next(Early.class)));
            try (Device device = Device.open("cpu")) {
              int before = digits(device);
              agent.redefineClasses(new ClassDefinition(Late.class, next(Late.class)));
              IO.println(before + " " + digits(device) + " " + digits(device) + " compiled "
                  + device.stats().compilations());
            }
          }
        }
        """
            + helpers.formatted(1));
    String manifest = "Premain-Class: Main\nCan-Redefine-Classes: true\n";
    jar(folder.resolve("agent.jar"), "META-INF/MANIFEST.MF", manifest.getBytes(UTF_8));
    String path = folder + File.pathSeparator + Sources.classPath();
    assertThat(
            Sources.run(
                folder, "java", Sources.NATIVE_ACCESS, "-javaagent:agent.jar", "-cp", path, "Main"))
        .contains("121 122 122 compiled 2");
  }
}
