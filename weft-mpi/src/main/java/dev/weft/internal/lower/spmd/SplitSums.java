package dev.weft.internal.lower.spmd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.lower.Redirection;
import dev.weft.internal.lower.Scatter;
import dev.weft.internal.lower.SumTree;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The adds of a program that several processes make to the same rows. Each process sums them in
 * {@link SumTree}s, and sends the sums whose home is elsewhere as {@link Letters}. The home adds
 * those to its own, and merges once. So a float is rounded once, and exact sums stay exact.
 */
public final class SplitSums {
  /** A dense target with more cells gets sums that take memory only where they are added to. */
  private static final double FEW_CELLS = 1 << 16;

  /** A node that is added to, and the tree that holds its sums. */
  public record Part(Redirection.Target target, NodeLayout node) {
    public NodeLayout sums() {
      return target.sums().node(node);
    }

    /** The number of the tree that is added to. */
    public int tree() {
      return target.sums().target().id();
    }
  }

  public final List<Redirection.Target> targets = new ArrayList<>();

  /** By the number of their kind of letter. */
  public final List<Part> parts = new ArrayList<>();

  public final Letters letters;

  private final Homes homes;
  private final ZeroSigns signs;

  private SplitSums(
      CellUses uses, List<SumTree> trees, ZeroSigns signs, Homes homes, Signature signature) {
    this.signs = signs;
    this.homes = homes;
    List<Letters.Kind> kinds = new ArrayList<>();
    for (SumTree sums : trees) {
      var target = new Redirection.Target(sums, signature.tree(sums.layout()));
      targets.add(target);
      for (NodeLayout node : sums.targets()) {
        parts.add(new Part(target, node));
        var place =
            new FieldOp.Place(
                target.ref(), sums.node(node), uses.firstChange(sums.target()).site());
        List<FieldOp.CellOp> adds = new ArrayList<>();
        sums.wordsByOperation(node)
            .forEach((how, slots) -> adds.add(new FieldOp.Add(place, slots, how)));
        kinds.add(new Letters.Kind(place, adds));
      }
    }
    letters = new Letters(kinds, Letters.Delivery.AS_SUMS, signature);
  }

  /** Null if no add to those trees can wait. Whether sums are tiled depends on a launch's trees. */
  static @Nullable SplitSums of(
      CellUses uses, Homes homes, ProcessProgram.Form form, Signature signature) {
    boolean exact = uses.program.exact();
    var signs = new ZeroSigns();
    List<SumTree> trees =
        Scatter.of(uses.program, _ -> true).stream()
            .filter(scatter -> homes.has(scatter.tree()))
            // An exact sum knows the sign of its zero.
            .map(
                scatter ->
                    (exact || form.cleared().get(scatter.tree().id()))
                        ? scatter
                        : signs.withCounts(scatter))
            .map(
                scatter ->
                    (scatter.canBeTiled() && form.large().get(scatter.tree().id()))
                        ? SumTree.tiled(scatter, exact)
                        : SumTree.like(scatter, exact))
            .toList();
    return trees.isEmpty() ? null : new SplitSums(uses, trees, signs, homes, signature);
  }

  /** Whether a tree counts as large for {@link #of}. */
  public static boolean isLarge(Storage tree) {
    return tree.layout().nodes().stream().anyMatch(node -> tree.capacity(node) > FEW_CELLS);
  }

  /** A program whose adds go to the sums. */
  Program redirect(Program program) {
    return program.with(Redirection.toOrdinaryTrees(program.with(signs.count(program)), targets));
  }

  /** What adds a part's sums to their target. It needs a large stack. */
  public Merging merging(Part part) {
    SumTree sums = part.target.sums();
    return signs.resolve(Merging.intoTarget(sums, part.node), sums.target());
  }

  /**
   * The program that posts a part's sums whose home is elsewhere, and zeroes those that are dense.
   */
  public Program shipping(int number) {
    Part part = parts.get(number);
    Letters.Kind kind = letters.kinds.get(number);
    NodeLayout node = part.sums();
    List<Slot> slots = kind.operations().stream().flatMap(add -> add.slots().stream()).toList();
    var b = new Builder();
    List<Value> index =
        IntStream.range(0, node.rank()).mapToObj(_ -> b.parameter(Type.I32)).toList();
    Runnable ship =
        () -> {
          List<Value> words = b.emit(new FieldOp.Read(kind.place(), slots, false), index);
          Value matters = standsForActivity(b, part.node, index);
          for (Value word : words) {
            matters = b.or(matters, b.nonZero(b.bits(word)));
          }
          b.when(
              matters,
              () ->
                  letters.post(b, number, Stream.concat(index.stream(), words.stream()).toList()));
          if (node.isAlwaysActive()) {
            List<Value> zeros =
                Stream.concat(index.stream(), words.stream().map(word -> word.like(0))).toList();
            var _ = b.emit(new FieldOp.Write(kind.place(), slots, false), zeros);
          }
        };
    b.when(b.not(homes.contains(b, part.target.sums().target(), part.node, index)), ship);
    return new Program(b.finish("ship", List.of()), new Program.Cells(part.target.ref(), node), 0);
  }

  /** An add of zero activates its cell too, so one cell of each sparse block is always sent. */
  private static Value standsForActivity(Builder b, NodeLayout node, List<Value> index) {
    if (node.isAlwaysActive()) {
      return Value.FALSE;
    }
    int[] extents = new int[node.rank()];
    Arrays.fill(extents, 1);
    for (Level level : node.path().subList(node.lastSparseDepth() + 1, node.path().size())) {
      level.digits().forEach(digit -> extents[digit.position()] *= digit.size());
    }
    Value isCorner = Value.TRUE;
    for (int axis = 0; axis < extents.length; axis++) {
      Value offset = b.binary(Op.Binary.UNSIGNED_REM, index.get(axis), Value.i32(extents[axis]));
      isCorner = b.and(isCorner, b.not(b.nonZero(offset)));
    }
    return isCorner;
  }
}
