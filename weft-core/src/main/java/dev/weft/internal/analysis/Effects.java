package dev.weft.internal.analysis;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a whole launch does to each piece of storage. */
public final class Effects {
  /** Comparing more accesses of a slot with its adds would take too long. */
  private static final int MOST_PAIRS = 1 << 12;

  private final Program program;
  private final IndexAnalysis indices;
  private final Map<Access.Member, List<Access>> accesses = new HashMap<>();
  private final Map<Slot, List<Instruction>> touching = new LinkedHashMap<>();
  private final Map<Slot, List<Instruction>> writers = new HashMap<>();
  private final Map<Slot, Boolean> owned = new HashMap<>();
  private final Map<Slot, Boolean> deferrable = new HashMap<>();

  private final Set<String> writtenSpaces = new HashSet<>();
  private final Set<Value> writtenRoots = new HashSet<>();
  private final Set<TreeRef> trees = new LinkedHashSet<>();
  private final Set<TreeRef> wrapped = new HashSet<>();
  private final Set<TreeRef> written = new HashSet<>();
  private final Set<TreeRef> activated = new HashSet<>();
  private final Set<TreeRef> deactivated = new HashSet<>();
  private final Set<TreeRef> queried = new HashSet<>();

  /** One place of each wrapped tree that the launch changes. */
  private final Map<TreeRef, FieldOp.Place> changedWraps = new LinkedHashMap<>();

  /** Whether there are atomics on captured arrays, which do not say which arrays those are. */
  private boolean updatesArrays;

  private boolean reports;

  private @Nullable List<Effects> phases;
  private @Nullable Dependence anyLaunch;
  private @Nullable List<Uniformity> alongAxes;

  public Effects(Program program) {
    this.program = program;
    indices = new IndexAnalysis(program.iteration().body());
    if (program.space() instanceof Program.Cells(TreeRef tree, _)) {
      trees.add(tree);
    }
    program.iteration().body().forEachNested(this::note);
  }

  public IndexAnalysis indices() {
    return indices;
  }

  /** The slots that it names, in the order that it first does. */
  public Set<Slot> slots() {
    return touching.keySet();
  }

  /** The operations that name a slot. */
  public List<Instruction> touching(Slot slot) {
    return touching.getOrDefault(slot, List.of());
  }

  /** Whether it may change any value in a tree, or which cells are active. */
  public boolean changes(TreeRef tree) {
    return written.contains(tree) || deactivates(tree);
  }

  /** Whether it hands anything to the host while it runs, as printing does. */
  public boolean reports() {
    return reports;
  }

  /** The trees that it loops over or whose cells it touches, in order. */
  public Set<TreeRef> trees() {
    return trees;
  }

  private void note(Instruction instruction) {
    Access access = Access.of(instruction);
    if (access != null) {
      access
          .members()
          .forEach(m -> accesses.computeIfAbsent(m, _ -> new ArrayList<>()).add(access));
    }
    reports |= instruction.op() instanceof Op.Report;
    updatesArrays |=
        instruction.op() instanceof Op.Atomic
            || instruction.op() instanceof Op.AddTo
            || instruction.op() instanceof Op.CompareAndSet;
    if (instruction.op() instanceof Op.Memory && !(instruction.op() instanceof Op.Load)) {
      writtenRoots.add(Access.root(instruction.operand(0)));
    }
    if (instruction.op() instanceof Op.Store store) {
      writtenSpaces.add(store.space());
    }
    if (!(instruction.op() instanceof CellOp op)) {
      return;
    }
    TreeRef tree = op.place().tree();
    trees.add(tree);
    op.slots()
        .forEach(slot -> touching.computeIfAbsent(slot, _ -> new ArrayList<>()).add(instruction));
    if (tree.isWrapped()) {
      wrapped.add(tree);
    }
    switch (op) {
      case FieldOp.Read _ -> {}
      case FieldOp.IsActive _,
          FieldOp.Length _,
          FieldOp.Table _,
          FieldOp.TableRoom _,
          FieldOp.TableKey _ ->
          queried.add(tree);
      case FieldOp.Deactivate _ -> deactivated.add(tree);
      case FieldOp.Write _,
          FieldOp.Add _,
          FieldOp.Update _,
          FieldOp.Swap _,
          FieldOp.Activate _,
          FieldOp.Append _ -> {
        written.add(tree);
        if (op instanceof FieldOp.Append) {
          queried.add(tree);
        }
        if (tree.isWrapped()) {
          changedWraps.put(tree, op.place());
        }
        op.slots()
            .forEach(
                slot -> writers.computeIfAbsent(slot, _ -> new ArrayList<>()).add(instruction));
        if (!op.place().node().isAlwaysActive() && !isOwnCell(op, instruction.operands())) {
          activated.add(tree);
        }
      }
    }
  }

  /** Whether an operation is on the very cell that the loop is visiting. */
  public boolean isOwnCell(CellOp op, List<Value> operands) {
    List<Value> index = program.iteration().body().parameters();
    return program.space() instanceof Program.Cells(TreeRef tree, NodeLayout node)
        && tree == op.place().tree()
        && isActiveTogether(node, op.place().node())
        && node.kind() != NodeKind.DYNAMIC
        && operands.subList(0, index.size()).equals(index);
  }

  /** Whether an index of one node is active exactly when it is in the other. */
  private static boolean isActiveTogether(NodeLayout a, NodeLayout b) {
    int depth = a.lastSparseDepth();
    return depth >= 0
        && depth == b.lastSparseDepth()
        && a.rank() == b.rank()
        && a.path().subList(0, depth + 1).equals(b.path().subList(0, depth + 1));
  }

  /** Whether a tree may share memory with another, so that nothing is known about its slots. */
  public boolean mayOverlap(TreeRef tree) {
    return tree.isWrapped() && wrapsSeveral() && !program.arrays().areDistinct();
  }

  public boolean wrapsSeveral() {
    return wrapped.size() > 1;
  }

  public boolean deactivates(TreeRef tree) {
    return deactivated.contains(tree);
  }

  /** Whether every link, mask and length of a tree stays as it is. */
  public boolean keepsActivity(TreeRef tree) {
    return !activated.contains(tree) && !deactivates(tree);
  }

  /** Whether what a slot reads stays the same throughout the launch. */
  public boolean isConstant(TreeRef tree, Slot slot) {
    return !writers.containsKey(slot) && !deactivates(tree) && !mayOverlap(tree);
  }

  /** Whether that holds for every slot of a tree, and for its activity. */
  public boolean isConstant(TreeRef tree) {
    return !written.contains(tree) && keepsActivity(tree) && !mayOverlap(tree);
  }

  /** The operations that change a slot. */
  public List<Instruction> writers(Slot slot) {
    return writers.getOrDefault(slot, List.of());
  }

  /** Whether the launch may change what a load from an array, or from other plain memory, reads. */
  public boolean isWritten(Op.Load load, Value base) {
    Value root = Access.root(base);
    Program.Arrays arrays = program.arrays();
    boolean untouched =
        arrays.isDistinct(root)
            && writtenRoots.stream()
                .allMatch(other -> arrays.isDistinct(other) && !other.equals(root));
    return !untouched && (updatesArrays || writtenSpaces.contains(load.space()));
  }

  /** Whether it changes any memory outside its trees. */
  public boolean writesArrays() {
    return !writtenRoots.isEmpty();
  }

  /** The accesses to a member, in order. */
  public List<Access> accesses(Access.Member member) {
    return accesses.getOrDefault(member, List.of());
  }

  /** Builds whether no two iterations change a member in the same place. */
  public Value changesArePrivate(Dependence dependence, Access.Member member) {
    Value apart =
        dependence.arePrivate(accesses(member).stream().filter(a -> !a.isRead()).toList());
    FieldOp.Place own =
        member instanceof Access.OfField(TreeRef tree, _) ? changedWraps.get(tree) : null;
    return own == null ? apart : dependence.andDisjoint(apart, own, changedWraps.values());
  }

  /** Whether some accesses to one member are private in every launch. */
  public boolean areAlwaysPrivate(List<Access> some) {
    return anyLaunch().arePrivate(some).is(1);
  }

  /** Whether different iterations meet through two accesses in no launch. */
  boolean areAlwaysApart(Access one, Access other) {
    return anyLaunch().areApart(one, other).is(1);
  }

  private Dependence anyLaunch() {
    anyLaunch = anyLaunch != null ? anyLaunch : new Dependence(new Builder(), program, indices);
    return anyLaunch;
  }

  /** Whether some values stay the same along an axis of the launch, whatever the data. */
  public boolean ignoreAnAxis(List<Value> values) {
    Region body = program.iteration().body();
    if (alongAxes == null) {
      alongAxes =
          body.parameters().stream()
              .map(axis -> new Uniformity(body, List.of(axis), Uniformity.VARYING))
              .toList();
    }
    return alongAxes.stream().anyMatch(along -> along.areUniform(values));
  }

  /**
   * Whether a slot has only plain writes and adds, and no two iterations, of the launch or of one
   * phase, change one cell of it.
   */
  public boolean isOwned(TreeRef tree, Slot slot) {
    return owned.computeIfAbsent(slot, _ -> separates(tree, slot));
  }

  private boolean separates(TreeRef tree, Slot slot) {
    if (program.space() instanceof Program.Once) {
      return true;
    }
    List<Access> changes =
        accesses(new Access.OfField(tree, slot)).stream().filter(a -> !a.isRead()).toList();
    return !changes.isEmpty()
        && !mayOverlap(tree)
        && changes.stream().noneMatch(Access::isAtomic)
        && areAlwaysPrivate(changes)
        && phases().stream()
            .allMatch(phase -> phase.writers(slot).isEmpty() || phase.isOwned(tree, slot));
  }

  /** What each phase does, as a launch of its own. */
  private List<Effects> phases() {
    if (phases == null) {
      phases =
          Phase.in(program.iteration().body()).stream()
              .map(phase -> new Effects(new OutlinedPhase(program, phase).program()))
              .toList();
    }
    return phases;
  }

  /**
   * Whether an add can be a read and a write, since its iteration owns every slot that it changes.
   */
  public boolean isOwned(FieldOp.Add add) {
    return program.cheapest().allows(AddStrategy.PLAIN)
        && add.how() == Op.Binary.ADD
        && add.slots().stream().allMatch(slot -> isOwned(add.place().tree(), slot))
        && !(program.exact()
            && canDefer(add)
            && add.slots().stream().anyMatch(this::takesSeveralFloats));
  }

  private boolean takesSeveralFloats(Slot slot) {
    List<Instruction> adds = writers(slot).stream().filter(Effects::isAdd).toList();
    return slot.scalar().isFloat() && (adds.size() > 1 || outermostLoop(adds.getFirst()) != null);
  }

  private static boolean isAdd(Instruction instruction) {
    return instruction.op() instanceof FieldOp.Add;
  }

  private @Nullable Instruction outermostLoop(Instruction instruction) {
    Instruction loop = null;
    for (Instruction outer = instruction; (outer = indices.parent(outer)) != null; ) {
      loop = outer.op() == Op.Control.LOOP ? outer : loop;
    }
    return loop;
  }

  public boolean hasOwnedAdd() {
    return program
        .iteration()
        .body()
        .contains(instruction -> instruction.op() instanceof FieldOp.Add add && isOwned(add));
  }

  /**
   * Whether nothing in the launch can tell when an add happens, so that it may be gathered
   * elsewhere.
   */
  public boolean canDefer(FieldOp.Add add) {
    return canDeferValues(add)
        && (add.place().node().isAlwaysActive() || !queried.contains(add.place().tree()));
  }

  /** The same, provided that it activates its cell at once. */
  public boolean canDeferValues(FieldOp.Add add) {
    TreeRef tree = add.place().tree();
    if (!(program.exact() || program.cheapest().allows(AddStrategy.TABLE))
        || mayOverlap(tree)
        || (deactivates(tree) && !add.place().node().isAlwaysActive())) {
      return false;
    }
    return add.slots().stream()
        .allMatch(slot -> deferrable.computeIfAbsent(slot, _ -> canDefer(slot, new HashSet<>())));
  }

  /** One add covers several slots, so whatever keeps one from being deferred keeps them all. */
  private boolean canDefer(Slot slot, Set<Slot> seen) {
    if (!seen.add(slot)) {
      return true;
    }
    List<Instruction> all = touching(slot);
    List<Instruction> adds = all.stream().filter(Effects::isAdd).toList();
    if ((long) adds.size() * (all.size() - adds.size()) > MOST_PAIRS) {
      return false;
    }
    for (Instruction other : all) {
      if (!isAdd(other)
          && (Objects.requireNonNull(Access.of(other)).isAtomic()
              || adds.stream()
                  .anyMatch(add -> maySee(other, add, all.indexOf(add) < all.indexOf(other))))) {
        return false;
      }
    }
    return adds.stream()
        .flatMap(add -> ((CellOp) add.op()).slots().stream())
        .distinct()
        .allMatch(other -> canDefer(other, seen));
  }

  /**
   * Whether an iteration may read or write a cell after it has added to it. It need not see others'
   * adds.
   */
  private boolean maySee(Instruction access, Instruction add, boolean isLater) {
    Instruction loop = outermostLoop(add);
    boolean shareLoop = loop != null && loop.equals(outermostLoop(access));
    return (isLater || shareLoop)
        && IntStream.range(0, ((CellOp) add.op()).place().node().rank())
            .noneMatch(
                axis -> {
                  Polynomial distance = indices.difference(access.operand(axis), add.operand(axis));
                  return distance.isConstant()
                      && !distance.is(0)
                      && (!shareLoop || indices.isInvariant(add.operand(axis)));
                });
  }

  /** Whether floats may reach a place that iterations share in whatever order threads get there. */
  public boolean addsInAnyOrder() {
    return touching.entrySet().stream()
        .anyMatch(
            uses ->
                uses.getKey().scalar().isFloat()
                    && uses.getValue().stream()
                        .anyMatch(use -> addsInAnyOrder(uses.getKey(), use.op())));
  }

  private boolean addsInAnyOrder(Slot slot, Op op) {
    boolean direct =
        op instanceof FieldOp.Add add
            ? !canDefer(add)
            : op instanceof FieldOp.Update update && update.how() == Combiner.ADD;
    return direct && !isOwned(((CellOp) op).place().tree(), slot);
  }

  /** Whether an add can be summed in a register: it can wait, and all iterations share its cell. */
  public boolean canAccumulate(Instruction instruction) {
    return instruction.op() instanceof FieldOp.Add add
        && program.cheapest().allows(AddStrategy.REGISTER)
        && canDefer(add)
        && indices.areInvariant(instruction.operands().subList(0, add.place().node().rank()));
  }
}
