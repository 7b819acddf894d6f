package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Reads what a device with the {@code dump} option wrote. */
final class Dumps {
  private Dumps() {}

  static List<Path> files(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One stage of every kernel, joined. It fails if none has it: nothing is absent from no text. */
  static String stage(Path folder, String name) throws IOException {
    List<Path> all = files(folder);
    List<Path> found = all.stream().filter(file -> file.toString().endsWith("-" + name)).toList();
    assertThat(found).as("the stage %s among %s", name, all).isNotEmpty();
    var text = new StringBuilder();
    for (Path file : found) {
      text.append(Files.readString(file));
    }
    return text.toString();
  }
}
