package dev.weft.examples;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec3;

/** A column of water collapses in a glass tank. */
final class DamBreak implements Animation {
  private static final int CELLS_PER_METRE = 40;
  private static final float SECONDS_PER_FRAME = 1 / 30f;

  private final Fluid fluid;
  private final WaterRenderer renderer;

  DamBreak(Device device) {
    fluid = new Fluid(device, CELLS_PER_METRE);
    renderer = new WaterRenderer(device, fluid);
  }

  @Override
  public Field<Vec3> nextFrame() {
    fluid.advance(SECONDS_PER_FRAME);
    return renderer.draw();
  }
}
