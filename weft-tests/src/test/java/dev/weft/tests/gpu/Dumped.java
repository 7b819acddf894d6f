package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Profile;
import dev.weft.tests.DeviceName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A device that dumps its compilations, and which passes those went through. */
final class Dumped implements AutoCloseable {
  final Device device;
  private final Path folder;

  Dumped(DeviceName name, Path folder) {
    this.folder = folder;
    device = name.with("dump=" + folder).open();
  }

  /** The text of a stage, such as {@code lowered.ir}, in each of the test's kernels that has it. */
  List<String> stage(String name) {
    device.sync();
    try (Stream<Path> files = Files.walk(folder)) {
      List<String> texts = new ArrayList<>();
      for (Path file : files.sorted().toList()) {
        if (file.toString().endsWith("-" + name) && file.toString().contains("Test.java")) {
          texts.add(Files.readString(file));
        }
      }
      return texts;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The profile of the only kernel that the test has launched. */
  Profile.Entry profile() {
    device.sync();
    List<Profile.Entry> own =
        device.profile().kernels().stream().filter(e -> e.name().contains("Test.java")).toList();
    assertThat(own).hasSize(1);
    return own.getFirst();
  }

  @Override
  public void close() {
    device.close();
  }
}
