package dev.weft.io;

import java.awt.Rectangle;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.metadata.IIOMetadata;

/** A GIF's first frame in its place on the screen, which it need not fill. The rest is clear. */
final class GifDecoder extends Decoder {
  private final Rectangle frame;
  private final Rectangle screen;

  GifDecoder(ImageReader reader) throws IOException {
    super(reader);
    IIOMetadata file = reader.getStreamMetadata();
    IIOMetadata image = reader.getImageMetadata(0);
    frame =
        new Rectangle(
            number(image, "ImageDescriptor", "imageLeftPosition"),
            number(image, "ImageDescriptor", "imageTopPosition"),
            reader.getWidth(0),
            reader.getHeight(0));
    screen =
        frame.union(
            new Rectangle(
                number(file, "LogicalScreenDescriptor", "logicalScreenWidth"),
                number(file, "LogicalScreenDescriptor", "logicalScreenHeight")));
  }

  private static int number(IIOMetadata metadata, String element, String attribute) {
    return Integer.parseInt(
        attribute(metadata, metadata.getNativeMetadataFormatName(), element, attribute));
  }

  @Override
  int width() {
    return screen.width;
  }

  @Override
  int height() {
    return screen.height;
  }

  @Override
  Pixels read(ImageReadParam options) throws IOException {
    Pixels inside = super.read(options);
    return (x, y, pixel) -> {
      if (frame.contains(x, y)) {
        inside.get(x - frame.x, y - frame.y, pixel);
      } else {
        Arrays.fill(pixel, 0);
      }
    };
  }
}
