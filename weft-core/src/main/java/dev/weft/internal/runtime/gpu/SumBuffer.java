package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.Upkeep;
import dev.weft.internal.lower.simt.WideSums;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The buffer of {@link WideSums}, which launches share and leave empty. */
final class SumBuffer {
  /** It may always take this much, and on a large card a share of its memory. */
  private static final long USUAL_BYTES = 256 << 20;

  private static final int SHARE = 32;

  /** So many empty sums come from the host, and the device copies the rest from those. */
  private static final int FIRST_SUMS = 1 << 12;

  private final Gpu gpu;
  private final Workspace sums;
  private long room;

  SumBuffer(Gpu gpu) {
    this.gpu = gpu;
    sums = new Workspace(gpu, "sums of floats");
    room = Math.clamp(gpu.memory() / SHARE, USUAL_BYTES, WideSums.MOST_BYTES);
  }

  /** The most bytes that a launch can count on. */
  long room() {
    return room;
  }

  /**
   * Makes room for the sums of some trees, or says that there is none, and lowers {@link #room}.
   */
  boolean reserve(List<GpuStorage> trees) {
    long bytes = 0;
    for (GpuStorage tree : trees) {
      bytes += WideSums.bytes(tree.bytes());
    }
    if (bytes <= sums.bytes()) {
      return true;
    }
    try {
      sums.resize(bytes);
    } catch (Gpu.Lost lost) {
      throw lost;
    } catch (IllegalStateException exhausted) {
      room = sums.bytes();
      return false;
    }
    long[] empty = new long[(int) Math.min(bytes / 8, FIRST_SUMS)];
    Arrays.fill(empty, WideSums.EMPTY);
    gpu.write(sums.buffer(), 0, MemorySegment.ofArray(empty));
    for (long done = 8L * empty.length; done < bytes; done *= 2) {
      gpu.copy(sums.buffer(), 0, sums.buffer(), done, Math.min(done, bytes - done));
    }
    return true;
  }

  /** Runs the dispatches of a call that adds to the sums of some trees, and folds those in. */
  void during(Call call, List<GpuStorage> trees, int serial, Runnable dispatches) {
    long[] starts = new long[trees.size() + 1];
    for (int t = 0; t < trees.size(); t++) {
      call.bind(Given.SUMS.number(), sums.buffer(), 0).give(Given.sumsStart(t), starts[t]);
      starts[t + 1] = starts[t] + trees.get(t).bytes();
    }
    // These are compiled first, so that nothing is added that could not be folded.
    List<Call> folds = new ArrayList<>();
    for (GpuStorage tree : trees) {
      folds.add(tree.context().call(tree.context().kernels().of(new Upkeep.Fold()), serial));
    }
    try {
      dispatches.run();
    } finally {
      for (int t = 0; t < trees.size(); t++) {
        GpuStorage tree = trees.get(t);
        Call fold = folds.get(t).bind(Given.SUMS.number(), sums.buffer(), 0);
        tree.bind(fold.give(Given.sumsStart(0), starts[t]), Given.TREE.number(), true);
        fold.over((int) ((tree.bytes() - tree.base()) / 4));
      }
    }
  }
}
