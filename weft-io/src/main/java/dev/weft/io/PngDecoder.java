package dev.weft.io;

import static dev.weft.io.FileFormatException.quote;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;

/**
 * What the JDK's reader of PNG leaves out: checksums, EXIF, and a transparent colour, which it
 * misses in samples of under 8 bits.
 */
final class PngDecoder extends Decoder {
  private static final int SIGNATURE_BYTES = 8;
  private static final int COLOUR_TYPE_AT = 9;

  private byte[] header = {};
  private byte[] transparency = {};
  private int orientation = UPRIGHT;

  PngDecoder(ImageReader reader, ImageInputStream stream) throws IOException {
    super(reader);
    stream.seek(SIGNATURE_BYTES);
    byte[] transit = new byte[1 << 16];
    while (readChunk(stream, transit)) {}
    stream.seek(0);
  }

  /** Says whether more follow. */
  private boolean readChunk(ImageInputStream stream, byte[] transit) throws IOException {
    long length = stream.readUnsignedInt();
    stream.readFully(transit, 0, 4);
    String type = new String(transit, 0, 4, ISO_8859_1);
    var checksum = new CRC32();
    checksum.update(transit, 0, 4);
    boolean wanted = List.of("IHDR", "tRNS", "eXIf").contains(type);
    var contents = new ByteArrayOutputStream();
    for (long left = length; left > 0; left -= transit.length) {
      int count = (int) Math.min(left, transit.length);
      stream.readFully(transit, 0, count);
      checksum.update(transit, 0, count);
      contents.write(transit, 0, wanted ? count : 0);
    }
    // A small first letter marks a chunk that the pixels do not depend on.
    boolean matters = wanted || !Character.isLowerCase(type.charAt(0));
    if (stream.readUnsignedInt() != checksum.getValue() && matters) {
      throw new FileFormatException(
          "it is truncated or damaged: the checksum of a chunk " + quote(type) + " is wrong");
    }
    switch (type) {
      case "IHDR" -> header = contents.toByteArray();
      case "tRNS" -> transparency = contents.toByteArray();
      case "eXIf" -> orientation = orientationIn(contents.toByteArray());
      default -> {}
    }
    return !type.equals("IEND");
  }

  @Override
  int orientation() {
    return orientation;
  }

  @Override
  Pixels read(ImageReadParam options) throws IOException {
    int keyed =
        switch (header[COLOUR_TYPE_AT]) {
          case 0 -> 1;
          case 2 -> 3;
          default -> 0;
        };
    if (keyed == 0 || transparency.length != 2 * keyed) {
      return super.read(options);
    }
    int[] key = new int[keyed];
    int mask = (1 << header[COLOUR_TYPE_AT - 1]) - 1;
    Arrays.setAll(key, band -> ByteBuffer.wrap(transparency).getShort(2 * band) & mask);
    options.setDestinationType(reader.getRawImageType(0));
    BufferedImage image = reader.read(0, options);
    Pixels opaque = Pixels.of(image);
    Raster raster = image.getRaster();
    int[] samples = new int[keyed];
    return (x, y, pixel) -> {
      opaque.get(x, y, pixel);
      pixel[3] = Arrays.equals(raster.getPixel(x, y, samples), key) ? 0 : 1;
    };
  }
}
