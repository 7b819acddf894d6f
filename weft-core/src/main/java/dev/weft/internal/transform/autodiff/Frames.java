package dev.weft.internal.transform.autodiff;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each iteration of a loop keeps: the values that its adjoint uses and cannot compute. A loop
 * that only counts and sums keeps nothing. A value goes in a local array of its own if constants
 * bound its loops and there is room, and otherwise in the loop's frame on the stack.
 */
final class Frames {
  /** The most bytes of such arrays, which stay in a processor's nearest caches. */
  private static final int ARRAY_BYTES = 2048;

  /** The iterations that a loop is taken to make, where nothing says. */
  private static final int USUAL_TRIPS = 16;

  final Restoring restoring;
  private final Map<Instruction, Map<Value, Integer>> positions = new HashMap<>();
  private final Map<Instruction, Map<Value, FieldOp.Local>> arrays = new HashMap<>();
  private final Map<Instruction, Integer> words = new HashMap<>();
  private final Map<Instruction, Value> standIns = new HashMap<>();
  private final Map<Value, Region> homes = new HashMap<>();
  private final IndexAnalysis indices;
  private final int firstByte;
  private int bytes;

  /** Takes the size of the kernel's local arrays. Their adjoints follow them, and then its own. */
  Frames(Region body, int localBytes) {
    indices = new IndexAnalysis(body);
    firstByte = 2 * localBytes;
    body.forEachNested(this::survey);
    restoring = new Restoring(body, this);
  }

  private void survey(Instruction instruction) {
    boolean stores = instruction.op() instanceof FieldOp.LocalStore;
    if (stores || instruction.op() == Op.Control.LOOP) {
      Value standIn = new Builder().parameter(stores ? instruction.operand(1).type() : Type.I32);
      standIns.put(instruction, standIn);
      homes.put(standIn, instruction.region());
    }
  }

  /** The size of all of an adjoint's local arrays. */
  int localBytes() {
    return firstByte + bytes;
  }

  /** A value of the kernel that stands for what a store to a local array overwrote. */
  Value overwritten(Instruction store) {
    return Objects.requireNonNull(standIns.get(store));
  }

  /** The innermost loop that an instruction is in. */
  @Nullable Instruction loopAround(Instruction instruction) {
    Instruction parent = indices.parent(instruction);
    return parent == null || parent.op() == Op.Control.LOOP ? parent : loopAround(parent);
  }

  /** A loop as one whose counter cannot wrap before it passes its limit. */
  private @Nullable CountedLoop counted(Instruction loop) {
    CountedLoop counted = indices.counted(loop);
    if (counted == null) {
      return null;
    }
    long beyond =
        counted.limit().isConstant() ? counted.limit().bits() + counted.step() : Long.MAX_VALUE;
    // With a step of one, only a loop that never ends would wrap.
    return beyond == (int) beyond || (Math.abs(counted.step()) == 1 && counted.runsToTheLimit())
        ? counted
        : null;
  }

  /**
   * A loop as one that its bounds alone end, and that leaves only what it carries. Its adjoint
   * needs no count, and nothing of the last iteration, whose test fails.
   */
  @Nullable CountedLoop regular(Instruction loop) {
    CountedLoop counted = counted(loop);
    return counted != null
            && counted.runsToTheLimit()
            && Loop.exitValues(loop).stream()
                .allMatch(
                    exit -> !exit.scalar().isFloat() || loop.body().parameters().contains(exit))
        ? counted
        : null;
  }

  /** The most iterations that a loop makes, the last test included, or zero if no constant says. */
  long mostTrips(Instruction loop) {
    CountedLoop counted = counted(loop);
    return counted != null && counted.start().isConstant() && counted.limit().isConstant()
        ? 1 + Math.max(counted.trips(new Builder(), counted.start(), counted.limit()).bits(), 0)
        : 0;
  }

  /** About how often an instruction runs. */
  double frequency(Instruction instruction) {
    Instruction loop = loopAround(instruction);
    return loop == null
        ? 1
        : frequency(loop) * (mostTrips(loop) > 0 ? mostTrips(loop) : USUAL_TRIPS);
  }

  /** The most iterations of a loop in all its runs, or infinity. */
  private double allTrips(@Nullable Instruction loop) {
    return loop == null
        ? 1
        : allTrips(loopAround(loop))
            * (mostTrips(loop) > 0 ? mostTrips(loop) : Double.POSITIVE_INFINITY);
  }

  /** A value of the kernel that stands for how many iterations a loop made. */
  Value trips(Instruction loop) {
    return Objects.requireNonNull(standIns.get(loop));
  }

  Region home(Value value) {
    return Objects.requireNonNull(homes.getOrDefault(value, value.region()));
  }

  Region around(Region region) {
    return Objects.requireNonNull(indices.owner(region)).region();
  }

  /** Whether a value is defined in a region, or below it. */
  boolean isWithin(Value value, Region region) {
    return indices.isWithin(value.region(), region);
  }

  /** What each iteration adds to a carried integer, if that is the same in all. */
  @Nullable Polynomial step(Instruction loop, int position) {
    return CountedLoop.step(loop, position, indices);
  }

  /** The values that a loop's iterations use and that come from outside it. */
  List<Value> inputs(Instruction loop) {
    Region body = loop.body();
    Set<Value> used = body.used();
    used.addAll(body.yields());
    return used.stream().filter(value -> value.region() != null && !isWithin(value, body)).toList();
  }

  void keep(Instruction loop, Value value) {
    if (arrays(loop).containsKey(value) || position(loop, value) >= 0) {
      return;
    }
    Scalar scalar = value.scalar().bits() < 32 ? Scalar.I32 : value.scalar();
    double size = allTrips(loop) * scalar.bits() / 8;
    if (bytes + size <= ARRAY_BYTES) {
      var array = new FieldOp.Local(localBytes(), scalar, (int) allTrips(loop));
      arrays.computeIfAbsent(loop, _ -> new LinkedHashMap<>()).put(value, array);
      bytes += Math.ceilDiv((int) size, Long.BYTES) * Long.BYTES;
      return;
    }
    Map<Value, Integer> frame = positions.computeIfAbsent(loop, _ -> new LinkedHashMap<>());
    frame.put(value, words(loop));
    words.put(loop, words(loop) + Log.words(value));
  }

  /**
   * The values that a loop keeps in local arrays, with an element for each of all its iterations.
   */
  Map<Value, FieldOp.Local> arrays(Instruction loop) {
    return arrays.getOrDefault(loop, Map.of());
  }

  /** Whether an instruction is a loop that keeps anything, in either way. */
  boolean keeps(Instruction instruction) {
    return words(instruction) > 0 || arrays.containsKey(instruction);
  }

  Set<Value> kept(Instruction loop) {
    return positions.getOrDefault(loop, Map.of()).keySet();
  }

  /** Where a value is in a loop's frame, or -1. */
  int position(Instruction loop, Value value) {
    return positions.getOrDefault(loop, Map.of()).getOrDefault(value, -1);
  }

  /** The size of a loop's frame; zero for any other instruction. */
  int words(Instruction instruction) {
    return words.getOrDefault(instruction, 0);
  }

  /** Whether a loop, or one inside it, has a frame. */
  boolean pushes(Instruction loop) {
    return words(loop) > 0 || loop.body().contains(nested -> words(nested) > 0);
  }

  boolean isEmpty() {
    return words.isEmpty();
  }
}
