package dev.weft.benchmarks;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.Npy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Saves a dense field of some MiB and loads it again. It prints the seconds that each took. */
public final class SaveAndLoad {
  private SaveAndLoad() {}

  public static void main(String[] arguments) throws IOException {
    Path path = Path.of(arguments[0]);
    int rows = 256 * Integer.parseInt(arguments[1]);
    try (Device device = Device.open()) {
      // This loads the classes, as NumPy's import does its code.
      Npy.save(path, device.field(Float.class, 1, 1));
      Npy.load(device, path, Float.class).close();
      Files.delete(path);

      Field<Float> field = device.field(Float.class, rows, 1024);
      field.forEach((i, j) -> field.set(i, j, (float) (i + j)));
      device.sync();
      long start = System.nanoTime();
      Npy.save(path, field);
      long saving = System.nanoTime() - start;
      field.close();

      start = System.nanoTime();
      Field<Float> back = Npy.load(device, path, Float.class);
      device.sync();
      long loading = System.nanoTime() - start;
      if (back.max((i, j) -> Math.abs(back.get(i, j) - (i + j))) != 0) {
        throw new IllegalStateException("The field came back changed");
      }
      IO.println(saving / 1e9 + " " + loading / 1e9);
    }
  }
}
