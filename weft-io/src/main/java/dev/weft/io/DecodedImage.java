package dev.weft.io;

import static dev.weft.io.FileFormatException.count;

import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import javax.imageio.IIOException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.stream.FileImageInputStream;
import org.jspecify.annotations.Nullable;

/** A decoded image file, turned upright. */
final class DecodedImage {
  static final long MAX_PIXELS = 1 << 28;

  /** Memory for more pixels than this is taken only once the file has proved to have them. */
  private static final long TRUSTED_PIXELS = 1 << 24;

  /** The JPEG reader only warns of data that is missing or garbled, and paints it grey. */
  private static final Pattern DAMAGE =
      Pattern.compile("(?i)truncated|premature|bad huffman|instead of RST");

  /** From a place in the upright picture to the stored one: first transposed, then mirrored. */
  private record Turn(boolean transposed, boolean mirrorX, boolean mirrorY) {
    static Turn of(int orientation) {
      return new Turn(
          orientation >= 5 && orientation <= 8,
          List.of(2, 3, 7, 8).contains(orientation),
          List.of(3, 4, 6, 7).contains(orientation));
    }
  }

  /**
   * A file that claims to be long enough for the largest image. The TIFF reader refuses one that is
   * over 512 times its file's length, as a blank mask is; {@link #TRUSTED_PIXELS} guards memory
   * instead.
   */
  private static final class Overstated extends FileImageInputStream {
    Overstated(Path path) throws IOException {
      super(path.toFile());
    }

    @Override
    public long length() {
      return Math.max(super.length(), 1 << 24);
    }
  }

  private final Pixels pixels;
  private final Turn turn;
  private final int width;
  private final int height;

  private DecodedImage(Decoder decoder, int @Nullable [] shape) throws IOException {
    turn = Turn.of(decoder.orientation());
    width = turn.transposed ? decoder.height() : decoder.width();
    height = turn.transposed ? decoder.width() : decoder.height();
    if (shape != null && (shape[0] != height || shape[1] != width)) {
      throw new FileFormatException(
          "it has %s rows of %s pixels, but the field has shape %s"
              .formatted(height, width, NodePath.tuple(shape)));
    }
    pixels = decode(decoder);
  }

  /** A picture that a program has made. */
  DecodedImage(BufferedImage picture) {
    turn = Turn.of(1);
    width = picture.getWidth();
    height = picture.getHeight();
    pixels = Pixels.ofAny(picture);
  }

  /** Decodes a file, which must have a shape if one is given. */
  static DecodedImage read(Path path, int @Nullable [] shape) throws IOException {
    return FileFormatException.naming(
        path,
        () -> {
          try (var stream = new Overstated(Source.requireFile(path))) {
            Iterator<ImageReader> readers = ImageIO.getImageReaders(stream);
            if (!readers.hasNext()) {
              throw new FileFormatException("it is not a PNG, JPEG, BMP, GIF or TIFF image");
            }
            ImageReader reader = readers.next();
            try {
              return new DecodedImage(Decoder.of(reader, stream), shape);
            } catch (FileFormatException e) {
              throw e;
            } catch (IOException | RuntimeException e) {
              // The readers throw all kinds of exception at bad data.
              throw new FileFormatException(damaged(e.getMessage()), e);
            } finally {
              reader.dispose();
            }
          }
        });
  }

  private static String damaged(@Nullable String detail) {
    return "the image is truncated, damaged or of an unsupported kind"
        + (detail == null ? "" : " (" + detail + ")");
  }

  private static Pixels decode(Decoder decoder) throws IOException {
    ImageReader reader = decoder.reader;
    long pixels = (long) decoder.width() * decoder.height();
    if (pixels > MAX_PIXELS) {
      throw new FileFormatException(
          "it is too large: it has " + count(pixels) + " pixels, and the most is 2^28");
    }
    if (pixels > TRUSTED_PIXELS) {
      ImageReadParam lastRow = reader.getDefaultReadParam();
      lastRow.setSourceRegion(new Rectangle(0, reader.getHeight(0) - 1, reader.getWidth(0), 1));
      var _ = readWhole(decoder, lastRow);
    }
    try {
      return readWhole(decoder, reader.getDefaultReadParam());
    } catch (OutOfMemoryError | IIOException e) {
      // The PNG reader wraps whatever it catches.
      if (e instanceof IIOException && !(e.getCause() instanceof OutOfMemoryError)) {
        throw e;
      }
      throw new FileFormatException(
          "its " + count(pixels) + " pixels do not fit in Java's heap; raise -Xmx", e);
    }
  }

  private static Pixels readWhole(Decoder decoder, ImageReadParam options) throws IOException {
    List<String> warnings = new ArrayList<>();
    decoder.reader.addIIOReadWarningListener((_, warning) -> warnings.add(warning));
    Pixels image = decoder.read(options);
    for (String warning : warnings) {
      if (DAMAGE.matcher(warning).find()) {
        throw new FileFormatException(damaged(warning));
      }
    }
    return image;
  }

  int width() {
    return width;
  }

  int height() {
    return height;
  }

  /** Gives red, green, blue and alpha of the pixel at a row-major position. */
  void get(int position, float[] pixel) {
    int across = position % width;
    int down = position / width;
    int x = turn.transposed ? down : across;
    int y = turn.transposed ? across : down;
    int lastX = (turn.transposed ? height : width) - 1;
    int lastY = (turn.transposed ? width : height) - 1;
    pixels.get(turn.mirrorX ? lastX - x : x, turn.mirrorY ? lastY - y : y, pixel);
  }
}
