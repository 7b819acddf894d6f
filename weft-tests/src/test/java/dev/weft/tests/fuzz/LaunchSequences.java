package dev.weft.tests.fuzz;

import static dev.weft.Axes.*;
import static dev.weft.tests.fuzz.SequenceKernels.*;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.Maths;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * A random sequence of launches, host accesses and faults, which records all that the host sees.
 */
final class LaunchSequences {
  private final Device device;
  private final boolean batched;
  private final Random random;
  private final List<Field<Float>> grids = new ArrayList<>();
  private final List<Field<Float>> temporary = new ArrayList<>();
  private final List<Field<Float>> lines;
  private final List<Field<Float>> cubes;
  private final List<Field<Float>> blocks;
  private final MemorySegment memory;
  private final float[] weights = {0.5f, 0.25f, 0.125f};
  private final List<Object> seen = new ArrayList<>();
  private final int n;
  private final int m;

  /** How much of the sequence is launches that can be held. Long runs of those make deep tiles. */
  private final int calm;

  private LaunchSequences(Device device, long seed, boolean batched, Arena arena) {
    this.device = device;
    this.batched = batched;
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    n = 4 * random.nextInt(2, random.nextBoolean() ? 40 : 200);
    m = 4 * random.nextInt(2, n > 200 ? 16 : 50);
    calm = random.nextInt(60, 101);
    memory = arena.allocate(4L * n * m, 4);
    device.seed(seed);
    for (int g = 0; g < 3; g++) {
      grids.add(device.field(Float.class, n, m));
    }
    Node cells = device.root().dense(IJ, n, m);
    switch (random.nextInt(8)) {
      case 0 -> grids.addAll(List.of(cells.place(Float.class), cells.place(Float.class)));
      case 1 -> grids.add(device.root().dense(J, m).dense(I, n).place(Float.class));
      case 2 -> grids.add(device.root().dense(IJ, n / 4, m / 4).dense(IJ, 4).place(Float.class));
      case 3 -> grids.add(device.field(Float.class, n + 9, m / 2));
      case 4 -> grids.add(device.wrap(memory, Float.class, n, m));
      case 5 -> grids.add(grids.removeLast().withOrigin(-2, 1));
      case 6 -> grids.add(cells.place(Quant.fixed(12, 8f)));
      default -> {}
    }
    lines = List.of(device.field(Float.class, n * m), device.field(Float.class, n * m));
    cubes = List.of(device.field(Float.class, 40, 36, 9), device.field(Float.class, 40, 36, 9));
    Node sparse = device.root().pointer(IJ, n / 4, m / 4);
    Node leaf = random.nextBoolean() ? sparse.dense(IJ, 4) : sparse.bitmasked(IJ, 4);
    blocks = List.of(leaf.place(Float.class), leaf.place(Float.class));
    Field<Float> band = blocks.getFirst();
    device.forEach(n, i -> band.set(i, i * 7 % band.size(1), 1f + i));
    Stream.of(grids, lines, cubes)
        .flatMap(List::stream)
        .forEach(field -> field.forEachIndex(at -> field.set(at, Maths.randomFloat())));
  }

  /** What the host sees, with the same steps several times over, and then every field. */
  static List<Object> run(Device device, long seed, boolean batched) {
    try (Arena arena = Arena.ofConfined()) {
      var sequence = new LaunchSequences(device, seed, batched, arena);
      sequence.repeat();
      return sequence.seen;
    } finally {
      device.root().close();
    }
  }

  private void repeat() {
    long steps = random.nextLong();
    int count = random.nextInt(2, 40);
    for (int round = 0; round < 2; round++) {
      random.setSeed(steps);
      attempt(() -> batch(() -> steps(count)));
      closeTemporary();
    }
    Stream.of(grids, lines, cubes, blocks).flatMap(List::stream).forEach(this::see);
    seen.add(device.randomState());
  }

  private void see(Field<Float> field) {
    seen.add(Arrays.hashCode(field.toFloats()));
  }

  private void batch(Runnable work) {
    if (batched) {
      device.batch(work);
    } else {
      work.run();
    }
  }

  private void attempt(Runnable work) {
    try {
      work.run();
    } catch (IndexOutOfBoundsException | ArithmeticException | CancellationException e) {
      seen.add(e.getClass());
    } finally {
      var _ = Thread.interrupted();
    }
  }

  private void steps(int count) {
    for (int step = 0; step < count; step++) {
      if (random.nextInt(100) < calm) {
        launch();
      } else {
        disturb();
      }
    }
  }

  private <T> T pick(List<T> some) {
    return some.get(random.nextInt(some.size()));
  }

  /** Two different fields. */
  private List<Field<Float>> pair(List<Field<Float>> some) {
    List<Field<Float>> shuffled = new ArrayList<>(some);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, 2);
  }

  private int offset() {
    return random.nextInt(-2, 3);
  }

  private void launch() {
    List<Field<Float>> two = pair(grids);
    Field<Float> from = two.getFirst();
    Field<Float> to = two.getLast();
    boolean plain = from.origin(0) == 0 && to.origin(0) == 0;
    boolean alike = plain && Arrays.equals(from.shape(), to.shape());
    switch (plain ? random.nextInt(21) : random.nextInt(3)) {
      case 0 -> stencil(random.nextInt(2), from, to, offset(), offset());
      case 1 -> weighted(from, to, weights);
      case 2 -> to.fill(random.nextFloat());
      case 3, 4, 5 ->
          stencil(random.nextInt(random.nextInt(4) == 0 ? EDGES : 5), from, to, offset(), offset());
      case 20 -> SequenceKernels.mirrored(from, to, offset());
      case 7 -> interior(from, to, random.nextInt(1, 3));
      case 8 -> redBlack(to, random.nextInt(100));
      case 9, 10, 11 -> pointwise(random.nextInt(3), alike ? from : to, to, random.nextFloat());
      case 12 -> to.copyFrom(alike ? from : to);
      case 13 -> walls(to, random.nextBoolean());
      case 6, 14 -> {
        if (random.nextBoolean()) {
          throughVectors(from, to, random.nextInt(2) * 3);
        } else {
          throughMatrices(from, to);
        }
      }
      case 15 -> {
        temporary.add(device.field(Float.class, n, m));
        grids.add(temporary.getLast());
        stencil(0, from, temporary.getLast(), offset(), 0);
      }
      case 16 -> closeTemporary();
      case 17 -> several(lines, (x, y) -> line(x, y, offset()));
      case 18 -> several(cubes, (x, y) -> cube(x, y, offset()));
      default -> several(blocks, (x, y) -> stencil(random.nextInt(2), x, y, offset(), offset()));
    }
  }

  private void several(List<Field<Float>> two, BiConsumer<Field<Float>, Field<Float>> launch) {
    for (int step = random.nextInt(5); step >= 0; step--) {
      launch.accept(two.get(step % 2), two.get(1 - step % 2));
    }
  }

  private void closeTemporary() {
    grids.removeAll(temporary);
    temporary.forEach(Field::close);
    temporary.clear();
  }

  private void disturb() {
    List<Field<Float>> two = pair(grids);
    Field<Float> x = random.nextInt(6) == 0 ? pick(blocks) : two.getFirst();
    int i = x.origin(0) + random.nextInt(x.size(0));
    int j = x.origin(1) + random.nextInt(x.size(1));
    boolean plain = two.stream().allMatch(field -> field.origin(0) == 0);
    switch (random.nextInt(14)) {
      case 0 -> seen.add(x.get(i, j));
      case 1 -> x.set(i, j, random.nextFloat());
      case 2 -> x.add(i, j, 1f);
      case 3 -> see(x);
      case 4, 5 -> seen.add(x.sum((p, q) -> x.get(p, q) * 1.1f));
      case 6 -> weights[random.nextInt(3)] = random.nextFloat();
      case 7 -> {
        seen.add(memory.getAtIndex(ValueLayout.JAVA_FLOAT, 5));
        memory.setAtIndex(ValueLayout.JAVA_FLOAT, 5, random.nextFloat());
      }
      case 8 -> gather(two.getFirst(), two.getLast(), !plain || random.nextBoolean());
      case 9 -> batch(() -> steps(3));
      case 10 -> attempt(() -> faultAndWait(x));
      case 11 -> attempt(() -> batch(() -> stop(x)));
      case 12 -> seen.add(device.serial(() -> x.get(i, j)));
      default -> {
        if (random.nextInt(4) == 0) {
          stop(x);
        }
      }
    }
  }

  /** A GPU tells of a fault only when the host waits. */
  private void faultAndWait(Field<Float> x) {
    if (x.activeCount() > 0) {
      fault(x);
      x.fill(7f);
      device.sync();
    }
  }

  private void stop(Field<Float> x) {
    launch();
    switch (random.nextInt(3)) {
      case 0 -> faultAndWait(x);
      case 1 -> throw new ArithmeticException();
      default -> {
        Thread.currentThread().interrupt();
        x.fill(9f);
      }
    }
  }
}
