package dev.weft.view;

import dev.weft.math.Vec3;
import java.io.Serializable;

/** The colour of each cell of a grid, by its index. It is compiled as part of a kernel. */
@FunctionalInterface
public interface GridPaint extends Serializable {
  Vec3 at(int i, int j);
}
