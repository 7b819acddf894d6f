package dev.weft.io;

import com.twelvemonkeys.imageio.color.YCbCrConverter;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.util.function.DoubleUnaryOperator;

/**
 * The colours of an image, as its rows are stored. They come from the raw samples, because the
 * colour models of decoders clamp them, cut them to 8 bits, or apply a gamma or a profile.
 */
interface Pixels {
  /** Gives red, green, blue, and an alpha that is not premultiplied. */
  void get(int x, int y, float[] pixel);

  /** What the first bands of a raster are. */
  enum Model {
    GREY(1),
    /** Zero is white. */
    NEGATIVE(1),
    RGB(3),
    /** JPEG's luma and chroma. */
    YCBCR(3),
    CMYK(4),
    /** Zero is full ink, as JPEG has it. */
    NEGATIVE_CMYK(4),
    /** The first three inks as luma and chroma, and a black whose zero is full ink. */
    YCCK(4);

    final int bands;

    Model(int bands) {
      this.bands = bands;
    }
  }

  /** What the band after those is. */
  enum Alpha {
    NONE,
    STRAIGHT,
    PREMULTIPLIED
  }

  /** Scales unsigned samples, which a raster of ints gives as signed. */
  static DoubleUnaryOperator unsigned(int bits) {
    double range = Math.scalb(1.0, bits);
    return sample -> (sample < 0 ? sample + range : sample) / (range - 1);
  }

  /** The pixels of an image of unsigned samples, whose colour model says what they are. */
  static Pixels of(BufferedImage image) {
    ColorModel colours = image.getColorModel();
    if (colours instanceof IndexColorModel
        || colours.getComponentSize(0) != colours.getComponentSize(colours.getNumComponents() - 1)
        || colours.getPixelSize() != colours.getComponentSize(0) * colours.getNumComponents()) {
      return throughModel(image);
    }
    return of(image, unsigned(colours.getComponentSize(0)));
  }

  /** The pixels of any image, which may also have floats, signed samples or other colours. */
  static Pixels ofAny(BufferedImage image) {
    int space = image.getColorModel().getColorSpace().getType();
    if (space != ColorSpace.TYPE_RGB && space != ColorSpace.TYPE_GRAY) {
      return throughModel(image);
    }
    return switch (image.getRaster().getTransferType()) {
      case DataBuffer.TYPE_FLOAT, DataBuffer.TYPE_DOUBLE -> of(image, sample -> sample);
      case DataBuffer.TYPE_SHORT -> of(image, sample -> sample / Short.MAX_VALUE);
      default -> of(image);
    };
  }

  private static Pixels throughModel(BufferedImage image) {
    return (x, y, pixel) -> {
      int packed = Integer.rotateLeft(image.getRGB(x, y), 8);
      for (int c = 0; c < 4; c++) {
        pixel[c] = ((packed >>> (24 - 8 * c)) & 255) / 255f;
      }
    };
  }

  private static Pixels of(BufferedImage image, DoubleUnaryOperator scale) {
    ColorModel colours = image.getColorModel();
    return of(
        image.getRaster(),
        colours.getNumColorComponents() == 1 ? Model.GREY : Model.RGB,
        colours.isAlphaPremultiplied()
            ? Alpha.PREMULTIPLIED
            : colours.hasAlpha() ? Alpha.STRAIGHT : Alpha.NONE,
        scale);
  }

  /** Takes a scale under which a full sample is 1. */
  static Pixels of(Raster raster, Model model, Alpha alpha, DoubleUnaryOperator scale) {
    if (raster.getNumBands() < model.bands + (alpha == Alpha.NONE ? 0 : 1)) {
      throw new IllegalArgumentException(raster.getNumBands() + " channels cannot be " + model);
    }
    double[] bands = new double[raster.getNumBands()];
    byte[] three = new byte[3];
    return (x, y, pixel) -> {
      raster.getPixel(x, y, bands);
      if (model == Model.YCBCR || model == Model.YCCK) {
        for (int c = 0; c < 3; c++) {
          three[c] = (byte) (int) bands[c];
        }
        YCbCrConverter.convertJPEGYCbCr2RGB(three, three, 0);
        for (int c = 0; c < 3; c++) {
          bands[c] = three[c] & 255;
        }
      }
      double opacity = alpha == Alpha.NONE ? 1 : scale.applyAsDouble(bands[model.bands]);
      double weight = alpha == Alpha.PREMULTIPLIED && opacity != 0 ? opacity : 1;
      double last = scale.applyAsDouble(bands[model.bands - 1]) / weight;
      for (int c = 0; c < 3; c++) {
        double own = c < model.bands - 1 ? scale.applyAsDouble(bands[c]) / weight : last;
        pixel[c] =
            (float)
                switch (model) {
                  case GREY, RGB, YCBCR -> own;
                  case NEGATIVE -> 1 - own;
                  case CMYK -> (1 - own) * (1 - last);
                  case NEGATIVE_CMYK -> own * last;
                  case YCCK -> (1 - own) * last;
                };
      }
      pixel[3] = (float) opacity;
    };
  }
}
