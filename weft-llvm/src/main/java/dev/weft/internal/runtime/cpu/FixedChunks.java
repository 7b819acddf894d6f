package dev.weft.internal.runtime.cpu;

import dev.weft.internal.analysis.Span;
import dev.weft.internal.storage.layout.Struct;
import dev.weft.internal.storage.tree.ActiveCells;
import dev.weft.internal.transform.tiling.TiledLaunch;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/** Finds where a job may be cut, if it is a reduction or loops over listed blocks. */
final class FixedChunks {
  /** A call over blocks starts and ends at a multiple of this. */
  private static final int GRAIN = 64;

  private static final int MOST_CHUNKS = 4096;

  private FixedChunks() {}

  /** Takes the sizes of the job's loop. */
  static TiledLaunch.Chunks of(Job job, List<Integer> shape) {
    ActiveCells cells = job.entries;
    List<Integer> order = job.tuning.variant.schedule().order();
    int axis = (cells == null && !order.isEmpty()) ? order.getFirst() : shape.isEmpty() ? -1 : 0;
    long size =
        job.reduction != null
            ? job.chunkSize
            : Struct.align(Math.ceilDiv(job.iterations, MOST_CHUNKS), GRAIN);
    List<Long> cuts = new ArrayList<>();
    List<Span> spans = new ArrayList<>();
    for (long begin = 0; begin < job.iterations; begin += size) {
      long last = Math.min(begin + size, job.iterations) - 1;
      long row = axis < 0 ? 1 : job.iterations / shape.get(axis);
      Span span =
          (cells == null || axis < 0)
              ? new Span(begin / row, last / row)
              : rows(cells, begin, last, shape.getFirst());
      if (spans.isEmpty() || !spans.getLast().equals(span)) {
        cuts.add(begin);
        spans.add(span);
      }
    }
    cuts.add(job.iterations);
    return new TiledLaunch.Chunks(cuts, axis, spans);
  }

  /** Where the blocks of some iterations lie on the first axis. */
  private static Span rows(ActiveCells cells, long first, long last, int size) {
    int box = cells.traversal().boxCells();
    long height = cells.boxExtent(0);
    IntSummaryStatistics starts =
        IntStream.rangeClosed((int) (first / box), (int) (last / box))
            .map(entry -> cells.start(entry, 0))
            .summaryStatistics();
    return new Span(starts.getMin(), Math.min(starts.getMax() + height, size) - 1);
  }
}
