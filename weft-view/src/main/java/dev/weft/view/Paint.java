package dev.weft.view;

import dev.weft.math.Vec3;
import java.io.Serializable;

/** The colour of each point of a field, by its index. It is compiled as part of a kernel. */
@FunctionalInterface
public interface Paint extends Serializable {
  Vec3 at(int i);
}
