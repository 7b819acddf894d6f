package dev.weft.examples;

import dev.weft.Field;
import dev.weft.math.Vec3;

/** A sequence of pictures. */
interface Animation {
  /**
   * Draws the next picture, which is valid until the next call. It is indexed by row from the top,
   * then column, and holds sRGB colours from 0 to 1.
   */
  Field<Vec3> nextFrame();
}
