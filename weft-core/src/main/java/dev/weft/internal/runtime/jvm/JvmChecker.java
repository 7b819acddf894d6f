package dev.weft.internal.runtime.jvm;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.internal.analysis.AccessKind;
import dev.weft.internal.intrinsic.PhaseLoop;
import dev.weft.internal.runtime.model.AccessObserver;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostCell;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.RaceDetector;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.storage.layout.Slot;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The option {@code check} for one launch on {@code jvm}, which sees only what a kernel does to
 * fields. A line that reads a cell and then writes it, in any iteration, is taken for an update.
 */
final class JvmChecker implements AccessObserver, PhaseLoop.Observer {
  private record Place(Tree tree, Slot slot, int node, List<Integer> index) {}

  /** A call in the user's code. */
  private record Call(Class<?> owner, String method, int position) {}

  /** An iteration of a phase, and how many phases the launch had begun by then. */
  private record Step(int phase, int index) {}

  private record Seen(
      Place place, HostField<?> field, Call call, RaceDetector.Touch touch, @Nullable Step step) {}

  private final List<Seen> all = new ArrayList<>();
  private final Set<Call> updates = new HashSet<>();
  private final Map<Place, List<Call>> readByIteration = new HashMap<>();
  private List<Integer> iteration = List.of();
  private int phases;
  private @Nullable Step step;
  private boolean hasReadNan;

  /** Whether a NaN could come from somewhere that this does not see. */
  private final boolean capturesNan;

  JvmChecker(Object kernel) {
    capturesNan =
        (Faults.isLibrary(kernel.getClass().getName())
                && kernel.getClass().getNestHost() != Device.class)
            || holdsNan(kernel, Collections.newSetFromMap(new IdentityHashMap<>()));
    hasReadNan = capturesNan;
  }

  private static boolean holdsNan(Object root, Set<Object> seen) {
    Deque<Object> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty()) {
      switch (pending.pop()) {
        case Number number when Double.isNaN(number.doubleValue()) -> {
          return true;
        }
        case Number _, Domain _, Device _ -> {}
        case Object object when !seen.add(object) -> {}
        case Object array when array.getClass().isArray() ->
            IntStream.range(0, Array.getLength(array))
                .mapToObj(e -> Array.get(array, e))
                .filter(Objects::nonNull)
                .forEach(pending::push);
        case List<?> list -> list.stream().filter(Objects::nonNull).forEach(pending::push);
        case Object object -> fieldsOf(object).forEach(pending::push);
      }
    }
    return false;
  }

  private static List<Object> fieldsOf(Object object) {
    List<Object> values = new ArrayList<>();
    for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
      for (java.lang.reflect.Field field : type.getDeclaredFields()) {
        try {
          if (!Modifier.isStatic(field.getModifiers())
              && field.trySetAccessible()
              && field.get(object) instanceof Object value) {
            values.add(value);
          }
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    return values;
  }

  /** Takes an iteration's part in a reduction. */
  void contributed(double term) {
    if (Double.isNaN(term) && !hasReadNan) {
      throw new ArithmeticException(
          "A NaN that iteration "
              + Faults.tuple(iteration.stream().mapToInt(Integer::intValue).toArray())
              + " has made reaches the reduction");
    }
  }

  void begin(int[] index) {
    iteration = Arrays.stream(index).boxed().toList();
    readByIteration.clear();
    hasReadNan = capturesNan;
  }

  @Override
  public void beginPhase() {
    phases++;
  }

  @Override
  public void beginIteration(int index) {
    step = new Step(phases, index);
    readByIteration.clear();
  }

  @Override
  public void endPhase() {
    step = null;
    readByIteration.clear();
  }

  @Override
  public void saw(HostField<?> field, int[] index, AccessKind kind, long[] leaves) {
    List<StackWalker.StackFrame> frames =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(JvmChecker::upToTheUser);
    StackWalker.StackFrame user = frames.getLast();
    List<StackTraceElement> line = List.of(user.toStackTraceElement());
    boolean nan = hasNan(field, leaves);
    if (nan && kind != AccessKind.READ && !hasReadNan) {
      throw new ArithmeticException(
          "A NaN that its iteration has made reaches "
              + Faults.cell(field, index)
              + " at "
              + Faults.line(line));
    }
    hasReadNan |= nan;
    boolean atomic = frames.stream().anyMatch(frame -> frame.getDeclaringClass() == HostCell.class);
    AccessKind exact =
        !atomic ? kind : kind == AccessKind.READ ? AccessKind.ATOMIC_READ : AccessKind.UPDATE;
    var call = new Call(user.getDeclaringClass(), user.getMethodName(), user.getByteCodeIndex());
    List<Slot> slots = field.element().slots();
    for (int s = 0; s < slots.size(); s++) {
      var place =
          new Place(
              field.tree(),
              slots.get(s),
              field.layout().id(),
              Arrays.stream(index).boxed().toList());
      List<Call> reads = readByIteration.computeIfAbsent(place, _ -> new ArrayList<>());
      if (exact == AccessKind.READ) {
        reads.add(call);
      } else if (exact == AccessKind.WRITE && !reads.isEmpty()) {
        updates.addAll(reads);
        updates.add(call);
      }
      all.add(
          new Seen(
              place,
              field,
              call,
              new RaceDetector.Touch(
                  iteration, exact, exact == AccessKind.WRITE ? leaves[s] : 0, line),
              step));
    }
  }

  private static List<StackWalker.StackFrame> upToTheUser(Stream<StackWalker.StackFrame> stack) {
    List<StackWalker.StackFrame> frames = new ArrayList<>();
    var _ = stack.anyMatch(frame -> frames.add(frame) && !Faults.isLibrary(frame.getClassName()));
    return frames;
  }

  private static boolean hasNan(HostField<?> field, long[] leaves) {
    List<Class<?>> types = field.element().type().schema().leaves();
    return IntStream.range(0, leaves.length)
        .anyMatch(
            l ->
                types.get(l) == float.class
                    ? Float.isNaN(Float.intBitsToFloat((int) leaves[l]))
                    : types.get(l) == double.class
                        && Double.isNaN(Double.longBitsToDouble(leaves[l])));
  }

  /** Throws at the launch's first race. */
  void finish() {
    var detector = new RaceDetector();
    for (Seen seen : all) {
      RaceDetector.Touch touch = seen.touch();
      if (updates.contains(seen.call())) {
        touch = new RaceDetector.Touch(touch.iteration(), AccessKind.UPDATE, 0, touch.frames());
      }
      Supplier<String> name =
          () ->
              Faults.cell(
                  seen.field(),
                  seen.place().index().stream().mapToInt(Integer::intValue).toArray());
      detector.note(seen.place(), touch, name);
      if (seen.step() instanceof Step(int phase, int index)) {
        List<Integer> both = List.of(touch.iteration().getFirst(), index);
        detector.note(
            List.of(seen.place(), phase),
            new RaceDetector.Touch(both, touch.kind(), touch.bits(), touch.frames()),
            name);
      }
    }
  }
}
