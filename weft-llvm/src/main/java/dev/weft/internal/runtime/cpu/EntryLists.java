package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Program;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Lists the blocks that a loop over a sparse node visits, and puts them where kernels can read. */
final class EntryLists {
  /** The bytes that a kernel may read after the last entry of a list. */
  static final int PAST_ENTRIES = 8 * Abi.ENTRIES_AHEAD * Traversal.MOST_ENTRY_WORDS;

  private final ActiveCells.Helpers helpers;
  private final Buffer buffer = new Buffer();
  private WeakReference<@Nullable ActiveCells> placed = new WeakReference<>(null);
  private long address;

  EntryLists(ActiveCells.Helpers helpers) {
    this.helpers = helpers;
  }

  /** Finds the iterations of a job whose program loops over the entries of a traversal. */
  void list(Job job, Program program, Traversal traversal) {
    var storage = job.trees.get(((Program.Cells) program.space()).tree().id());
    // The kernel's own layout is that of the tree that it was first launched on.
    NodeLayout node = storage.layout().nodes().get(traversal.node().id());
    ActiveCells cells =
        storage.active(
            new Traversal(node, traversal.mode(), traversal.anchor(), traversal.boxCells()),
            helpers);
    job.entries = cells;
    job.iterations = (long) cells.entries() * traversal.boxCells();
  }

  /** The address of a list, until another is placed. */
  long place(ActiveCells cells) {
    if (!placed.refersTo(cells)) {
      MemorySegment contents = cells.contents();
      placed.clear();
      address = buffer.reserve(contents.byteSize() + PAST_ENTRIES);
      MemorySegment.copy(contents, 0, Raw.ALL, address, contents.byteSize());
      placed = new WeakReference<>(cells);
    }
    return address;
  }

  void free() {
    buffer.free();
  }
}
