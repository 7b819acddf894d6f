package dev.weft.internal.analysis;

import dev.weft.internal.analysis.HeldReads.Candidate;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link ReadModifyWrite}s of a program. It first pairs each store with the reads of its
 * place that still hold there, and follows what those reads serve only when it is asked to.
 */
public final class UpdateFinder {
  private final Region body;
  private final IndexAnalysis indices;

  private final HeldReads reads;
  private @Nullable Map<Value, List<Instruction>> users;

  public UpdateFinder(Region body, IndexAnalysis indices) {
    this.body = body;
    this.indices = indices;
    reads = new HeldReads(body, indices);
  }

  /** The stores that may follow a read of their place. */
  public List<Access> stores() {
    return reads.stores().stream().map(each -> Objects.requireNonNull(Access.of(each))).toList();
  }

  /**
   * Whether one value of one of the {@link #stores} could be an update, which is quicker to tell
   * than whether it is.
   */
  public boolean followsRead(Access store, int position) {
    return !reads.candidates(store, position).isEmpty();
  }

  /**
   * One value of one of the {@link #stores} as an update. It is null if it is none, or if what was
   * read has another use before the store.
   *
   * @param ofOtherArrays whether it may be computed from another array, in case that is the same
   *     one
   */
  public @Nullable ReadModifyWrite find(Access store, int position, boolean ofOtherArrays) {
    List<Candidate> all = reads.candidates(store, position);
    ReadModifyWrite own = find(store, position, all.stream().filter(Candidate::sameArray).toList());
    if (own != null || !ofOtherArrays) {
      return own;
    }
    return all.stream()
        .filter(other -> !other.sameArray())
        .map(other -> find(store, position, List.of(other)))
        .filter(
            update ->
                update != null
                    && update.isArithmetic()
                    && !update.changesNothing()
                    && !update.escapes())
        .findFirst()
        .orElse(null);
  }

  private @Nullable ReadModifyWrite find(Access store, int position, List<Candidate> read) {
    Value value = store.values().get(position);
    List<Candidate> feeding = new ArrayList<>();
    List<Candidate> deciding = new ArrayList<>();
    for (Candidate each : read) {
      if (each.old().equals(value)) {
        return new ReadModifyWrite(
            store, position, Set.of(value), Set.of(), List.of(), List.of(), false, each.provisos());
      }
      var alone = new Slice(store, position, List.of(each));
      if (alone.dependent.contains(value)) {
        feeding.add(each);
      }
      if (alone.dependent.contains(value) || !alone.guards.isEmpty()) {
        deciding.add(each);
      }
    }
    ReadModifyWrite whole = new Slice(store, position, deciding).update();
    return whole != null || feeding.equals(deciding)
        ? whole
        : new Slice(store, position, feeding).update();
  }

  /**
   * One of the {@link #stores} as the step of a counter whose value has been used since it was
   * read; or null.
   */
  public @Nullable Counter counter(Access store) {
    Instruction own = store.instruction();
    Value value = store.values().getFirst();
    if (store.members().size() > 1
        || value.scalar().isFloat()
        || value.scalar().bits() < 32
        || (store.members().getFirst() instanceof Access.OfField(_, Slot slot)
            && slot.isPacked())) {
      return null;
    }
    List<Value> olds =
        reads.candidates(store, 0).stream()
            .filter(
                each ->
                    each.old().region() == own.region()
                        && Objects.requireNonNull(each.old().definition()).results().size() == 1)
            .filter(Candidate::sameArray)
            .map(Candidate::old)
            .toList();
    Polynomial step = indices.polynomial(value);
    Polynomial counted = step.part(atom -> !olds.contains(atom));
    Polynomial rest = step.minus(counted);
    if (rest.atoms().size() != 1 || !rest.equals(Polynomial.atom(rest.atoms().iterator().next()))) {
      return null;
    }
    Instruction first = Objects.requireNonNull(olds.getFirst().definition());
    Access place = Objects.requireNonNull(Access.of(first));
    List<Instruction> between =
        own.region().instructions().stream()
            .filter(each -> orderOf(each) > orderOf(first) && orderOf(each) < orderOf(own))
            .toList();
    // Whatever else lies between would see the step too early.
    List<@Nullable Proviso> provisos = new ArrayList<>();
    for (Value old : olds) {
      provisos.addAll(
          reads.sameAt(
              Objects.requireNonNull(Access.of(Objects.requireNonNull(old.definition()))), place));
    }
    provisos.addAll(reads.sameAt(store, place));
    Consumer<Instruction> keepApart =
        each -> {
          Access other = Access.of(each);
          if (each.op() instanceof FieldOp.Deactivate) {
            provisos.add(null);
          } else if (other != null
              && other.members().containsAll(store.members())
              && each.results().stream().noneMatch(olds::contains)
              && !reads.isElsewhere(other, place)) {
            provisos.add(reads.apart(other, place, first));
          }
        };
    between.forEach(
        each -> {
          keepApart.accept(each);
          each.regions().forEach(region -> region.forEachNested(keepApart));
        });
    boolean used = olds.size() > 1 || find(store, 0, false) == null;
    return used && !provisos.contains(null) && reads.isVisible(List.copyOf(counted.atoms()), first)
        ? new Counter(
            store,
            olds,
            counted,
            provisos.stream().map(Objects::requireNonNull).distinct().toList())
        : null;
  }

  /** The instructions that take a value, or whose regions yield it. */
  private List<Instruction> usersOf(Value value) {
    if (users == null) {
      Map<Value, List<Instruction>> all = new HashMap<>();
      body.forEachNested(
          instruction -> {
            Set<Value> taken = new HashSet<>(instruction.operands());
            instruction.regions().forEach(region -> taken.addAll(region.yields()));
            taken.forEach(
                each -> all.computeIfAbsent(each, _ -> new ArrayList<>()).add(instruction));
          });
      users = all;
    }
    return users.getOrDefault(value, List.of());
  }

  private int orderOf(Instruction instruction) {
    return reads.orderOf(instruction);
  }

  /** What depends on some reads, up to a store. */
  private final class Slice {
    final Set<Value> dependent = new HashSet<>();
    final Set<Instruction> guards = new HashSet<>();
    private final Access store;
    private final int position;
    private final List<Value> olds;
    private final List<Proviso> provisos;
    private final Set<Instruction> enclosing = new HashSet<>();
    private final Set<Region> regions = new HashSet<>();
    private final Set<Instruction> steps = new HashSet<>();
    private boolean escapes;

    Slice(Access store, int position, List<Candidate> read) {
      this.store = store;
      this.position = position;
      olds = read.stream().map(Candidate::old).toList();
      provisos = read.stream().flatMap(each -> each.provisos().stream()).distinct().toList();
      for (Instruction at = store.instruction(); at != null; at = indices.parent(at)) {
        enclosing.add(at);
        regions.add(at.region());
      }
      Deque<Value> pending = new ArrayDeque<>(olds);
      while (!pending.isEmpty()) {
        Value value = pending.pop();
        if (dependent.add(value)) {
          usersOf(value).forEach(user -> pending.addAll(follow(value, user)));
        }
      }
    }

    /** Notes one use of a dependent value, and gives the values that depend on it in turn. */
    private List<Value> follow(Value value, Instruction user) {
      if (user == store.instruction()) {
        return List.of();
      } else if (enclosing.contains(user)) {
        boolean decides = user.op() == Op.Control.IF && user.operand(0).equals(value);
        escapes |= !decides || !user.results().isEmpty();
        if (decides) {
          guards.add(user);
        }
        return List.of();
      }
      Instruction step = user;
      while (!regions.contains(step.region())) {
        step = Objects.requireNonNull(indices.parent(step));
      }
      if (step.op() == Op.Control.IF && enclosing.contains(step)) {
        // It is in the other arm, which does not run if the store does.
        return List.of();
      } else if (enclosing.contains(step) || orderOf(step) > orderOf(store.instruction())) {
        escapes = true;
        return List.of();
      }
      steps.add(step);
      return step.results();
    }

    @Nullable ReadModifyWrite update() {
      Instruction own = store.instruction();
      boolean storesElsewhere =
          IntStream.range(0, own.operands().size())
              .anyMatch(
                  o ->
                      o != store.address().size() + position && dependent.contains(own.operand(o)));
      if (olds.isEmpty()
          || storesElsewhere
          || !steps.stream().allMatch(this::canRepeat)
          || !guards.stream().allMatch(this::onlyStores)) {
        return null;
      }
      return new ReadModifyWrite(
          store,
          position,
          Set.copyOf(olds),
          dependent,
          inOrder(steps),
          inOrder(guards),
          escapes,
          provisos);
    }

    private boolean canRepeat(Instruction step) {
      boolean undisturbed = orderOf(step) > reads.previousEffect(store.instruction());
      Predicate<Instruction> differs =
          each -> HeldReads.hasEffect(each) || (!undisturbed && readsMemory(each.op()));
      return !differs.test(step) && step.regions().stream().noneMatch(r -> r.contains(differs));
    }

    private static boolean readsMemory(Op op) {
      return (op instanceof FieldOp && !HeldReads.isOnStack(op)) || op instanceof Op.Memory;
    }

    /**
     * Beside the store, its arm may raise flags: whoever gets in before this iteration would raise
     * them too.
     */
    private boolean onlyStores(Instruction guard) {
      return store.members().size() == 1
          && guard.regions().stream()
              .noneMatch(
                  arm ->
                      arm.contains(
                          i ->
                              i != store.instruction()
                                  && HeldReads.hasEffect(i)
                                  && !(regions.contains(arm) && isFlag(i))));
    }

    private boolean isFlag(Instruction instruction) {
      Access flag = Access.of(instruction);
      return flag != null && flag.isStore() && indices.areInvariant(flag.values());
    }

    private List<Instruction> inOrder(Set<Instruction> some) {
      return some.stream().sorted(Comparator.comparingInt(UpdateFinder.this::orderOf)).toList();
    }
  }
}
