package dev.weft;

import dev.weft.math.Index;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one compaction, and its temporary fields. Each block gathers its chosen values aside
 * first, because the target may overlap them. Indices count from zero.
 */
final class Compaction implements AutoCloseable {
  /** Says whether to keep the value at a position. */
  interface Selector<T> extends Serializable {
    boolean keeps(Field<T> values, int position);
  }

  private final Temporaries temporaries;
  private final Device device;
  private final int length;
  private final Blocks blocks;

  /** How many values each block chose; after {@link #count}, it and all before it. */
  private final Field<Integer> ends;

  /** Where each gathered value came from, if other fields are to follow. */
  private @Nullable Field<Integer> sources;

  private int kept;

  Compaction(Device device, int length) {
    this.device = device;
    this.length = length;
    temporaries = new Temporaries(device);
    blocks = new Blocks(length);
    ends = temporaries.field(Integer.class, blocks.count());
  }

  /** In one launch, gathers the chosen values at the start of each block. */
  <T> Field<T> choose(Field<T> values, Selector<T> keep, boolean othersFollow) {
    Field<T> gathered = temporaries.field(values.type(), length);
    Field<Integer> positions = othersFollow ? temporaries.field(Integer.class, length) : null;
    sources = positions;
    Blocks parts = blocks;
    Field<Integer> counts = ends;
    device.forEach(
        parts.count(),
        block -> {
          int next = parts.start(block);
          for (int i = parts.start(block), end = parts.end(block); i < end; i++) {
            // Writing every value, and moving on only past chosen ones, needs no branch.
            if (positions != null) {
              positions.set(next, i);
            }
            gathered.copyCell(Index.of(next), values, Index.of(i));
            next += keep.keeps(values, i) ? 1 : 0;
          }
          counts.set(block, next - parts.start(block));
        });
    return gathered;
  }

  /** How many values were chosen. It is called once. */
  int count() {
    kept = PrefixSum.of(ends, ends, blocks.count(), true);
    return kept;
  }

  /** Writes the chosen values to a target, and moves the same cells within some other fields. */
  <T> void move(Field<T> gathered, Field<T> target, List<Field<?>> others) {
    List<Runnable> writes = new ArrayList<>();
    if (sources != null) {
      Field<Integer> positions = temporaries.field(Integer.class, kept);
      join(sources, positions);
      // All the memory is taken before the first write, so that no field moves without the rest.
      others.forEach(other -> writes.add(prepare(other, positions)));
    }
    join(gathered, target);
    writes.forEach(Runnable::run);
  }

  private <T> Runnable prepare(Field<T> field, Field<Integer> positions) {
    Field<T> chosen = temporaries.field(field.type(), kept);
    RadixSort.gather(field, positions, chosen);
    return () -> RadixSort.copy(chosen, field);
  }

  /** Lays what the blocks gathered end to end. */
  private <T> void join(Field<T> gathered, Field<T> target) {
    Blocks parts = blocks;
    Field<Integer> totals = ends;
    device.forEach(
        parts.count(),
        Math.min(parts.size(), length),
        (block, i) -> {
          int first = totals.getOr(block - 1, 0);
          if (i < totals.get(block) - first) {
            target.copyCell(Index.of(first + i), gathered, Index.of(parts.start(block) + i));
          }
        });
  }

  @Override
  public void close() {
    temporaries.close();
  }
}
