package dev.weft.view;

import dev.weft.io.Draft;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes frames to a folder of numbered PNG files, to an animation or to both, and reports it. */
final class FrameWriter implements AutoCloseable {
  private final @Nullable Path folder;
  private final @Nullable AnimationFile animation;
  private final BufferedImage image;
  private final int frames;
  private final String nameFormat;
  private final PrintStream log;
  private final long start = System.nanoTime();
  private long frameStart = start;
  private long written;
  private boolean failed;

  /**
   * Tries the files, so that a bad one is found before any frame is computed.
   *
   * @param frames the length of the run, or 0 if that is up to the user
   */
  FrameWriter(
      @Nullable Path folder,
      @Nullable Path animationFile,
      int width,
      int height,
      int fps,
      int frames,
      PrintStream log) {
    this.folder = folder;
    this.frames = frames;
    this.log = log;
    image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    // Padded so that the names sort in order.
    nameFormat = "%0" + (frames == 0 ? 6 : Math.max(4, ("" + frames).length())) + "d.png";
    try {
      if (folder != null) {
        Draft.of(Files.createDirectories(folder).resolve(".probe")).close();
      }
    } catch (IOException e) {
      throw new ViewerOptionException("cannot write to " + folder + ": " + reason(e), e);
    }
    try {
      animation = animationFile == null ? null : new AnimationFile(animationFile, fps);
    } catch (IOException e) {
      throw new ViewerOptionException("cannot write " + animationFile + ": " + reason(e), e);
    }
  }

  void write(int[] pixels, List<String> texts) {
    image.getRaster().setDataElements(0, 0, image.getWidth(), image.getHeight(), pixels);
    if (folder != null) {
      Path file = folder.resolve(String.format(Locale.ROOT, nameFormat, written + 1));
      writing(
          file,
          () -> {
            try (Draft draft = Draft.of(file)) {
              Files.write(draft.path(), png(image));
              draft.commit();
            }
          });
    }
    if (animation != null) {
      writing(animation.file(), () -> animation.add(image));
    }
    written++;
    long now = System.nanoTime();
    log.printf(
        Locale.ROOT,
        "frame %s  %.2f s%s%n",
        frames == 0 ? "" + written : written + "/" + frames,
        (now - frameStart) / 1e9,
        texts.isEmpty() ? "" : "  " + String.join("; ", texts));
    frameStart = now;
  }

  @Override
  public void close() {
    List<String> places = new ArrayList<>();
    if (folder != null) {
      places.add(folder.toAbsolutePath().normalize().toString());
    }
    if (animation != null) {
      places.add(animation.file().toAbsolutePath().normalize().toString());
      writing(animation.file(), written == 0 || failed ? animation::discard : animation::complete);
    }
    if (written > 0 && !failed) {
      log.printf(
          Locale.ROOT,
          "wrote %d %s to %s in %.1f s%n",
          written,
          written == 1 ? "frame" : "frames",
          String.join(" and ", places),
          (System.nanoTime() - start) / 1e9);
    }
  }

  /** In memory, since ImageIO, given a file, prints a stack trace and drops the reason. */
  static byte[] png(BufferedImage image) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var stream = new MemoryCacheImageOutputStream(bytes)) {
      ImageIO.write(image, "png", stream);
    }
    return bytes.toByteArray();
  }

  private interface Write {
    void run() throws IOException;
  }

  private void writing(Path file, Write write) {
    try {
      write.run();
    } catch (IOException e) {
      failed = true;
      throw new UncheckedIOException("cannot write " + file + ": " + reason(e), e);
    }
  }

  /** The message of most file exceptions is only the path. */
  private static String reason(IOException e) {
    return switch (e) {
      case AccessDeniedException _ -> "permission denied";
      case FileAlreadyExistsException _ -> "not a folder";
      case NoSuchFileException _ -> "no such folder";
      case FileSystemException other when other.getReason() != null -> other.getReason();
      default -> String.valueOf(e.getMessage());
    };
  }
}
