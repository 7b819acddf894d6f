package dev.weft.io;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/**
 * Fields as pictures, in the formats that {@link ImageIO} has: PNG, JPEG, BMP, GIF and TIFF.
 *
 * <p>The index is (row, column), from the top left. A {@code Float} is grey, a {@code Vec3} is red,
 * green and blue, and a {@code Vec4} adds an alpha that is not premultiplied. Values run from 0 to
 * 1 and are those of the file, with no gamma or colour profile applied either way. A load turns the
 * picture upright, as its EXIF orientation says.
 */
public final class Images {
  private static final float JPEG_QUALITY = 0.95f;

  private Images() {}

  /**
   * Saves a field in the format that the name's extension gives, with 8 bits a channel. Values are
   * clamped, and NaN is 0.
   */
  public static void save(Path path, Field<?> image) throws IOException {
    ImageWriter writer =
        writerFor(path, ImageTypeSpecifier.createFromBufferedImageType(kind(image)));
    try {
      BufferedImage picture = toImage(image);
      Output.replace(image.device(), path, 0, file -> Output.write(file, encode(writer, picture)));
    } finally {
      writer.dispose();
    }
  }

  /** A picture in memory with the samples that {@link #save} writes. A notebook shows it. */
  public static BufferedImage toImage(Field<?> image) {
    int kind = kind(image);
    var picture = new BufferedImage(image.size(1), image.size(0), kind);
    byte[] samples = ((DataBufferByte) picture.getRaster().getDataBuffer()).getData();
    inMemory(() -> image.device().aside(() -> draw(image, samples)));
    return picture;
  }

  /**
   * Loads an image as a new field of {@code Float}, {@code Vec3} or {@code Vec4}. Colour becomes
   * grey by the luma of Rec. 709, and a missing alpha is 1.
   */
  public static <T> Field<T> load(Device device, Path path, Class<T> type) throws IOException {
    var _ = channels(type);
    return field(device, DecodedImage.read(path, null), type);
  }

  /** Loads an image into a field of its size. If it throws, the field is as it was. */
  public static void load(Path path, Field<?> image) throws IOException {
    var _ = channels(image.type());
    requireRank(image);
    DecodedImage picture = DecodedImage.read(path, image.shape());
    Transaction.overwrite(
        image, Box.of(image.shape(), false), writer -> fill(image, picture, writer));
  }

  /** As {@link #load(Device, Path, Class)}, from a picture in memory. */
  public static <T> Field<T> fromImage(Device device, BufferedImage picture, Class<T> type) {
    var _ = channels(type);
    return field(device, new DecodedImage(picture), type);
  }

  private static <T> Field<T> field(Device device, DecodedImage picture, Class<T> type) {
    Field<T> field = device.field(type, picture.height(), picture.width());
    try {
      inMemory(() -> device.aside(() -> fill(field, picture, Stage::write)));
      return field;
    } catch (RuntimeException e) {
      field.close();
      throw e;
    }
  }

  /** Runs a transfer that touches no file, through code that others use for files. */
  private static void inMemory(Device.Task<IOException> transfer) {
    try {
      transfer.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The type of {@link BufferedImage} for a field, which must be fit to be a picture. */
  private static int kind(Field<?> image) {
    int channels = channels(image.type());
    requireRank(image);
    long pixels = (long) image.size(0) * image.size(1);
    if (pixels == 0 || pixels > DecodedImage.MAX_PIXELS) {
      throw new IllegalArgumentException("An image has 1 to 2^28 pixels, unlike " + image);
    }
    return switch (channels) {
      case 1 -> BufferedImage.TYPE_BYTE_GRAY;
      case 3 -> BufferedImage.TYPE_3BYTE_BGR;
      default -> BufferedImage.TYPE_4BYTE_ABGR;
    };
  }

  private static int channels(Class<?> type) {
    if (!List.of(Float.class, Vec3.class, Vec4.class).contains(type)) {
      throw new IllegalArgumentException(
          "An image holds Float, Vec3 or Vec4, not " + type.getSimpleName());
    }
    return FileElement.of(type).struct().columns().size();
  }

  private static void requireRank(Field<?> image) {
    if (image.rank() != 2) {
      throw new IllegalArgumentException("An image has rank 2, unlike " + image);
    }
  }

  private static ImageWriter writerFor(Path path, ImageTypeSpecifier kind) {
    String name = String.valueOf(path.getFileName()).toLowerCase(Locale.ROOT);
    String extension = name.substring(name.lastIndexOf('.') + 1);
    Iterator<ImageWriter> writers = ImageIO.getImageWritersBySuffix(extension);
    if (!writers.hasNext()) {
      throw new IllegalArgumentException(
          "%s must end in the extension of an image format, one of %s"
              .formatted(path, Arrays.stream(ImageIO.getWriterFileSuffixes()).sorted().toList()));
    }
    ImageWriter writer = Decoder.last(writers);
    if (!writer.getOriginatingProvider().canEncodeImage(kind)) {
      writer.dispose();
      throw new IllegalArgumentException(
          "A .%s file cannot hold %s channels; use .png".formatted(extension, kind.getNumBands()));
    }
    return writer;
  }

  private static byte[] encode(ImageWriter writer, BufferedImage picture) throws IOException {
    ImageWriteParam options = writer.getDefaultWriteParam();
    if (Arrays.asList(writer.getOriginatingProvider().getFormatNames()).contains("jpeg")) {
      options.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
      options.setCompressionQuality(JPEG_QUALITY);
    }
    var bytes = new ByteArrayOutputStream();
    try (var stream = new MemoryCacheImageOutputStream(bytes)) {
      writer.setOutput(stream);
      writer.write(null, new IIOImage(picture, null, null), options);
    }
    return bytes.toByteArray();
  }

  /** A channel from 0 to 1 as a number from 0 to 255. */
  static int toByte(double channel) {
    return (int) (Math.clamp(channel, 0, 1) * 255 + 0.5);
  }

  private static void draw(Field<?> image, byte[] samples) throws IOException {
    Row struct = FileElement.of(image.type()).struct();
    // The JDK keeps a pixel's channels last first.
    List<Column> channels = struct.columns().reversed();
    Box cells = Box.of(image.shape(), false);
    int capacity = cells.capacity(struct.bytes());
    int[] next = {0};
    try (Stage<?> stage = new Stage<>(image, capacity)) {
      cells.inParts(
          image.device(),
          capacity,
          part -> {
            stage.read(part);
            for (long n = 0; n < part.count(); n++) {
              for (int c = 0; c < channels.size(); c++) {
                double value = channels.get(c).number(stage.structs(), n * struct.bytes());
                samples[next[0]++] = (byte) toByte(value);
              }
            }
          });
    }
  }

  private static void fill(Field<?> image, DecodedImage picture, Stage.Writer writer)
      throws IOException {
    Row struct = FileElement.of(image.type()).struct();
    Box cells = Box.of(image.shape(), false);
    int capacity = cells.capacity(struct.bytes());
    float[] pixel = new float[4];
    int[] next = {0};
    try (Stage<?> stage = new Stage<>(image, capacity)) {
      MemorySegment structs = stage.structs();
      cells.inParts(
          image.device(),
          capacity,
          part -> {
            for (long n = 0; n < part.count(); n++) {
              picture.get(next[0]++, pixel);
              if (struct.columns().size() == 1) {
                pixel[0] = (float) (0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2]);
              }
              for (int c = 0; c < struct.columns().size(); c++) {
                struct.columns().get(c).setNumber(structs, n * struct.bytes(), pixel[c]);
              }
            }
            writer.write(stage, part);
          });
    }
  }
}
