package dev.weft.view;

import dev.weft.math.Vec2;
import java.util.Set;

/**
 * What the user did between two frames.
 *
 * @param pointer in pixels of the picture, right and down from its top left corner
 */
record Input(
    Vec2 pointer,
    Vec2 motion,
    float scroll,
    boolean left,
    boolean middle,
    boolean right,
    Set<Key> down,
    Set<Key> pressed) {
  static Input idle(int width, int height) {
    Vec2 centre = new Vec2(width, height).div(2);
    return new Input(centre, Vec2.ZERO, 0, false, false, false, Set.of(), Set.of());
  }
}
