package dev.weft.io;

import static dev.weft.io.FileFormatException.count;

import java.awt.Rectangle;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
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

/** A decoded image file. */
final class Picture {
  static final long MAX_PIXELS = 1 << 28;

  /** Memory for more pixels than this is taken only once the file has proved to have them. */
  private static final long TRUSTED_PIXELS = 1 << 24;

  /** The JPEG reader only warns of missing data, and paints it grey. */
  private static final Pattern DAMAGE = Pattern.compile("(?i)truncated|premature");

  private final BufferedImage image;
  private final ColorModel model;

  /** The value of each band that stands for 1; empty if the colour model has to be asked. */
  private final float[] full;

  private final float[] bands;

  private Picture(BufferedImage image) {
    this.image = image;
    model = image.getColorModel();
    // getRGB would cut samples to 8 bits, and apply a gamma to grey ones.
    int space = model.getColorSpace().getType();
    boolean direct =
        !(model instanceof IndexColorModel)
            && (space == ColorSpace.TYPE_GRAY || space == ColorSpace.TYPE_RGB);
    int type = model.getTransferType();
    boolean floats = type == DataBuffer.TYPE_FLOAT || type == DataBuffer.TYPE_DOUBLE;
    full = new float[direct ? model.getNumComponents() : 0];
    for (int band = 0; band < full.length; band++) {
      full[band] = floats ? 1 : (float) ((1L << model.getComponentSize(band)) - 1);
    }
    bands = new float[image.getRaster().getNumBands()];
  }

  /** Decodes a file, which must have a shape if one is given. */
  static Picture read(Path path, int @Nullable [] shape) throws IOException {
    return FileFormatException.naming(
        path,
        () -> {
          try (var stream = new FileImageInputStream(Source.requireFile(path).toFile())) {
            Iterator<ImageReader> readers = ImageIO.getImageReaders(stream);
            if (!readers.hasNext()) {
              throw new FileFormatException("it is not a PNG, JPEG, BMP, GIF or TIFF image");
            }
            ImageReader reader = readers.next();
            try {
              reader.setInput(stream, false, true);
              return new Picture(decode(reader, shape));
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

  private static BufferedImage decode(ImageReader reader, int @Nullable [] shape)
      throws IOException {
    int width = reader.getWidth(0);
    int height = reader.getHeight(0);
    long pixels = (long) width * height;
    if (shape != null && (shape[0] != height || shape[1] != width)) {
      throw new FileFormatException(
          "it has %s rows of %s pixels, but the field has shape %s"
              .formatted(height, width, Branch.tuple(shape)));
    }
    if (pixels > MAX_PIXELS) {
      throw new FileFormatException(
          "it is too large: it has " + count(pixels) + " pixels, and the most is 2^28");
    }
    if (pixels > TRUSTED_PIXELS) {
      ImageReadParam lastRow = reader.getDefaultReadParam();
      lastRow.setSourceRegion(new Rectangle(0, height - 1, width, 1));
      var _ = readWhole(reader, lastRow);
    }
    try {
      return readWhole(reader, reader.getDefaultReadParam());
    } catch (OutOfMemoryError | IIOException e) {
      // The PNG reader wraps whatever it catches.
      if (e instanceof IIOException && !(e.getCause() instanceof OutOfMemoryError)) {
        throw e;
      }
      throw new FileFormatException(
          "its " + count(pixels) + " pixels do not fit in Java's heap; raise -Xmx", e);
    }
  }

  private static BufferedImage readWhole(ImageReader reader, ImageReadParam options)
      throws IOException {
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener((_, warning) -> warnings.add(warning));
    BufferedImage image = reader.read(0, options);
    for (String warning : warnings) {
      if (DAMAGE.matcher(warning).find()) {
        throw new FileFormatException(damaged(warning));
      }
    }
    return image;
  }

  int width() {
    return image.getWidth();
  }

  int height() {
    return image.getHeight();
  }

  /** Gives red, green, blue and alpha of the pixel at a row-major position. */
  void get(int position, float[] pixel) {
    int x = position % width();
    int y = position / width();
    if (full.length == 0) {
      int packed = Integer.rotateLeft(image.getRGB(x, y), 8);
      for (int c = 0; c < 4; c++) {
        pixel[c] = ((packed >>> (24 - 8 * c)) & 255) / 255f;
      }
      return;
    }
    image.getRaster().getPixel(x, y, bands);
    int colours = model.getNumColorComponents();
    pixel[3] = model.hasAlpha() ? bands[colours] / full[colours] : 1;
    float weight = model.isAlphaPremultiplied() && pixel[3] != 0 ? pixel[3] : 1;
    for (int c = 0; c < 3; c++) {
      int band = Math.min(c, colours - 1);
      pixel[c] = bands[band] / full[band] / weight;
    }
  }
}
