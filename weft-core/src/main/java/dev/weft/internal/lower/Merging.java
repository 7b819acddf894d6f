package dev.weft.internal.lower;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * The program that adds what a private copy has gathered to its tree. It leaves always-active cells
 * of the private copy zero; the host deactivates the rest. Its one site is for exhausted memory.
 *
 * @param privateCopy the tree that it loops over
 */
public record Merging(Program program, TreeRef privateCopy, TreeRef target) {
  /**
   * Builds it for the slots of one node.
   *
   * @param twin another instance of the scatter's layout, since analyses tell storage apart by slot
   */
  public static Merging of(Lowered.Scatter scatter, TreeLayout twin) {
    TreeLayout layout = scatter.tree().layout();
    var target = new TreeRef(0, layout, Abi.CAPTURED, scatter.tree().isWrapped());
    var privateCopy = new TreeRef(1, twin, Abi.CAPTURED + TreeRef.argumentCount(layout), false);
    NodeLayout node = twin.nodes().get(scatter.node().id());
    List<Slot> slots =
        scatter.slots().stream()
            .map(slot -> slotsOf(node).get(slotsOf(scatter.node()).indexOf(slot)))
            .toList();
    var b = new Builder();
    List<Value> index = new ArrayList<>();
    for (int axis = 0; axis < node.rank(); axis++) {
      index.add(b.parameter(Type.I32));
    }
    var from = new FieldOp.Place(privateCopy, node, 0);
    List<Value> added = new ArrayList<>(index);
    List<Value> zeroed = new ArrayList<>(index);
    for (Value stored : b.emit(new FieldOp.Read(from, slots, false), index)) {
      added.add(stored.scalar().isFloat() ? b.unary(Op.Unary.NEGATE, stored) : stored);
      zeroed.add(stored.like(0));
    }
    var _ =
        b.emit(
            new FieldOp.Add(new FieldOp.Place(target, scatter.node(), 0), scatter.slots()), added);
    if (node.isAlwaysActive()) {
      var _ = b.emit(new FieldOp.Write(from, slots, false), zeroed);
    }
    return new Merging(
        new Program(b.finish("merge", List.of()), new Program.Cells(privateCopy, node), 0),
        privateCopy,
        target);
  }

  private static List<Slot> slotsOf(NodeLayout node) {
    return node.fields().stream().flatMap(field -> field.slots().stream()).toList();
  }
}
