package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Device;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs programs in a JVM of their own, for what depends on the environment or on what was loaded.
 */
public final class Programs {
  private Programs() {}

  /** Runs a command, which must succeed, and returns its output. */
  public static String run(Map<String, String> environment, List<String> command)
      throws IOException, InterruptedException {
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  public static List<String> java(Class<?> main, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** The folder that a property names, without which the test is skipped. */
  public static Path folder(String property, String what) {
    String named = System.getProperty(property, "");
    assumeFalse(
        named.isEmpty(), "-D" + property + " does not name " + what + "; .ci/run installs it");
    return Path.of(named);
  }

  /**
   * Opens devices in turn, and with all of them open, prints a sum from each, or why it is absent.
   */
  public static void main(String[] names) {
    List<Device> devices = new ArrayList<>();
    for (String name : names) {
      try {
        devices.add(Device.open(name));
      } catch (IllegalArgumentException absent) {
        System.out.println(absent.getMessage());
      }
      devices.forEach(
          device -> System.out.println(device.name() + " " + device.range(100).sum(i -> i)));
    }
    devices.forEach(Device::close);
  }

  /** The environment in which programs get a current Mesa, rather than the system's. */
  static Map<String, String> currentMesa(Path scratch) throws IOException {
    Path mesa = folder("weft.mesa", "a current Mesa");
    // Its own vendor file names no folder, and would lead to the system's library.
    Path vendor =
        Files.writeString(
            scratch.resolve("mesa.json"),
            "{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \""
                + mesa.resolve("lib/libEGL_mesa.so.0")
                + "\"}}");
    return Map.of(
        "XDG_RUNTIME_DIR", System.getProperty("java.io.tmpdir"),
        // Two versions that share a cache resize its index under each other, and die of SIGBUS.
        "MESA_SHADER_CACHE_DIR", scratch.toString(),
        "VK_DRIVER_FILES", mesa.resolve("share/vulkan/icd.d/lvp_icd.x86_64.json").toString(),
        "__EGL_VENDOR_LIBRARY_FILENAMES", vendor.toString());
  }
}
