package dev.weft.view;

import static dev.weft.math.Maths.clamp;

import dev.weft.math.Vec3;

/** A scale of colours, which runs through five evenly spaced ones. It works in kernels too. */
public record ColourMap(Vec3 lowest, Vec3 low, Vec3 middle, Vec3 high, Vec3 highest) {
  /** Purple through green to yellow, after Matplotlib's scale of that name. */
  public static final ColourMap VIRIDIS = of(0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725);

  /** Black through red to pale yellow, after Matplotlib's scale of that name. */
  public static final ColourMap INFERNO = of(0x000004, 0x57106e, 0xbc3754, 0xf98e09, 0xfcffa4);

  /** For values of either sign, with white in the middle. */
  public static final ColourMap BLUE_RED = of(0x123c8c, 0x62a0d8, 0xf4f4f4, 0xee8860, 0x9c1424);

  public static final ColourMap GREY = of(0x000000, 0x404040, 0x808080, 0xbfbfbf, 0xffffff);

  /** The colour at a place from 0 to 1. Places beyond the ends get the ends' colours. */
  public Vec3 at(float place) {
    float t = 4 * place;
    return lowest
        .mix(low, clamp(t, 0, 1))
        .mix(middle, clamp(t - 1, 0, 1))
        .mix(high, clamp(t - 2, 0, 1))
        .mix(highest, clamp(t - 3, 0, 1));
  }

  private static ColourMap of(int a, int b, int c, int d, int e) {
    return new ColourMap(
        Colours.unpack(a),
        Colours.unpack(b),
        Colours.unpack(c),
        Colours.unpack(d),
        Colours.unpack(e));
  }
}
