package dev.weft.examples;

import static dev.weft.math.Maths.abs;
import static dev.weft.math.Maths.exp;
import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec2;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.view.Mouse;
import dev.weft.view.Viewer;

/**
 * Warm smoke rises from three vents, by Stam's stable fluids. The left button stirs it.
 *
 * <p>{@code sample} reads a field between its cells. That is all it takes to move things with the
 * wind: each cell takes what was one step upwind of it. Units are cells and steps.
 */
final class Smoke {
  private static final int SWEEPS = 30;

  /** The x is on a cell's left edge and the y on its lower edge, so that flows balance exactly. */
  final Field<Vec2> wind;

  /** Red, green and blue. */
  final Field<Vec3> smoke;

  private final Field<Vec2> movedWind;
  private final Field<Vec3> movedSmoke;
  private final Field<Float> spin;
  private final Field<Float> surplus;
  private final Field<Float> pressure;
  private final Vec2 size;

  Smoke(Device device, IVec2 cells) {
    size = cells.toFloat();
    wind = device.field(Vec2.class, cells);
    movedWind = device.field(Vec2.class, cells);
    smoke = device.field(Vec3.class, cells);
    movedSmoke = device.field(Vec3.class, cells);
    spin = device.field(Float.class, cells);
    // The last row and column of the wind serve only as the far edges of the cells before them.
    surplus = device.field(Float.class, cells.sub(1));
    pressure = device.field(Float.class, cells.sub(1));
  }

  static void run(Device device, Viewer ui) {
    var air = new Smoke(device, ivec2(ui.width(), ui.height()).div(2));
    ui.canvas().region(Vec2.ZERO, air.size);
    while (ui.nextFrame()) {
      Mouse mouse = ui.mouse();
      if (mouse.left()) {
        air.wind.forEach2(
            at -> air.wind.add(at, mouse.motion().mul(blob(at, mouse.position(), 9))));
      }
      air.step(ui.slider("lift", 0, 0.1f, 0.04f), ui.slider("swirl", 0, 0.5f, 0.15f));
      ui.canvas()
          .cells(
              device.range(ui.width(), ui.height()),
              (x, y) -> Vec3.ONE.sub(exp(air.smoke.sample(vec2(x, y).div(2)).mul(-2.5f))));
    }
  }

  void step(float lift, float swirl) {
    wind.forEach2(this::carry);
    wind.forEach((x, y) -> spin.set(x, y, spinAt(x, y)));
    wind.forEach2(at -> push(at, lift, swirl));
    balance();
  }

  private Vec2 windAt(Vec2 place) {
    return vec2(
        wind.sample(place.add(vec2(0.5f, 0))).x(), wind.sample(place.add(vec2(0, 0.5f))).y());
  }

  private void carry(IVec2 at) {
    Vec2 upwind = at.toFloat().sub(windAt(at.toFloat()));
    // Air that comes in from outside is still and clean, or a draught would feed itself.
    boolean inside = upwind.min(size.sub(1).sub(upwind)).minComponent() >= 0;
    movedWind.set(at, inside ? wind.sample(upwind).mul(0.997f) : Vec2.ZERO);
    movedSmoke.set(at, inside ? smoke.sample(upwind).mul(0.996f) : Vec3.ZERO);
  }

  private float spinAt(int x, int y) {
    Vec2 across = movedWind.getClamped(x + 1, y).sub(movedWind.getClamped(x - 1, y));
    Vec2 up = movedWind.getClamped(x, y + 1).sub(movedWind.getClamped(x, y - 1));
    return (across.y() - up.x()) / 2;
  }

  private void push(IVec2 at, float lift, float swirl) {
    Vec3 fresh =
        vec3(1, 0.3f, 0.06f)
            .mul(vent(at, 0.27f))
            .add(vec3(0.75f, 0.15f, 0.6f).mul(vent(at, 0.5f)))
            .add(vec3(0.06f, 0.45f, 1).mul(vent(at, 0.72f)));
    Vec3 here = movedSmoke.get(at).max(fresh);
    smoke.set(at, here);
    // Sampling blurs eddies away, so the air is nudged round them to make up for it.
    Vec2 inward = vec2(spinSlope(at, 0), spinSlope(at, 1)).normalizeOr(Vec2.ZERO);
    Vec2 round = vec2(inward.y(), -inward.x()).mul(swirl * spin.get(at));
    wind.set(at, movedWind.get(at).add(round).add(vec2(0, lift * here.sum())));
  }

  private float spinSlope(IVec2 at, int axis) {
    return abs(spin.getClamped(at.shift(axis, 1))) - abs(spin.getClamped(at.shift(axis, -1)));
  }

  private float vent(IVec2 at, float across) {
    return 1.5f * blob(at, size.mul(vec2(across, 0.08f)), size.y() / 22);
  }

  private static float blob(IVec2 at, Vec2 centre, float radius) {
    return exp(-at.toFloat().distanceSquared(centre) / (radius * radius));
  }

  /** How much more air leaves a cell than enters it. */
  float outflow(int x, int y) {
    return wind.get(x + 1, y).x() + wind.get(x, y + 1).y() - wind.get(x, y).sum();
  }

  /** Finds the pressure that stops air from piling up, and applies it. The sides are open. */
  private void balance() {
    surplus.forEach((x, y) -> surplus.set(x, y, outflow(x, y)));
    for (int sweep = 0; sweep < 2 * SWEEPS; sweep++) {
      // Like squares of one colour on a chessboard, the cells that change are not neighbours.
      int colour = sweep % 2;
      pressure.forEach(
          (x, y) -> {
            if ((x + y & 1) == colour) {
              float around =
                  pressureAt(x - 1, y)
                      + pressureAt(x + 1, y)
                      + pressureAt(x, y - 1)
                      + pressureAt(x, y + 1);
              float balanced = (around - surplus.get(x, y)) / 4;
              // Going too far on purpose gets there sooner.
              pressure.set(x, y, 1.8f * balanced - 0.8f * pressure.get(x, y));
            }
          });
    }
    wind.forEach(
        (x, y) ->
            wind.add(x, y, vec2(pressureAt(x - 1, y), pressureAt(x, y - 1)).sub(pressureAt(x, y))));
  }

  private float pressureAt(int x, int y) {
    return pressure.getOr(x, y, 0f);
  }
}
