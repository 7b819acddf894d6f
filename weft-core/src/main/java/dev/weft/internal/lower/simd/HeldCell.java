package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Aliasing;
import dev.weft.internal.analysis.Aliasing.Extent;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A place that a counted loop without checks writes in every iteration, and reaches in no other
 * way. It can be kept in registers, which is scalar promotion.
 *
 * <pre>for k { c[i][j] += a[k] }  =&gt;  s = c[i][j]; for k { s += a[k] }; c[i][j] = s</pre>
 *
 * @param written one of its stores
 * @param accesses all its loads and stores
 */
record HeldCell(Extent written, List<Instruction> accesses) {
  /** Takes which values stay the same throughout the loop. */
  static List<HeldCell> find(
      CountedLoop loop, IndexAnalysis indices, Aliasing aliasing, Predicate<Value> isInvariant) {
    List<Extent> all = aliasing.extents(loop.loop().body());
    List<HeldCell> cells = new ArrayList<>();
    for (Extent store : all == null ? List.<Extent>of() : all) {
      if (!store.isLoad()
          && store.access().operands().subList(0, 2).stream().allMatch(isInvariant)
          && cells.stream().noneMatch(cell -> cell.written.isSamePlace(store))) {
        List<Extent> meeting =
            Objects.requireNonNull(all).stream()
                .filter(other -> aliasing.conflict(store, other))
                .toList();
        if (meeting.stream()
            .allMatch(
                other -> other.isSamePlace(store) && loop.alwaysRuns(other.access(), indices))) {
          cells.add(new HeldCell(store, meeting.stream().map(Extent::access).toList()));
        }
      }
    }
    return cells;
  }

  List<Type> types() {
    return Collections.nCopies(written.count(), Type.of(written.scalar()));
  }

  List<Value> load(Builder b, UnaryOperator<Value> copies) {
    var store = (Op.Store) written.access().op();
    // The space of a wrapped field's stores is not that of its loads, which is the stricter.
    return b.emit(
        new Op.Load(
            written.scalar(), written.count(), store.displacement(), Op.Order.PLAIN, Op.USER_SPACE),
        address(copies));
  }

  void store(Builder b, UnaryOperator<Value> copies, List<Value> scalars) {
    var _ =
        b.emit(
            written.access().op(),
            Stream.concat(address(copies).stream(), scalars.stream()).toList());
  }

  private List<Value> address(UnaryOperator<Value> copies) {
    return written.access().operands().subList(0, 2).stream().map(copies).toList();
  }
}
