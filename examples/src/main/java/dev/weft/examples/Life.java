package dev.weft.examples;

import static dev.weft.Axes.IJ;
import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Quant;
import dev.weft.math.IVec2;
import dev.weft.math.Vec3;
import dev.weft.view.Mouse;
import dev.weft.view.Viewer;

/**
 * Conway's Game of Life. The left button sows cells.
 *
 * <p>A packed type changes how a field is stored and nothing else: the kernels read and write
 * integers, and four million cells take half a megabyte.
 */
final class Life {
  private static final IVec2 SIZE = ivec2(2560, 1600);

  private Life() {}

  static void run(Device device, Viewer ui) {
    Field<Integer> now = board(device, SIZE);
    Field<Integer> before = board(device, SIZE);
    while (ui.nextFrame()) {
      // A range need not start at zero, so one can stand for the part of the board that is shown.
      IVec2 shown = SIZE.div(1 << ui.intSlider("zoom", 0, 5, 4));
      IVec2 from = SIZE.sub(shown).div(2);
      ui.canvas().region(from.toFloat(), from.add(shown).toFloat());
      if (ui.button("restart") || ui.frame() == 0) {
        sow(now, now);
      }
      Mouse mouse = ui.mouse();
      if (mouse.left()) {
        IVec2 at = mouse.position().floorToInt();
        sow(now, device.range(at.sub(4), at.add(5)));
      }
      if (ui.toggle("run", true)) {
        before.copyFrom(now);
        step(before, now);
      }
      ui.canvas()
          .cells(
              device.range(from, from.add(shown)),
              (x, y) -> colour(before.get(x, y) == 1, now.get(x, y) == 1));
      ui.text("%,.0f alive".formatted(now.sum((x, y) -> now.get(x, y))));
    }
  }

  static Field<Integer> board(Device device, IVec2 size) {
    return device.root().dense(IJ, size).place(Quant.unsigned(1));
  }

  /** Neighbouring cells share a word, yet writing one never disturbs another. */
  static void step(Field<Integer> from, Field<Integer> to) {
    to.forEach(
        (x, y) -> {
          int alive = 0;
          for (int dx = -1; dx <= 1; dx++) {
            for (int dy = -1; dy <= 1; dy++) {
              alive += from.getOr(x + dx, y + dy, 0);
            }
          }
          // The count takes in the cell itself.
          to.set(x, y, alive == 3 ? 1 : alive == 4 ? from.get(x, y) : 0);
        });
  }

  private static void sow(Field<Integer> board, Domain patch) {
    patch.forEach2(
        at -> {
          if (board.contains(at)) {
            board.set(at, randomFloat() < 0.35f ? 1 : 0);
          }
        });
  }

  private static Vec3 colour(boolean wasAlive, boolean isAlive) {
    if (isAlive) {
      return wasAlive ? vec3(0.35f, 0.85f, 0.75f) : vec3(1, 0.9f, 0.55f);
    }
    return wasAlive ? vec3(0.3f, 0.14f, 0.3f) : vec3(0.05f, 0.06f, 0.1f);
  }
}
