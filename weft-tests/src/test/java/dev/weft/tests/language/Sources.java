package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/** Compiles and loads programs that tests write. */
final class Sources {
  private static final String IMPORTS =
      "import dev.weft.*; import dev.weft.math.*; import java.util.*; import java.util.function.*; ";

  static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

  private Sources() {}

  /** Maven lists folders that do not exist, which jshell does not accept. */
  static String classPath() {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getProperty("java.class.path"))
        .filter(entry -> Files.exists(Path.of(entry)))
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Writes {@code NAME.java}. The imports share its first line, so lines keep their numbers. */
  static Path write(Path folder, String name, String source) throws IOException {
    return Files.writeString(folder.resolve(name + ".java"), IMPORTS + source);
  }

  static void compile(Path folder, String name, String source, String... options)
      throws IOException {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(
        List.of(
            "-proc:none",
            "-cp",
            classPath(),
            "-d",
            folder.toString(),
            write(folder, name, source).toString()));
    var errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
  }

  static URLClassLoader loader(Path folder) throws IOException {
    return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Sources.class.getClassLoader());
  }

  static IntToLongFunction instance(ClassLoader loader, String name)
      throws ReflectiveOperationException {
    return (IntToLongFunction) loader.loadClass(name).getConstructor().newInstance();
  }

  /** Runs one of the JDK's programs to its end, and returns all that it printed. */
  static String run(Path folder, String program, String... arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", program).toString()));
    // The program is over before the optimising compiler could pay for itself.
    command.add((program.equals("java") ? "" : "-J") + "-XX:TieredStopAtLevel=1");
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
