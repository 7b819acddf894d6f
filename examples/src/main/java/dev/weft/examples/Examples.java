package dev.weft.examples;

import dev.weft.Device;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;

/** The command line of {@code ./weft example}. */
public final class Examples {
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
    try {
      play(Options.parse(args), out);
      return 0;
    } catch (UsageException e) {
      err.println("weft: " + e.getMessage());
      return 2;
    } catch (IOException e) {
      err.println("weft: " + e.getMessage());
      return 1;
    }
  }

  private static void list(PrintStream out) {
    out.printf("usage: %s%n%n", Options.USAGE);
    for (Example e : Example.ALL) {
      out.printf(Locale.ROOT, "  %-10s %s (%d frames)%n", e.name(), e.summary(), e.frames());
    }
  }

  private static void play(Options options, PrintStream out) throws UsageException, IOException {
    long start = System.nanoTime();
    Example example = options.example();
    int frames = options.frames();
    var folder = new FrameFolder(options.folder(), frames);
    try (Device device = openDevice()) {
      out.printf("%s on %s: %s%n", example.name(), device.name(), example.summary());
      Animation animation = example.start().apply(device);
      for (int frame = 1; frame <= frames; frame++) {
        long frameStart = System.nanoTime();
        folder.write(frame, animation.nextFrame());
        out.printf(Locale.ROOT, "frame %d/%d  %.2f s%n", frame, frames, secondsSince(frameStart));
      }
    }
    out.printf(
        Locale.ROOT,
        "wrote %d %s to %s in %.1f s%n",
        frames,
        frames == 1 ? "frame" : "frames",
        options.folder().toAbsolutePath().normalize(),
        secondsSince(start));
  }

  private static Device openDevice() throws UsageException {
    try {
      return Device.open();
    } catch (IllegalArgumentException e) {
      throw new UsageException("WEFT_DEVICE: " + e.getMessage());
    }
  }

  private static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }
}
