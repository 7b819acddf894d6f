package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.AddressAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.lower.simd.LaneAddresses.Address;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Asks for the memory that a body will soon access along rows. A processor's own prefetcher keeps
 * too few lines on their way from the last cache, and loses a row altogether among the gathers of a
 * long body.
 */
final class RowPrefetches {
  private static final long BYTES_AHEAD = 1024;

  /** With gathers, it pays only in a body of this size, or one with so many. */
  private static final int LONG_BODY = 150;

  private static final int MANY_GATHERS = 3;

  /** Without, it pays for so many rows, if each vector takes a line of each. */
  private static final int FEW_ROWS = 6;

  private final Widener w;
  private final LaneAddresses addresses;

  /** An access to each row, which stands for those within a cache line of it. */
  private final Map<Instruction, Polynomial> rows = new HashMap<>();

  RowPrefetches(Widener w, LaneAddresses addresses) {
    this.w = w;
    this.addresses = addresses;
  }

  /** Chooses the rows of a body that runs for vector after vector, but for stores that stream. */
  void plan(Region body, Predicate<Instruction> streams) {
    find(body, AddressAnalysis.relative(), streams);
    List<Instruction> gathers = new ArrayList<>();
    body.forEachNested(gathers::add);
    gathers.removeIf(each -> !Census.isGather(each, w.uniformity));
    boolean pays =
        !gathers.isEmpty()
            ? body.size() >= LONG_BODY || gathers.size() >= MANY_GATHERS
            : rows.size() <= FEW_ROWS
                && rows.keySet().stream()
                    .allMatch(row -> w.lanes * addresses.stride(row) >= ScratchSpace.LINE);
    if (!pays) {
      rows.clear();
    }
  }

  private void find(Region region, AddressAnalysis analysis, Predicate<Instruction> streams) {
    for (Instruction each : region.instructions()) {
      String space =
          switch (each.op()) {
            case Op.Load load -> load.space();
            case Op.Store store when !streams.test(each) -> store.space();
            default -> null;
          };
      if (each.op() == Op.Control.IF) {
        each.regions().forEach(arm -> find(arm, analysis, streams));
      } else if (space != null
          && !space.equals(Op.LOCAL_SPACE)
          && addresses.stride(each) > 0
          && addresses.stride(each) <= ScratchSpace.LINE) {
        Polynomial at = analysis.of(each).plus(Polynomial.constant(Scalar.I64, displacement(each)));
        if (rows.values().stream().noneMatch(other -> isNear(at.minus(other)))) {
          rows.put(each, at);
        }
      }
    }
  }

  private static boolean isNear(Polynomial distance) {
    return distance.isConstant() && Math.abs(distance.constant()) < ScratchSpace.LINE;
  }

  private static long displacement(Instruction access) {
    return ((Op.Memory) access.op()).displacement();
  }

  /** Builds what comes before an instruction of the body. */
  void before(Instruction access) {
    if (rows.containsKey(access)) {
      Address at = addresses.of(access);
      long bytes = w.lanes * at.stride();
      long first = displacement(access) + Math.max(BYTES_AHEAD, bytes);
      for (long line = 0; line < bytes; line += ScratchSpace.LINE) {
        w.b.effect(new Op.Prefetch(first + line), at.base(), at.offset());
      }
    }
  }
}
