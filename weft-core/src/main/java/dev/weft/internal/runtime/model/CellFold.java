package dev.weft.internal.runtime.model;

import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.math.Index;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;

/**
 * {@link Domain#reduce} as kernels. Each iteration folds some dozens of values, which are chosen so
 * that neighbouring iterations read neighbouring cells; then their results are folded in the same
 * way. So the order depends only on which cells are active.
 */
public final class CellFold {
  private static final int LANES = 16;
  private static final int STEPS = 64;

  /** So few values are folded by one iteration. */
  private static final int FEW = 256;

  /** The cells of a domain, as a table. */
  private interface Table {
    Index at(int row, int column);
  }

  /** A row lies along the last axis. */
  private record Box(Domain domain) implements Table {
    @Override
    public Index at(int row, int column) {
      int[] index = new int[domain.rank()];
      for (int axis = index.length - 1; axis >= 0; axis--) {
        boolean isLast = axis == index.length - 1;
        index[axis] =
            domain.origin(axis) + (isLast ? column : axis == 0 ? row : row % domain.size(axis));
        row = (isLast || axis == 0) ? row : row / domain.size(axis);
      }
      return Index.of(index);
    }
  }

  /** A row is the dense block at a corner. */
  // It is never compared.
  @SuppressWarnings("ArrayRecordComponent")
  private record Blocks(Domain domain, int[] corners, Index block) implements Table {
    @Override
    public Index at(int row, int column) {
      int[] index = new int[block.rank()];
      for (int axis = index.length - 1; axis >= 0; axis--) {
        int size = domain.device().constant(block.get(axis));
        index[axis] = corners[row * index.length + axis] + column % size;
        column /= size;
      }
      return Index.of(index);
    }
  }

  /** Blocks of one cell make one row. */
  private record Singles(Blocks blocks) implements Table {
    @Override
    public Index at(int row, int column) {
      return blocks.at(column, 0);
    }
  }

  private record Cells(Table table, int rows, int columns) {}

  private CellFold() {}

  /** The reduction inside a kernel. */
  public static <T> T serial(
      Domain domain, T identity, Kernel.ValueN<T> value, Kernel.Merge<T> merge) {
    var total = new Total<>(identity);
    domain.forEachIndex(at -> total.value = merge.merge(total.value, value.at(at)));
    return total.value;
  }

  private static final class Total<T> {
    T value;

    Total(T value) {
      this.value = value;
    }
  }

  static <T> T parallel(
      HostDomain domain, T identity, Kernel.ValueN<T> value, Kernel.Merge<T> merge) {
    return foldAll(
        domain, identity, value, merge, result -> result.size(0) == 0 ? identity : result.get(0));
  }

  /** See {@link Domain#reduceIntoByIndex}. */
  static <T> void into(
      HostDomain domain,
      Field<T> target,
      T identity,
      Kernel.ValueN<T> value,
      Kernel.Merge<T> merge) {
    if (!target.device().equals(domain.device())) {
      throw new IllegalArgumentException(Faults.otherDevice(target.toString()));
    } else if (target.rank() != 0) {
      throw new IllegalArgumentException(
          "The target of a reduction must have no axes, unlike " + target);
    } else if (!domain.isOnHost()) {
      target.set(serial(domain, identity, value, merge));
      return;
    }
    var _ =
        foldAll(
            domain,
            identity,
            value,
            merge,
            result -> {
              Kernel.Action copy = () -> target.set(result.size(0) == 0 ? identity : result.get(0));
              var _ =
                  domain.device().launch(new Launch(null, copy, Launch.Form.ACTION, null, false));
              return identity;
            });
  }

  /** Ends with a field that holds the result, or is empty if the domain is, and closes it after. */
  private static <T> T foldAll(
      HostDomain domain,
      T identity,
      Kernel.ValueN<T> value,
      Kernel.Merge<T> merge,
      Function<Field<T>, T> end) {
    domain.requireOpen();
    Cells cells = domain.isSparse() ? active((TreeDomain) domain) : all(domain);
    return finish(fold(domain.device(), cells, identity, value, merge, true), identity, merge, end);
  }

  private static <T> T finish(
      HostField<T> partials, T identity, Kernel.Merge<T> merge, Function<Field<T>, T> end) {
    try (Field<T> known = partials) {
      if (known.size(0) <= 1) {
        return end.apply(known);
      }
      HostField<T> fewer =
          fold(partials.device(), all(partials), identity, at -> known.get(at), merge, false);
      return finish(fewer, identity, merge, end);
    }
  }

  private static Cells all(HostDomain domain) {
    int columns = domain.rank() == 0 ? 1 : domain.size(domain.rank() - 1);
    long rows = columns == 0 ? 0 : domain.cellCount() / columns;
    return new Cells(new Box(domain), length(rows), columns);
  }

  private static Cells active(TreeDomain domain) {
    NodeSpec sparse = domain.spec;
    while (sparse.kind() == NodeKind.DENSE) {
      sparse = Objects.requireNonNull(sparse.parent());
    }
    int[] axes = sparse.indexAxes();
    int[] own = Arrays.stream(domain.axes).map(axis -> Arrays.binarySearch(axes, axis)).toArray();
    int[] counts = sparse.shape();
    int[] block = domain.shape();
    Arrays.setAll(block, a -> own[a] < 0 ? block[a] : block[a] / Math.max(counts[own[a]], 1));
    domain.enter(true);
    try {
      Storage tree = domain.tree().storage();
      Traversal cells = domain.tree().layoutOf(sparse).traversal();
      Coherence coherence = domain.device().coherence();
      int count = length(coherence.countActive(tree, cells));
      var corners = IntBuffer.allocate(length((long) count * block.length));
      coherence.forEachActive(
          tree,
          cells,
          at -> {
            for (int a = 0; a < block.length; a++) {
              corners.put(domain.origin[a] + (own[a] < 0 ? 0 : at[own[a]] * block[a]));
            }
          });
      var blocks = new Blocks(domain, corners.array(), Index.of(block));
      int size = length(Arrays.stream(block).asLongStream().reduce(1, Math::multiplyExact));
      return size == 1 ? new Cells(new Singles(blocks), 1, count) : new Cells(blocks, count, size);
    } finally {
      domain.leave();
    }
  }

  private static int length(long count) {
    return Transfer.arrayLength(count, "A reduction's table");
  }

  private static <T> HostField<T> fold(
      HostDevice device,
      Cells cells,
      T identity,
      Kernel.ValueN<T> value,
      Kernel.Merge<T> merge,
      boolean counted) {
    Table table = cells.table;
    int rows = cells.rows;
    int columns = cells.columns;
    boolean isFew = (long) rows * columns <= FEW;
    int lanes = isFew ? 1 : Math.min(columns, LANES);
    int steps = Math.clamp(Math.ceilDiv(columns, lanes), 1, isFew ? FEW : STEPS);
    int height = isFew ? FEW : STEPS / steps;
    int across = Math.ceilDiv(columns, lanes * steps);
    int down = Math.ceilDiv(rows, height);
    Field<T> partials = device.field(typeOf(identity), length((long) down * across * lanes));
    Kernel.Body3 body =
        (band, tile, lane) -> {
          T total = identity;
          int first = tile * lanes * steps;
          for (int row = 0; row < Math.min(height, rows - band * height); row++) {
            for (int step = 0; step < steps; step++) {
              int column = step * lanes + lane;
              if (column < columns - first) {
                total = merge.merge(total, value.at(table.at(band * height + row, first + column)));
              }
            }
          }
          partials.set((band * across + tile) * lanes + lane, total);
        };
    try {
      // An index that no cell depends on would make each iteration's own updates look shared.
      Kernel.Body2 inOneRow = (tile, lane) -> body.run(0, tile, lane);
      var tiles =
          HostRange.of(
              device, rows == 1 ? new int[] {across, lanes} : new int[] {down, across, lanes});
      var _ =
          device.launch(
              rows == 1
                  ? new Launch(tiles, inOneRow, Launch.Form.BODY2, null, counted)
                  : new Launch(tiles, body, Launch.Form.BODY3, null, counted));
      return (HostField<T>) partials;
    } catch (RuntimeException | Error e) {
      partials.close();
      throw e;
    }
  }

  @SuppressWarnings("unchecked")
  private static <T> Class<T> typeOf(T identity) {
    Objects.requireNonNull(identity, "A reduction's identity cannot be null");
    return (Class<T>)
        (identity instanceof Enum<?> constant ? constant.getDeclaringClass() : identity.getClass());
  }
}
