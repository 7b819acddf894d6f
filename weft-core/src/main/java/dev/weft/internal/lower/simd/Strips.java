package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Aliasing.Extent;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Inductions;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.analysis.Reductions;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the iterations of an innermost counted loop in strips, with one poll for each. This is
 * strip mining. Within a strip, indices that step with the loop are 64-bit sums of their first
 * values and one counter, so no address is computed afresh.
 *
 * <p>A strip may be unrolled, if each lane walks along a row of its own, so that {@link Coalescing}
 * can move a piece of each row at once. Or, in code that has no lanes, it may become a parallel
 * for.
 */
final class Strips {
  /** The most iterations between polls. */
  private static final int LENGTH = Inductions.LONGEST_RUN;

  /** An innermost loop of at most this many iterations is too short to poll in. */
  private static final int UNPOLLED = 256;

  private static final int LARGEST_UNROLLED = 1000;
  private static final long CACHE_LINE = 64;
  private static final int LINES_AHEAD = 4;
  private static final int ITERATIONS_AHEAD = 256;

  /**
   * Builds the iterations of one strip, given its i64 length, and gives what the loop then carries.
   */
  private interface Strip {
    List<Value> build(List<Value> state, Value length);
  }

  private final InteriorCode.Context context;
  private final Builder b;
  private final IndexAnalysis indices;
  private final InteriorCode interior;
  private final InteriorCopy copy;
  private final CountedLoop counted;
  private final Region body;

  private final Inductions inductions;
  private final boolean staggered;

  /**
   * If the loop is staggered, its length differs between lanes, and strips cover only what is
   * common to them.
   */
  Strips(
      InteriorCode.Context context, InteriorCode interior, CountedLoop counted, boolean staggered) {
    this.staggered = staggered;
    this.context = context;
    this.interior = interior;
    this.counted = counted;
    b = context.b();
    indices = context.indices();
    copy = interior.copy();
    body = counted.loop().body();
    inductions = new Inductions(counted, indices);
  }

  /** How many bytes an access moves in each iteration; null unless that is a constant. */
  private @Nullable Long stride(Instruction access) {
    return interior.isInvariant(access.operand(0), counted) ? inductions.stride(access) : null;
  }

  /**
   * The accesses by which each lane walks along a row of its own, if nothing stops them from being
   * joined.
   */
  private List<Instruction> rowWalks(Uniformity uniformity) {
    List<Instruction> walks = new ArrayList<>();
    body.forEachNested(
        access -> {
          if (Coalescing.candidate(access, uniformity) instanceof Scalar scalar
              && stride(access) instanceof Long stride
              && Math.abs(stride) == scalar.bytes()) {
            walks.add(access);
          }
        });
    boolean tangled =
        walks.stream().anyMatch(one -> walks.stream().anyMatch(other -> mayCross(one, other)));
    return interior.provesAll(body) && !tangled ? walks : List.of();
  }

  /**
   * Whether a store and a load walk along one row in different ways, so that neither can be moved.
   */
  private boolean mayCross(Instruction store, Instruction load) {
    return store.op() instanceof Op.Store
        && context.aliasing().extent(store) instanceof Extent written
        && context.aliasing().extent(load) instanceof Extent read
        && read.isLoad()
        && !read.isStable()
        && !Objects.equals(stride(store), stride(load))
        && !context.aliasing().areInSeparateMemory(written, read);
  }

  /**
   * Builds the iterations for lanes that differ in some way, but perhaps the last few, and gives
   * what the loop then carries.
   */
  List<Value> inLanes(List<Value> initial, Uniformity uniformity, int lanes, boolean pairwise) {
    List<Instruction> walks = lanes < 4 ? List.of() : rowWalks(uniformity);
    if (lanes == 1 && counted.start().op() instanceof Op.Load) {
      prefetchLaterRows(initial);
    }
    int longest =
        walks.stream()
            .mapToInt(
                walk ->
                    Coalescing.longestRun(
                        Objects.requireNonNull(Coalescing.candidate(walk, uniformity)), lanes))
            .max()
            .orElse(1);
    int most = Integer.highestOneBit(LARGEST_UNROLLED / body.size());
    List<Instruction> adds = lanes < 4 || most < lanes ? List.of() : rowAdds(uniformity, lanes);
    return unrolled(
        initial, adds.isEmpty() ? Math.min(longest, most) : lanes, walks, adds, pairwise);
  }

  /**
   * The adds by which all lanes walk along one row of their thread's copy, as the adjoint of a
   * product with a shared matrix does. Each sums its lanes, which is far cheaper for many at once.
   */
  private List<Instruction> rowAdds(Uniformity uniformity, int lanes) {
    List<Instruction> adds = new ArrayList<>();
    body.forEachNested(
        each -> {
          if (each.op() instanceof Op.AddTo add
              && add.how() == Op.Binary.ADD
              && add.count() == 1
              && each.operand(2).is(Op.AddMode.PRIVATE_COPY.ordinal())
              && uniformity.areUniform(each.operands().subList(0, 2))
              && counted.alwaysRuns(each, indices)
              && stride(each) instanceof Long stride
              && Math.abs(stride) == each.operand(3).scalar().bytes()) {
            adds.add(each);
          }
        });
    boolean isShort =
        counted.start().isConstant()
            && counted.limit().isConstant()
            && counted.trips(new Builder(), counted.start(), counted.limit()).bits() < lanes;
    return adds.isEmpty() || isShort || !interior.provesAll(body) ? List.of() : adds;
  }

  /** Builds one add for the iterations of a row add, given each one's operands. */
  private void join(Instruction add, List<List<Value>> iterations, boolean pairwise) {
    List<List<Value>> rising =
        Objects.requireNonNull(stride(add)) > 0 ? iterations : iterations.reversed();
    boolean narrow = pairwise && rising.stream().allMatch(each -> isWidenedFloat(each.getLast()));
    List<Value> operands = new ArrayList<>(rising.getFirst().subList(0, 3));
    rising.forEach(each -> operands.add(narrow ? each.getLast().operand(0) : each.getLast()));
    var _ =
        b.emit(
            new Op.AddTo(
                rising.size(),
                ((Op.AddTo) add.op()).displacement(),
                narrow ? Op.Binary.SUM : Op.Binary.ADD),
            operands);
  }

  private static boolean isWidenedFloat(Value term) {
    return term.isA(new Op.Convert(Op.Conversion.SIGNED, Scalar.F64))
        && term.operand(0).scalar() == Scalar.F32;
  }

  /** So many rows are more than a processor's own prefetcher follows well. */
  private void prefetch(Instruction walk, int factor) {
    long stride = Objects.requireNonNull(stride(walk));
    if (factor * Math.abs(stride) >= CACHE_LINE && counted.alwaysRuns(walk, indices)) {
      var _ =
          b.emit(
              new Op.Prefetch(CACHE_LINE * LINES_AHEAD * Long.signum(stride)),
              copy.get(walk.operands().subList(0, 2)));
    }
  }

  /**
   * A loop that starts where data say, as over a row of a sparse matrix, is short and ends
   * unforeseeably, which stalls the processor's own prefetching. Later rows usually follow in
   * memory.
   */
  private void prefetchLaterRows(List<Value> initial) {
    var preview = new Preview(b, copy, body, initial);
    body.forEachNested(
        each -> {
          if (each.op() instanceof Op.Load
              && stride(each) instanceof Long stride
              && stride > 0
              && stride <= CACHE_LINE
              && preview.of(each.operands().subList(0, 2)) instanceof List<Value> address) {
            var _ = b.emit(new Op.Prefetch(stride * ITERATIONS_AHEAD), address);
            var _ = b.emit(new Op.Prefetch(stride * ITERATIONS_AHEAD + CACHE_LINE), address);
          }
        });
  }

  /**
   * Builds all the iterations but fewer than {@code factor}, and gives what the loop then carries.
   */
  private List<Value> unrolled(
      List<Value> initial,
      int factor,
      List<Instruction> walks,
      List<Instruction> adds,
      boolean pairwise) {
    copy.omit(adds);
    return strips(
        initial,
        factor,
        (state, length) -> {
          List<Value> cells = copy.load(counted);
          Loop loop = b.loop();
          Value done = loop.carry(Value.i64(0));
          List<Value> carried =
              Stream.concat(state.stream(), cells.stream()).map(loop::carry).toList();
          List<Value> values = carried.subList(0, state.size());
          copy.hold(counted, carried.subList(state.size(), carried.size()));
          Map<Instruction, List<List<Value>>> terms = new LinkedHashMap<>();
          for (int i = 0; i < factor; i++) {
            values = iteration(state, b.add(done, i), values);
            adds.forEach(
                add ->
                    terms
                        .computeIfAbsent(add, _ -> new ArrayList<>())
                        .add(copy.get(add.operands())));
          }
          terms.forEach((add, iterations) -> join(add, iterations, pairwise));
          walks.forEach(walk -> prefetch(walk, factor));
          List<Value> next = Stream.concat(values.stream(), copy.held(counted).stream()).toList();
          for (int v = 0; v < next.size(); v++) {
            loop.next(carried.get(v), next.get(v));
          }
          loop.next(done, b.add(done, factor));
          loop.end(b.less(b.add(done, factor), length));
          List<Value> after = next.stream().map(loop::export).toList();
          copy.hold(counted, after.subList(state.size(), after.size()));
          copy.store(counted);
          return advanced(state, length, after);
        });
  }

  /**
   * Whether iterations are independent but for reductions and one scan, and either reach memory in
   * order or only read it.
   */
  boolean canVectorise() {
    List<Extent> accesses = context.aliasing().extents(body);
    if (accesses == null
        || !(Reductions.soleScan(counted.loop(), indices) instanceof Integer scan)) {
      return false;
    } else if (scan < 0 && accesses.stream().allMatch(Extent::isLoad) && checks() <= 1) {
      // A check reports its lowest lane. With two, the first to fail might not be Java's.
      return true;
    }
    return interior.provesAll(body)
        && (scan < 0 || loadsComeFirst(accesses))
        && accesses.stream()
            .allMatch(
                access ->
                    isInOrder(access)
                        && accesses.stream().allMatch(other -> areIndependent(access, other)));
  }

  private boolean gathers() {
    return body.contains(
        each -> context.aliasing().extent(each) instanceof Extent at && !isInOrder(at));
  }

  private int checks() {
    int[] count = {0};
    body.forEachNested(each -> count[0] += interior.isCheckThatStays(each) ? 1 : 0);
    return count[0];
  }

  /**
   * Has the lanes of a vector share {@code counter >>> k}, as they do if it starts at a multiple of
   * them. A list's segment is such a value.
   */
  private void shareQuotients(Value first, int lanes) {
    if (counted.step() != 1
        || !counted.start().isConstant()
        || counted.start().bits() % lanes != 0) {
      return;
    }
    body.forEachNested(
        each -> {
          if (each.op() == Op.Binary.UNSIGNED_SHIFT_RIGHT
              && each.operand(0).equals(counted.counter())
              && each.operand(1).isConstant()
              && (1L << (each.operand(1).bits() & 31)) >= lanes) {
            copy.replace(
                each.result(), b.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, first, each.operand(1)));
          }
        });
  }

  /** A scan's terms are computed without the iteration's stores. */
  private boolean loadsComeFirst(List<Extent> accesses) {
    return accesses.stream()
        .dropWhile(Extent::isLoad)
        .allMatch(access -> !access.isLoad() || access.isStable());
  }

  private boolean isInOrder(Extent access) {
    long least = access.isLoad() ? 0 : access.end() - access.from();
    return stride(access.access()) instanceof Long stride
        && stride >= least
        && stride <= 4L * access.scalar().bytes();
  }

  private boolean areIndependent(Extent one, Extent other) {
    boolean inOneCell =
        one.address().equals(other.address())
            && stride(one.access()) instanceof Long stride
            && Math.max(one.end(), other.end()) - Math.min(one.from(), other.from()) <= stride;
    return one.isLoad()
        || other.isStable()
        || inOneCell
        || context.aliasing().areInSeparateMemory(one, other);
  }

  /** Builds all the iterations as parallel fors, and gives what the loop then carries. */
  List<Value> vectorised(List<Value> initial, int lanes, IntSupplier ids) {
    int scan = Objects.requireNonNull(Reductions.soleScan(counted.loop(), indices));
    Map<Integer, Op.Accumulator> totals = new LinkedHashMap<>();
    for (int p = 0; p < initial.size(); p++) {
      if (inductions.step(p) == null) {
        totals.put(
            p,
            new Op.Accumulator(
                ids.getAsInt(),
                initial.get(p).type(),
                Objects.requireNonNullElse(Reductions.of(counted.loop(), p), Op.Binary.ADD)));
      }
    }
    return strips(
        initial,
        1,
        (state, length) -> {
          List<Value> values = new ArrayList<>(state);
          totals.forEach((p, total) -> values.set(p, total.identity()));
          BiConsumer<Value, Value> term =
              (number, lane) -> {
                shareQuotients(
                    b.add(state.get(counted.counterPosition()), b.sub(number, lane)), lanes);
                List<Value> own = new ArrayList<>(values);
                if (scan >= 0) {
                  copy.omitStores(true);
                  Value added = iteration(state, b.index(number), values).get(scan);
                  copy.omitStores(false);
                  own.set(
                      scan,
                      b.add(
                          state.get(scan),
                          b.value(new Op.Scan(Objects.requireNonNull(totals.get(scan))), added)));
                }
                List<Value> next = iteration(state, b.index(number), own);
                totals.forEach(
                    (p, total) -> {
                      if (p != scan) {
                        b.effect(new Op.Accumulate(total), next.get(p));
                      }
                    });
              };
          Value end = b.cast(Scalar.I32, length);
          // A mask adds little to the cost of a gather, and such loops are often short.
          Value whole = gathers() ? Value.i32(0) : b.and(end, Value.i32(-lanes));
          if (!whole.is(0)) {
            b.parallelFor(Op.Control.UNMASKED_FOR, Value.i32(0), whole, term);
          }
          b.parallelFor(Op.Control.PARALLEL_FOR, whole, end, term);
          totals.forEach(
              (p, total) ->
                  values.set(p, b.binary(total.how(), state.get(p), b.value(new Op.Total(total)))));
          return advanced(state, length, values);
        });
  }

  /** Covers the iterations, up to a multiple of some, with strips. */
  private List<Value> strips(List<Value> initial, int multiple, Strip strip) {
    Value own = counted.trips(b, initial.get(counted.counterPosition()), copy.get(counted.limit()));
    Value trips =
        b.and(staggered ? b.value(new Op.LeastOfLanes(), own) : own, Value.i64(-multiple));
    if (trips.isConstant() && trips.bits() > 0 && trips.bits() <= UNPOLLED) {
      return strip.build(initial, trips);
    }
    return b.choose(
        b.less(Value.i64(0), trips),
        () -> {
          Loop loop = b.loop();
          Value left = loop.carry(trips);
          List<Value> state = initial.stream().map(loop::carry).toList();
          if (body.contains(each -> each.op() == Op.Signal.POLL)) {
            b.effect(Op.Signal.POLL);
          }
          List<Value> next = strip.build(state, b.binary(Op.Binary.MIN, left, Value.i64(LENGTH)));
          for (int p = 0; p < state.size(); p++) {
            loop.next(state.get(p), next.get(p));
          }
          loop.next(left, b.add(left, -LENGTH));
          loop.end(b.less(Value.i64(LENGTH), left));
          return next.stream().map(loop::export).toList();
        },
        () -> initial);
  }

  /**
   * The parameters after an i64 count of iterations from a state. Those that are no inductions are
   * given.
   */
  private List<Value> advanced(List<Value> state, Value count, List<Value> others) {
    List<Value> values = new ArrayList<>();
    for (int p = 0; p < state.size(); p++) {
      Polynomial step = inductions.step(p);
      values.add(
          step == null
              ? others.get(p)
              : b.add(state.get(p), b.mul(b.cast(step.scalar(), count), step.build(b, copy::get))));
    }
    return values;
  }

  /**
   * Builds one iteration, so many after the strip's first, and gives the parameters' next values.
   */
  private List<Value> iteration(List<Value> state, Value count, List<Value> others) {
    copy.bind(body.parameters(), state);
    inductions
        .walkers()
        .forEach(
            (index, step) -> {
              Value first = b.index(indices.polynomial(index.operand(0)).build(b, copy::get));
              copy.replace(
                  index, b.add(first, b.mul(count, b.cast(Scalar.I64, step.build(b, copy::get)))));
            });
    List<Value> values = advanced(state, count, others);
    copy.bind(body.parameters(), values);
    copy.bindCounter(counted, values.get(counted.counterPosition()), true);
    return copy.inline(body).subList(1, 1 + values.size());
  }
}
