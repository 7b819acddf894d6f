package dev.weft.internal.analysis;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Evaluator;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Size;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a launch in which one iteration certainly reads what another overwrites, as {@code x.set(i,
 * x.get(i - 1))} does.
 *
 * <p>Compiling leaves the pairs of a plain read and a plain store that {@link Dependence} cannot
 * keep apart. Each launch then looks for a <em>witness</em>: two of its iterations, which reach the
 * read and the store at one place. Their indices and branches are evaluated for that launch's
 * arguments, so a red and black sweep is let through, and no launch is refused on suspicion. A race
 * that depends on data has no witness. Each {@link Phase} is searched as a launch of its own, in
 * two of the groups.
 */
public final class CertainRaces {
  /** More pairs than these would make launches slow, and a race rarely hides only in the rest. */
  private static final int MOST_PAIRS = 64;

  /** Where the user's code reads and stores. The read's site is -1 if it has none. */
  public record Race(int readSite, int storeSite) {}

  /**
   * An access as the host can follow it, in the first iteration of each loop round it.
   *
   * @param conditions with the value that each has on the way there
   * @param sure false if there are further conditions, which depend on data
   */
  private record Path(
      Access access, List<Value> place, Map<Value, Boolean> conditions, boolean sure) {}

  private record Pair(Path read, Path store) {}

  /** A phase that may race, and the conditions on which its group gets there. */
  private record Nested(
      OutlinedPhase phase, int site, Map<Value, Boolean> conditions, CertainRaces races) {}

  private final List<Nested> phases = new ArrayList<>();
  private final Set<Integer> unknown;
  private final List<Value> axes;
  private final List<Size> sizes;
  private final IndexAnalysis indices;
  private final Set<Value> used;
  private final List<Pair> pairs = new ArrayList<>();

  /** The loops' parameters that a path depends on, each after those that its first value does. */
  private final Map<Value, Value> firstValues = new LinkedHashMap<>();

  private final Map<Value, Boolean> evaluable = new HashMap<>();
  private final BitSet arguments = new BitSet();
  private long @Nullable [] admitted;

  /** Takes a program whose updates have been made atomic. */
  public CertainRaces(Program program) {
    this(program, Set.of(Abi.RANDOM_KEY));
  }

  /** Takes the arguments that the host cannot know. */
  private CertainRaces(Program program, Set<Integer> unknown) {
    this.unknown = unknown;
    Region body = program.iteration().body();
    var effects = new Effects(program);
    axes = body.parameters();
    sizes = IntStream.range(0, axes.size()).mapToObj(program::size).toList();
    sizes.stream().filter(size -> size.argument() >= 0).forEach(s -> arguments.set(s.argument()));
    indices = effects.indices();
    used = body.used();
    // Which cells of a sparse node are active is data too.
    boolean visitsAll =
        !(program.space() instanceof Program.Cells(_, NodeLayout node)) || node.isAlwaysActive();
    if (!axes.isEmpty()
        && visitsAll
        && sizes.stream().noneMatch(s -> unknown.contains(s.argument()))) {
      Set<List<Object>> seen = new HashSet<>();
      body.forEachNested(instruction -> addPairs(Access.of(instruction), effects, seen));
      Phase.in(body).forEach(phase -> addPhase(program, phase));
    }
  }

  private void addPhase(Program program, Phase phase) {
    Map<Value, Boolean> conditions = new LinkedHashMap<>();
    if (phase.op().site() < 0 || !findConditions(phase.loop(), conditions)) {
      return;
    }
    var outlined = new OutlinedPhase(program, phase);
    Set<Integer> data = new HashSet<>(unknown);
    outlined.inputs().entrySet().stream()
        .filter(input -> !isEvaluable(input.getValue()))
        .forEach(input -> data.add(input.getKey()));
    var races = new CertainRaces(outlined.program(), data);
    if (races.arePossible()) {
      phases.add(new Nested(outlined, phase.op().site(), conditions, races));
      arguments.or(races.arguments.get(0, outlined.firstArgument()));
    }
  }

  private void addPairs(@Nullable Access store, Effects effects, Set<List<Object>> seen) {
    Path writing = store != null && store.isStore() && !store.isAtomic() ? path(store) : null;
    if (store == null || writing == null) {
      return;
    }
    for (int m = 0; m < store.members().size(); m++) {
      Access.Member member = store.members().get(m);
      for (Access read : mayKeep(store, m) ? List.<Access>of() : effects.accesses(member)) {
        if (pairs.size() == MOST_PAIRS || seen.size() > 16 * MOST_PAIRS) {
          return;
        }
        Path reading =
            read.isRead()
                    && !read.isAtomic()
                    && used.contains(
                        read.instruction().results().get(read.members().indexOf(member)))
                ? path(read)
                : null;
        boolean samePlace = read.address().equals(store.address());
        // If iterations that share a place store different values there, they race whenever one
        // does.
        boolean decided = samePlace ? !indices.areInvariant(store.values()) : writing.sure();
        if (reading != null
            && reading.sure()
            && decided
            && reading.place().size() == writing.place().size()
            && seen.add(
                List.of(
                    reading.place(), reading.conditions(), writing.place(), writing.conditions()))
            && !effects.areAlwaysApart(read, store)) {
          pairs.add(new Pair(reading, writing));
        }
      }
    }
  }

  /**
   * Whether a store may well leave one of its members as it was: it is the old value, or a choice
   * between that and another, or the tag that says that an element of an array is not null.
   */
  private static boolean mayKeep(Access store, int position) {
    Value value = store.values().get(position);
    Instruction definition = value.definition();
    if (definition == null) {
      return store.array() != null
          && value.scalar() == Scalar.I8
          && value.is(1)
          && ((Access.OfArrays) store.members().get(position)).displacement() == 0;
    }
    boolean chooses =
        definition.op() == Op.Binary.MIN
            || definition.op() == Op.Binary.MAX
            || definition.op() == Op.Ternary.SELECT;
    return (chooses ? definition.operands() : List.of(value))
        .stream()
            .anyMatch(
                old ->
                    old.definition() != null
                        && Access.of(old.definition()) instanceof Access read
                        && read.address().equals(store.address())
                        && read.members()
                            .get(read.instruction().results().indexOf(old))
                            .equals(store.members().get(position)));
  }

  private @Nullable Path path(Access access) {
    List<Value> place = access.place();
    Map<Value, Boolean> conditions = new LinkedHashMap<>();
    boolean sure = findConditions(access.instruction(), conditions);
    return place.stream().allMatch(this::isEvaluable)
        ? new Path(access, place, conditions, sure)
        : null;
  }

  /** Notes the conditions that lead to an instruction, and gives whether all can be evaluated. */
  private boolean findConditions(Instruction inner, Map<Value, Boolean> conditions) {
    boolean sure = true;
    for (Instruction outer; (outer = indices.parent(inner)) != null; inner = outer) {
      if (outer.op() == Op.Control.IF) {
        sure &= require(outer.operand(0), inner.region() == outer.body(), conditions);
      }
    }
    return sure;
  }

  /** Notes those parts of a condition that can be evaluated, and gives whether all can. */
  private boolean require(Value condition, boolean holds, Map<Value, Boolean> conditions) {
    if (isEvaluable(condition)) {
      conditions.put(condition, holds);
      return true;
    } else if (condition.isA(holds ? Op.Binary.AND : Op.Binary.OR)) {
      var _ = require(condition.operand(0), holds, conditions);
      var _ = require(condition.operand(1), holds, conditions);
    }
    return false;
  }

  private boolean isEvaluable(Value value) {
    Region region = value.region();
    Boolean known = (region == null || axes.contains(value)) ? Boolean.TRUE : evaluable.get(value);
    if (known != null) {
      return known;
    }
    Instruction definition = value.definition();
    if (definition == null) {
      Instruction loop = Objects.requireNonNull(indices.owner(Objects.requireNonNull(region)));
      Value first = loop.operand(region.parameters().indexOf(value));
      known = !first.isUndefined() && isEvaluable(first);
      if (known) {
        firstValues.put(value, first);
      }
    } else {
      known =
          definition.op() instanceof Op.Pure
              && definition.operands().stream().allMatch(this::isEvaluable);
      if (definition.op() instanceof Op.Argument argument) {
        arguments.set(argument.number());
        known = !unknown.contains(argument.number());
      }
    }
    evaluable.put(value, known);
    return known;
  }

  /** Whether any launch could be refused. */
  public boolean arePossible() {
    return !pairs.isEmpty() || !phases.isEmpty();
  }

  /**
   * A race of the launch with these arguments, if it certainly has one. In place of its address,
   * each captured array must have a number that only the same array has.
   */
  public @Nullable Race find(long[] words) {
    if (isAsAdmitted(words)) {
      return null;
    }
    long[] extents = sizes.stream().mapToLong(size -> size.in(words)).toArray();
    for (Pair pair : pairs) {
      if (hasWitness(pair.read(), pair.store(), words, extents)
          || hasWitness(pair.store(), pair.read(), words, extents)) {
        return new Race(pair.read().access().site(), pair.store().access().site());
      }
    }
    for (Nested phase : phases) {
      for (long group : new long[] {extents[0] / 2, 0}) {
        if (find(phase, words, new long[] {group}, extents) instanceof Race race) {
          return race.storeSite() < 0 ? new Race(race.readSite(), phase.site()) : race;
        }
      }
    }
    admitted = words.clone();
    return null;
  }

  private @Nullable Race find(Nested nested, long[] words, long[] group, long[] extents) {
    if (!reaches(nested.conditions(), words, group, extents)) {
      return null;
    }
    Evaluator at = evaluator(words, group);
    return nested
        .races()
        .find(nested.phase().words(words, input -> isEvaluable(input) ? at.bits(input) : 0));
  }

  private boolean isAsAdmitted(long[] words) {
    long[] before = admitted;
    int word = arguments.nextSetBit(0);
    while (before != null && word >= 0 && before[word] == words[word]) {
      word = arguments.nextSetBit(word + 1);
    }
    return before != null && word < 0;
  }

  /**
   * Tries a few iterations at one access, and for each solves for one that meets it at the other.
   */
  private boolean hasWitness(Path chosen, Path solved, long[] words, long[] extents) {
    for (int trial = 0; trial < 3; trial++) {
      long[] one = new long[extents.length];
      for (int axis = 0; axis < one.length; axis++) {
        // Off the diagonal and the edges, with either parity; and then the first iteration.
        one[axis] = trial == 2 ? 0 : extents[axis] / (2 + axis) - (axis == 0 ? trial : 0);
      }
      long[] place =
          reaches(chosen.conditions(), words, one, extents) ? place(chosen, words, one) : null;
      for (int nudged = -1; place != null && nudged < one.length; nudged++) {
        long[] other = one.clone();
        if (nudged >= 0) {
          other[nudged] += other[nudged] + 1 < extents[nudged] ? 1 : -1;
        }
        solve(solved, words, other, place);
        if (!Arrays.equals(one, other)
            && reaches(solved.conditions(), words, other, extents)
            && Arrays.equals(place, place(solved, words, other))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Moves an index along each axis in turn, as far as brings an access nearer to a place. */
  private void solve(Path path, long[] words, long[] index, long[] place) {
    for (int axis = 0; axis < index.length; axis++) {
      long[] here = place(path, words, index);
      index[axis]++;
      long[] next = place(path, words, index);
      index[axis]--;
      int moved = Arrays.mismatch(here, next);
      if (moved >= 0) {
        index[axis] += (place[moved] - here[moved]) / (next[moved] - here[moved]);
      }
    }
  }

  private boolean reaches(
      Map<Value, Boolean> conditions, long[] words, long[] index, long[] extents) {
    Evaluator at = evaluator(words, index);
    return IntStream.range(0, index.length).allMatch(a -> index[a] >= 0 && index[a] < extents[a])
        && conditions.entrySet().stream()
            .allMatch(condition -> (at.bits(condition.getKey()) != 0) == condition.getValue());
  }

  private long[] place(Path path, long[] words, long[] index) {
    return path.place().stream().mapToLong(evaluator(words, index)::bits).toArray();
  }

  private Evaluator evaluator(long[] words, long[] index) {
    var evaluator = new Evaluator(words);
    for (int axis = 0; axis < index.length; axis++) {
      evaluator.bind(axes.get(axis), index[axis]);
    }
    firstValues.forEach((parameter, first) -> evaluator.bind(parameter, evaluator.bits(first)));
    return evaluator;
  }
}
