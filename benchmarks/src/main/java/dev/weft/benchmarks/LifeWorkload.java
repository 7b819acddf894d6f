package dev.weft.benchmarks;

import static dev.weft.Axes.IJ;
import static dev.weft.benchmarks.Data.noise;
import static dev.weft.benchmarks.Data.weighted;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Quant;

/** Conway's Game of Life at one bit a cell, on a board with dead cells all around it. */
final class LifeWorkload {
  private LifeWorkload() {}

  private static void evolve(Field<Integer> now, Field<Integer> next) {
    now.forEach(
        (i, j) -> {
          int around = 0;
          for (int di = -1; di <= 1; di++)
            for (int dj = -1; dj <= 1; dj++)
              if (di != 0 || dj != 0) around += now.getOr(i + di, j + dj, 0);
          next.set(i, j, around == 3 || (around == 2 && now.get(i, j) == 1) ? 1 : 0);
        });
  }

  static Run life(Device device, WorkloadSize size) {
    int n = size.side(64, 2048, 2, 32);
    Field<Integer> a = device.root().dense(IJ, n).place(Quant.unsigned(1));
    Field<Integer> b = device.root().dense(IJ, n).place(Quant.unsigned(1));
    float[] chance = noise(n * n, 1);
    int[] alive = new int[n * n];
    for (int c = 0; c < alive.length; c++) alive[c] = chance[c] < 0.375f ? 1 : 0;
    a.copyFrom(alive);
    Runnable step =
        () -> {
          evolve(a, b);
          evolve(b, a);
        };
    return new Run(size.pick(3, 10), step, () -> weighted(a.toDoubles()));
  }
}
