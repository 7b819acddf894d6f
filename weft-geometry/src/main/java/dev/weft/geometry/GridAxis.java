package dev.weft.geometry;

/**
 * One axis of a grid, on which points within a radius of each other are at most one cell apart.
 *
 * @param density the cells in a unit of length. A float's rounding would move far points by cells.
 * @param cells how many there are in a period; 0 if the axis does not repeat
 */
record GridAxis(double density, int cells, float period) {
  /** Points beyond this cell all share it, so that the numbers of its neighbours are ints. */
  private static final int LAST = 1 << 30;

  static GridAxis of(float radius, float period) {
    // Rounding lets a pair pass the test of distance that is a little farther apart.
    double width = radius * (1 + 0x1p-20) + period * 0x1p-22;
    if (period == 0) {
      return new GridAxis(1 / width, 0, 0);
    }
    int cells = (int) (period / width);
    if (cells < 2) {
      throw new IllegalArgumentException(
          "The radius, %s, must be less than half the period, %s".formatted(radius, period));
    }
    return new GridAxis(cells / (double) period, cells, period);
  }

  /** A period's cells start at minus half of it, as {@link Space#home} does. */
  int cell(float coordinate) {
    int cell = (int) Math.floor(coordinate * density + cells / 2.0);
    return Math.max(Math.min(cell, cells == 0 ? LAST : cells - 1), -LAST);
  }

  /** Whether a cell has a neighbour in another period. */
  boolean isAtEdge(int cell) {
    return cells != 0 && (cell == 0 || cell == cells - 1);
  }

  /** The cell in the first period that stands for one at most a period away. */
  int wrap(int cell) {
    return cell < 0 ? cell + cells : cell >= cells ? cell - cells : cell;
  }

  /** Half of what moves a point from {@link #wrap}'s cell to this one. */
  float halfShift(int cell) {
    return cell < 0 ? -period / 2 : cell >= cells ? period / 2 : 0;
  }

  /** How many cells, of at most {@code wanted} from {@code cell} on, lie in one period. */
  int inOnePeriod(int cell, int wanted) {
    return cells == 0 ? wanted : Math.min(wanted, cells - wrap(cell));
  }
}
