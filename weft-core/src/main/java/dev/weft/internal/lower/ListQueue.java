package dev.weft.internal.lower;

import dev.weft.internal.analysis.ListWalk;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.List;

/**
 * The next elements of a {@link ListWalk}, in registers. Each lane has a list of its own, and a
 * gather of four elements in a row costs little more than one of a single element.
 *
 * <pre>x = list[n]  =>  (x, next..) = n % 4 == 0 ? list[n .. n + 3] : (next..)</pre>
 *
 * <p>Segments start at multiples of four. The last may be shorter, but a pool has room past its
 * last block, and what lies past a list's length is not used.
 */
final class ListQueue {
  private static final int RUN = 4;

  final ListWalk walk;
  private final Lowering lowering;
  private final Builder b;
  private final Loop loop;
  private final List<Value> waiting = new ArrayList<>();
  private Value head;

  /** Starts one in a loop that has just been opened. */
  ListQueue(Lowering lowering, Builder b, ListWalk walk, Loop loop) {
    this.lowering = lowering;
    this.b = b;
    this.walk = walk;
    this.loop = loop;
    head = Value.constant(Type.of(slot(walk).scalar()), 0);
    while (waiting.size() < RUN - 1) {
      waiting.add(loop.carry(head));
    }
  }

  private static Slot slot(ListWalk walk) {
    return walk.op().slots().getFirst();
  }

  /** Whether the list's elements are words, so that four of them move as one record. */
  static boolean suits(ListWalk walk) {
    return walk.op().place().node().cellBytes() == Integer.BYTES
        && walk.op().slots().size() == 1
        && !slot(walk).isPacked()
        && slot(walk).scalar().bytes() == Integer.BYTES;
  }

  /** Builds what comes before the walk's guard. */
  void advance() {
    Value startsRun = b.not(b.nonZero(b.and(lowering.get(walk.counter()), Value.i32(RUN - 1))));
    List<Value> kept = new ArrayList<>(waiting);
    kept.add(waiting.getLast());
    List<Value> run =
        b.choose(
            startsRun,
            () -> b.choose(lowering.get(walk.guard().operand(0)), this::fetch, () -> kept),
            () -> kept);
    head = run.getFirst();
    for (int n = 0; n < waiting.size(); n++) {
      loop.next(waiting.get(n), run.get(n + 1));
    }
  }

  private List<Value> fetch() {
    return lowering.access(
        walk.op().place(),
        lowering.get(walk.read().operands()),
        false,
        slots -> slots.readRun(slot(walk), RUN));
  }

  /** What the walk's read gives. */
  Value head() {
    return head;
  }
}
