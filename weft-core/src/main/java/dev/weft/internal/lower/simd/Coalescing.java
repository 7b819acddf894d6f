package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Aliasing;
import dev.weft.internal.analysis.Aliasing.Extent;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Joins loads, or stores, of scalars that lie side by side into one of a record, where each would
 * otherwise be a gather or a scatter. A back end moves each lane's record whole, and transposes or
 * shuffles them. Loads move up to the first of them, and stores down to the last.
 *
 * <pre>x = a[2 * i]; y = a[2 * i + 1]  =>  (x, y) = a[2 * i]</pre>
 */
public final class Coalescing extends HotCodePass {
  private static final int CACHE_LINE = 64;

  /** Accesses that may all move to one place, and the stores since the first. */
  private record Group(List<Extent> members, List<Extent> stores) {}

  private final Aliasing aliasing;

  /** The run that each joined access is in, in the order of its addresses. */
  private final Map<Instruction, List<Extent>> runs = new HashMap<>();

  /** The accesses at which their runs are built. */
  private final Map<Instruction, Extent> leaders = new HashMap<>();

  private Coalescing(Function kernel, int lanes, Aliasing aliasing) {
    super(kernel, lanes);
    this.aliasing = aliasing;
  }

  public static Function run(Function kernel, int lanes, Aliasing aliasing) {
    return lanes == 1 ? kernel : new Coalescing(kernel, lanes, aliasing).run();
  }

  /** The type of a plain access to one scalar whose lanes lie apart; otherwise null. */
  static @Nullable Scalar candidate(Instruction access, Uniformity uniformity) {
    Scalar scalar =
        switch (access.op()) {
          case Op.Load load when load.count() == 1 && load.order() != Op.Order.ATOMIC ->
              load.scalar();
          case Op.Store store
              when access.operands().size() == 3 && store.order() == Op.Order.PLAIN ->
              access.operand(2).scalar();
          default -> null;
        };
    if (scalar == null || !uniformity.isUniform(access.operand(0))) {
      return scalar;
    }
    long stride = uniformity.of(access.operand(1));
    return stride == Uniformity.VARYING || Math.abs(stride) > scalar.bytes() ? scalar : null;
  }

  /** The most scalars in a record: a cache line of each row, or a square block. */
  static int longestRun(Scalar scalar, int lanes) {
    return Math.min(Math.min(lanes, 16), CACHE_LINE / scalar.bytes());
  }

  @Override
  boolean plan(Region hot, Uniformity uniformity) {
    Map<List<Object>, Group> open = new LinkedHashMap<>();
    for (Instruction instruction : hot.instructions()) {
      Op op = instruction.op();
      Extent extent = aliasing.extent(instruction);
      instruction.regions().forEach(nested -> plan(nested, uniformity));
      if (extent != null) {
        close(
            open,
            uniformity,
            group -> !group.members().getFirst().isLoad() && meetsAny(extent, group.members()));
        add(open, extent, uniformity);
      } else if (!(op instanceof Op.Pure
          || op instanceof Op.Accumulate
          || op instanceof Op.Prefetch)) {
        close(open, uniformity, _ -> true);
      }
    }
    close(open, uniformity, _ -> true);
    return !runs.isEmpty();
  }

  private void add(Map<List<Object>, Group> open, Extent extent, Uniformity uniformity) {
    if (!extent.isLoad()) {
      open.values().forEach(group -> group.stores().add(extent));
    }
    if (candidate(extent.access(), uniformity) == null) {
      return;
    }
    Object kind = extent.access().op() instanceof Op.Load load ? load.order() : Op.Store.class;
    List<Object> key = List.of(kind, extent.address(), extent.scalar());
    Group earlier = open.get(key);
    if (earlier != null && extent.isLoad() && meetsAny(extent, earlier.stores())) {
      close(open, uniformity, earlier::equals);
    }
    open.computeIfAbsent(key, _ -> new Group(new ArrayList<>(), new ArrayList<>()))
        .members()
        .add(extent);
  }

  private boolean meetsAny(Extent one, List<Extent> stores) {
    return stores.stream().anyMatch(other -> aliasing.conflict(one, other));
  }

  private void close(Map<List<Object>, Group> open, Uniformity uniformity, Predicate<Group> which) {
    open.values().stream().filter(which).forEach(group -> cut(group.members(), uniformity));
    open.values().removeIf(which);
  }

  /** Cuts a group into runs of the lengths that a back end is quick at. */
  private void cut(List<Extent> members, Uniformity uniformity) {
    List<Extent> sorted = new ArrayList<>(members);
    sorted.sort(Comparator.comparingLong(Extent::from));
    for (int first = 0, count; first < sorted.size(); first += count) {
      int adjacent = 1;
      while (first + adjacent < sorted.size()
          && sorted.get(first + adjacent).from() == sorted.get(first + adjacent - 1).end()) {
        adjacent++;
      }
      count = runLength(sorted.get(first), adjacent, uniformity);
      List<Extent> run = sorted.subList(first, first + count);
      if (count > 1) {
        run.forEach(member -> runs.put(member.access(), run));
        List<Extent> inOrder = members.stream().filter(run::contains).toList();
        Extent leader = run.getFirst().isLoad() ? inOrder.getFirst() : inOrder.getLast();
        leaders.put(leader.access(), leader);
      }
    }
  }

  private int runLength(Extent first, int adjacent, Uniformity uniformity) {
    int bytes = first.scalar().bytes();
    long stride =
        uniformity.isUniform(first.access().operand(0))
            ? uniformity.of(first.access().operand(1))
            : Uniformity.VARYING;
    // Lanes store one after another, so records that overlap could end in another order.
    int count =
        stride == Uniformity.VARYING
            ? adjacent
            : (int) Math.min(adjacent, Math.abs(stride) / bytes);
    if (count <= 4 && (bytes == 4 || (stride > 0 && stride <= 4L * bytes))) {
      return count;
    }
    int block = Math.min(Integer.highestOneBit(count), longestRun(first.scalar(), lanes));
    return block * bytes >= 16 ? block : 1;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    List<Extent> run = runs.get(instruction);
    Extent leader = leaders.get(instruction);
    if (run == null) {
      return super.rewrite(instruction);
    } else if (leader != null) {
      long displacement =
          ((Op.Memory) instruction.op()).displacement() + run.getFirst().from() - leader.from();
      List<Value> operands = get(instruction.operands().subList(0, 2));
      if (instruction.op() instanceof Op.Store store) {
        run.forEach(member -> operands.add(get(member.access().operand(2))));
        return b.emit(
            new Op.Store(displacement, store.order(), store.space(), store.site()), operands);
      }
      var load = (Op.Load) instruction.op();
      bind(
          run.stream().map(member -> member.access().result()).toList(),
          b.emit(
              new Op.Load(load.scalar(), run.size(), displacement, load.order(), load.space()),
              operands));
    }
    return get(instruction.results());
  }
}
