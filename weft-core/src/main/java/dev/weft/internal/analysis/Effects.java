package dev.weft.internal.analysis;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a whole launch does to each piece of storage. */
public final class Effects {
  private final Program program;
  private final IndexAnalysis indices;
  private final Map<Access.Member, List<Access>> accesses = new HashMap<>();
  private final Map<Slot, List<Instruction>> touching = new LinkedHashMap<>();
  private final Map<Slot, List<Instruction>> writers = new HashMap<>();
  private final Map<Slot, Boolean> owned = new HashMap<>();
  private final Map<Slot, Boolean> onlyAdded = new HashMap<>();
  private final Set<Slot> read = new HashSet<>();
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
      case FieldOp.Read _ -> read.addAll(op.slots());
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
    return tree.isWrapped() && wrapped.size() > 1;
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

  /** Whether a slot has only plain writes and adds, and no two iterations change one cell of it. */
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
        && areAlwaysPrivate(changes);
  }

  /** Whether an add needs no atomic, since its iteration owns every slot that it changes. */
  public boolean isOwned(FieldOp.Add add) {
    return program.cheapest().allows(AddStrategy.PLAIN)
        && add.slots().stream().allMatch(slot -> isOwned(add.place().tree(), slot));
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
    TreeRef tree = add.place().tree();
    NodeLayout node = add.place().node();
    boolean activityIsSeen =
        !node.isAlwaysActive() && (queried.contains(tree) || deactivates(tree));
    if (!program.cheapest().allows(AddStrategy.COPIES)
        || mayOverlap(tree)
        || activityIsSeen
        || node.kind() == NodeKind.DYNAMIC) {
      return false;
    }
    return add.slots().stream()
        .allMatch(slot -> onlyAdded.computeIfAbsent(slot, _ -> isOnlyAdded(slot, new HashSet<>())));
  }

  /** One add covers several slots, so whatever keeps one from being deferred keeps them all. */
  private boolean isOnlyAdded(Slot slot, Set<Slot> seen) {
    if (!seen.add(slot)) {
      return true;
    }
    Set<List<Slot>> groups = new HashSet<>();
    for (Instruction writer : writers(slot)) {
      if (!(writer.op() instanceof FieldOp.Add add)) {
        return false;
      }
      groups.add(add.slots());
    }
    return !read.contains(slot)
        && groups.stream().flatMap(List::stream).allMatch(other -> isOnlyAdded(other, seen));
  }

  /** Whether an add can be summed in a register: it can wait, and all iterations share its cell. */
  public boolean canAccumulate(Instruction instruction) {
    return instruction.op() instanceof FieldOp.Add add
        && program.cheapest().allows(AddStrategy.REGISTER)
        && canDefer(add)
        && indices.areInvariant(instruction.operands().subList(0, add.place().node().rank()));
  }
}
