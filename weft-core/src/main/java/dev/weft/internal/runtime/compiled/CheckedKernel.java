package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.RaceDetector;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.transform.AtomicUpdates;
import dev.weft.internal.transform.NanTracing;
import dev.weft.internal.transform.RaceTracing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A program under the option {@code check}. It throws at the first race or NaN, and says where that
 * is.
 */
final class CheckedKernel implements Executable {
  private final HostDevice device;
  private final Program program;
  private final java.util.function.Function<Program, Executable> compiler;
  private final List<RaceTracing.Traced> traced = new ArrayList<>();
  private final List<Instruction> sinks = new ArrayList<>();

  /** The code with checks and without, each compiled when it is first needed. */
  private final Map<Boolean, Executable> compiled = new HashMap<>();

  private Executable latest;

  CheckedKernel(
      HostDevice device,
      Program program,
      java.util.function.Function<Program, Executable> compiler) {
    this.device = device;
    this.program = program;
    this.compiler = compiler;
    latest = code();
  }

  private Executable code() {
    return compiled.computeIfAbsent(
        device.checks(), on -> compiler.apply(on ? LargeStack.apart(this::instrumented) : program));
  }

  private Program instrumented() {
    Program atomic = program.with(DeadCode.remove(AtomicUpdates.run(program)));
    return program.with(NanTracing.run(RaceTracing.run(atomic, traced), sinks));
  }

  @Override
  public @Nullable Object run(Invocation call) {
    latest = code();
    var races = new RaceDetector();
    Map<Integer, RaceDetector> inPhases = new HashMap<>();
    Messages own = call.messages();
    Map<Integer, Site> added =
        Map.of(
            NanTracing.SITE,
                new Site(Site.Purpose.THROW, (details, _) -> nan(call, details), List.of()),
            RaceTracing.SITE,
                new Site(
                    Site.Purpose.OBSERVE,
                    (details, _) -> {
                      boolean inPhase = traced.get((int) details[0]).inPhase();
                      note(
                          call,
                          inPhase ? Objects.requireNonNull(inPhases.get((int) details[2])) : races,
                          details);
                      return null;
                    },
                    List.of()),
            RaceTracing.PHASE_SITE,
                new Site(
                    Site.Purpose.OBSERVE,
                    (group, _) -> inPhases.put((int) group[0], new RaceDetector()),
                    List.of()));
    return latest.run(
        new Invocation(
            call.words(),
            call.trees(),
            call.arrays(),
            call.cells(),
            call.reduction(),
            new Messages(own.sites(), own.binding(), own.query(), added)));
  }

  private ArithmeticException nan(Invocation call, long[] details) {
    Instruction sink = sinks.get((int) details[1]);
    List<Site> sites = call.messages().sites();
    return new ArithmeticException(
        "A NaN is made at "
            + Faults.line(
                details[0] < sites.size() ? sites.get((int) details[0]).trace() : List.of())
            + ", and reaches "
            + (sink.op() instanceof FieldOp.Contribute
                ? "the reduction"
                : name(call, sink, null, Arrays.copyOfRange(details, 2, details.length))
                    + " at "
                    + Faults.line(frames(call, sink))));
  }

  private void note(Invocation call, RaceDetector races, long[] details) {
    RaceTracing.Traced what = traced.get((int) details[0]);
    Instruction access = what.access();
    int rank = what.inPhase() ? 2 : program.iteration().body().parameters().size();
    Binding binding = call.messages().binding();
    List<Integer> iteration =
        IntStream.range(0, rank)
            .mapToObj(
                axis ->
                    (int) details[2 + axis]
                        + (what.inPhase()
                            ? 0
                            : ((HostDomain) binding.object(Binding.DOMAIN)).origin(axis)))
            .toList();
    long[] at = Arrays.copyOfRange(details, 2 + rank, 2 + rank + RaceTracing.place(access).size());
    Object place =
        what.shared() != null
            ? List.of(what.shared(), at[1])
            : access.op() instanceof Op.Memory element
                ? (Object) (at[0] + at[1] + element.displacement())
                : List.of(
                    ((FieldOp.CellOp) access.op()).place().node(),
                    ((FieldOp.CellOp) access.op()).place().tree(),
                    Objects.requireNonNull(what.slot()),
                    Arrays.stream(at).boxed().toList());
    races.note(
        place,
        new RaceDetector.Touch(iteration, what.kind(), details[1], frames(call, access)),
        () ->
            what.shared() != null
                ? "element " + at[1] + " of an array of the group"
                : name(call, access, what.slot(), at));
  }

  private static List<StackTraceElement> frames(Invocation call, Instruction access) {
    int site = access.op() instanceof FieldOp.CellOp op ? op.place().site() : access.location();
    return site < 0 ? List.of() : call.messages().sites().get(site).trace();
  }

  /** The cell or the element that an access reaches at a place. */
  private static String name(Invocation call, Instruction access, @Nullable Slot slot, long[] at) {
    Binding binding = call.messages().binding();
    if (!(access.op() instanceof FieldOp.CellOp op)) {
      return String.valueOf(
          call.messages()
              .sites()
              .get(access.location())
              .recipe()
              .build(new long[] {at[1]}, binding));
    }
    int[] index =
        Arrays.stream(at, 0, op.place().node().rank())
            .mapToInt(coordinate -> (int) coordinate)
            .toArray();
    HostField<?> field =
        binding.field(
            call.trees().get(op.place().tree().id()),
            op.place().node(),
            slot != null ? slot : op.slots().getFirst());
    return field != null
        ? Faults.cell(field, index)
        : "cell " + Faults.tuple(index) + ", counted from zero, of a gradient";
  }

  @Override
  public void free() {
    compiled.values().forEach(Executable::free);
  }

  @Override
  public Profile.Entry profile(String name, long launches, Duration time, Duration compileTime) {
    return latest.profile(name, launches, time, compileTime);
  }
}
