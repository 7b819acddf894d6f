package dev.weft.view;

import dev.weft.math.IVec3;
import dev.weft.math.Vec3;

/** Colours as the bytes 0xRRGGBB, on the host and in kernels. */
final class Colours {
  private static final Vec3 MAGENTA = new Vec3(1, 0, 1);

  private Colours() {}

  /** The nearest colour that a screen has. A NaN is made to stand out, since it means a mistake. */
  static Vec3 visible(Vec3 colour) {
    Vec3 clamped = colour.clamp(0, 1);
    return Float.isNaN(clamped.sum()) ? MAGENTA : clamped;
  }

  static int pack(Vec3 colour) {
    IVec3 bytes = visible(colour).mul(255).add(0.5f).toInt();
    return bytes.x() << 16 | bytes.y() << 8 | bytes.z();
  }

  static Vec3 unpack(int rgb) {
    return new Vec3(rgb >> 16 & 0xFF, rgb >> 8 & 0xFF, rgb & 0xFF).div(255);
  }

  /** Lays one colour over another, of which it covers a share from 0 to 1. */
  static int blend(int under, int over, float cover) {
    int a = (int) (cover * 256 + 0.5f);
    int redBlue = (under & 0xFF00FF) * (256 - a) + (over & 0xFF00FF) * a + 0x800080;
    int green = (under & 0xFF00) * (256 - a) + (over & 0xFF00) * a + 0x8000;
    return (redBlue >>> 8 & 0xFF00FF) | (green >>> 8 & 0xFF00);
  }

  /** Multiplies a colour by a brightness from 0 to 1. */
  static int dim(int rgb, float brightness) {
    return blend(0, rgb, brightness);
  }
}
