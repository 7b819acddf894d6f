package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.Counter;
import dev.weft.internal.analysis.Dependence;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Proviso;
import dev.weft.internal.analysis.ReadModifyWrite;
import dev.weft.internal.analysis.UpdateFinder;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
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
 * Makes each plain update of a place that iterations may share into the atomic that it means, so
 * that no update is lost. It needs a program without dead code.
 *
 * <pre>
 * h[k] = h[k] + 1                =>  add h[k], 1
 * out[n[0]++] = i                =>  out[getAndAdd n[0], 1] = i
 * out[n[0]] = i; n[0]++          =>  the same
 * if (v &lt; low[0]) low[0] = v     =>  the same, by compare-and-set until that succeeds
 * x[i * n + j] += v              =>  if (j has at most n values) as it was, else add
 * </pre>
 *
 * <p>An iteration that has a place to itself leaves the same bits there as before. An update whose
 * old value has another use is left alone, unless it counts.
 */
public final class AtomicUpdates extends Rewriter {
  /** An update, and the condition on which no other iteration can meet it. */
  private record Shared(ReadModifyWrite update, Value isPrivate) {}

  private record Counting(Counter counter, Value isPrivate) {}

  private final Map<Instruction, Counting> counters = new HashMap<>();
  private final Program program;
  private final IndexAnalysis indices;
  private final Effects effects;
  private final boolean forDerivation;
  private boolean forPhase;
  private final Set<Value> updated = new HashSet<>();
  private final Map<Instruction, List<Shared>> shared = new HashMap<>();

  /**
   * Where the updates are taken to be private if some launch could make them so, the condition for
   * that.
   */
  private @Nullable Value assumed;

  /**
   * A function that is right for the launches whose arguments meet a condition, and whose arrays
   * are distinct.
   */
  public record Speculated(Function function, Value condition) {}

  private AtomicUpdates(Program lifted, boolean forDerivation) {
    super(new Builder());
    program =
        lifted.space() instanceof Program.Once
            ? lifted
            : StoreMerging.run(BranchMerging.run(lifted));
    this.forDerivation = forDerivation;
    effects = new Effects(program);
    indices = effects.indices();
  }

  public static Function run(Program program) {
    return new AtomicUpdates(program, false).run();
  }

  /**
   * As {@link #run}, but it makes only the operations that have derivatives, and chooses no way at
   * run time. If iterations meet at any other update, a tape's audit says so.
   */
  public static Function runForDerivation(Program program) {
    return new AtomicUpdates(program, true).run();
  }

  /**
   * Those of some stores that it would leave plain, each with the condition on which no other
   * iteration changes its place.
   */
  public static Map<Access, Value> leftPlain(Program program, Predicate<Access> wanted) {
    var pass = new AtomicUpdates(program, false);
    var dependence = new Dependence(new Builder(), pass.program, pass.indices);
    var _ = pass.run();
    Map<Access, Value> plain = new LinkedHashMap<>();
    pass.program
        .iteration()
        .body()
        .forEachNested(
            each -> {
              if (Access.of(each) instanceof Access store
                  && store.isStore()
                  && wanted.test(store)
                  && !pass.shared.containsKey(each)
                  && !pass.counters.containsKey(each)) {
                plain.put(
                    store, pass.effects.changesArePrivate(dependence, store.members().getFirst()));
              }
            });
    return plain;
  }

  /** As {@link #run}, for an outlined phase, which may run many times in its launch. */
  public static Function runForPhase(Program phase) {
    var pass = new AtomicUpdates(phase, false);
    pass.forPhase = true;
    return pass.run();
  }

  /**
   * As {@link #run}, but it leaves the choices that depend on a launch's arguments to the caller.
   */
  public static Speculated speculate(Program program) {
    var pass = new AtomicUpdates(program, false);
    pass.assumed = Value.TRUE;
    Function function = pass.run();
    return new Speculated(function, pass.assumed);
  }

  private Function run() {
    Region body = program.iteration().body();
    if (body.parameters().isEmpty()) {
      return program.iteration();
    }
    var finder = new UpdateFinder(body, indices);
    var dependence = new Dependence(b, program, indices);
    Map<Access.Member, Value> privacy = new HashMap<>();
    for (Access store : finder.stores()) {
      for (int position = 0; position < store.members().size(); position++) {
        if (!finder.followsRead(store, position)) {
          continue;
        }
        Value isPrivate =
            privacy.computeIfAbsent(
                store.members().get(position),
                member -> effects.changesArePrivate(dependence, member));
        if (isPrivate.is(1)) {
          continue;
        }
        Counter counter = forDerivation ? null : finder.counter(store);
        ReadModifyWrite update =
            counter != null ? null : finder.find(store, position, isPrivate.is(0));
        if (counter == null && (update == null || !converts(update))) {
          continue;
        }
        if (assumed != null && !isPrivate.isConstant()) {
          assumed = b.and(assumed, isPrivate);
        } else if (counter != null) {
          var counting = new Counting(counter, isPrivate);
          counter.olds().forEach(old -> counters.put(old.definition(), counting));
          counters.put(store.instruction(), counting);
        } else if (update != null) {
          updated.addAll(update.olds());
          shared
              .computeIfAbsent(store.instruction(), _ -> new ArrayList<>())
              .add(new Shared(update, forDerivation ? Value.FALSE : isPrivate));
        }
      }
    }
    return shared.isEmpty() && counters.isEmpty() ? program.iteration() : copy(program.iteration());
  }

  /**
   * Builds whether some provisos hold. One that most launches meet is assumed, if that is allowed.
   */
  private Value hold(List<Proviso> provisos) {
    Value all = Value.TRUE;
    for (Proviso proviso : provisos) {
      all =
          assumed != null && proviso instanceof Proviso.DistinctArrays
              ? all
              : b.and(all, proviso.build(b, this::get));
    }
    return all;
  }

  /** Builds one of a counter's reads, or its store. */
  private List<Value> count(Instruction instruction, Counting counting) {
    Counter counter = counting.counter();
    Value atomic = b.and(b.not(counting.isPrivate()), hold(counter.provisos()));
    return b.choose(
        atomic,
        () -> {
          if (!instruction.equals(counter.firstRead())) {
            return instruction.results().isEmpty()
                ? List.of()
                : List.of(get(counter.olds().getFirst()));
          }
          var place =
              new AtomicPlace(
                  b,
                  counter.store(),
                  0,
                  get(Objects.requireNonNull(Access.of(instruction)).address()));
          return List.of(place.update(Op.Binary.ADD, counter.step().build(b, this::get)));
        },
        () -> super.rewrite(instruction));
  }

  private boolean converts(ReadModifyWrite update) {
    Fold fold = Fold.of(update, indices);
    if (forDerivation
        && !update.provisos().isEmpty()
        && update.member() instanceof Access.OfField) {
      return false;
    } else if (update.changesNothing()) {
      return !forDerivation || update.member() instanceof Access.OfField;
    } else if (update.escapes() && !counts(update, fold)) {
      return false;
    }
    return !forDerivation
        || (fold != null
            && update.member() instanceof Access.OfField
            && (fold.how() == Op.Binary.ADD || isOnlyUse(update)));
  }

  /** Whether each iteration takes a number from a counter, as an atomic add would give it. */
  private static boolean counts(ReadModifyWrite update, @Nullable Fold fold) {
    Region region = update.store().instruction().region();
    return fold != null
        && fold.how() == Op.Binary.ADD
        && !update.value().scalar().isFloat()
        && update.olds().stream().allMatch(old -> old.region() == region)
        && update.slice().stream().allMatch(step -> step.region() == region);
  }

  /** A tape takes an atomic minimum or maximum only of a field that has no other use. */
  private boolean isOnlyUse(ReadModifyWrite update) {
    return effects.accesses(update.member()).size() == update.olds().size() + 1;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (counters.get(instruction) instanceof Counting counting) {
      return count(instruction, counting);
    }
    List<Shared> updates = shared.get(instruction);
    if (instruction.results().stream().anyMatch(updated::contains)) {
      // The read is now a part of the update, and no access of its own that could race.
      var _ = b.locate(Instruction.NOWHERE);
    }
    if (updates == null) {
      return super.rewrite(instruction);
    }
    List<Value> olds =
        b.choose(
            b.or(
                updates.stream().map(Shared::isPrivate).reduce(Value.TRUE, b::and),
                b.not(
                    hold(
                        updates.stream()
                            .flatMap(each -> each.update().provisos().stream())
                            .distinct()
                            .toList()))),
            () -> {
              var _ = super.rewrite(instruction);
              return escaping(updates).stream().map(u -> get(u.olds().iterator().next())).toList();
            },
            () -> atomically(updates.stream().map(Shared::update).toList()));
    List<ReadModifyWrite> escaping = escaping(updates);
    for (int c = 0; c < escaping.size(); c++) {
      Value old = olds.get(c);
      escaping.get(c).olds().forEach(read -> bind(read, old));
    }
    escaping.forEach(c -> c.slice().forEach(step -> bind(step.results(), super.rewrite(step))));
    return List.of();
  }

  private static List<ReadModifyWrite> escaping(List<Shared> updates) {
    return updates.stream().map(Shared::update).filter(ReadModifyWrite::escapes).toList();
  }

  /** Builds a store, some of whose values are updates. Gives the old values that escape. */
  private List<Value> atomically(List<ReadModifyWrite> updates) {
    Access store = updates.getFirst().store();
    List<Integer> plain =
        new ArrayList<>(IntStream.range(0, store.members().size()).boxed().toList());
    List<Value> olds = new ArrayList<>();
    for (ReadModifyWrite update : updates) {
      plain.removeIf(position -> position == update.position());
      var place = new AtomicPlace(b, store, update.position(), get(store.address()));
      Fold fold = Fold.of(update, indices);
      if (update.changesNothing()) {
        continue;
      }
      if (fold == null || !place.has(fold.how())) {
        new Retry(b, this, indices, update, place).build();
      } else if (update.escapes()) {
        olds.add(place.update(fold.how(), fold.terms(b, this::get).getFirst()));
      } else {
        boolean reorders = fold.how() == Op.Binary.ADD && mayReorder(update, fold);
        for (Value term : fold.terms(b, this::get)) {
          if (reorders) {
            place.add(term);
          } else {
            var _ = place.update(fold.how(), term);
          }
        }
      }
    }
    if (store.instruction().op() instanceof FieldOp.Write write) {
      List<Value> operands = get(store.address());
      plain.forEach(position -> operands.add(get(store.values().get(position))));
      if (!plain.isEmpty()) {
        List<Slot> slots = plain.stream().map(write.slots()::get).toList();
        var _ = b.emit(new FieldOp.Write(write.place(), slots, write.atomic()), operands);
      } else if (updates.stream().allMatch(ReadModifyWrite::changesNothing)) {
        var _ = b.emit(new FieldOp.Activate(write.place()), operands);
      }
    }
    return olds;
  }

  /**
   * Whether an add may be gathered elsewhere first, as a field's own may. That would change the sum
   * of several floats in a cell that, as only the data show, one iteration has to itself.
   */
  private boolean mayReorder(ReadModifyWrite update, Fold fold) {
    Access store = update.store();
    boolean once =
        !forPhase
            && fold.count() == 1
            && effects.accesses(update.member()).stream().filter(each -> !each.isRead()).count()
                == 1
            && !isInLoop(store.instruction());
    return forDerivation
        || once
        || !update.value().scalar().isFloat()
        || store.array() != null
        || effects.ignoreAnAxis(store.address());
  }

  private boolean isInLoop(Instruction instruction) {
    Instruction parent = indices.parent(instruction);
    return parent != null && (parent.op() == Op.Control.LOOP || isInLoop(parent));
  }
}
