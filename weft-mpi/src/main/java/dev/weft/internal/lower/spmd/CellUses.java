package dev.weft.internal.lower.spmd;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.Survey;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Stages;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.tree.Lists;
import dev.weft.internal.storage.tree.TreeRows;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a program does to the cells of each tree, as far as it matters to splitting its loop. */
public final class CellUses {
  /**
   * Operations that reach the same rows, and use them alike.
   *
   * @param position that of its index which says which row it is in, or -1
   * @param looks whether it needs what the rows hold, even if its changes are sent elsewhere
   */
  public record Use(Instruction instruction, int position, boolean changes, boolean looks) {
    public FieldOp.Place place() {
      return ((FieldOp.CellOp) instruction.op()).place();
    }

    /** The coordinate that says which row it is in. */
    public Value row() {
      return position < 0 ? Value.i32(0) : instruction.operand(position);
    }

    public int tree() {
      return place().tree().id();
    }
  }

  /** Why some processes cannot change the same rows in a launch, and where. */
  public record Hindrance(int site, String reason) {}

  /** The program after the passes that every device starts with. */
  public final Program program;

  public final Survey survey;

  private final Effects effects;
  private final Map<List<Object>, Use> uses = new LinkedHashMap<>();
  private final Map<Value, List<Instruction>> users = new HashMap<>();
  private final Set<Value> yielded = new HashSet<>();
  private final Map<Integer, Hindrance> hindrances = new HashMap<>();
  private final Set<TreeRef> readBack = new HashSet<>();
  private @Nullable Hindrance inArrays;
  private boolean mayFail;

  /** It needs a large stack. */
  public CellUses(Program lifted) {
    // A launch that changes memory which two trees wrap is never split.
    var distinct =
        new Program.Arrays(lifted.arrays().arguments(), !new Effects(lifted).writesArrays());
    program = new Stages(new Dump(null, "")).forward(lifted.with(distinct)).program();
    survey = new Survey(program);
    effects = new Effects(program);
    Region body = program.iteration().body();
    body.forEachNested(
        each -> {
          each.operands()
              .forEach(value -> users.computeIfAbsent(value, _ -> new ArrayList<>()).add(each));
          each.regions().forEach(region -> yielded.addAll(region.yields()));
        });
    body.forEachNested(this::note);
  }

  private void note(Instruction instruction) {
    mayFail |=
        instruction.op() == Op.Control.LOOP && effects.indices().counted(instruction) == null;
    if (instruction.op() instanceof FieldOp.CellOp op) {
      int position = TreeRows.position(op.place().node());
      var use = new Use(instruction, position, isChange(op), !isChange(op) || isExtreme(op));
      uses.putIfAbsent(key(use), use);
      TreeRef tree = op.place().tree();
      mayFail |=
          op instanceof FieldOp.Add || (tree.layout().pools() > 0 && !effects.keepsActivity(tree));
      if (!isChange(op) && seesChanges(op)) {
        readBack.add(op.place().tree());
      }
      if (reason(instruction, op) instanceof String reason) {
        hinder(op.place(), reason);
      }
    } else if (instruction.op() instanceof Op.Memory
        && !(instruction.op() instanceof Op.Load || instruction.op() instanceof Op.Store)) {
      inArrays = new Hindrance(-1, "iterations update the same elements of a captured array");
    }
  }

  private static List<Object> key(Use use) {
    return List.of(
        use.place().tree(),
        use.place().node(),
        use.row(),
        use.instruction.region(),
        use.changes,
        use.looks);
  }

  static boolean isChange(FieldOp.CellOp op) {
    return !op.isQuery() && !(op instanceof FieldOp.Read);
  }

  private static boolean isExtreme(FieldOp.CellOp op) {
    return op instanceof FieldOp.Update update && update.how() != Combiner.ADD;
  }

  /**
   * Whether an operation need be sent only if it changes this process's copy. That holds for a
   * minimum or a maximum, unless the copy misses some other change to its place.
   */
  boolean isFiltered(FieldOp.CellOp op) {
    return isExtreme(op)
        && !program
            .iteration()
            .body()
            .contains(each -> each.op() instanceof FieldOp.CellOp other && upsets(other, op));
  }

  private static boolean upsets(FieldOp.CellOp other, FieldOp.CellOp extreme) {
    return isChange(other)
        && !isExtreme(other)
        && !(other instanceof FieldOp.Activate)
        && other.place().tree().equals(extreme.place().tree())
        && (other.slots().isEmpty() || !Collections.disjoint(other.slots(), extreme.slots()));
  }

  private boolean seesChanges(FieldOp.CellOp query) {
    TreeRef tree = query.place().tree();
    return query instanceof FieldOp.Read
        ? query.slots().stream().anyMatch(slot -> !effects.isConstant(tree, slot))
        : !effects.keepsActivity(tree);
  }

  private @Nullable String reason(Instruction instruction, FieldOp.CellOp op) {
    return switch (op) {
      case FieldOp.Swap _ ->
          "it updates a shared cell by compare-and-set, as is done for packed values and backgrounds";
      case FieldOp.Update _ when instruction.results().stream().anyMatch(this::isUsed) ->
          "it uses the old value of a cell that iterations share";
      case FieldOp.Append _ when !isOnlyChecked(instruction.result()) ->
          "it uses the place that append gives";
      case FieldOp.Read read when read.atomic() && seesChanges(read) ->
          "it reads a cell atomically while other iterations change it";
      default -> null;
    };
  }

  private boolean isUsed(Value value) {
    return users.containsKey(value) || yielded.contains(value);
  }

  /** Whether all that is done with an appended element's number is to see that it has one. */
  private boolean isOnlyChecked(Value value) {
    return !yielded.contains(value)
        && users.getOrDefault(value, List.of()).stream()
            .allMatch(
                user ->
                    user.op() instanceof Op.Check
                        ? user.operands().lastIndexOf(value) == 0
                        : user.op() == Op.Compare.LESS
                            && user.operand(0).is(Lists.FULL)
                            && isOnlyChecked(user.result()));
  }

  private void hinder(FieldOp.Place place, String reason) {
    hindrances.putIfAbsent(place.tree().id(), new Hindrance(place.site(), reason));
  }

  /** Where the program first changes a tree. */
  FieldOp.Place firstChange(TreeRef tree) {
    return all().stream()
        .filter(use -> use.changes && use.tree() == tree.id())
        .findFirst()
        .orElseThrow()
        .place();
  }

  public Collection<Use> all() {
    return uses.values();
  }

  public List<Use> changes() {
    return all().stream().filter(Use::changes).toList();
  }

  /** The use that stands for an operation that only reads. */
  Use ofQuery(Instruction instruction, FieldOp.CellOp op) {
    var use = new Use(instruction, TreeRows.position(op.place().node()), false, true);
    return Objects.requireNonNull(uses.get(key(use)));
  }

  /** What keeps several processes from changing the same rows of some trees, if anything does. */
  public @Nullable Hindrance hindrance(BitSet trees) {
    return inArrays != null
        ? inArrays
        : trees.stream()
            .mapToObj(hindrances::get)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
  }

  /** Whether an iteration may see what it has itself changed in a tree. */
  boolean readsBack(TreeRef tree) {
    return readBack.contains(tree);
  }

  /** Whether one iteration can run an instruction several times. */
  boolean repeats(Instruction instruction) {
    for (Instruction outer = instruction; (outer = effects.indices().parent(outer)) != null; ) {
      if (outer.op() == Op.Control.LOOP) {
        return true;
      }
    }
    return false;
  }

  /** Whether it may run out of memory, or never end and be interrupted. */
  public boolean mayFailUnchecked() {
    return mayFail;
  }

  public boolean reports() {
    return effects.reports();
  }
}
