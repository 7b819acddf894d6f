package dev.weft.internal.lower.simt;

/**
 * What a GPU and its driver can do. The passes emulate the rest.
 *
 * @param pointers whether any scalar can be loaded and stored at any address, rather than only the
 *     32-bit words of bound buffers
 * @param floatAdd whether floats have an atomic add, as the next is for doubles
 * @param doubles whether there is arithmetic on doubles
 * @param warp how many threads a {@code GridOp.Shuffle} reaches; one if there is none
 * @param indirect whether the count of groups can come from a buffer
 * @param groups the most groups in one dispatch
 * @param sharedBytes the most memory that one group may share
 */
public record Abilities(
    boolean pointers,
    boolean longAtomics,
    boolean floatAdd,
    boolean doubleAdd,
    boolean doubles,
    int warp,
    boolean indirect,
    int groups,
    Pace pace,
    int sharedBytes) {
  /**
   * How short iterations are best spread.
   *
   * @param group the threads in a group
   * @param trips how many iterations a thread should run, for its start to cost little
   * @param fill how many groups keep the whole device busy
   */
  public record Pace(int group, int trips, int fill) {
    public static final Pace HARDWARE = new Pace(Ranges.GROUP, 1, 2048);

    /**
     * Mesa's software drivers start threads slowly, and run each vector of them to its end, so a
     * small group walks through memory in order.
     */
    public static final Pace SOFTWARE = new Pace(16, 32, 128);
  }
}
