package dev.weft.tests.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.FileFormatException;
import dev.weft.io.Images;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImagesTest {
  @TempDir Path folder;
  @AutoClose final Device host = Device.open("jvm:memory=8m");

  @OnEveryDevice
  void pillowReadsOurs(Device device) throws Exception {
    Field<Float> grey = device.field(Float.class, 2, 3).withOrigin(-1, 7);
    grey.copyFrom(new float[] {-1, 0.2f, 0.5f, 1, 9, Float.NaN});
    Field<Vec3> colour = device.field(Vec3.class, 1, 2);
    colour.copyFrom(new float[] {1, 0, 0.2f, 0, 0.4f, 1});
    Field<Vec4> clear = device.field(Vec4.class, 1, 1);
    clear.set(0, 0, new Vec4(1, 0.2f, 0, 0.4f));
    Field<Vec3> flat = device.field(Vec3.class, 8, 8);
    flat.fill(new Vec3(1, 0, 0));
    Images.save(folder.resolve("grey.png"), grey);
    Images.save(folder.resolve("colour.PNG"), colour);
    Images.save(folder.resolve("colour.bmp"), colour);
    Images.save(folder.resolve("clear.png"), clear);
    Images.save(folder.resolve("clear.tif"), clear);
    Images.save(folder.resolve("grey.tif"), grey);
    Images.save(folder.resolve("colour.tif"), colour);
    Images.save(folder.resolve("flat.jpg"), flat);
    String script =
        """
        from PIL import Image
        for name in "grey.png colour.PNG colour.bmp clear.png clear.tif grey.tif colour.tif".split():
            print(Image.open(name).format, np.asarray(Image.open(name)).tolist())
        flat = Image.open("flat.jpg")
        print(flat.format, np.allclose(np.asarray(flat), (255, 0, 0), atol=3))
        """;
    assertThat(Programs.python(folder, script))
        .containsExactly(
            "PNG [[0, 51, 128], [255, 255, 0]]",
            "PNG [[[255, 0, 51], [0, 102, 255]]]",
            "BMP [[[255, 0, 51], [0, 102, 255]]]",
            "PNG [[[255, 51, 0, 102]]]",
            "TIFF [[[255, 51, 0, 102]]]",
            "TIFF [[0, 51, 128], [255, 255, 0]]",
            "TIFF [[[255, 0, 51], [0, 102, 255]]]",
            "JPEG True");
  }

  @Test
  void readsPillowsValuesWithoutGamma() throws Exception {
    Programs.python(
        folder,
        """
        from PIL import Image
        def save(name, rows, type="u1"):
            Image.fromarray(np.array(rows, type)).save(name)
        save("grey.png", [[51], [255]])
        save("deep.png", [[257 * 51 + 1]], "u2")
        save("greyalpha.png", [[[51, 102]]])
        save("bit.png", [[0, 1]], "?")
        save("float.tiff", [[2.5]], "f4")
        save("flat.jpg", np.full((8, 8, 3), (255, 51, 0)))
        for kind in "png", "bmp", "gif", "tiff":
            save("colour." + kind, [[[255, 51, 0], [0, 0, 102]]])
        palette = Image.new("P", (1, 1))
        palette.putpalette([255, 51, 0])
        palette.save("palette.png", transparency=bytes([102]))
        """);
    assertThat(load("grey.png", Float.class)).containsExactly(0.2f, 1);
    assertThat(load("grey.png", Vec3.class)).containsExactly(0.2f, 0.2f, 0.2f, 1, 1, 1);
    assertThat(load("deep.png", Float.class)).containsExactly(13_108 / 65_535f);
    assertThat(load("greyalpha.png", Vec4.class)).containsExactly(0.2f, 0.2f, 0.2f, 0.4f);
    assertThat(load("bit.png", Float.class)).containsExactly(0, 1);
    assertThat(load("float.tiff", Float.class)).containsExactly(2.5f);
    assertThat(load("palette.png", Vec4.class)).containsExactly(1, 0.2f, 0, 0.4f);
    assertThat(Arrays.copyOf(load("flat.jpg", Vec3.class), 3))
        .containsExactly(new float[] {1, 0.2f, 0}, within(0.02f));
    for (String kind : List.of("png", "bmp", "gif", "tiff")) {
      assertThat(load("colour." + kind, Vec4.class)).containsExactly(1, 0.2f, 0, 1, 0, 0, 0.4f, 1);
    }
    assertThat(load("colour.png", Float.class))
        .containsExactly(new float[] {0.35564f, 0.02888f}, within(1e-6f));
  }

  private float[] load(String name, Class<?> type) throws IOException {
    return Images.load(host, folder.resolve(name), type).toFloats();
  }

  @OnCompiledDevices
  void aLargeImageComesBack(Device device) throws IOException {
    Field<Vec3> image = device.field(Vec3.class, 301, 400);
    image.forEach((i, j) -> image.set(i, j, new Vec3(i % 256, j % 256, (i + j) % 256).div(255)));
    Images.save(folder.resolve("large.png"), image);
    Field<Vec3> back = device.field(Vec3.class, 301, 400);
    Images.load(folder.resolve("large.png"), back);
    assertThat(image.max((i, j) -> image.get(i, j).distance(back.get(i, j)))).isLessThan(1e-6);
  }

  @Test
  void aTruncatedImageLeavesTheFieldUnchanged() throws IOException {
    Field<Vec3> noise = host.field(Vec3.class, 32, 32);
    var random = new Random(8);
    noise.forEach((i, j) -> noise.set(i, j, new Vec3(random.nextFloat(), random.nextFloat(), 0)));
    Field<Vec3> target = host.field(Vec3.class, 32, 32);
    for (String kind : List.of("png", "jpg", "bmp", "gif", "tiff")) {
      Path path = folder.resolve("cut." + kind);
      Images.save(path, noise);
      byte[] whole = Files.readAllBytes(path);
      for (int length : new int[] {20, whole.length / 2, whole.length - 100}) {
        Files.write(path, Arrays.copyOf(whole, length));
        assertThatThrownBy(() -> Images.load(path, target), "%s of %d bytes", kind, length)
            .isInstanceOf(FileFormatException.class)
            .hasMessageContaining("truncated");
      }
    }
    assertThat(target.toFloats()).containsOnly(0);
  }

  /** A PNG file whose header, with the right checksum, gives another width and height. */
  private static byte[] claiming(byte[] file, int size) {
    ByteBuffer png = ByteBuffer.wrap(file);
    png.putInt(16, size).putInt(20, size);
    var checksum = new CRC32();
    checksum.update(file, 12, 17);
    png.putInt(29, (int) checksum.getValue());
    return file;
  }

  @Test
  void badFilesAndArgumentsNameTheCause() throws IOException {
    Path path = folder.resolve("small.png");
    Images.save(path, host.field(Float.class, 2, 3));
    assertThatThrownBy(() -> Images.load(path, host.field(Float.class, 3, 2)))
        .hasMessageEndingWith("it has 2 rows of 3 pixels, but the field has shape (3, 2)");
    byte[] png = Files.readAllBytes(path);
    Files.write(path, claiming(png, 40_000));
    assertThatThrownBy(() -> Images.load(host, path, Float.class))
        .hasMessageContaining("too large: it has 1,600,000,000 pixels");
    Files.write(path, claiming(png, 16_000));
    assertThatThrownBy(() -> Images.load(host, path, Float.class))
        .hasMessageContaining("truncated");
    Files.writeString(path, "<html>Not found</html>");
    assertThatThrownBy(() -> Images.load(host, path, Float.class))
        .hasMessageContaining("it is not a PNG");

    Field<Vec4> clear = host.field(Vec4.class, 1, 1);
    assertThatThrownBy(() -> Images.save(folder.resolve("a.jpg"), clear))
        .hasMessage("A .jpg file cannot hold 4 channels; use .png");
    assertThatThrownBy(() -> Images.save(folder.resolve("a.exr"), clear))
        .hasMessageContaining("must end in the extension of an image format");
    assertThatThrownBy(() -> Images.save(path, host.field(Float.class, 4)))
        .hasMessageContaining("rank 2");
    assertThatThrownBy(() -> Images.load(host, path, Integer.class))
        .hasMessage("An image holds Float, Vec3 or Vec4, not Integer");
  }
}
