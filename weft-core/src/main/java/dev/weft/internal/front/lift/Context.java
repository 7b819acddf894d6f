package dev.weft.internal.front.lift;

import dev.weft.KernelCompileException;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.capture.Captures;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.CalledUpdates;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of lifting one function, and the moves that every part of the lifter makes. */
final class Context {
  /** The most steps that lifting may take, so that a runaway is refused in a few seconds. */
  private static final int MAX_STEPS = 10_000_000;

  final Builder b = new Builder();
  final List<Site> sites = new ArrayList<>();

  /** The loops that turned out not to unroll, with the parts of the world that each changed. */
  final Map<Trace, Set<Loops.Part>> rolledLoops = new HashMap<>();

  final LocalMemory memory = new LocalMemory();
  final Unwinding unwinding = new Unwinding(this);

  /** The ids of the objects whose constructors are running. */
  final Set<Integer> constructing = new HashSet<>();

  final Lessons lessons;
  final InnerLoops innerLoops = new InnerLoops(this);
  final Phases phases = new Phases(this);
  final RecordArrays records = new RecordArrays(this);
  final CalledUpdates calledUpdates = new CalledUpdates();
  final Columns columns = new Columns(this);
  final Inlining inlining = new Inlining(this);

  /** Where each captured list, by its slot, was first read. */
  final Map<Integer, Trace> listReads = new HashMap<>();

  /** The {@code new} that made each array of separate values, by its id, and each in memory. */
  final Map<Integer, Object> arrayAllocations = new HashMap<>();

  final Map<FieldOp.Local, Object> memoryAllocations = new HashMap<>();

  /** The tables that {@link Characters} has made. */
  final Map<String, Val> characterRuns = new HashMap<>();

  private final @Nullable Captures captures;

  /** The world on the path that is being lifted. */
  IterationHeap world = new IterationHeap(new TreeMap<>(), Value.i64(0), Value.i64(0));

  @Nullable Trace trace;

  /** The subroutines that the current line lies in, if any. */
  @Nullable Subroutines subroutines;

  /** The iteration's index, which its random numbers depend on. */
  List<Value> loopIndex = List.of();

  /** The place of the first line that was lifted; empty until there is one. */
  String name = "";

  boolean isNamedByUser;

  /** Whether to leave the hints that differentiation needs. */
  boolean hinting;

  int nextId;

  private boolean locates;
  private @Nullable Trace located;
  private int location = Instruction.NOWHERE;
  private int steps;
  private int stepLimit = MAX_STEPS;

  /** Without captures, it lifts a routine. */
  Context(@Nullable Captures captures, Lessons lessons) {
    this.captures = captures;
    this.lessons = lessons;
  }

  boolean isRoutine() {
    return captures == null;
  }

  Captures captures() {
    return Objects.requireNonNull(captures, "A routine uses no objects");
  }

  /** The work so far, in instructions interpreted and values merged. */
  int steps() {
    return steps;
  }

  void spend(int count) {
    steps += count;
    if (steps > stepLimit) {
      throw stepLimit == MAX_STEPS ? inlining.tooLarge() : tooLarge();
    }
  }

  /** Lifts something, and refuses it if it takes more than some steps. */
  Val within(int most, Supplier<Val> work) {
    int outer = stepLimit;
    stepLimit = Math.min(outer, steps + most);
    try {
      return work.get();
    } finally {
      stepLimit = outer;
    }
  }

  KernelCompileException tooLarge() {
    return refuse(
        "this kernel is too large to compile; split it into several launches, or turn repeated code"
            + " into a loop or a method");
  }

  /** The refusal of the current line, for a reason that ends with its remedy. */
  KernelCompileException refuse(String reason) {
    Trace own = Trace.usersLine(trace);
    Method entered = trace == null || own == null ? null : trace.calledFrom(own);
    String why =
        entered == null || isWefts(entered.owner()) || reason.contains(entered.toString())
            ? reason
            : entered.owner().getSimpleName()
                + (entered.name().equals("<init>") ? "'s constructor" : "." + entered.name())
                + " cannot be compiled: "
                + reason;
    return LargeStack.onCaller(
        () -> refusal(why, Trace.frames(own), Trace.framesWithoutSubstitutes(trace)));
  }

  private static boolean isWefts(Class<?> type) {
    return type.getName().startsWith("dev.weft.") && Faults.isLibrary(type.getName());
  }

  /** It needs the launching thread, whose stack names a line where the frames have none. */
  static KernelCompileException refusal(String reason, List<StackTraceElement> frames) {
    return refusal(reason, frames, frames);
  }

  private static KernelCompileException refusal(
      String reason, List<StackTraceElement> own, List<StackTraceElement> frames) {
    List<StackTraceElement> all = new ArrayList<>(own);
    all.addAll(List.of(new Throwable().getStackTrace()));
    var text = new StringBuilder();
    all.stream()
        .filter(Faults::isUsers)
        .findFirst()
        .ifPresent(frame -> text.append(Faults.place(frame)).append(": "));
    text.append(reason);
    for (int f = 0; f < frames.size(); f++) {
      if (f < 8 || f >= frames.size() - 8) {
        text.append("\n    in ").append(frames.get(f));
      } else if (f == 8) {
        text.append("\n    ...");
      }
    }
    return new KernelCompileException(text.toString());
  }

  /** A condition, or a constant if what is known here settles it. */
  Value decide(Value condition) {
    Value left = b.unproven(condition);
    return !left.isConstant() && b.unproven(b.not(left)).is(1) ? Value.FALSE : left;
  }

  /** Adds a site at the current line, and returns its number. */
  int site(Site.Purpose purpose, Site.Recipe recipe) {
    sites.add(new Site(purpose, recipe, Trace.frames(trace)));
    return sites.size() - 1;
  }

  /** Gives each instruction from now on a location. */
  void locateAll() {
    locates = true;
    b.locateBy(this::location);
  }

  /** The site of the current line, which is made once for each bytecode. */
  @SuppressWarnings("ReferenceEquality")
  int location() {
    if (locates && located != trace) {
      locateAs((_, _) -> "a captured array");
    }
    return location;
  }

  /** Says how the element that the current bytecode accesses is named, given its offset. */
  void locateAs(Site.Recipe element) {
    located = trace;
    location = locates ? site(Site.Purpose.OBSERVE, element) : Instruction.NOWHERE;
  }

  /** Stops the iteration at a site, by way of any handlers, unless {@code ok}. */
  void check(
      Value ok, List<Value> details, Class<?> type, Site.Purpose purpose, Site.Recipe recipe) {
    ok = decide(ok);
    if (ok.is(1)) {
      return;
    }
    if (unwinding.catches(type)) {
      unwinding.raiseUnless(ok, type, site(purpose, recipe), details);
    } else {
      List<Value> operands = new ArrayList<>(List.of(ok));
      operands.addAll(details);
      var _ = b.emit(new Op.Check(site(purpose, recipe)), operands);
    }
    if (ok.is(0)) {
      throw new Unwind(Unwind.Reason.STOPPED);
    }
  }

  /**
   * Raises one of Weft's or the JVM's faults unless {@code ok}. The message gets the user's line.
   */
  void check(
      Value ok, List<Value> details, Function<String, Throwable> fault, Site.Recipe message) {
    if (!ok.is(1)) {
      Class<?> type = unwinding.catching.isEmpty() ? Throwable.class : fault.apply("").getClass();
      check(ok, details, type, Site.Purpose.THROW, located(fault, message));
    }
  }

  void check(Value ok, Function<String, Throwable> fault, String message) {
    check(ok, List.of(), fault, (_, _) -> message);
  }

  /** A recipe for a fault whose message ends with the current line of the user's code. */
  Site.Recipe located(Function<String, Throwable> fault, Site.Recipe message) {
    Trace here = trace;
    return (details, binding) ->
        fault.apply(
            Faults.located(
                String.valueOf(message.build(details, binding)),
                Trace.frames(here).toArray(new StackTraceElement[0])));
  }

  /** Raises a fault on this path. The result is only for the caller to throw. */
  RuntimeException fail(Function<String, Throwable> fault, Site.Recipe message) {
    check(Value.FALSE, List.of(), fault, message);
    return new IllegalStateException("A failed check did not stop its path");
  }

  /** Lifts a branch between two computations of a value. */
  Val either(Value condition, Supplier<Val> then, Supplier<Val> otherwise) {
    IterationHeap before = world;
    return result(
        Outcomes.fork(
            this, condition, () -> arm(before.copy(), then), () -> arm(before, otherwise)));
  }

  private Outcomes arm(IterationHeap start, Supplier<Val> body) {
    world = start;
    Trace here = trace;
    try {
      Val value = body.get();
      return Outcomes.only(Outcomes.RETURN, State.holding(value, world));
    } catch (Unwind unwind) {
      unwind.require(Unwind.Reason.STOPPED);
      trace = here;
      return new Outcomes();
    }
  }

  /** Goes on from the end of a call or of a branch, with its value. */
  Val result(Outcomes outcomes) {
    return unwinding.goOn(outcomes, Outcomes.RETURN).pop();
  }

  /** Lifts an action once for each thing that a reference may be. */
  Val dispatch(Val reference, Function<Val, Val> action) {
    return reference instanceof Val.Choice choice
        ? dispatch(choice.options(), action)
        : action.apply(reference);
  }

  private Val dispatch(List<Val.Option> options, Function<Val, Val> action) {
    if (options.size() == 1) {
      return action.apply(options.getFirst().value());
    }
    List<Val.Option> first = options.subList(0, testedTogether(options.size()));
    return either(
        first.stream().map(Val.Option::guard).reduce(Value.FALSE, b::or),
        () -> dispatch(first, action),
        () -> dispatch(options.subList(first.size(), options.size()), action));
  }

  /** How many alternatives the next branch splits off. Halving keeps a wide choice shallow. */
  static int testedTogether(int alternatives) {
    return alternatives <= 8 ? 1 : alternatives / 2;
  }

  /** As {@link #dispatch}, for a reference that Java requires not to be null. */
  Val onObject(Val reference, String use, Function<Val, Val> action) {
    return dispatch(nonNull(reference, use), action);
  }

  /** A reference that Java requires not to be null, which it checks. */
  Val nonNull(Val reference, String use) {
    return without(
        reference, Val.Null.NULL::equals, NullPointerException::new, "Cannot " + use + " null");
  }

  /** A reference without the options that are faults, which it checks for. */
  Val without(
      Val reference, Predicate<Val> bad, Function<String, Throwable> fault, String message) {
    if (!(reference instanceof Val.Choice) && !bad.test(reference)) {
      return reference;
    }
    List<Val.Option> kept = new ArrayList<>();
    for (Val.Option option : reference.options()) {
      if (!bad.test(option.value())) {
        kept.add(option);
      } else {
        check(b.not(option.guard()), fault, message);
      }
    }
    if (kept.isEmpty()) {
      throw fail(fault, (_, _) -> message);
    }
    return Val.Choice.of(kept);
  }

  /** Chooses between two values that exist already. */
  Val select(Value condition, Val a, Val b2) {
    if (condition.isConstant()) {
      return condition.is(1) ? a : b2;
    }
    return selector(condition).merge(a, b2);
  }

  Merger selector(Value condition) {
    return new Merger(
        this,
        (x, y) ->
            x == null ? Objects.requireNonNull(y) : y == null ? x : b.select(condition, x, y));
  }

  /** A condition as the JVM holds one. */
  Val flag(Value condition) {
    return new Val.Num(b.select(condition, Value.i32(1), Value.i32(0)));
  }
}
