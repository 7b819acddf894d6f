package dev.weft.tests.cpu;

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

  /** One stage of every kernel, joined. */
  static String stage(Path folder, String name) throws IOException {
    var text = new StringBuilder();
    for (Path file : files(folder)) {
      text.append(file.toString().endsWith("-" + name) ? Files.readString(file) : "");
    }
    return text.toString();
  }
}
