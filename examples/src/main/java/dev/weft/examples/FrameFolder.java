package dev.weft.examples;

import dev.weft.Field;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** A folder of numbered PNG files, whose names are padded so that they sort in order. */
final class FrameFolder {
  private final Path folder;
  private final String nameFormat;

  /** Creates the folder and tries it, so that a bad one is found before any frame is computed. */
  FrameFolder(Path folder, int frames) throws UsageException {
    this.folder = folder;
    nameFormat = "%0" + Math.max(4, Integer.toString(frames).length()) + "d.png";
    try {
      Files.createDirectories(folder);
      Files.delete(Files.createTempFile(folder, "probe", null));
    } catch (IOException e) {
      throw new UsageException("cannot write to " + folder + ": " + reason(e));
    }
  }

  void write(int frame, Field<Vec3> image) throws IOException {
    int width = image.size(1);
    int height = image.size(0);
    int[] pixels = new int[width * height];
    image.forEach((row, column) -> pixels[row * width + column] = pack(image.get(row, column)));
    var picture = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    picture.getRaster().setDataElements(0, 0, width, height, pixels);

    // Given a file, ImageIO would print a stack trace and drop the reason that it cannot be
    // written.
    var png = new ByteArrayOutputStream();
    try (var stream = new MemoryCacheImageOutputStream(png)) {
      ImageIO.write(picture, "png", stream);
    }
    Path file = folder.resolve(String.format(Locale.ROOT, nameFormat, frame));
    try {
      Files.write(file, png.toByteArray());
    } catch (IOException e) {
      throw new IOException("cannot write " + file + ": " + reason(e), e);
    }
  }

  private static int pack(Vec3 colour) {
    IVec3 bytes = colour.clamp(0, 1).mul(255).add(0.5f).toInt();
    return bytes.x() << 16 | bytes.y() << 8 | bytes.z();
  }

  /** The message of most file exceptions is only the path. */
  private static String reason(IOException e) {
    return switch (e) {
      case AccessDeniedException _ -> "permission denied";
      case FileAlreadyExistsException _ -> "not a folder";
      case NoSuchFileException _ -> "no such folder";
      case FileSystemException other when other.getReason() != null -> other.getReason();
      default -> String.valueOf(e.getMessage());
    };
  }
}
