package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.SumTables;
import dev.weft.internal.storage.tree.TermLogs;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * A device's {@link SumTables} and their {@link TermLogs}, one for each partition of a launch. They
 * are empty in between.
 */
final class PartitionTables {
  /** So many sums or terms are worth a thread. */
  private static final int SUMS_PER_PART = 4096;

  /** Each thread that delivers logs reads them all, so more would gain little. */
  private static final int MOST_LOG_PARTS = 16;

  private final Compiler compiler;
  private final ActiveCells.Helpers helpers;
  private final List<Buffer> buffers = new ArrayList<>();
  private final Buffer addresses = new Buffer();
  private MemorySegment drain = MemorySegment.NULL;
  private MemorySegment deliver = MemorySegment.NULL;

  PartitionTables(Compiler compiler, ActiveCells.Helpers helpers) {
    this.compiler = compiler;
    this.helpers = helpers;
  }

  /** It comes before any drain, since a kernel's first launch would take it for its own time. */
  PartitionTables load() {
    if (deliver.address() == 0) {
      drain = compiler.routine(NativeRoutines.DRAIN);
      deliver = compiler.routine(NativeRoutines.DELIVER);
    }
    return this;
  }

  /** The addresses of the first few. */
  long[] take(int count, boolean exact) {
    long[] tables = new long[count];
    for (int t = 0; t < count; t++) {
      if (t == buffers.size()) {
        buffers.add(new Buffer());
      }
      tables[t] = buffers.get(t).reserve(TermLogs.BYTES + TermLogs.SCRATCH_BYTES);
      SumTables.prepare(tables[t], exact);
    }
    return tables;
  }

  /** Adds what they hold to its scalars, in order. Exact sums are first put together. */
  void drain(long[] tables, boolean exact) {
    deliverLogs(tables);
    for (int t = 1; exact && t < tables.length; t++) {
      drain(tables[t], 0, 1, tables[0]);
      SumTables.drained(tables[t]);
    }
    for (int t = 0; t < (exact ? Math.min(tables.length, 1) : tables.length); t++) {
      long table = tables[t];
      long sums = SumTables.count(table);
      if (sums > 0) {
        int parts = Math.clamp(sums / SUMS_PER_PART, 1, tables.length);
        helpers.forEach(parts, part -> drain(table, part, parts, 0));
      }
      SumTables.drained(table);
    }
  }

  private void deliverLogs(long[] logs) {
    long list = addresses.reserve(8L * logs.length);
    long terms = 0;
    for (int t = 0; t < logs.length; t++) {
      Raw.set(list + 8L * t, logs[t]);
      terms += TermLogs.count(logs[t]);
    }
    if (terms > 0) {
      int parts = Math.clamp(terms / SUMS_PER_PART, 1, Math.min(logs.length, MOST_LOG_PARTS));
      helpers.forEach(
          parts,
          part -> {
            var _ =
                Libc.call(deliver, list, logs.length, part, parts, logs[part] + TermLogs.BYTES, 0);
          });
    }
    for (long log : logs) {
      TermLogs.clear(log);
    }
  }

  private void drain(long table, int part, int parts, long other) {
    long capacity = SumTables.capacity(table);
    var _ =
        Libc.call(
            drain, table, capacity * part / parts, capacity * (part + 1) / parts, other, 0, 0);
  }

  void free() {
    for (Buffer buffer : buffers) {
      SumTables.free(buffer.reserve(SumTables.HEADER_BYTES));
      buffer.free();
    }
    addresses.free();
  }
}
