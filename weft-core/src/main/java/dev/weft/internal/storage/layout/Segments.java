package dev.weft.internal.storage.layout;

/**
 * The geometry of a list. Its container is an {@code int} length, another {@code int}, and a link
 * to each segment. Segment {@code s} has {@code FIRST << s} cells, so memory follows the length,
 * elements never move, and finding one takes no loop.
 */
public final class Segments {
  public static final int FIRST_SHIFT = 4;
  public static final int FIRST = 1 << FIRST_SHIFT;

  /** The offset at which a GPU counts, before a launch, the elements that it will append. */
  public static final int PROMISED = 4;

  /** The offset of the first link in the container. */
  public static final int LINKS = 8;

  private Segments() {}

  /** The segment that holds an element. */
  public static int of(int element) {
    return 31 - Integer.numberOfLeadingZeros((element >>> FIRST_SHIFT) + 1);
  }

  /** The first element of a segment. */
  public static int start(int segment) {
    return (FIRST << segment) - FIRST;
  }

  /** The cells in a segment of a list that can hold {@code maxLength}. */
  public static int length(int segment, int maxLength) {
    return (int) Math.clamp((long) maxLength - start(segment), 1, (long) FIRST << segment);
  }
}
