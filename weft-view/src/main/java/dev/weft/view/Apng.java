package dev.weft.view;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import javax.imageio.stream.ImageOutputStream;

/** Animated PNG. The JDK compresses each frame, and this class only rearranges the chunks. */
final class Apng implements AnimationFile.Encoder {
  private static final int SIGNATURE_BYTES = 8;

  /** A chunk's length, type and checksum. */
  private static final int CHUNK_OVERHEAD = 12;

  private final ImageOutputStream out;
  private final int fps;
  private long countPosition;
  private int frames;
  private int sequence;

  Apng(ImageOutputStream out, int fps) {
    this.out = out;
    this.fps = fps;
  }

  @Override
  public void add(BufferedImage frame) throws IOException {
    byte[] png = FrameWriter.png(frame);
    int position = SIGNATURE_BYTES;
    while (position < png.length) {
      int length = ByteBuffer.wrap(png).getInt(position);
      String type = new String(png, position + 4, 4, US_ASCII);
      byte[] data = Arrays.copyOfRange(png, position + 8, position + 8 + length);
      position += length + CHUNK_OVERHEAD;
      if (type.equals("IHDR")) {
        if (frames == 0) {
          out.write(png, 0, position);
          countPosition = out.getStreamPosition();
          writeCount();
        }
        writeControl(frame);
      } else if (type.equals("IDAT") && frames == 0) {
        chunk("IDAT", data);
      } else if (type.equals("IDAT")) {
        chunk("fdAT", ByteBuffer.allocate(4 + length).putInt(sequence++).put(data).array());
      }
    }
    frames++;
  }

  @Override
  public void finish() throws IOException {
    chunk("IEND", new byte[0]);
    out.seek(countPosition);
    writeCount();
  }

  /** The number of plays is left at zero, which means for ever. */
  private void writeCount() throws IOException {
    chunk("acTL", ByteBuffer.allocate(8).putInt(frames).array());
  }

  /** The offsets and the ways to dispose and blend are zero: each frame replaces the last. */
  private void writeControl(BufferedImage frame) throws IOException {
    ByteBuffer control = ByteBuffer.allocate(26);
    control.putInt(sequence++).putInt(frame.getWidth()).putInt(frame.getHeight()).putLong(0);
    chunk("fcTL", control.putShort((short) 1).putShort((short) fps).array());
  }

  private void chunk(String type, byte[] data) throws IOException {
    var checksum = new CRC32();
    checksum.update(type.getBytes(US_ASCII));
    checksum.update(data);
    out.writeInt(data.length);
    out.writeBytes(type);
    out.write(data);
    out.writeInt((int) checksum.getValue());
  }
}
