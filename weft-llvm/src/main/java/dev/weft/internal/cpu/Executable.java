package dev.weft.internal.cpu;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.compile.Pipeline;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.layout.Traversal;
import dev.weft.internal.lower.Lowered;
import dev.weft.internal.vector.Census;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;

/** A kernel's machine code, and what running it takes. It keeps none of the IR. */
final class Executable {
  final MemorySegment entry;

  /** How the loop covers a node, and that node's tree; null if the loop has no entries. */
  final @org.jspecify.annotations.Nullable Traversal traversal;

  final int loopedTree;
  final List<Lowered.Scatter> scatters;
  final Set<AddStrategy> adds;
  final Census census;
  final int lanes;
  final long scratchBytes;

  /** The most details that one site reports. */
  int details;

  boolean reports;

  /** Whether an iteration has loops, so that its time can be anything. */
  boolean loops;

  /** The time that one iteration last took on one thread; negative until it has run. */
  double nanosPerIteration = -1;

  Executable(MemorySegment entry, Program program, Pipeline.Output output, int lanes) {
    this.entry = entry;
    this.lanes = lanes;
    Traversal cells =
        program.space() instanceof Program.Cells(_, var node) ? Traversal.of(node) : null;
    traversal = cells == null || cells.mode() == Traversal.Mode.RANGE ? null : cells;
    loopedTree = program.space() instanceof Program.Cells(var tree, _) ? tree.id() : -1;
    scatters = output.scatters();
    adds = output.adds();
    census = output.census();
    scratchBytes = (long) program.localBytes() * lanes;
    output
        .kernel()
        .body()
        .forEachNested(
            instruction -> {
              Op op = instruction.op();
              details =
                  Math.max(
                      details,
                      op instanceof Op.Check || op instanceof Op.Report
                          ? instruction.operands().size()
                          : 0);
              reports |= op instanceof Op.Report;
              loops |= op == Op.Signal.POLL;
            });
  }
}
