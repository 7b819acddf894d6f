package dev.weft.io;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;

/**
 * A load into existing fields, which happens whole or not at all. It goes in this order:
 *
 * <ol>
 *   <li>{@link #watch} notes the activity of each field's nodes.
 *   <li>The load activates every cell that it will write. Only this makes a tree grow, and it is
 *       undone by the host's own deactivation, which needs no memory.
 *   <li>{@link #keep} sets aside the values of those cells. Putting them back needs no more memory
 *       than that did.
 *   <li>The load writes.
 * </ol>
 */
final class Transaction {
  /** The steps above. */
  interface Load {
    void run(Transaction transaction) throws IOException;
  }

  /** Writes each part of a load to a {@link Stage}, and hands it over. It may be asked twice. */
  interface Values {
    void writeWith(Stage.Writer writer) throws IOException;
  }

  private record Before(ActiveRows activity, Field<?> below) {}

  private record Kept(Field<?> field, Cells cells, MemorySegment array) {}

  /** Parents come before their children. */
  private final Map<Node, Before> nodes = new LinkedHashMap<>();

  private final List<Kept> values = new ArrayList<>();
  private final Device device;
  private final Spool spool;

  private Transaction(Device device, Spool spool) {
    this.device = device;
    this.spool = spool;
  }

  /** Runs a load, and undoes it if it throws. */
  static void run(Device device, Load load) throws IOException {
    device.aside(
        () -> {
          // A GPU reports a fault only when it is asked, and an earlier one is not this load's.
          device.sync();
          try (var spool = new Spool()) {
            var transaction = new Transaction(device, spool);
            try {
              load.run(transaction);
              device.sync();
            } catch (IOException | RuntimeException | Error e) {
              transaction.undoAfter(e);
              throw e;
            }
          }
        });
  }

  /** Replaces the values in a box that covers a field. Zeros activate nothing. */
  static void overwrite(Field<?> field, Box cells, Values source) throws IOException {
    if (NodePath.isPart(field) && !NodePath.of(field).sparse().isEmpty()) {
      throw new IllegalArgumentException(
          "A file cannot be loaded into "
              + field
              + ", which is sparse: load a new field, and copy that");
    }
    run(
        field.device(),
        transaction -> {
          transaction.watch(field);
          if (!NodePath.of(field).sparse().isEmpty()) {
            source.writeWith(Stage::activateNonZeros);
          }
          if (field.isList()) {
            // A list that was lengthened in one go has no memory yet for the cells between.
            Node list = field.parent();
            list.forEachIndex(cell -> list.activate(cell));
          }
          transaction.keep(field, cells);
          source.writeWith(Stage::writeActive);
        });
  }

  void watch(Field<?> field) {
    for (Node node : NodePath.of(field).sparse()) {
      nodes.computeIfAbsent(node, _ -> new Before(ActiveRows.of(node, field), field));
    }
  }

  /** The activity that a node had when it was first watched. */
  ActiveRows before(Node node) {
    return Objects.requireNonNull(nodes.get(node)).activity;
  }

  void keep(Field<?> field, Cells cells) throws IOException {
    FileElement element = FileElement.of(field.type());
    List<Long> shape = List.of(cells.count());
    long bytes = NpyHeader.write(element, shape).length + cells.count() * element.packed().bytes();
    MemorySegment array = spool.keep(bytes, into -> NpyArray.write(field, cells, shape, into));
    values.add(new Kept(field, cells, array));
    for (int scalar = 0; scalar < Manifest.Entry.of(field).steppedScalars(element); scalar++) {
      keep(field.steps(scalar), cells);
    }
  }

  /** An interrupt only makes it start again, and stays pending. */
  private void undoAfter(Throwable failure) {
    boolean interrupted = false;
    for (boolean again = true; again; ) {
      interrupted |= Thread.interrupted();
      try {
        undo();
        again = false;
      } catch (IOException | RuntimeException e) {
        again = e instanceof CancellationException && Thread.currentThread().isInterrupted();
        if (!again) {
          failure.addSuppressed(e);
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void undo() throws IOException {
    try {
      for (Kept kept : values) {
        new NpyArray(Source.of(kept.array), FileElement.of(kept.field.type()))
            .readInto(kept.field, kept.cells, Stage::writeActive);
      }
      device.sync();
    } finally {
      nodes.forEach((node, before) -> before.activity.dropOthers(node, before.below));
    }
  }
}
