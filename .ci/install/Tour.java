package my.app;

import dev.weft.Algorithms;
import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.Checkpoint;
import dev.weft.io.Images;
import dev.weft.io.Npy;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.view.ColourMap;
import dev.weft.view.Viewer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** Has Weft read the lambdas and records of this module and of each of its own. */
public class Tour {
  private record Bead(Vec2 place, int rank) {}

  public static void main(String[] args) throws IOException {
    try (Device device = Device.open()) {
      Field<Bead> beads = device.root().hash(Axes.I, 2).dense(Axes.I, 4).place(Bead.class);
      device.forEach(8, i -> beads.set(i, new Bead(new Vec2(0.5f, 0.5f), 7 - i)));
      Algorithms.sort(beads.member(Bead::rank));

      Checkpoint.save(Path.of("beads.npz"), Map.of("beads", beads));
      beads.fill(new Bead(Vec2.ZERO, 0));
      Checkpoint.restore(Path.of("beads.npz"), Map.of("beads", beads));
      Npy.save(Path.of("beads.npy"), beads);
      Field<Bead> copy = Npy.load(device, Path.of("beads.npy"), Bead.class);

      ColourMap grey = ColourMap.GREY;
      try (Viewer ui = Viewer.open("beads", 32, 32, args)) {
        while (ui.nextFrame()) {
          ui.canvas().circles(copy.member(Bead::place), 0.2f, _ -> grey.at(1));
        }
      }
      // TIFF is read by a library's module.
      Images.save(Path.of("a.tif"), Images.load(device, Path.of("frames/0001.png"), Vec3.class));
      Vec3 middle = Images.load(device, Path.of("a.tif"), Vec3.class).get(16, 16);
      System.out.println("rank " + copy.get(7).rank() + ", brightness " + middle.x());
    }
  }
}
