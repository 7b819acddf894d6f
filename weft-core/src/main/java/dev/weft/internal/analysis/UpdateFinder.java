package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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

  /** For each member, the values that have been read at each address since it last changed. */
  private final Map<Access.Member, Map<List<Value>, List<Value>>> held = new HashMap<>();

  private final Map<Instruction, List<List<Value>>> candidates = new LinkedHashMap<>();
  private final Map<Instruction, Integer> order = new HashMap<>();

  /**
   * For each store, the place in the order of the last instruction before it that has an effect.
   */
  private final Map<Instruction, Integer> previousEffect = new HashMap<>();

  private int lastEffect = -1;
  private @Nullable Map<Value, List<Instruction>> users;

  public UpdateFinder(Region body, IndexAnalysis indices) {
    this.body = body;
    this.indices = indices;
    body.forEachNested(this::visit);
  }

  /** The stores that follow a read of their place. */
  public List<Access> stores() {
    return candidates.keySet().stream()
        .map(each -> Objects.requireNonNull(Access.of(each)))
        .toList();
  }

  private void visit(Instruction instruction) {
    order.put(instruction, order.size());
    Access access = Access.of(instruction);
    if (instruction.op() == Op.Control.LOOP) {
      instruction.body().forEachNested(this::forgetChanged);
    } else if (access != null && access.isRead()) {
      for (int m = 0; m < access.members().size(); m++) {
        held.computeIfAbsent(access.members().get(m), _ -> new HashMap<>())
            .computeIfAbsent(access.address(), _ -> new ArrayList<>())
            .add(instruction.results().get(m));
      }
    } else if (access != null && access.isStore()) {
      List<List<Value>> read =
          access.members().stream()
              .map(m -> held.getOrDefault(m, Map.of()).getOrDefault(access.address(), List.of()))
              .toList();
      if (read.stream().anyMatch(values -> !values.isEmpty())) {
        candidates.put(instruction, read);
        previousEffect.put(instruction, lastEffect);
      }
    }
    forgetChanged(instruction);
    lastEffect = hasEffect(instruction) ? order.size() - 1 : lastEffect;
  }

  private void forgetChanged(Instruction instruction) {
    Access access = Access.of(instruction);
    if (instruction.op() instanceof FieldOp.Deactivate) {
      held.keySet().removeIf(member -> member instanceof Access.OfField);
    } else if (access != null && !access.isRead()) {
      if (access.members().getFirst() instanceof Access.OfField(var tree, _) && tree.isWrapped()) {
        held.keySet()
            .removeIf(
                m ->
                    m instanceof Access.OfField(var other, _)
                        && other != tree
                        && other.isWrapped());
      }
      for (Access.Member member : access.members()) {
        held.getOrDefault(member, new HashMap<>())
            .keySet()
            .removeIf(address -> !isElsewhere(address, access));
      }
    }
  }

  /** Whether an address is a constant distance from that of an access. */
  private boolean isElsewhere(List<Value> address, Access access) {
    boolean inArray = access.array() != null;
    for (int c = inArray ? 1 : 0; c < address.size(); c++) {
      Value mine = inArray ? Access.subscript(address.get(c)) : address.get(c);
      Value theirs = inArray ? access.coordinates().getLast() : access.address().get(c);
      Polynomial distance =
          mine.scalar() == theirs.scalar() ? indices.difference(mine, theirs) : null;
      if (distance != null && distance.isConstant() && !distance.is(0)) {
        return true;
      }
    }
    return false;
  }

  /** Whether an instruction itself does more than compute, read or fault. */
  private static boolean hasEffect(Instruction instruction) {
    Op op = instruction.op();
    return !(op.isRemovable()
        || op instanceof Op.Control
        || op instanceof Op.Check
        || op == Op.Signal.POLL
        || (op instanceof Op.Call call && call.idempotent())
        || (op instanceof FieldOp.Read));
  }

  /**
   * One value of one of the {@link #stores} as an update. It is null if it is none, or if what was
   * read has another use before the store.
   */
  public @Nullable ReadModifyWrite find(Access store, int position) {
    List<Value> read = Objects.requireNonNull(candidates.get(store.instruction())).get(position);
    Value value = store.values().get(position);
    if (read.contains(value)) {
      return new ReadModifyWrite(
          store, position, Set.of(value), Set.of(), List.of(), List.of(), false);
    }
    List<Value> feeding = new ArrayList<>();
    List<Value> deciding = new ArrayList<>();
    for (Value old : read) {
      var alone = new Slice(store, position, List.of(old));
      if (alone.dependent.contains(value)) {
        feeding.add(old);
      }
      if (alone.dependent.contains(value) || !alone.guards.isEmpty()) {
        deciding.add(old);
      }
    }
    ReadModifyWrite whole = new Slice(store, position, deciding).update();
    return whole != null || feeding.equals(deciding)
        ? whole
        : new Slice(store, position, feeding).update();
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
    return Objects.requireNonNull(order.get(instruction));
  }

  /** What depends on some reads, up to a store. */
  private final class Slice {
    final Set<Value> dependent = new HashSet<>();
    final Set<Instruction> guards = new HashSet<>();
    private final Access store;
    private final int position;
    private final List<Value> olds;
    private final Set<Instruction> enclosing = new HashSet<>();
    private final Set<Region> regions = new HashSet<>();
    private final Set<Instruction> steps = new HashSet<>();
    private boolean escapes;

    Slice(Access store, int position, List<Value> olds) {
      this.store = store;
      this.position = position;
      this.olds = olds;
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
      if (enclosing.contains(step) || orderOf(step) > orderOf(store.instruction())) {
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
          store, position, Set.copyOf(olds), dependent, inOrder(steps), inOrder(guards), escapes);
    }

    private boolean canRepeat(Instruction step) {
      boolean undisturbed = orderOf(step) > previousEffect.getOrDefault(store.instruction(), 0);
      Predicate<Instruction> differs =
          each -> hasEffect(each) || (!undisturbed && readsMemory(each.op()));
      return !differs.test(step) && step.regions().stream().noneMatch(r -> r.contains(differs));
    }

    private static boolean readsMemory(Op op) {
      return op instanceof FieldOp || op instanceof Op.Memory;
    }

    private boolean onlyStores(Instruction guard) {
      return store.members().size() == 1
          && guard.regions().stream()
              .noneMatch(arm -> arm.contains(i -> i != store.instruction() && hasEffect(i)));
    }

    private List<Instruction> inOrder(Set<Instruction> some) {
      return some.stream().sorted(Comparator.comparingInt(UpdateFinder.this::orderOf)).toList();
    }
  }
}
