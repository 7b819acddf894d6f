package dev.weft.examples;

import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.examples.Fluid.Particle;
import dev.weft.math.Vec3;
import dev.weft.view.Camera;
import dev.weft.view.ColourMap;
import dev.weft.view.Scene;
import dev.weft.view.Viewer;

/** A column of water collapses in a glass tank. */
final class DamBreak {
  private static final int CELLS_PER_METRE = 40;
  private static final float SECONDS_PER_FRAME = 1 / 30f;

  private DamBreak() {}

  static void run(Device device, Viewer ui) {
    var fluid = new Fluid(device, CELLS_PER_METRE);
    var renderer = new WaterRenderer(device, fluid, ui.width(), ui.height());
    while (ui.nextFrame()) {
      if (ui.button("restart")) {
        fluid.restart();
      }
      if (ui.toggle("run", true)) {
        fluid.advance(SECONDS_PER_FRAME);
      }
      Camera camera = ui.orbit(vec3(0.1f, 2.25f, 4.7f), vec3(1.24f, 0.64f, 0.55f), 28.35f);
      if (ui.toggle("particles and blocks", false)) {
        drawWorkings(fluid, ui.scene(camera));
      } else {
        ui.image(renderer.draw(camera));
      }
    }
  }

  private static void drawWorkings(Fluid fluid, Scene scene) {
    Field<Particle> particles = fluid.particles();
    scene.particles(
        particles.member(Particle::position),
        0.008f,
        p -> ColourMap.VIRIDIS.at(0.2f + particles.get(p).velocity().length() / 5));
    scene.blocks(fluid.blocks(), vec3(fluid.blockSize()), vec3(0.45f, 0.35f, 0.25f));
    scene.box(Vec3.ZERO, Fluid.TANK, 2, vec3(0.8f));
  }
}
