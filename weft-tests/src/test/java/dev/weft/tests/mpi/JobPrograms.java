package dev.weft.tests.mpi;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.Checkpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;

/** Whole programs for {@link JobsTest}. The first argument picks one. */
final class JobPrograms {
  private static final int SIZE = 300;

  private JobPrograms() {}

  public static void main(String[] args) throws IOException {
    try (Device device = Device.open("mpi:split=eager")) {
      Field<Integer> x = device.field(Integer.class, SIZE);
      x.copyFrom(IntStream.range(0, SIZE).toArray());
      boolean isLast = device.processes().index() == device.processes().count() - 1;
      switch (args[0]) {
        case "sum" -> {
          double sum =
              x.sum(
                  i -> {
                    if (i == SIZE - 1) {
                      System.out.println("last " + x.get(1));
                    }
                    return x.get(SIZE - 1 - i);
                  });
          System.out.println(device.processes().count() + " processes: " + sum);
        }
        case "launches" -> {
          if (isLast) {
            x.forEach(i -> x.set(i, 1));
          } else {
            x.forEach(i -> x.set(i, 2));
          }
        }
        case "values" -> x.set(7, device.processes().index());
        case "exit" -> {
          if (isLast) {
            System.exit(0);
          }
          System.out.println(x.get(0));
        }
        case "die" -> saveUntilOneDies(device, x, Path.of(args[1]), isLast);
        case "resume" -> {
          Checkpoint.restore(Path.of(args[1]), Map.of("x", x));
          System.out.println(x.get(0) + " " + x.get(SIZE - 1));
        }
        default -> throw new IllegalArgumentException(args[0]);
      }
    }
  }

  /** The last process dies once the first has begun the second checkpoint. */
  private static void saveUntilOneDies(Device device, Field<Integer> x, Path path, boolean isLast)
      throws IOException {
    x.set(0, 5);
    Checkpoint.save(path, Map.of("x", x));
    x.set(0, 6);
    if (isLast) {
      var _ = device.processes().fromAll(0);
      device.processes().onFirst(() -> {});
      Runtime.getRuntime().halt(9);
    }
    Checkpoint.save(path, Map.of("x", x));
  }
}
