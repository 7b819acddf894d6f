package dev.weft.internal.runtime.mpi;

import dev.weft.internal.lower.spmd.CellUses;
import dev.weft.internal.lower.spmd.ProcessProgram;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which iterations each process runs in the launches with some sizes, and which rows those reach.
 *
 * @param from by process, its first iteration on the form's axis; with no axis, the first process
 *     has iteration zero, which stands for all
 * @param needs by tree and process, the rows that must be valid before the launch
 * @param probed for the reads whose rows data decides, what to fetch if no probe finds them
 * @param writes by tree and process, the slabs that it owns after the launch
 * @param copies by tree and process, further rows that it has computed for itself
 * @param unsplit why one process runs all iterations, if the loop has any
 * @param safe whether every check is sure to pass
 * @param interior this process's iterations that read no row from elsewhere
 */
@SuppressWarnings("ArrayRecordComponent")
record Plan(
    ProcessProgram.Form form,
    int[] from,
    int[] to,
    Map<Integer, RowSet[]> needs,
    Map<CellUses.Use, RowSet[]> probed,
    Map<Integer, RowSet[]> writes,
    Map<Integer, RowSet[]> copies,
    CellUses.@Nullable Hindrance unsplit,
    boolean safe,
    @Nullable Interior interior) {

  /** Some iterations, and by tree the rows that they reach. */
  record Interior(int from, int to, Map<Integer, RowSet> rows) {}
}
