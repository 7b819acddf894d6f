package dev.weft.internal.pipeline;

import dev.weft.internal.runtime.model.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes each stage of one compilation to a folder of its own, if {@code WEFT_DUMP} names where.
 */
public final class Dump {
  private final @Nullable Path folder;
  private int stages;

  /** Writes nothing if {@code root} is null. */
  public Dump(@Nullable Path root, String kernel) {
    folder = root == null ? null : newFolder(root, kernel.replaceAll("[^A-Za-z0-9_.]+", "-"));
  }

  /** Where a device's option {@code dump}, or else the environment, wants dumps. */
  public static @Nullable Path root(Options options) {
    String named = options.text("dump", "");
    String root = named.isEmpty() ? System.getenv("WEFT_DUMP") : named;
    return root == null || root.isBlank() ? null : Path.of(root);
  }

  private static Path newFolder(Path root, String name) {
    try {
      Files.createDirectories(root);
      for (int number = 1; ; number++) {
        try {
          return Files.createDirectory(root.resolve(number == 1 ? name : name + "." + number));
        } catch (FileAlreadyExistsException taken) {
          // Another compilation of the same line has it.
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("WEFT_DUMP names " + root + ", which cannot be written", e);
    }
  }

  public boolean isOn() {
    return folder != null;
  }

  public void write(String file, Supplier<String> text) {
    if (folder != null) {
      try {
        Files.writeString(folder.resolve(++stages + "-" + file), text.get());
      } catch (IOException e) {
        throw new UncheckedIOException("WEFT_DUMP cannot write to " + folder, e);
      }
    }
  }
}
