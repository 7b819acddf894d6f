package dev.weft.view;

import java.awt.image.BufferedImage;
import java.io.IOException;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriter;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.stream.ImageOutputStream;

/** Animated GIF, by the JDK's writer, which picks 256 colours for each frame. */
final class Gif implements AnimationFile.Encoder {
  private static final String FORMAT = "javax_imageio_gif_image_1.0";

  /** Browsers play shorter delays slowly. */
  private static final int FASTEST = 50;

  private final ImageWriter writer = ImageIO.getImageWritersByFormatName("gif").next();
  private final int fps;
  private long frames;

  Gif(ImageOutputStream out, int fps) throws IOException {
    this.fps = Math.min(fps, FASTEST);
    writer.setOutput(out);
    writer.prepareWriteSequence(null);
  }

  @Override
  public void add(BufferedImage frame) throws IOException {
    var root = new IIOMetadataNode(FORMAT);
    root.appendChild(descriptor(frame));
    root.appendChild(control());
    if (frames == 0) {
      var extensions = new IIOMetadataNode("ApplicationExtensions");
      extensions.appendChild(loopForEver());
      root.appendChild(extensions);
    }
    IIOMetadata metadata =
        writer.getDefaultImageMetadata(ImageTypeSpecifier.createFromRenderedImage(frame), null);
    // Not merged, which would keep the default palette in place of one made for this frame.
    metadata.setFromTree(FORMAT, root);
    writer.writeToSequence(new IIOImage(frame, null, metadata), null);
    frames++;
  }

  @Override
  public void finish() throws IOException {
    writer.endWriteSequence();
    writer.dispose();
  }

  /** Without this, the writer takes all the metadata to be invalid, and drops it in silence. */
  private static IIOMetadataNode descriptor(BufferedImage frame) {
    var descriptor = new IIOMetadataNode("ImageDescriptor");
    descriptor.setAttribute("imageLeftPosition", "0");
    descriptor.setAttribute("imageTopPosition", "0");
    descriptor.setAttribute("imageWidth", Integer.toString(frame.getWidth()));
    descriptor.setAttribute("imageHeight", Integer.toString(frame.getHeight()));
    descriptor.setAttribute("interlaceFlag", "FALSE");
    return descriptor;
  }

  private IIOMetadataNode control() {
    // Delays are whole hundredths of a second, so they vary to keep the mean right.
    long delay = (frames + 1) * 100 / fps - frames * 100 / fps;
    var control = new IIOMetadataNode("GraphicControlExtension");
    control.setAttribute("delayTime", Long.toString(delay));
    control.setAttribute("disposalMethod", "none");
    control.setAttribute("userInputFlag", "FALSE");
    control.setAttribute("transparentColorFlag", "FALSE");
    control.setAttribute("transparentColorIndex", "0");
    return control;
  }

  private static IIOMetadataNode loopForEver() {
    var loop = new IIOMetadataNode("ApplicationExtension");
    loop.setAttribute("applicationID", "NETSCAPE");
    loop.setAttribute("authenticationCode", "2.0");
    loop.setUserObject(new byte[] {1, 0, 0});
    return loop;
  }
}
