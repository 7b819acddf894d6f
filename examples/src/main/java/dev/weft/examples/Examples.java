package dev.weft.examples;

import static java.util.stream.Collectors.joining;

import dev.weft.Device;
import dev.weft.view.Viewer;
import dev.weft.view.ViewerBuilder;
import dev.weft.view.ViewerOptionException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;

/** The command line of {@code ./weft example}. */
public final class Examples {
  private static final int FAILED = 1;
  private static final int MISUSED = 2;

  private Examples() {}

  public static void main(String[] args) {
    System.setProperty("java.awt.headless", "true");
    System.exit(run(List.of(args), System.out, System.err));
  }

  /** Returns the exit status: 2 for bad arguments, and 1 if a frame could not be written. */
  public static int run(List<String> args, PrintStream out, PrintStream err) {
    if (args.isEmpty() || args.contains("--help") || args.contains("-h")) {
      list(out);
      return 0;
    }
    String name = args.getFirst();
    for (Example example : Example.ALL) {
      if (example.name().equals(name)) {
        return play(example, args.subList(1, args.size()), out, err);
      }
    }
    err.printf(
        "weft: %s; choose from %s%n",
        name.startsWith("-") ? "name an example before " + name : "unknown example '" + name + "'",
        Example.ALL.stream().map(Example::name).collect(joining(", ")));
    return MISUSED;
  }

  private static void list(PrintStream out) {
    out.printf("usage: ./weft example NAME %s%n%n", ViewerBuilder.USAGE);
    for (Example e : Example.ALL) {
      out.printf(Locale.ROOT, "  %-11s %s (%d frames)%n", e.name(), e.summary(), e.frames());
    }
    out.printf("%nAn example opens a window. With no display, or with --frames, --out or%n");
    out.printf("--animation, it writes files instead: by default, a PNG a frame in out/NAME.%n");
  }

  private static int play(Example example, List<String> options, PrintStream out, PrintStream err) {
    Device device;
    try {
      device = Device.open();
    } catch (IllegalArgumentException e) {
      err.println("weft: WEFT_DEVICE: " + e.getMessage());
      return MISUSED;
    }
    try (device;
        Viewer ui =
            Viewer.builder(example.name(), Example.WIDTH, Example.HEIGHT)
                .defaultFrames(example.frames())
                .fps(example.fps())
                .log(out)
                .arguments(options.toArray(String[]::new))
                .open()) {
      device
          .processes()
          .onFirst(
              () -> out.printf("%s on %s: %s%n", example.name(), device.name(), example.summary()));
      example.program().accept(device, ui);
      return 0;
    } catch (ViewerOptionException e) {
      err.println("weft: " + e.getMessage());
      return MISUSED;
    } catch (UncheckedIOException e) {
      err.println("weft: " + e.getMessage());
      return FAILED;
    }
  }
}
