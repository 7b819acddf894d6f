package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.PoolHeader;
import dev.weft.internal.lower.simt.Ranges;
import dev.weft.internal.lower.simt.Upkeep;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Segments;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * Queues the {@link Upkeep} of a tree. Sizes are taken when a step is submitted, since pools grow.
 */
final class Chores {
  private final GpuStorage tree;
  private final int serial;

  private Chores(GpuStorage tree, int serial) {
    this.tree = tree;
    this.serial = serial;
  }

  private static void queue(GpuStorage tree, Consumer<Chores> work) {
    tree.context().queue().add(serial -> work.accept(new Chores(tree, serial)));
  }

  static void deactivateAll(GpuStorage tree, NodeLayout node) {
    if (node.kind() == NodeKind.DENSE) {
      node.children().forEach(child -> deactivateAll(tree, child));
      return;
    }
    queue(
        tree,
        chores -> {
          chores.clear(node, 0, node.containerBytes(tree.cells(node)), Scalar.I64);
          for (int pool = node.firstPool(); pool < node.endPool(); pool++) {
            chores.clearTable(tree.layout().ownerOfPool(pool));
            chores.sweep(pool);
          }
        });
  }

  /**
   * Frees the blocks of some pools that nothing leads to. A parent's pool comes before its child's.
   */
  static void sweep(GpuStorage tree, BitSet pools) {
    queue(
        tree,
        chores ->
            pools.stream()
                .forEach(
                    pool -> {
                      chores.expire(tree.layout().ownerOfPool(pool));
                      chores.sweep(pool);
                    }));
  }

  /** Takes back what a probe has counted for a node's lists. */
  static void forgetPromises(GpuStorage tree, NodeLayout node) {
    queue(tree, chores -> chores.clear(node, Segments.PROMISED, 4, Scalar.I32));
  }

  /** Fills a node's table anew from a copy of an earlier one, and waits for that. */
  static void rehash(GpuStorage tree, NodeLayout node, Gpu.Buffer old, int room) {
    queue(
        tree,
        chores -> {
          chores.clearTable(node);
          chores
              .call(new Upkeep.Rehash(node.rank()), node.firstPool())
              .bind(Given.INPUT.number(), old, 0)
              .over(room);
        });
    tree.context().queue().settleOwn();
  }

  private Call call(Upkeep upkeep, int pool) {
    Call call = tree.context().call(tree.context().kernels().of(upkeep), serial);
    tree.bind(call, Given.TREE.number(), true);
    return call.give(Given.POOL, PoolHeader.of(pool));
  }

  private void sweep(int number) {
    Pool pool = tree.pools().get(number);
    if (pool.capacity() > 0) {
      call(new Upkeep.Sweep(), number).over(pool.capacity(), Upkeep.Sweep.threads(pool.stride()));
    }
  }

  private void expire(NodeLayout node) {
    Table table = tree.tableOf(node);
    if (table != null && table.room() > 0 && !node.isTop()) {
      call(new Upkeep.Expire(node.rank()), node.firstPool()).over(table.room());
    }
  }

  private void clearTable(NodeLayout node) {
    Table table = tree.tableOf(node);
    if (table != null) {
      clear(-1, List.of(), table.position(), table.bytes(), Scalar.I64);
    }
  }

  private record Axis(int size, long stride) {}

  /** Zeroes some bytes of every container of a node. Those in free blocks are zeros already. */
  private void clear(NodeLayout node, long offset, long bytes, Scalar word) {
    List<Axis> axes = new ArrayList<>();
    NodeLayout at = node;
    for (NodeLayout above = at.parent();
        above != null && above.poolCount() == 0;
        above = at.parent()) {
      Level level = above.path().getLast();
      long stride = above.cellBytes();
      for (int d = level.digits().size() - 1; d >= 0; d--) {
        axes.addFirst(new Axis(tree.size(level, d), stride));
        stride *= tree.size(level, d);
      }
      offset += at.offset();
      at = above;
    }
    NodeLayout linked = at.parent();
    if (linked == null) {
      clear(-1, axes, offset + tree.layout().topOffset(), bytes, word);
    } else {
      axes.addFirst(new Axis(tree.pools().get(linked.firstPool()).capacity(), 0));
      clear(linked.firstPool(), axes, offset + at.offset(), bytes, word);
    }
  }

  private void clear(int pool, List<Axis> leading, long position, long bytes, Scalar word) {
    long most = (long) Ranges.MOST * word.bytes();
    for (long done = 0;
        done < bytes && leading.stream().allMatch(axis -> axis.size() > 0);
        done += most) {
      List<Axis> axes = new ArrayList<>(leading);
      axes.add(new Axis((int) (Math.min(bytes - done, most) / word.bytes()), word.bytes()));
      Call call =
          call(new Upkeep.Clear(axes.size(), pool >= 0, word), pool)
              .give(Given.FIRST, position + done);
      for (int axis = 0; axis < axes.size(); axis++) {
        call.give(Given.Axis.STRIDE.number(axis), axes.get(axis).stride());
      }
      call.over(axes.stream().mapToInt(Axis::size).toArray());
    }
  }
}
