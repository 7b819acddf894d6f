package dev.weft.io;

import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.metadata.tiff.TIFFReader;
import com.twelvemonkeys.imageio.stream.ByteArrayImageInputStream;
import java.io.IOException;
import java.util.Iterator;
import java.util.Locale;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.stream.ImageInputStream;

/** Asks an ImageIO reader for a file's first image. A subclass knows what one format adds. */
class Decoder {
  static final int UPRIGHT = 1;

  final ImageReader reader;

  Decoder(ImageReader reader) {
    this.reader = reader;
  }

  /** Takes a reader that has no input yet, and a stream at its start. */
  static Decoder of(ImageReader reader, ImageInputStream stream) throws IOException {
    reader.setInput(stream, false, true);
    return switch (reader.getFormatName().toLowerCase(Locale.ROOT)) {
      case "png" -> new PngDecoder(reader, stream);
      case "jpeg" -> new JpegDecoder(reader, stream);
      case "tif", "tiff", "bigtiff" -> new TiffDecoder(reader);
      case "gif" -> new GifDecoder(reader);
      default -> new Decoder(reader);
    };
  }

  int width() throws IOException {
    return reader.getWidth(0);
  }

  int height() throws IOException {
    return reader.getHeight(0);
  }

  /** EXIF's number, from 1 to 8, for how the stored rows are to be turned. */
  int orientation() {
    return UPRIGHT;
  }

  Pixels read(ImageReadParam options) throws IOException {
    return Pixels.of(reader.read(0, options));
  }

  /** The JDK's own reader or writer, if it has one: plug-ins put theirs before it. */
  static <T> T last(Iterator<T> candidates) {
    T last = candidates.next();
    while (candidates.hasNext()) {
      last = candidates.next();
    }
    return last;
  }

  /** An attribute of the first element of a name, in one of the trees of some metadata. */
  static String attribute(IIOMetadata metadata, String tree, String element, String attribute) {
    var root = (IIOMetadataNode) metadata.getAsTree(tree);
    return ((IIOMetadataNode) root.getElementsByTagName(element).item(0)).getAttribute(attribute);
  }

  /** The orientation in a block of EXIF data. */
  static int orientationIn(byte[] exif) {
    // The label belongs to JPEG, but some programs copy it into PNG files.
    int start = exif.length > 6 && exif[0] == 'E' ? 6 : 0;
    try (var stream = new ByteArrayImageInputStream(exif, start, exif.length - start)) {
      Entry entry = new TIFFReader().read(stream).getEntryById(TIFF.TAG_ORIENTATION);
      return entry != null && entry.getValue() instanceof Number n ? n.intValue() : UPRIGHT;
    } catch (IOException | RuntimeException unreadable) {
      // Editors often spoil this block, and viewers then show the picture as it is stored.
      return UPRIGHT;
    }
  }
}
