package dev.weft.benchmarks;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.IJK;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * Checks very large and very many fields on the default device, and prints what they take. It needs
 * 5 GiB of memory, and exits with status 1 if a check fails.
 */
public final class Capacity {
  private static final long MIB = 1 << 20;
  private static final Path STATUS = Path.of("/proc/self/status");

  private record Finding(boolean holds, String text) {}

  private Capacity() {}

  public static void main(String[] args) {
    List<Function<Device, Finding>> checks =
        List.of(
            Capacity::treesThatComeAndGo,
            Capacity::hugeRange,
            Capacity::hugeDenseField,
            Capacity::hugePointerTree,
            Capacity::manyTrees,
            device -> sparseBall(device, "pointer", device.root().pointer(IJK, 64)),
            device -> sparseBall(device, "hash", device.root().hash(IJK, 1 << 20)),
            Capacity::oneBit);
    boolean all = true;
    for (var check : checks) {
      try (Device device = Device.open()) {
        Finding finding = check.apply(device);
        System.out.println((finding.holds() ? "ok      " : "FAILED  ") + finding.text());
        all &= finding.holds();
      }
    }
    System.exit(all ? 0 : 1);
  }

  private static Finding hugeRange(Device device) {
    Field<Long> count = device.field(Long.class);
    device.forEach(100_000, 100_000, (_, _) -> count.add(1L));
    long counted = count.get();
    return new Finding(
        counted == 10_000_000_000L,
        String.format(Locale.ROOT, "a 100,000 x 100,000 range: %,d iterations", counted));
  }

  private static Finding hugeDenseField(Device device) {
    return readsBack("a dense field", device.field(Integer.class, 36_000, 32_000), 4096 * MIB);
  }

  private static Finding hugePointerTree(Device device) {
    Node cells = device.root().pointer(IJ, 512, 256).dense(IJ, 64);
    return readsBack("a pointer tree", cells.place(Integer.class), 2048 * MIB);
  }

  /** Every cell gets a value of its own, so that an offset that wraps shows. */
  private static Finding readsBack(String what, Field<Integer> field, long leastBytes) {
    Device device = field.device();
    int rows = field.size(0);
    int columns = field.size(1);
    device.forEach(rows, columns, (i, j) -> field.set(i, j, i * columns + j + 1));
    long right = (long) field.sum((i, j) -> field.get(i, j) == i * columns + j + 1 ? 1 : 0);
    long cells = (long) rows * columns;
    long bytes = device.stats().bytesInUse();
    return new Finding(
        right == cells && field.get(rows - 1, columns - 1) == cells && bytes > leastBytes,
        String.format(
            Locale.ROOT,
            "%s of %,d MiB: %,d of %,d cells read back right",
            what,
            bytes / MIB,
            right,
            cells));
  }

  private static Finding manyTrees(Device device) {
    List<Field<Integer>> fields = new ArrayList<>();
    for (int n = 0; n < 20_000; n++) {
      Field<Integer> field = device.root().pointer(I, 4).dense(I, 8).place(Integer.class);
      int value = n;
      device.forEach(32, i -> field.set(i, value));
      fields.add(field);
    }
    int right = 0;
    for (int n = 0; n < fields.size(); n++) {
      right += fields.get(n).get(31) == n ? 1 : 0;
    }
    return new Finding(
        right == fields.size(),
        String.format(
            Locale.ROOT,
            "%,d live trees read back right: %,d bytes each, %d compilation",
            right,
            device.stats().bytesInUse() / fields.size(),
            device.stats().compilations()));
  }

  private static Finding treesThatComeAndGo(Device device) {
    if (!Files.exists(STATUS)) {
      return new Finding(true, "resident memory was not measured: that needs Linux");
    }
    // The first half lets the JVM finish compiling, which takes memory of its own.
    long warm = 0;
    for (int round = 1; round <= 20_000; round++) {
      try (Node tree = device.root().pointer(IJ, 32)) {
        Field<Float> field = tree.dense(IJ, 16).place(Float.class);
        device.forEach(512, 512, (i, j) -> field.set(i, j, 1f));
      }
      // Otherwise the Java heap's untouched pages would fill with garbage and look like a leak.
      if (round % 500 == 0) {
        System.gc();
      }
      if (round == 10_000) {
        warm = residentBytes();
      }
    }
    long last = residentBytes();
    return new Finding(
        last - warm < 8 * MIB && device.stats().bytesInUse() == 0,
        String.format(
            Locale.ROOT,
            "making, filling and closing a 1 MiB tree: %d MiB resident after 10,000 rounds, %d after"
                + " 20,000",
            warm / MIB,
            last / MIB));
  }

  private static long residentBytes() {
    try {
      String status = Files.readString(STATUS);
      return 1024 * Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A ball of floats in blocks of 8 x 8 x 8. */
  private static Finding sparseBall(Device device, String kind, Node blocks) {
    Field<Float> field = blocks.dense(IJK, 8).place(Float.class);
    int radius = 130;
    device.forEach(
        2 * radius,
        2 * radius,
        2 * radius,
        (i, j, k) -> {
          int x = i - radius;
          int y = j - radius;
          int z = k - radius;
          if (x * x + y * y + z * z < radius * radius) {
            field.set(i, j, k, 1f);
          }
        });
    long cells = field.activeCount();
    long bytes = device.stats().bytesInUse();
    double ratio = (double) bytes / (double) (Float.BYTES * cells);
    return new Finding(
        cells >= 10_000_000 && ratio <= 1.2,
        String.format(
            Locale.ROOT,
            "a %s tree with %,d active floats: %,d bytes, %.3f times its active blocks",
            kind,
            cells,
            bytes,
            ratio));
  }

  private static Finding oneBit(Device device) {
    Field<Integer> bits = device.root().dense(IJ, 10_000).place(Quant.unsigned(1));
    bits.forEach((i, j) -> bits.set(i, j, i + j));
    long bytes = device.stats().bytesInUse();
    double each = 8.0 * (double) bytes / (double) bits.activeCount();
    return new Finding(
        each < 1.001 && bits.sum((i, j) -> bits.get(i, j)) == 50_000_000,
        String.format(
            Locale.ROOT,
            "a 1-bit field of %,d cells: %,d bytes, %.5f bits a cell",
            bits.activeCount(),
            bytes,
            each));
  }
}
