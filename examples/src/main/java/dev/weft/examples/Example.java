package dev.weft.examples;

import dev.weft.Device;
import java.util.List;
import java.util.function.Function;

/** An animation by name, with the number of frames that a run has unless told otherwise. */
record Example(String name, String summary, int frames, Function<Device, Animation> start) {
  static final List<Example> ALL =
      List.of(
          new Example("dambreak", "water in a tank, on a sparse 3D grid", 75, DamBreak::new),
          new Example("fractal", "a Julia set that changes shape", 60, Fractal::new));
}
