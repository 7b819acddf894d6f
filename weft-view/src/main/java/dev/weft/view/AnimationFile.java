package dev.weft.view;

import dev.weft.io.Draft;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import javax.imageio.stream.FileImageOutputStream;
import javax.imageio.stream.ImageOutputStream;

/** An animation that grows under another name, so that a run that dies spoils no earlier file. */
final class AnimationFile {
  /** A format. */
  interface Encoder {
    void add(BufferedImage frame) throws IOException;

    void finish() throws IOException;
  }

  private final Path file;
  private final Draft draft;
  private final ImageOutputStream stream;
  private final Encoder encoder;

  AnimationFile(Path file, int fps) throws IOException {
    this.file = file;
    if (Files.isDirectory(file)) {
      throw new IOException("it is a folder");
    }
    Files.createDirectories(file.toAbsolutePath().getParent());
    draft = Draft.of(file);
    // A run is often ended with Ctrl-C.
    draft.discardOnExit();
    stream = new FileImageOutputStream(draft.path().toFile());
    encoder = name(file).endsWith(".gif") ? new Gif(stream, fps) : new Apng(stream, fps);
  }

  static void requireKnownFormat(Path file) {
    if (!name(file).matches(".*\\.(gif|png|apng)")) {
      throw new ViewerOptionException(
          "an animation's name must end in .gif, .png or .apng, unlike '" + file + "'");
    }
  }

  private static String name(Path file) {
    return file.toString().toLowerCase(Locale.ROOT);
  }

  Path file() {
    return file;
  }

  void add(BufferedImage frame) throws IOException {
    encoder.add(frame);
  }

  void complete() throws IOException {
    try (draft) {
      try (stream) {
        encoder.finish();
      }
      draft.commit();
    }
  }

  void discard() throws IOException {
    try (draft) {
      stream.close();
    }
  }
}
