package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.Entry;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One stage in the listing of a traversal's entries on a GPU. It takes the active cells of one
 * sparse level of the path, and lists those of the next. The first stage starts from the top
 * instead, or from the table of the last hash node.
 *
 * @param from the depth of the level whose cells it takes, or -1
 * @param to the depth of the level that it looks at
 */
public record Listing(Traversal traversal, int from, int to) {
  /** The most entries that one thread makes for a list. */
  private static final int WORDS_PER_THREAD = 256;

  public static List<Listing> stages(Traversal traversal) {
    List<Listing> stages = new ArrayList<>();
    int from = -1;
    for (int depth = 0; depth <= traversal.anchor(); depth++) {
      NodeKind kind = traversal.node().path().get(depth).node().kind();
      if (kind == NodeKind.HASH) {
        stages.clear();
        from = -1;
      }
      boolean wide =
          from >= 0
              && depth < traversal.anchor()
              && new Listing(traversal, from, depth + 1).threadsPerEntry() > Ranges.MOST;
      if (kind != NodeKind.DENSE || depth == traversal.anchor() || wide) {
        stages.add(new Listing(traversal, from, depth));
        from = depth;
      }
    }
    return stages;
  }

  /** The node that it looks at. */
  public NodeLayout node() {
    return level(to).node();
  }

  private Level level(int depth) {
    return traversal.node().path().get(depth);
  }

  private boolean makesMasks() {
    return traversal.mode() == Traversal.Mode.MASKED && to == traversal.anchor();
  }

  /** How many threads look at one container of so many cells. */
  private long threads(long cells) {
    long words = Math.ceilDiv(cells, 64);
    return !makesMasks()
        ? cells
        : node().kind() == NodeKind.DYNAMIC ? Math.ceilDiv(words, WORDS_PER_THREAD) : words;
  }

  private double threadsPerEntry() {
    double threads = (double) threads(node().cells());
    for (int depth = from + 1; depth < to; depth++) {
      threads *= (double) level(depth).node().cells();
    }
    return threads;
  }

  /** How a stage that is not the first spreads its input. */
  public Tiling tiling() {
    return new Tiling((int) threadsPerEntry());
  }

  /**
   * The range of a first stage that is not over a table: each dense level's digits, and the
   * threads.
   */
  public int[] range(Storage storage) {
    List<Integer> sizes = new ArrayList<>();
    for (int depth = 0; depth < to; depth++) {
      for (int d = 0; d < level(depth).digits().size(); d++) {
        sizes.add(storage.size(level(depth), d));
      }
    }
    sizes.add(Math.toIntExact(threads(storage.cells(node()))));
    return sizes.stream().mapToInt(Integer::intValue).toArray();
  }

  /** The kernel, given how the next stage or the loop spreads what it lists. */
  Function build(TreeRef tree, Tiling next, int mostGroups) {
    var b = new Builder();
    var builder =
        new Stage(b, tree, new Words(b, tree.argument(b, TreeRef.BASE)), next, mostGroups);
    builder.resetSpareCounter();
    List<Value> origin = Collections.nCopies(traversal.node().rank(), Value.i32(0));
    if (node().kind() == NodeKind.HASH) {
      Ranges.forEach(b, 1, Ranges.GROUP, false, index -> builder.key(index.getFirst()));
    } else if (from < 0) {
      int rank =
          1
              + traversal.node().path().subList(0, to).stream()
                  .mapToInt(level -> level.digits().size())
                  .sum();
      Ranges.forEach(
          b, rank, Ranges.GROUP, false, digits -> builder.descend(Value.i64(0), origin, digits));
    } else {
      var input = new Traversal(traversal.node(), Traversal.Mode.BLOCKS, from, 1);
      tiling()
          .forEach(
              b,
              (number, cell, inside) ->
                  b.when(
                      inside,
                      () -> {
                        var entry =
                            new Entry(
                                b,
                                tree,
                                input,
                                Given.INPUT.i64(b),
                                Tiling.offset(b, input, number));
                        builder.descend(entry.position(), entry.start(), builder.digits(cell));
                      }));
    }
    return b.finish("list", List.of());
  }

  int group() {
    return from < 0 ? Ranges.GROUP : tiling().group();
  }

  /** The building of one stage's kernel. */
  private final class Stage {
    final Builder b;
    final TreeRef tree;
    final Words words;
    final Words output;
    final Tiling next;
    final int mostGroups;

    Stage(Builder b, TreeRef tree, Words words, Tiling next, int mostGroups) {
      this.b = b;
      this.tree = tree;
      this.words = words;
      this.output = new Words(b, Given.OUTPUT.i64(b));
      this.next = next;
      this.mostGroups = mostGroups;
    }

    void resetSpareCounter() {
      Value spare = b.sub(Value.i64(Tiling.COUNTER_BYTES), Given.OUTPUT_COUNTER.i64(b));
      b.when(
          b.not(b.nonZero(b.or(b.value(GridOp.Where.GROUP), b.value(GridOp.Where.THREAD)))),
          () -> {
            output.store(spare, Value.i32(1));
            output.store(b.add(spare, Tiling.COUNT), Value.i32(0));
          });
    }

    /** Splits a thread's number as {@link #range} would. */
    List<Value> digits(Value number) {
      List<Integer> sizes = new ArrayList<>();
      for (int depth = from + 1; depth < to; depth++) {
        level(depth).digits().forEach(digit -> sizes.add(digit.size()));
      }
      sizes.add((int) threads(node().cells()));
      return split(number, sizes.stream().map(Value::i32).toList());
    }

    List<Value> split(Value number, List<Value> sizes) {
      List<Value> digits = new ArrayList<>();
      for (Value size : sizes.reversed()) {
        boolean outermost = digits.size() == sizes.size() - 1;
        digits.addFirst(outermost ? number : b.binary(Op.Binary.UNSIGNED_REM, number, size));
        number = b.binary(Op.Binary.UNSIGNED_DIV, number, size);
      }
      return digits;
    }

    List<Value> sizes(Level level) {
      return IntStream.range(0, level.digits().size())
          .mapToObj(d -> tree.size(b, level, d))
          .toList();
    }

    void move(List<Value> index, Level level, List<Value> digits) {
      for (int d = 0; d < digits.size(); d++) {
        Level.Digit digit = level.digits().get(d);
        index.set(
            digit.position(),
            b.add(index.get(digit.position()), b.mul(digits.get(d), digit.below())));
      }
    }

    Value container(Value cell, int depth) {
      return b.add(cell, depth == 0 ? tree.layout().topOffset() : level(depth).node().offset());
    }

    void descend(Value cell, List<Value> start, List<Value> digits) {
      List<Value> index = new ArrayList<>(start);
      for (int depth = from + 1; depth < to; depth++) {
        List<Value> sizes = sizes(level(depth));
        Value number = Value.i64(0);
        for (int d = 0; d < sizes.size(); d++) {
          number = b.add(b.mul(number, b.index(sizes.get(d))), b.index(digits.get(d)));
        }
        move(index, level(depth), digits.subList(0, sizes.size()));
        digits = digits.subList(sizes.size(), digits.size());
        cell = b.add(container(cell, depth), b.mul(number, level(depth).node().cellBytes()));
      }
      if (makesMasks()) {
        masks(container(cell, to), index, digits.getFirst());
      } else {
        cell(container(cell, to), index, digits.getFirst());
      }
    }

    Value cells() {
      return sizes(level(to)).stream().reduce(Value.i32(1), b::mul);
    }

    Value maskStart(Value container) {
      return b.add(
          container, b.and(b.add(b.mul(b.index(cells()), node().cellBytes()), 7), Value.i64(-8)));
    }

    void cell(Value container, List<Value> index, Value number) {
      move(index, level(to), split(number, sizes(level(to))));
      Value position = b.add(container, b.mul(b.index(number), node().cellBytes()));
      Value active = Value.TRUE;
      if (node().kind() == NodeKind.POINTER) {
        position = words.follow(words.constant(b.add(container, b.mul(b.index(number), 8))));
        active = b.nonZero(position);
      } else if (node().kind() == NodeKind.BITMASKED) {
        Value word =
            words.constant(b.add(maskStart(container), b.mul(b.index(b.shiftRight(number, 5)), 4)));
        active = b.nonZero(b.and(word, b.binary(Op.Binary.SHIFT_LEFT, Value.i32(1), number)));
      }
      Value found = position;
      b.when(active, () -> append(found, Value.i64(0), Value.i32(0), index));
    }

    void masks(Value container, List<Value> index, Value thread) {
      if (node().kind() == NodeKind.BITMASKED) {
        Value position = b.add(maskStart(container), b.mul(b.index(thread), 8));
        Value mask =
            b.value(
                new Op.Load(Scalar.I64, 1, 0, Op.Order.STABLE, Op.ANY_SPACE),
                words.base(),
                position);
        b.when(b.nonZero(mask), () -> append(container, mask, b.mul(thread, 64), index));
        return;
      }
      Value length = words.constant(container);
      Value first = b.mul(thread, WORDS_PER_THREAD);
      Value end =
          b.binary(
              Op.Binary.MIN, b.shiftRight(b.add(length, 63), 6), b.add(first, WORDS_PER_THREAD));
      b.count(
          first,
          end,
          word -> {
            Value beyond =
                b.binary(Op.Binary.MAX, b.sub(b.mul(b.add(word, 1), 64), length), Value.i32(0));
            append(
                container,
                b.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, Value.i64(-1), b.index(beyond)),
                b.mul(word, 64),
                index);
          });
    }

    void key(Value number) {
      Value entry =
          new Keys(words, Value.i64(PoolHeader.of(node().firstPool())), node().rank())
              .entry(number);
      Value link = words.constant(b.add(entry, Keys.LINK));
      b.when(
          b.nonZero(link),
          () -> {
            List<Value> index =
                new ArrayList<>(Collections.nCopies(traversal.node().rank(), Value.i32(0)));
            int word = 1;
            for (Level.Digit digit : level(to).whole()) {
              index.set(
                  digit.position(),
                  b.mul(
                      b.add(words.constant(b.add(entry, Keys.KEY + 4L * word++)), -1),
                      digit.below()));
            }
            append(words.follow(link), Value.i64(0), Value.i32(0), index);
          });
    }

    void append(Value position, Value mask, Value first, List<Value> index) {
      Value counter = Given.OUTPUT_COUNTER.i64(b);
      Value number = output.atomic(Op.Binary.ADD, b.add(counter, Tiling.COUNT), Value.i32(1));
      Value fits = b.within(number, Given.OUTPUT_ROOM.i32(b));
      b.when(b.not(fits), () -> Halting.halt(b));
      b.when(
          fits,
          () -> {
            Value offset = Tiling.offset(b, traversal, number);
            output.store(b.add(offset, 8 * Traversal.POSITION), position);
            if (makesMasks()) {
              output.store(b.add(offset, 8 * Traversal.MASK), mask);
              output.store(b.add(offset, 8 * Traversal.FIRST), first);
            }
            for (int axis = 0; axis < index.size(); axis++) {
              output.store(b.add(offset, 8 * Traversal.INDEX + 4L * axis), index.get(axis));
            }
            Value more = b.sub(groups(b.add(number, 1)), groups(number));
            b.when(
                b.nonZero(more),
                () -> {
                  var _ = output.atomic(Op.Binary.ADD, counter, more);
                });
          });
    }

    /** There is always one group, since the next stage has a counter to reset. */
    Value groups(Value entries) {
      return b.binary(
          Op.Binary.MAX,
          b.binary(Op.Binary.MIN, next.tiles(b, entries), Value.i32(mostGroups)),
          Value.i32(1));
    }
  }
}
