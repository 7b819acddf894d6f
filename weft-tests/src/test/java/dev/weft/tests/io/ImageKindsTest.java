package dev.weft.tests.io;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.FileFormatException;
import dev.weft.io.Images;
import dev.weft.io.Npy;
import dev.weft.math.Vec4;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Images as other programs write them, each against the values that it was made from. */
class ImageKindsTest {
  /** {@code expect} notes the grey, grey and alpha, RGB or RGBA values that a file should give. */
  private static final String PRELUDE =
      """
      import struct, zlib, tifffile
      from PIL import Image, ImageCms, ImageOps
      y, x = np.mgrid[:19, :21]
      ramps = np.dstack([x / 20, y / 18, (x + y) / 60 + 0.2, 1 - x / 30])
      bytes4 = np.uint8(ramps * 255)
      photo = Image.fromarray(bytes4[..., :3])
      def expect(name, values):
          values = np.atleast_3d(values).astype("f4")
          n = values.shape[2]
          alpha = values[..., -1] if n % 2 == 0 else np.ones(values.shape[:2], "f4")
          np.save(name + ".npy", np.dstack([values[..., [0, 0, 0] if n < 3 else [0, 1, 2]], alpha]))
          print(name)
      def pillow(name, image, **options):
          image.save(name, **options)
          expect(name, np.asarray(ImageOps.exif_transpose(Image.open(name)).convert("RGBA")) / 255)
      def samples(type, channels):
          type, part = np.dtype(type), ramps[..., :channels]
          if type.kind == "f":
              return ((part * 9 - 3).astype(type),) * 2
          most = np.iinfo(type).max
          stored = np.trunc((part * 2 - 1 if type.kind == "i" else part) * most).astype(type)
          return stored, stored / most
      """;

  @TempDir Path folder;
  @AutoClose final Device device = Device.open("cpu");

  private void check(float tolerance, String script) throws Exception {
    List<String> names = Programs.python(folder, PRELUDE + script);
    assertThat(names).isNotEmpty();
    for (String name : names) {
      try (Field<Vec4> right = Npy.load(device, folder.resolve(name + ".npy"), Vec4.class);
          Field<Vec4> got = Images.load(device, folder.resolve(name), Vec4.class)) {
        assertThat(got.shape()).as(name).isEqualTo(right.shape());
        assertThat(got.toFloats()).as(name).containsExactly(right.toFloats(), within(tolerance));
      }
    }
  }

  @Test
  void tiffOfEveryTypeAndArrangement() throws Exception {
    check(
        1e-6f,
        """
        ways = dict(strips=dict(rowsperstrip=5), tiles=dict(tile=(16, 16), compression="zlib"),
                    big=dict(bigtiff=True, byteorder=">"), planes=dict(planarconfig="separate"),
                    predicted=dict(compression="zlib", predictor=True))
        for type in "u1 u2 u4 i1 i2 i4 f2 f4 f8".split():
            for n in 1, 2, 3, 4:
                for way, options in ways.items():
                    if (way, n) == ("planes", 1) or (way, type[0]) == ("predicted", "f"):
                        continue
                    if (type, n % 2, way) == ("f8", 0, "big"):
                        options = dict(byteorder=">")
                    name, (stored, values) = f"{type}-{n}-{way}.tif", samples(type, n)
                    stored = np.moveaxis(stored, 2, 0) if way == "planes" else stored.squeeze()
                    tifffile.imwrite(name, stored, photometric="rgb" if n > 2 else "minisblack",
                                     extrasamples=None if n % 2 else ["unassalpha"], **options)
                    expect(name, values)
        stored, values = samples("u2", 4)
        tifffile.imwrite("white.tif", stored[..., 0], photometric="miniswhite")
        expect("white.tif", 1 - values[..., 0])
        tifffile.imwrite("inks.tif", stored, photometric="separated")
        expect("inks.tif", (1 - values[..., :3]) * (1 - values[..., 3:]))
        tifffile.imwrite("weighted.tif", stored, photometric="rgb", extrasamples=["assocalpha"])
        expect("weighted.tif", np.dstack([values[..., :3] / values[..., 3:], values[..., 3]]))
        tifffile.imwrite("spare.tif", stored, photometric="rgb", extrasamples=["unspecified"])
        expect("spare.tif", values[..., :3])
        # As OpenCV writes it: LZW, with a predictor.
        Image.fromarray(stored[..., 0]).save("deep.tif", compression="tiff_lzw", tiffinfo={317: 2})
        expect("deep.tif", values[..., 0])
        Image.fromarray(np.float32(x - 7)).save("float.tif", compression="tiff_lzw", tiffinfo={317: 3})
        expect("float.tif", x - 7)
        """);
  }

  @Test
  void everyModeAndOrientationIsAsInPillow() throws Exception {
    check(
        0.005f,
        """
        # The red and the green of this profile have changed places, so applying it would show.
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        profile = profile.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
        for kind in "jpg", "png", "tif":
            pillow("profile." + kind, photo, icc_profile=profile)
            for orientation in range(9):
                exif = Image.Exif()
                exif[274] = orientation
                pillow(f"turned{orientation}.{kind}", photo, exif=exif)
        pillow("profile-jpeg.tif", photo, icc_profile=profile, compression="jpeg")
        for mode, kinds in {"1": "png tif bmp", "L": "jpg png tif bmp gif", "P": "png tif bmp gif"}.items():
            for kind in kinds.split():
                pillow(f"{mode}.{kind}", photo.convert(mode))
        pillow("fax.tif", photo.convert("1"), compression="group4")
        pillow("clear.gif", photo.convert("P"), transparency=0)
        pillow("progressive.jpg", photo, progressive=True)
        pillow("rgb.jpg", photo, keep_rgb=True)
        pillow("inks.jpg", Image.frombytes("CMYK", photo.size, bytes4.tobytes()))
        # The last byte of Adobe's segment says that the same samples are YCCK.
        data = bytearray(open("inks.jpg", "rb").read())
        data[data.index(b"Adobe") + 11] = 2
        open("ycck.jpg", "wb").write(data)
        expect("ycck.jpg", np.asarray(Image.open("ycck.jpg").convert("RGB")) / 255)
        # A frame at (2, 1) on a larger screen.
        data = bytearray(open("L.gif", "rb").read())
        data[6:10] = struct.pack("<HH", 25, 20)
        at = data.index(b"," + struct.pack("<4H", 0, 0, 21, 19))
        data[at + 1 : at + 5] = struct.pack("<HH", 2, 1)
        open("inset.gif", "wb").write(data)
        expect("inset.gif", np.pad(np.load("L.gif.npy"), ((1, 0), (2, 2), (0, 0))))
        """);
  }

  @Test
  void aTransparentColourOfAnyDepth() throws Exception {
    check(
        1e-6f,
        """
        def chunk(type, data):
            return struct.pack(">I", len(data)) + type + data + struct.pack(">I", zlib.crc32(type + data))
        for bits, n in (1, 1), (2, 1), (4, 1), (8, 1), (16, 1), (8, 3), (16, 3):
            name, stored = f"{bits}-{n}.png", np.round(ramps[..., :n] * (2**bits - 1)).astype(int)
            digits = (stored[..., None] >> np.arange(bits)[::-1] & 1).reshape(19, -1)
            rows = b"".join(bytes(1) + np.packbits(row).tobytes() for row in digits)
            key = stored[9, 15]
            open(name, "wb").write(
                bytes([137]) + b"PNG" + bytes([13, 10, 26, 10])
                + chunk(b"IHDR", struct.pack(">IIBB3x", 21, 19, bits, n - 1))
                + chunk(b"tRNS", key.astype(">u2").tobytes())
                + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))
            expect(name, np.dstack([stored / (2**bits - 1), (stored != key).any(2)]))
        """);
  }

  @Test
  void largeBlankImagesAreRead() throws Exception {
    Programs.python(
        folder,
        PRELUDE
            + """
            mask = np.zeros((4100, 4100), "u1")
            mask[-1, -1] = 255
            tifffile.imwrite("mask.tif", mask, compression="zlib", rowsperstrip=1000)
            """);
    Field<Float> mask = Images.load(device, folder.resolve("mask.tif"), Float.class);
    assertThat(mask.sum((i, j) -> mask.get(i, j) * (i + j))).isEqualTo(2 * 4099);
  }

  @Test
  void whatCannotBeReadIsRefusedWithItsCause() throws Exception {
    Programs.python(
        folder,
        PRELUDE
            + """
            photo.convert("LAB").save("Lab colours.tif")
            tifffile.imwrite("complex samples.tif", x.astype("c8"))
            tifffile.imwrite("integers of 64 bits.tif", x.astype("i8"))
            tifffile.imwrite("left out.tif", iter([bytes4[:16, :16, 0], None]), shape=(16, 32),
                             dtype="u1", tile=(16, 16))
            photo.convert("P").save("checksum.png")
            data = bytearray(open("checksum.png", "rb").read())
            data[data.index(b"PLTE") + 5] ^= 1
            open("checksum.png", "wb").write(data)
            """);
    for (String name :
        List.of(
            "Lab colours.tif",
            "complex samples.tif",
            "integers of 64 bits.tif",
            "left out.tif",
            "checksum.png")) {
      Path anonymous = Files.move(folder.resolve(name), folder.resolve("image"), REPLACE_EXISTING);
      assertThatThrownBy(() -> Images.load(device, anonymous, Float.class))
          .isInstanceOf(FileFormatException.class)
          .hasMessageContaining(name.substring(0, name.length() - 4));
    }
  }
}
