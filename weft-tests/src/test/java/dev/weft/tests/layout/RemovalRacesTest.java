package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;

/**
 * One write races with one removal at each of many cells. Either may win, but a cell that ends up
 * inactive must read zero.
 */
class RemovalRacesTest {
  private static final int CELLS = 1 << 14;

  /**
   * Threads draw neighbouring tickets at the same moment, so they meet at a cell. Vector lanes draw
   * several at once, so the two tickets of a cell lie at each distance in turn.
   */
  private static void race(DeviceName name, Field<Integer> x, int slot, Kernel.Body1 removal) {
    Device device = x.device();
    for (int round = 0; round < (name.isCompiled() ? 15 : 1); round++) {
      int distance = 1 << (round % 5);
      boolean writeFirst = round % 2 == 0;
      try (Field<Integer> tickets = device.field(Integer.class)) {
        device.forEach(CELLS, cell -> x.set(cell, slot, 1));
        device.forEach(
            2 * CELLS,
            _ -> {
              int ticket = tickets.at().getAndAdd(1);
              int cell = ticket / (2 * distance) * distance + ticket % distance;
              if ((ticket / distance % 2 == 0) == writeFirst) {
                x.set(cell, slot, 2);
              } else {
                removal.run(cell);
              }
            });
      }
      assertThat(device.range(CELLS).sum(cell -> x.isActive(cell, slot) ? 0 : x.get(cell, slot)))
          .as("the sum of inactive cells")
          .isZero();
    }
  }

  @OnEveryDevice
  void aBitmaskedCell(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Node cells = device.root().bitmasked(I, CELLS);
      race(name, cells.dense(J, 40).place(Integer.class), 0, cell -> cells.deactivate(cell));
    }
  }

  @OnEveryDevice
  void aBitmaskedCellAboveAnother(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Node cells = device.root().bitmasked(I, CELLS);
      race(name, cells.bitmasked(J, 100).place(Integer.class), 0, cell -> cells.deactivate(cell));
    }
  }

  @OnEveryDevice
  void aBitmaskedCellAboveLinks(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Node cells = device.root().bitmasked(I, CELLS);
      race(name, cells.pointer(J, 3).place(Integer.class), 1, cell -> cells.deactivate(cell));
    }
  }

  @OnEveryDevice
  void aBitmaskedCellAboveAList(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Node cells = device.root().bitmasked(I, CELLS);
      race(name, cells.dynamic(J, 20).place(Integer.class), 3, cell -> cells.deactivate(cell));
    }
  }

  @OnEveryDevice
  void aHashCell(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Node cells = device.root().hash(I, CELLS);
      race(name, cells.hash(J, 9).place(Integer.class), 3, cell -> cells.deactivate(cell));
    }
  }

  @OnEveryDevice
  void aList(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      Field<Integer> x = device.root().dense(I, CELLS).dynamic(J, 20).place(Integer.class);
      race(name, x, 3, cell -> x.clearList(cell));
      race(name, x, 18, cell -> x.clearList(cell));
    }
  }
}
