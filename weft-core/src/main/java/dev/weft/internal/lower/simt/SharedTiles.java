package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.Traversal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Chooses the boxes of cells that a group keeps in shared memory while it runs one entry of a loop:
 * those that its iterations read, or only add to, several times over.
 *
 * @param corners gives the first index of each shared tile in turn, from that of the entry
 */
public record SharedTiles(List<Tile> all, Function corners) {
  /** The most elements of a list that a group takes at once. */
  static final int LIST_RUN = 1024;

  /** What is left for totals over the group, and what leaves room for several groups on a core. */
  private static final int SPARE_BYTES = 8 << 10;

  private static final int MOST_BYTES = 40 << 10;

  /** How many accesses each cell must stand for. */
  private static final int WORTH = 2;

  /**
   * One box.
   *
   * @param sure false if an access may fall outside it after all, and must then go to the field
   */
  public record Tile(
      FieldOp.Place place,
      boolean added,
      List<Integer> extent,
      List<Slot> slots,
      List<Instruction> accesses,
      boolean sure) {
    double cells() {
      return extent.stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
    }

    double bytes() {
      return cells() * slots.stream().mapToInt(slot -> Math.max(slot.scalar().bytes(), 4)).sum();
    }
  }

  private record Key(NodeLayout node, boolean added, List<Polynomial> bases) {}

  /** Finds those that fit in so many bytes; there may be none. */
  public static SharedTiles find(Program program, int sharedBytes) {
    var effects = new Effects(program);
    int[] counts = counts(program, effects);
    var spans = new Widths(program.iteration().body().parameters(), counts);
    Map<Key, List<Instruction>> groups = new LinkedHashMap<>();
    program
        .iteration()
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof FieldOp.CellOp op
                  && iterations(program, effects) > 0
                  && isEligible(op, effects)) {
                List<Polynomial> bases =
                    index(instruction).stream()
                        .flatMap(value -> spans.of(value).stream())
                        .map(span -> span.low().withoutConstant())
                        .toList();
                if (bases.size() == op.place().node().rank()
                    && !effects.indices().areInvariant(index(instruction))) {
                  groups
                      .computeIfAbsent(
                          new Key(op.place().node(), op instanceof FieldOp.Add, bases),
                          _ -> new ArrayList<>())
                      .add(instruction);
                }
              }
            });
    List<Tile> chosen = new ArrayList<>();
    List<Value> corners = new ArrayList<>();
    double room = Math.min(sharedBytes, MOST_BYTES) - SPARE_BYTES;
    for (List<Instruction> accesses : groups.values()) {
      List<Widths.Span> box = box(accesses, spans);
      var first = (FieldOp.CellOp) accesses.getFirst().op();
      List<Slot> slots =
          accesses.stream()
              .flatMap(access -> ((FieldOp.CellOp) access.op()).slots().stream())
              .toList();
      var sharedTile =
          new Tile(
              first.place(),
              first instanceof FieldOp.Add,
              box.stream().map(span -> (int) Math.min(span.count(), Integer.MAX_VALUE)).toList(),
              slots.stream().distinct().toList(),
              accesses,
              box.stream().allMatch(Widths.Span::sure));
      boolean overlaps = slots.size() > sharedTile.slots().size() || sharedTile.added();
      if (overlaps
          && sharedTile.bytes() <= room
          && (double) slots.size() * iterations(program, effects)
              >= WORTH * sharedTile.cells() * sharedTile.slots().size()) {
        room -= sharedTile.bytes();
        chosen.add(sharedTile);
        box.forEach(span -> corners.add(spans.low(span)));
      }
    }
    return new SharedTiles(chosen, DeadCode.remove(spans.shared.finish("corners", corners)));
  }

  private static List<Value> index(Instruction access) {
    return ((FieldOp.CellOp) access.op()).index(access);
  }

  private static List<Widths.Span> box(List<Instruction> accesses, Widths spans) {
    return IntStream.range(0, index(accesses.getFirst()).size())
        .mapToObj(
            axis ->
                accesses.stream()
                    .map(access -> spans.of(access.operand(axis)).orElseThrow())
                    .reduce((a, b) -> Widths.either(a, b).orElseThrow())
                    .orElseThrow())
        .toList();
  }

  /** An add must find its cell active once its block is, since the shared tile keeps only sums. */
  private static boolean isEligible(FieldOp.CellOp op, Effects effects) {
    NodeLayout node = op.place().node();
    return switch (op) {
      case FieldOp.Read read ->
          !read.atomic()
              && read.slots().stream()
                  .allMatch(slot -> effects.isConstant(op.place().tree(), slot));
      case FieldOp.Add add ->
          effects.canDefer(add)
              && node.kind() != NodeKind.DYNAMIC
              && effects.touching(add.slots().getFirst()).stream()
                  .allMatch(each -> each.op() instanceof FieldOp.Add)
              && node.lastSparseDepth() == node.lastLinkedDepth()
              && add.slots().stream().allMatch(slot -> slot.scalar().bits() == 32);
      default -> false;
    };
  }

  /** About how many iterations an entry has; zero if the loop has none that a group could share. */
  private static int iterations(Program program, Effects effects) {
    Traversal traversal = program.entries();
    if (traversal == null
        || !(program.space() instanceof Program.Cells(TreeRef tree, NodeLayout node))) {
      return 0;
    } else if (node.kind() == NodeKind.DYNAMIC) {
      return effects.keepsActivity(tree) ? LIST_RUN / 4 : 0;
    }
    return traversal.mode() == Traversal.Mode.BLOCKS && traversal.boxCells() >= 32
        ? traversal.boxCells()
        : 0;
  }

  private static int[] counts(Program program, Effects effects) {
    int[] counts = new int[program.iteration().body().parameters().size()];
    if (iterations(program, effects) > 0) {
      Arrays.fill(counts, 1);
      for (Level level : Objects.requireNonNull(program.entries()).boxLevels()) {
        level
            .digits()
            .forEach(
                digit ->
                    counts[digit.position()] *=
                        level.node().kind() == NodeKind.DYNAMIC ? 0 : digit.size());
      }
    }
    return counts;
  }
}
