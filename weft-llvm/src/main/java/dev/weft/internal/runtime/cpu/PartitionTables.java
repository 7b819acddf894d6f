package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.SumTables;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A device's {@link SumTables}, one for each partition of a launch. They are empty in between. */
final class PartitionTables {
  /** So many sums are worth a thread. */
  private static final int SUMS_PER_PART = 4096;

  private final Compiler compiler;
  private final ActiveCells.Helpers helpers;
  private final List<Buffer> headers = new ArrayList<>();
  private @Nullable MemorySegment routine;

  PartitionTables(Compiler compiler, ActiveCells.Helpers helpers) {
    this.compiler = compiler;
    this.helpers = helpers;
  }

  /** Does what a kernel's first launch would otherwise take for its own time. */
  MemorySegment load() {
    routine = routine != null ? routine : compiler.routine(NativeRoutines.DRAIN);
    return routine;
  }

  /** The addresses of the first few. */
  long[] take(int count, boolean exact) {
    long[] addresses = new long[count];
    for (int t = 0; t < count; t++) {
      if (t == headers.size()) {
        headers.add(new Buffer());
      }
      addresses[t] = headers.get(t).reserve(SumTables.HEADER_BYTES);
      SumTables.prepare(addresses[t], exact);
    }
    return addresses;
  }

  /** Adds their sums to their scalars, in order. Exact sums are first put together. */
  void drain(long[] tables, boolean exact, int mostThreads) {
    for (int t = 1; exact && t < tables.length; t++) {
      drain(tables[t], 0, 1, tables[0]);
      SumTables.drained(tables[t]);
    }
    for (int t = 0; t < (exact ? Math.min(tables.length, 1) : tables.length); t++) {
      long table = tables[t];
      int parts = Math.clamp(SumTables.count(table) / SUMS_PER_PART, 1, mostThreads);
      helpers.forEach(parts, part -> drain(table, part, parts, 0));
      SumTables.drained(table);
    }
  }

  private void drain(long table, int part, int parts, long other) {
    long capacity = SumTables.capacity(table);
    var _ =
        Libc.call(
            load(), table, capacity * part / parts, capacity * (part + 1) / parts, other, 0, 0);
  }

  void free() {
    for (Buffer header : headers) {
      SumTables.free(header.reserve(SumTables.HEADER_BYTES));
      header.free();
    }
  }
}
