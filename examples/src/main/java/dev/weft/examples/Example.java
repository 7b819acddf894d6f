package dev.weft.examples;

import dev.weft.Device;
import dev.weft.view.Viewer;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A program by name.
 *
 * @param frames the length of a run without a window, unless the user gives one
 * @param fps the pace that the program is meant to be seen at
 */
record Example(
    String name, String summary, int frames, int fps, BiConsumer<Device, Viewer> program) {
  static final int WIDTH = 800;
  static final int HEIGHT = 500;

  static final List<Example> ALL =
      List.of(
          new Example("fractal", "a Julia set, in one kernel", 60, 60, Fractal::run),
          new Example("life", "the Game of Life, at one bit a cell", 120, 30, Life::run),
          new Example("smoke", "smoke, by sampling between cells", 240, 60, Smoke::run),
          new Example("cloth", "a flag of springs, drawn in 3D", 180, 60, Cloth::run),
          new Example("snow", "snowballs that break, by the SVD", 150, 60, Snow::run),
          new Example("pathtracer", "records and a tree of boxes", 60, 60, PathTracer::run),
          new Example("poisson", "multigrid on a sparse grid of any rank", 60, 30, Poisson::run),
          new Example("tsdf", "a 3D scan into hashed voxels", 90, 30, Tsdf::run),
          new Example("sph", "water of neighbouring particles, and its surface", 120, 60, Sph::run),
          new Example("grains", "rigid bodies that pour over a mesh", 150, 60, Grains::run),
          new Example("throw", "a ball learns to hit a target, by gradients", 30, 8, Throw::run),
          new Example("jelly", "implicit elasticity, from an energy", 150, 60, Jelly::run),
          new Example("fit", "Gaussians fitted to a picture by Adam", 100, 30, Fit::run),
          new Example("dambreak", "water in a tank, on a sparse 3D grid", 75, 30, DamBreak::run));
}
