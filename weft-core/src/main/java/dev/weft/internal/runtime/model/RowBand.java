package dev.weft.internal.runtime.model;

/** The cells of a node whose coordinate at one position of the index lies in a range. */
public record RowBand(int position, int from, int to) {
  /** Every cell. */
  public static final RowBand ALL = new RowBand(-1, 0, 0);

  public boolean contains(int[] at) {
    return position < 0 || (from <= at[position] && at[position] < to);
  }

  /** Its least coordinate at some position. */
  int from(int any) {
    return any == position ? from : 0;
  }

  /** The coordinate after its last at some position, in a shape. */
  int to(int any, int[] shape) {
    return any == position ? to : shape[any];
  }
}
