package dev.weft.view;

import dev.weft.math.Vec2;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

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
  private static final int KEYS = Key.values().length;

  /** What {@link #write} takes. */
  static final int BYTES = 5 * Float.BYTES + 3 + 2 * KEYS;

  void write(ByteBuffer out) {
    out.putFloat(pointer.x()).putFloat(pointer.y()).putFloat(motion.x()).putFloat(motion.y());
    out.putFloat(scroll).put(flag(left)).put(flag(middle)).put(flag(right));
    for (Set<Key> keys : List.of(down, pressed)) {
      Arrays.stream(Key.values()).forEach(key -> out.put(flag(keys.contains(key))));
    }
  }

  private static byte flag(boolean on) {
    return (byte) (on ? 1 : 0);
  }

  static Input read(ByteBuffer in) {
    return new Input(
        new Vec2(in.getFloat(), in.getFloat()),
        new Vec2(in.getFloat(), in.getFloat()),
        in.getFloat(),
        in.get() != 0,
        in.get() != 0,
        in.get() != 0,
        keys(in),
        keys(in));
  }

  private static Set<Key> keys(ByteBuffer in) {
    return Arrays.stream(Key.values()).filter(_ -> in.get() != 0).collect(Collectors.toSet());
  }

  static Input idle(int width, int height) {
    Vec2 centre = new Vec2(width, height).div(2);
    return new Input(centre, Vec2.ZERO, 0, false, false, false, Set.of(), Set.of());
  }
}
