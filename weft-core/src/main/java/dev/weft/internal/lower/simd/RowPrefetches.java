package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.lower.simd.LaneAddresses.Address;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Asks for the memory that a long body will access along rows some vectors later. A processor's own
 * prefetcher loses a row among the gathers between two of its accesses, and the processor cannot
 * run far enough ahead to hide the wait.
 */
final class RowPrefetches {
  private static final int SHORTEST_BODY = 150;
  private static final long VECTORS_AHEAD = 2;

  private final Widener w;
  private final LaneAddresses addresses;
  private final Set<Instruction> wanted = new HashSet<>();
  private final Set<List<Object>> lines = new HashSet<>();

  /** Takes whether other vectors follow this one along its rows. */
  RowPrefetches(Widener w, LaneAddresses addresses, Region body, boolean hasNext) {
    this.w = w;
    this.addresses = addresses;
    if (hasNext
        && body.size() >= SHORTEST_BODY
        && body.contains(each -> Census.isGather(each, w.uniformity))) {
      find(body);
    }
  }

  private void find(Region region) {
    for (Instruction each : region.instructions()) {
      if (each.op() == Op.Control.IF) {
        each.regions().forEach(this::find);
      } else if ((each.op() instanceof Op.Load load && !load.space().equals(Op.LOCAL_SPACE))
          || (each.op() instanceof Op.Store store && !store.space().equals(Op.LOCAL_SPACE))) {
        wanted.add(each);
      }
    }
  }

  /** Builds what comes before an instruction of the body. */
  void before(Instruction access) {
    long stride = wanted.contains(access) ? addresses.stride(access) : 0;
    if (stride <= 0 || stride > ScratchSpace.LINE) {
      return;
    }
    Address at = addresses.of(access);
    long bytes = w.lanes * stride;
    long first = ((Op.Memory) access.op()).displacement() + VECTORS_AHEAD * bytes;
    for (long ahead = first; ahead < first + bytes; ahead += ScratchSpace.LINE) {
      if (lines.add(List.of(at, ahead / ScratchSpace.LINE))) {
        w.b.effect(new Op.Prefetch(ahead), at.base(), at.offset());
      }
    }
  }
}
