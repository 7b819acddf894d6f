package dev.weft.io;

import com.twelvemonkeys.imageio.metadata.jpeg.JPEG;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegment;
import com.twelvemonkeys.imageio.metadata.jpeg.JPEGSegmentUtil;
import dev.weft.io.Pixels.Alpha;
import dev.weft.io.Pixels.Model;
import java.awt.image.Raster;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import javax.imageio.IIOException;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataFormatImpl;
import javax.imageio.stream.ImageInputStream;

/** JPEG, with its EXIF orientation and without its colour profile. */
final class JpegDecoder extends Decoder {
  private final int orientation;

  JpegDecoder(ImageReader reader, ImageInputStream stream) throws IOException {
    super(reader);
    List<JPEGSegment> exif = JPEGSegmentUtil.readSegments(stream, JPEG.APP1, "Exif");
    // What follows the label starts with a byte of padding.
    byte[] data = exif.isEmpty() ? new byte[1] : exif.getFirst().data().readAllBytes();
    orientation = orientationIn(Arrays.copyOfRange(data, Math.min(1, data.length), data.length));
    stream.seek(0);
  }

  @Override
  int orientation() {
    return orientation;
  }

  @Override
  Pixels read(ImageReadParam options) throws IOException {
    IIOMetadata metadata = reader.getImageMetadata(0);
    String space =
        attribute(
            metadata, IIOMetadataFormatImpl.standardMetadataFormatName, "ColorSpaceType", "name");
    int bits =
        Integer.parseInt(
            attribute(metadata, metadata.getNativeMetadataFormatName(), "sof", "samplePrecision"));
    Model model =
        switch (space) {
          case "GRAY" -> Model.GREY;
          case "RGB" -> Model.RGB;
          case "YCbCr" -> Model.YCBCR;
          case "CMYK" -> Model.NEGATIVE_CMYK;
          case "YCCK" -> Model.YCCK;
          default -> throw new IIOException("its colour space is " + space);
        };
    Raster raster = reader.readRaster(0, options);
    Alpha alpha = raster.getNumBands() > model.bands ? Alpha.STRAIGHT : Alpha.NONE;
    return Pixels.of(raster, model, alpha, Pixels.unsigned(bits));
  }
}
