package dev.weft.tests.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Other processes: Python with the public readers, and another JVM. */
final class Programs {
  private static final Path PYTHON = Path.of("../.cache/readers/bin/python").toAbsolutePath();

  private Programs() {}

  /** Runs a script in a folder, with NumPy as np, and returns the lines that it prints. */
  static List<String> python(Path folder, String script) throws Exception {
    assumeTrue(
        Files.isExecutable(PYTHON),
        "NumPy and the other readers are not in .cache/readers; .ci/run installs them");
    Files.writeString(folder.resolve("script.py"), "import numpy as np\n" + script);
    var python = new ProcessBuilder(PYTHON.toString(), "-X", "utf8", "script.py");
    return finish(python.directory(folder.toFile()).redirectErrorStream(true).start());
  }

  static Process java(Class<?> main, Object... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    for (Object argument : arguments) {
      command.add(argument.toString());
    }
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  static List<String> finish(Process process) throws Exception {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output.lines().toList();
  }
}
