package dev.weft.tests.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs {@link WindowUser} in a process of its own, since a display is chosen by the environment.
 */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64", disabledReason = "It needs X11 and x86-64")
class WindowTest {
  @TempDir Path folder;

  @Test
  void theWindowShowsFramesAndAnswersTheMouseAndKeys() throws Exception {
    assumeTrue(isOnPath("Xvfb"), "Xvfb is not installed, so the viewer's window is not tested");
    assumeTrue(
        Files.exists(Path.of(System.getProperty("java.home"), "lib", "libawt_xawt.so")),
        "This JDK is headless, so it cannot work the viewer's window");
    // The server picks a free display and prints its number when it is ready.
    Process server =
        new ProcessBuilder(
                "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 640x480x24".split(" "))
            .redirectError(folder.resolve("server.log").toFile())
            .start();
    try {
      String display = server.inputReader(UTF_8).readLine();
      assertThat(display).as(Files.readString(folder.resolve("server.log"))).matches("[0-9]+");
      assertThat(run("window", Map.of("DISPLAY", ":" + display)))
          .containsExactly(
              "picture", "toggle", "button", "slider", "drag", "wheel", "keys", "escape", "again");
      assertThat(folder.resolve("imgui.ini")).doesNotExist();
    } finally {
      server.destroy();
    }
  }

  @Test
  void withoutADisplayTheSameProgramWritesFrames() throws Exception {
    assertThat(run("files", Map.of()))
        .startsWith("no window (DISPLAY and WAYLAND_DISPLAY are not set), so frames go to out/A-B")
        .endsWith("cannot open a window: DISPLAY and WAYLAND_DISPLAY are not set");
    assertThat(folder.resolve("out/A-B").toFile().list()).hasSize(60);
  }

  @Test
  void aDisplayThatIsNotThereIsReportedAndFramesAreWritten() throws Exception {
    assertThat(run("files", Map.of("DISPLAY", "nonsense")).getFirst()).startsWith("no window (");
    assertThat(folder.resolve("out/A-B/0060.png")).isRegularFile();
  }

  private List<String> run(String part, Map<String, String> environment)
      throws IOException, InterruptedException {
    Path output = folder.resolve("output.txt");
    var builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-Dawt.robot.gtk=false",
                "-cp",
                System.getProperty("java.class.path"),
                WindowUser.class.getName(),
                part)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder
        .environment()
        .keySet()
        .removeAll(List.of("DISPLAY", "WAYLAND_DISPLAY", "JAVA_TOOL_OPTIONS"));
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      // Only so that a hang ends.
      boolean ended = process.waitFor(5, TimeUnit.MINUTES);
      assertThat(ended && process.exitValue() == 0).as(Files.readString(output)).isTrue();
      return Files.readAllLines(output);
    } finally {
      process.destroyForcibly();
    }
  }

  private static boolean isOnPath(String program) {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .anyMatch(entry -> Files.isExecutable(Path.of(entry, program)));
  }
}
