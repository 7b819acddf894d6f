package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs each store of a program with the earlier reads that may have been of its place, and may
 * still hold there. What cannot be known of that while compiling is left as {@link Proviso}s.
 */
final class HeldReads {
  /**
   * A read that is further back than so many others of its member, or stores to it, is forgotten.
   */
  private static final int MOST_READS = 256;

  private static final int MOST_STORES = 8;

  /**
   * One value that was read.
   *
   * @param since the stores to its member that have followed, and may have been to its place
   */
  private record Held(Access read, Value value, List<Access> since) {}

  /** A value that was read where a store goes, if some provisos hold. */
  record Candidate(Value old, List<Proviso> provisos, boolean sameArray) {}

  private final IndexAnalysis indices;
  private Map<Access.Member, List<Held>> held = new HashMap<>();
  private final Map<Instruction, List<List<Held>>> beforeStores = new LinkedHashMap<>();
  private final Map<Instruction, Integer> order = new HashMap<>();

  /** For each instruction, the place in the order of the last one before it that has an effect. */
  private final Map<Instruction, Integer> previousEffect = new HashMap<>();

  /** For each read, how often its members had been changed. */
  private final Map<Instruction, Map<Access.Member, Integer>> versions = new HashMap<>();

  private final Map<Access.Member, Integer> changes = new HashMap<>();
  private final Set<Value> writtenArrays = new HashSet<>();
  private int clearings;
  private int lastEffect = -1;

  HeldReads(Region body, IndexAnalysis indices) {
    this.indices = indices;
    visit(body);
  }

  /** The stores that follow a read of one of their members. */
  Set<Instruction> stores() {
    return beforeStores.keySet();
  }

  int orderOf(Instruction instruction) {
    return Objects.requireNonNull(order.get(instruction));
  }

  int previousEffect(Instruction instruction) {
    return Objects.requireNonNull(previousEffect.get(instruction));
  }

  private void visit(Region region) {
    for (Instruction instruction : region.instructions()) {
      order.put(instruction, order.size());
      previousEffect.put(instruction, lastEffect);
      if (instruction.op() == Op.Control.IF) {
        visitArms(instruction);
      } else if (instruction.op() == Op.Control.LOOP) {
        instruction.body().forEachNested(nested -> change(nested, false));
        visit(instruction.body());
      } else {
        instruction.regions().forEach(this::visit);
        note(instruction);
        change(instruction, true);
      }
    }
  }

  /**
   * What one arm does is nothing to the other. After both, a read holds as far as each has left it.
   */
  private void visitArms(Instruction branch) {
    Map<Access.Member, List<Held>> before = new HashMap<>(held);
    visit(branch.body());
    Map<Access.Member, List<Held>> first = held;
    held = new HashMap<>(before);
    visit(branch.regions().get(1));
    Map<Access.Member, List<Held>> second = held;
    held = new HashMap<>();
    for (Access.Member member :
        Stream.concat(first.keySet().stream(), second.keySet().stream()).distinct().toList()) {
      List<Held> one = first.getOrDefault(member, List.of());
      List<Held> other = second.getOrDefault(member, List.of());
      held.put(
          member,
          one.equals(other) ? one : joined(before.getOrDefault(member, List.of()), one, other));
    }
  }

  private static List<Held> joined(List<Held> before, List<Held> first, List<Held> second) {
    Set<Value> earlier = before.stream().map(Held::value).collect(Collectors.toSet());
    Map<Value, List<Held>> byValue = new LinkedHashMap<>();
    Stream.concat(first.stream(), second.stream())
        .forEach(each -> byValue.computeIfAbsent(each.value(), _ -> new ArrayList<>()).add(each));
    return byValue.values().stream()
        .filter(arms -> arms.size() == 2 || !earlier.contains(arms.getFirst().value()))
        .map(
            arms ->
                new Held(
                    arms.getFirst().read(),
                    arms.getFirst().value(),
                    arms.stream().flatMap(arm -> arm.since().stream()).distinct().toList()))
        .toList();
  }

  private void note(Instruction instruction) {
    Access access = Access.of(instruction);
    if (access != null && access.isRead()) {
      Map<Access.Member, Integer> seen = new HashMap<>();
      for (int m = 0; m < access.members().size(); m++) {
        Access.Member member = access.members().get(m);
        seen.put(member, changes.getOrDefault(member, 0) + clearings);
        List<Held> old = held.getOrDefault(member, List.of());
        List<Held> more = new ArrayList<>(old.subList(old.size() < MOST_READS ? 0 : 1, old.size()));
        more.add(new Held(access, instruction.results().get(m), List.of()));
        held.put(member, more);
      }
      versions.put(instruction, seen);
    } else if (access != null && access.isStore()) {
      List<List<Held>> reads =
          access.members().stream().map(m -> held.getOrDefault(m, List.of())).toList();
      if (reads.stream().anyMatch(each -> !each.isEmpty())) {
        beforeStores.put(instruction, reads);
      }
    }
  }

  /**
   * Takes whether the instruction runs once, here, and not in each iteration of a loop that starts
   * here.
   */
  private void change(Instruction instruction, boolean once) {
    lastEffect = hasEffect(instruction) ? order.size() - 1 : lastEffect;
    Access access = Access.of(instruction);
    if (instruction.op() instanceof FieldOp.Deactivate) {
      clearings++;
      held.keySet().removeIf(member -> member instanceof Access.OfField);
    } else if (access != null && !access.isRead()) {
      if (access.members().getFirst() instanceof Access.OfField(var tree, _) && tree.isWrapped()) {
        clearings++;
        held.keySet()
            .removeIf(
                m ->
                    m instanceof Access.OfField(var other, _)
                        && other != tree
                        && other.isWrapped());
      }
      if (access.array() instanceof Value array) {
        writtenArrays.add(array);
      }
      for (Access.Member member : access.members()) {
        changes.merge(member, 1, Integer::sum);
        held.computeIfPresent(
            member,
            (_, reads) -> reads.stream().flatMap(each -> after(each, access, once)).toList());
      }
    }
  }

  private Stream<Held> after(Held read, Access change, boolean once) {
    if (isElsewhere(read.read(), change)) {
      return Stream.of(read);
    }
    boolean testable =
        (once || change.array() != null)
            && read.since().size() < MOST_STORES
            && !read.read().address().equals(change.address());
    return testable
        ? Stream.of(
            new Held(
                read.read(),
                read.value(),
                Stream.concat(read.since().stream(), Stream.of(change)).distinct().toList()))
        : Stream.empty();
  }

  /** Whether two accesses to a member are a constant distance apart. */
  boolean isElsewhere(Access one, Access other) {
    boolean inArray = one.array() != null;
    for (int c = inArray ? 1 : 0; c < one.address().size(); c++) {
      Value mine = inArray ? one.coordinates().getLast() : one.address().get(c);
      Value theirs = inArray ? other.coordinates().getLast() : other.address().get(c);
      Polynomial distance =
          mine.scalar() == theirs.scalar() ? indices.difference(mine, theirs) : null;
      if (distance != null && distance.isConstant() && !distance.is(0)) {
        return true;
      }
    }
    return false;
  }

  /** Whether an instruction itself does more than compute, read or fault. */
  static boolean hasEffect(Instruction instruction) {
    Op op = instruction.op();
    return !(op.isRemovable()
        || op instanceof Op.Control
        || op instanceof Op.Check
        || op == Op.Signal.POLL
        || isOnStack(op)
        || (op instanceof Op.Call call && call.idempotent())
        || op instanceof FieldOp.Read);
  }

  /** Whether an operation is a part of recursive calls, which can be made again. */
  static boolean isOnStack(Op op) {
    return FieldOp.Local.of(op) instanceof FieldOp.Local array && array.stack();
  }

  /** What may have been read at the place of one of a store's values, in order. */
  List<Candidate> candidates(Access store, int position) {
    List<Candidate> found = new ArrayList<>();
    for (Held each : Objects.requireNonNull(beforeStores.get(store.instruction())).get(position)) {
      Access read = each.read();
      Congruence.Match match = compare(read.address(), store.address());
      boolean sameArray = match != Congruence.Match.DIFFERENT;
      if (!sameArray
          && (store.array() == null
              || compare(read.address().subList(1, 2), store.address().subList(1, 2))
                  == Congruence.Match.DIFFERENT)) {
        continue;
      }
      List<@Nullable Proviso> provisos = new ArrayList<>();
      if (match != Congruence.Match.EQUAL) {
        Proviso launch = sameArray ? sameAt(store, read).getFirst() : null;
        provisos.add(
            launch != null || !isVisible(read.address(), store.instruction())
                ? launch
                : new Proviso.Same(read.address(), store.address()));
      }
      each.since().forEach(change -> provisos.add(apart(change, store, store.instruction())));
      if (!provisos.contains(null)) {
        found.add(
            new Candidate(
                each.value(), provisos.stream().map(Objects::requireNonNull).toList(), sameArray));
      }
    }
    return found;
  }

  /**
   * What makes a later access certain to be at the place of an earlier; null among them if nothing
   * does.
   */
  List<@Nullable Proviso> sameAt(Access later, Access earlier) {
    return compare(later.address(), earlier.address()) == Congruence.Match.EQUAL
        ? List.of()
        : Collections.singletonList(
            Congruence.of(later.address(), earlier.address(), indices, this::isUnwrittenArray)
                    == Congruence.Match.EQUAL
                ? new Proviso.DistinctArrays()
                : null);
  }

  /** Whether two loads see the same memory if all arrays are distinct. */
  private boolean isUnwrittenArray(Instruction one, Instruction other) {
    return seeSameMemory(one, other)
        || (one.op() instanceof Op.Load
            && Access.root(one.operand(0)).op() instanceof Op.Argument
            && writtenArrays.stream()
                .allMatch(
                    root ->
                        root.op() instanceof Op.Argument
                            && !root.equals(Access.root(one.operand(0)))));
  }

  private Congruence.Match compare(List<Value> some, List<Value> others) {
    return Congruence.of(some, others, indices, this::seeSameMemory);
  }

  private boolean seeSameMemory(Instruction one, Instruction other) {
    Map<Access.Member, Integer> first = versions.get(one);
    Map<Access.Member, Integer> second = versions.get(other);
    if (one.op() instanceof Op.Load load && load.order() == Op.Order.STABLE) {
      return true;
    }
    if (first == null || second == null) {
      return !isOnStack(one.op()) && previousEffect(one) == previousEffect(other);
    }
    return first.entrySet().stream()
        .allMatch(
            seen -> seen.getValue().equals(second.getOrDefault(seen.getKey(), seen.getValue())));
  }

  /**
   * What shows, at an instruction, that two accesses are to different places; null if nothing can.
   */
  @Nullable Proviso apart(Access one, Access other, Instruction at) {
    Value array = one.array();
    Value otherArray = other.array();
    if (array != null
        && otherArray != null
        && !array.equals(otherArray)
        && array.op() instanceof Op.Argument
        && otherArray.op() instanceof Op.Argument) {
      return new Proviso.DistinctArrays();
    }
    return isVisible(one.address(), at)
            && isVisible(other.address(), at)
            && compare(one.address(), other.address()) == Congruence.Match.DIFFERENT
        ? new Proviso.Different(one.address(), other.address())
        : null;
  }

  /** Whether values have been computed, and can be used, at an instruction. */
  boolean isVisible(List<Value> values, Instruction at) {
    return values.stream()
        .allMatch(
            value ->
                value.region() == null
                    || (indices.isWithin(at.region(), value.region())
                        && (value.definition() == null
                            || orderOf(value.definition()) < orderOf(at))));
  }
}
