package dev.weft.examples;

import static java.util.stream.Collectors.joining;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;

/** What the command line asks for. */
record Options(Example example, int frames, Path folder) {
  static final String USAGE = "./weft example NAME [--frames N] [--out DIR]";

  static Options parse(List<String> args) throws UsageException {
    Example example = example(args.getFirst());
    int frames = example.frames();
    Path folder = Path.of("out", example.name());
    for (int i = 1; i < args.size(); i += 2) {
      switch (args.get(i)) {
        case "--frames" -> frames = frames(valueAfter(args, i));
        case "--out" -> folder = folder(valueAfter(args, i));
        default ->
            throw new UsageException("unknown argument '" + args.get(i) + "'; usage: " + USAGE);
      }
    }
    return new Options(example, frames, folder);
  }

  private static Example example(String name) throws UsageException {
    for (Example example : Example.ALL) {
      if (example.name().equals(name)) {
        return example;
      }
    }
    String problem =
        name.startsWith("-") ? "name an example before " + name : "unknown example '" + name + "'";
    throw new UsageException(
        problem
            + "; choose from "
            + Example.ALL.stream().map(Example::name).collect(joining(", ")));
  }

  private static String valueAfter(List<String> args, int option) throws UsageException {
    String value = option + 1 < args.size() ? args.get(option + 1) : "";
    if (value.isEmpty() || value.startsWith("--")) {
      throw new UsageException(args.get(option) + " needs a value");
    }
    return value;
  }

  private static int frames(String text) throws UsageException {
    int frames = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
    if (frames == 0) {
      throw new UsageException(
          "--frames needs a whole number from 1 to 999999999, not '" + text + "'");
    }
    return frames;
  }

  private static Path folder(String text) throws UsageException {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new UsageException("--out needs a path: " + e.getReason());
    }
  }
}
