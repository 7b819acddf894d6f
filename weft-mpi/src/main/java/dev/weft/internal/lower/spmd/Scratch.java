package dev.weft.internal.lower.spmd;

import dev.weft.Axes;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import java.util.List;

/** The layouts of the trees through which programs and the host hand each other plain numbers. */
public final class Scratch {
  private Scratch() {}

  /** One node on one axis, with some numbers of one type in each cell. */
  static TreeLayout layout(NodeKind kind, Class<?> type, int numbers) {
    var top = new NodeSpec(null, kind, Axes.I, new int[] {1});
    for (int n = 0; n < numbers; n++) {
      var _ = top.place(ElementType.of(type));
    }
    return new TreeLayout(top, false);
  }

  public static List<Slot> slots(TreeRef tree) {
    return slots(tree.layout());
  }

  static List<Slot> slots(TreeLayout layout) {
    return layout.top().fields().stream().map(field -> field.slots().getFirst()).toList();
  }
}
