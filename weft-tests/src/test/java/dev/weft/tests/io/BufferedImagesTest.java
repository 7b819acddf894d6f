package dev.weft.tests.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.Images;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import dev.weft.tests.OnEveryDevice;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BufferedImagesTest {
  @AutoClose final Device host = Device.open("jvm");

  @OnEveryDevice
  void aFieldBecomesAPicture(Device device) {
    Field<Vec4> field = device.field(Vec4.class, 2, 3);
    field.set(1, 2, new Vec4(1, 0.2f, -1, 0.4f));
    BufferedImage picture = Images.toImage(field);
    assertThat(picture.getRGB(0, 0, 3, 2, null, 0, 3)).containsExactly(0, 0, 0, 0, 0, 0x66FF3300);
    assertThat(Images.fromImage(device, picture, Vec4.class).get(1, 2))
        .isEqualTo(new Vec4(1, 0.2f, 0, 0.4f));
  }

  @Test
  void everyKindOfColourPictureHasTheColoursThatAwtSees() {
    var random = new Random(1);
    for (int kind = BufferedImage.TYPE_INT_RGB; kind <= BufferedImage.TYPE_BYTE_INDEXED; kind++) {
      var whole = new BufferedImage(9, 7, kind);
      if (whole.getColorModel().getNumColorComponents() == 1) {
        continue;
      }
      whole.setRGB(0, 0, 9, 7, random.ints(63).map(bits -> bits | 1 << 31).toArray(), 0, 9);
      BufferedImage picture = whole.getSubimage(2, 1, 5, 4);
      Field<Vec4> field = Images.fromImage(host, picture, Vec4.class);
      assertThat(field.shape()).containsExactly(4, 5);
      for (int at = 0; at < 20; at++) {
        int argb = picture.getRGB(at % 5, at / 5);
        assertThat(field.get(at / 5, at % 5).mul(255).toArray())
            .as("kind %s", kind)
            .containsExactly(
                new float[] {argb >> 16 & 255, argb >> 8 & 255, argb & 255, argb >>> 24},
                within(0.51f));
      }
    }
  }

  @Test
  void greysAndFloatsKeepTheirOwnNumbers() {
    var grey = new BufferedImage(1, 1, BufferedImage.TYPE_USHORT_GRAY);
    grey.getRaster().setSample(0, 0, 0, 13107);
    assertThat(Images.fromImage(host, grey, Float.class).get(0, 0)).isEqualTo(0.2f);
    var model =
        new ComponentColorModel(
            ColorSpace.getInstance(ColorSpace.CS_LINEAR_RGB),
            false,
            false,
            Transparency.OPAQUE,
            DataBuffer.TYPE_FLOAT);
    var bright = new BufferedImage(model, model.createCompatibleWritableRaster(1, 1), false, null);
    bright.getRaster().setPixel(0, 0, new float[] {7.5f, -1, 0.25f});
    assertThat(Images.fromImage(host, bright, Vec3.class).get(0, 0))
        .isEqualTo(new Vec3(7.5f, -1, 0.25f));
  }

  @Test
  void aFieldThatIsNoPictureIsRefused() {
    assertThatThrownBy(() -> Images.toImage(host.field(Float.class, 4)))
        .hasMessageStartingWith("An image has rank 2");
  }
}
