package dev.weft.io;

import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageMetadata;
import dev.weft.io.Pixels.Alpha;
import dev.weft.io.Pixels.Model;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;

/** TIFF, whose tags say what its samples mean. */
final class TiffDecoder extends Decoder {
  // Values of the tag for the photometric interpretation. The reader itself expands a palette.
  private static final Map<Integer, Model> MODELS =
      Map.of(0, Model.NEGATIVE, 1, Model.GREY, 2, Model.RGB, 5, Model.CMYK);
  private static final int YCBCR = 6;
  private static final List<Integer> LAB = List.of(8, 9, 10);

  // Values of the tag for the format of samples.
  private static final int UNSIGNED = 1;
  private static final int SIGNED = 2;
  private static final int FLOAT = 3;
  private static final int UNDEFINED = 4;

  private final TIFFImageMetadata tags;
  private final int photometric;
  private final int channels;
  private final int bits;
  private final int format;
  private final boolean isJpeg;

  TiffDecoder(ImageReader reader) throws IOException {
    super(reader);
    tags = (TIFFImageMetadata) reader.getImageMetadata(0);
    photometric = tag(TIFF.TAG_PHOTOMETRIC_INTERPRETATION, -1);
    channels = tag(TIFF.TAG_SAMPLES_PER_PIXEL, 1);
    bits = tag(TIFF.TAG_BITS_PER_SAMPLE, 1);
    format = tag(TIFF.TAG_SAMPLE_FORMAT, UNSIGNED);
    // The old way to hold JPEG, and the new.
    isJpeg = List.of(6, 7).contains(tag(TIFF.TAG_COMPRESSION, 1));
  }

  /** The numbers of a tag; none if it is absent. */
  private LongStream numbers(int tag) {
    Entry entry = tags.getTIFFField(tag);
    if (entry == null) {
      return LongStream.empty();
    }
    Object value = entry.getValue();
    return value instanceof Number one
        ? LongStream.of(one.longValue())
        : IntStream.range(0, Array.getLength(value)).mapToLong(n -> Array.getLong(value, n));
  }

  private int tag(int tag, int absent) {
    return (int) numbers(tag).findFirst().orElse(absent);
  }

  @Override
  int orientation() {
    return tag(TIFF.TAG_ORIENTATION, UPRIGHT);
  }

  @Override
  Pixels read(ImageReadParam options) throws IOException {
    requireReadable();
    if (isJpeg && channels == 3) {
      // Left to choose the destination, the reader would convert to the file's colour profile.
      Rectangle part =
          Objects.requireNonNullElse(options.getSourceRegion(), new Rectangle(width(), height()));
      options.setDestination(
          new BufferedImage(part.width, part.height, BufferedImage.TYPE_3BYTE_BGR));
      return super.read(options);
    }
    Model model = MODELS.get(photometric);
    return model == null
        ? super.read(options)
        : Pixels.of(samples(model, options), model, alpha(model), scale());
  }

  private Raster samples(Model model, ImageReadParam options) throws IOException {
    if (bits < 64 || alpha(model) == Alpha.NONE || (model != Model.GREY && model != Model.RGB)) {
      return reader.readRaster(0, options);
    }
    // Doubles with alpha are the one kind that only the JDK reads.
    ImageReader own = last(ImageIO.getImageReadersByFormatName("tiff"));
    try {
      var stream = (ImageInputStream) reader.getInput();
      stream.seek(0);
      own.setInput(stream);
      return own.read(0, options).getRaster();
    } finally {
      own.dispose();
    }
  }

  /** Refuses the kinds that the reader would get wrong, or fail at without saying why. */
  private void requireReadable() throws FileFormatException {
    boolean tiled = tag(TIFF.TAG_TILE_WIDTH, 0) != 0;
    boolean planar = channels > 1 && tag(TIFF.TAG_PLANAR_CONFIGURATION, 1) == 2;
    refuseIf(LAB.contains(photometric), "Lab colours");
    refuseIf(format > UNDEFINED, "complex samples");
    refuseIf(bits > 32 && format != FLOAT, "integers of " + bits + " bits");
    refuseIf(bits < 8 && channels > 1, "several channels of " + bits + " bits");
    refuseIf(tiled && Integer.bitCount(bits) != 1, "tiles of " + bits + "-bit samples");
    refuseIf(isJpeg && planar, "separate planes of JPEG");
    refuseIf(photometric == YCBCR && bits != 8, "YCbCr of " + bits + " bits");
    refuseIf(
        !MODELS.containsKey(photometric) && (format == SIGNED || format == FLOAT),
        "signed or float samples that are not grey, RGB or CMYK");
    refuseIf(
        LongStream.concat(numbers(TIFF.TAG_TILE_OFFSETS), numbers(TIFF.TAG_STRIP_OFFSETS))
                .anyMatch(offset -> offset == 0)
            && !isJpeg,
        "tiles or strips that are left out");
  }

  private static void refuseIf(boolean present, String feature) throws FileFormatException {
    if (present) {
      throw new FileFormatException("it is a TIFF with " + feature + ", which cannot be read");
    }
  }

  private Alpha alpha(Model model) {
    // OpenCV leaves this tag out of an image with alpha.
    return switch (channels > model.bands ? tag(TIFF.TAG_EXTRA_SAMPLES, 2) : 0) {
      case 1 -> Alpha.PREMULTIPLIED;
      case 2 -> Alpha.STRAIGHT;
      default -> Alpha.NONE;
    };
  }

  private DoubleUnaryOperator scale() {
    double half = Math.scalb(1.0, bits - 1);
    return switch (format) {
      case FLOAT -> sample -> sample;
      // A raster of bytes gives signed samples as unsigned.
      case SIGNED -> sample -> (sample >= half ? sample - 2 * half : sample) / (half - 1);
      default -> Pixels.unsigned(bits);
    };
  }
}
