package dev.weft.internal.transform;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Joins the iterations of several launches over one space, so that what one writes, the next has in
 * a register. The launches must be sure not to fault, so their checks go; and wherever two use a
 * field that either writes, each iteration must keep to one cell of it, the same in both.
 *
 * <pre>v[p] = x[p] * a;  then  e[p] = v[p] + 1   =>   t = x[p] * a;  v[p] = t;  e[p] = t + 1</pre>
 */
public final class KernelFusion {
  /**
   * One launch.
   *
   * @param program forwarded, and without local arrays
   * @param trees for each of its own trees, the number in the fused program
   * @param origins the value of each of the program's origins
   */
  public record Part(Program program, List<Integer> trees, List<Integer> origins) {}

  /** A field that is placed in a node of one of the fused program's trees. */
  public record FieldRef(int tree, int node, int position) {}

  /** An argument of the fused program is this one of a part's. */
  public record Origin(int part, int argument) {}

  /** The fused program, and where each of its arguments from {@link Abi#CAPTURED} on comes from. */
  public record Result(Program program, List<Origin> arguments) {}

  private final Builder b = new Builder();
  private final List<Origin> arguments = new ArrayList<>();
  private final Map<Integer, TreeRef> trees = new HashMap<>();
  private final Set<Integer> arrays = new HashSet<>();

  private KernelFusion() {}

  /** Takes the fields whose values nothing reads afterwards. */
  public static Result run(List<Part> parts, Set<FieldRef> unread) {
    return new KernelFusion().fuse(parts, unread);
  }

  private Result fuse(List<Part> parts, Set<FieldRef> unread) {
    Program first = parts.getFirst().program();
    List<Value> index =
        first.iteration().body().parameters().stream()
            .map(axis -> b.parameter(axis.type()))
            .toList();
    List<Copier> copiers = new ArrayList<>();
    for (Part part : parts) {
      var copier = new Copier(part, copiers.size());
      copiers.add(copier);
      copier.bind(part.program().iteration().body().parameters(), index);
      var _ = copier.inline(part.program().iteration().body());
    }
    Program.Space space = copiers.getFirst().space();
    Program joined =
        new Program(DeadCode.remove(b.finish("kernel", List.of())), space, 0)
            .with(new Program.Arrays(Set.copyOf(arrays), false));
    Set<Slot> dead = new HashSet<>();
    for (FieldRef field : unread) {
      if (trees.get(field.tree()) instanceof TreeRef tree) {
        dead.addAll(tree.layout().nodes().get(field.node()).fields().get(field.position()).slots());
      }
    }
    Function forwarded = DeadCode.remove(Forwarding.run(joined, new Effects(joined)));
    return new Result(
        joined.with(DeadCode.remove(DeadStores.run(forwarded, dead))), List.copyOf(arguments));
  }

  /** Copies one part, with the fused program's trees and arguments. */
  private final class Copier extends Rewriter {
    private final Part part;
    private final int number;
    private final Map<Integer, Integer> words = new HashMap<>();

    Copier(Part part, int number) {
      super(KernelFusion.this.b);
      this.part = part;
      this.number = number;
      for (TreeRef own : new Effects(part.program()).trees()) {
        int first = tree(own).firstArgument();
        for (int a = 0; a < TreeRef.argumentCount(own.layout()); a++) {
          words.put(own.firstArgument() + a, first + a);
        }
      }
    }

    /** Two trees may have been compiled with one layout, so each gets slots of its own. */
    private TreeRef tree(TreeRef own) {
      return trees.computeIfAbsent(
          part.trees().get(own.id()),
          id -> {
            var tree = new TreeRef(id, own.layout().twin(), Abi.CAPTURED + arguments.size(), false);
            for (int a = 0; a < TreeRef.argumentCount(own.layout()); a++) {
              arguments.add(new Origin(number, own.firstArgument() + a));
            }
            return tree;
          });
    }

    private int word(int own) {
      return words.computeIfAbsent(
          own,
          _ -> {
            int word = Abi.CAPTURED + arguments.size();
            arguments.add(new Origin(number, own));
            if (part.program().arrays().arguments().contains(own)) {
              arrays.add(word);
            }
            return word;
          });
    }

    Program.Space space() {
      return switch (part.program().space()) {
        case Program.Once once -> once;
        case Program.Box(List<Integer> sizes) ->
            new Program.Box(sizes.stream().map(this::word).toList());
        case Program.Cells(TreeRef tree, NodeLayout node) ->
            new Program.Cells(tree(tree), tree(tree).layout().nodes().get(node.id()));
      };
    }

    @Override
    protected List<Value> rewrite(Instruction instruction) {
      return switch (instruction.op()) {
        case Op.Check _ -> List.of();
        case Op.Argument(int own, Scalar scalar) -> {
          int origin = part.program().origins().indexOf(own);
          yield List.of(
              origin < 0
                  ? b.argument(word(own), scalar)
                  : Value.constant(Type.of(scalar), part.origins().get(origin)));
        }
        case FieldOp.CellOp op -> b.emit(moved(op), get(instruction.operands()));
        default -> super.rewrite(instruction);
      };
    }

    private FieldOp moved(FieldOp.CellOp op) {
      FieldOp.Place old = op.place();
      TreeRef tree = tree(old.tree());
      NodeLayout node = tree.layout().nodes().get(old.node().id());
      var place = new FieldOp.Place(tree, node, old.site());
      List<Slot> slots =
          op.slots().stream()
              .map(slot -> slots(node).get(slots(old.node()).indexOf(slot)))
              .toList();
      return switch (op) {
        case FieldOp.Read _ -> new FieldOp.Read(place, slots, false);
        case FieldOp.Write _ -> new FieldOp.Write(place, slots, false);
        case FieldOp.IsActive query -> new FieldOp.IsActive(place, query.depth());
        case FieldOp.Length _ -> new FieldOp.Length(place);
        default -> throw new IllegalArgumentException("A fused launch cannot do " + op);
      };
    }

    private static List<Slot> slots(NodeLayout node) {
      return node.fields().stream().flatMap(field -> field.slots().stream()).toList();
    }
  }
}
