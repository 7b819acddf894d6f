package dev.weft.internal.lower;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Size;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** How the axes of a loop without entries nest, and where a launch has their sizes. */
public final class Nest {
  /** A shorter row would leave lanes empty, or spend more on its ends than on its middle. */
  static final int LONG_ROW = 64;

  final List<Integer> order;
  private final List<Size> sizes;

  /** The arguments that are sizes of the loop or of a tree, other than outermost ones. */
  private final Set<Integer> inner = new HashSet<>();

  /** Those that are the lengths of the rows of plain fields. */
  private final Set<Integer> fieldRows = new HashSet<>();

  private final int[] arguments;

  Nest(Program program, List<Integer> order) {
    this.order = order;
    sizes = order.stream().map(program::size).toList();
    sizes.stream().skip(1).map(Size::argument).filter(number -> number >= 0).forEach(inner::add);
    program
        .iteration()
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof FieldOp.CellOp op) {
                TreeRef tree = op.place().tree();
                for (int digit = 1; digit < tree.layout().top().rank(); digit++) {
                  inner.add(tree.firstArgument() + TreeRef.SIZES + digit);
                }
                NodeLayout node = op.place().node();
                if (node.isTop() && node.kind() == NodeKind.DENSE && node.rank() > 1) {
                  fieldRows.add(tree.firstArgument() + TreeRef.SIZES + node.rank() - 1);
                }
              }
            });
    Set<Integer> all = new TreeSet<>(inner);
    all.addAll(fieldRows);
    sizes.forEach(size -> all.add(size.argument()));
    all.remove(-1);
    arguments = all.stream().mapToInt(Integer::intValue).toArray();
  }

  /** All the arguments that its answers depend on. The caller must not change them. */
  public int[] arguments() {
    return arguments;
  }

  /** The length of a launch's rows, along the innermost axis. */
  public long rowLength(long[] words) {
    return sizes.getLast().in(words);
  }

  /** The sizes, outermost first. */
  List<Value> sizes(Builder b) {
    return sizes.stream().map(size -> size.build(b)).toList();
  }

  /** Whether a launch uses a field whose rows are short. */
  public boolean hasShortField(long[] words) {
    for (int argument : fieldRows) {
      if (words[argument] < LONG_ROW) {
        return true;
      }
    }
    return false;
  }

  /** Whether a launch's rows are short. */
  public boolean hasShortRows(long[] words) {
    return sizes.size() > 1 && sizes.getLast().in(words) < LONG_ROW;
  }

  /**
   * A launch's small sizes by their arguments' numbers. Code that is compiled for those can lay
   * short rows end to end, and knows how far apart the lanes lie in a field such as one of n by 9.
   */
  public Map<Integer, Integer> shortSizes(long[] words) {
    Map<Integer, Integer> small = new HashMap<>();
    for (int argument : inner) {
      if (words[argument] < LONG_ROW) {
        small.put(argument, (int) words[argument]);
      }
    }
    return small;
  }
}
