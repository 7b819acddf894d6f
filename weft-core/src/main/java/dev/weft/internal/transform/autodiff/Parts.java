package dev.weft.internal.transform.autodiff;

import dev.weft.internal.storage.layout.Element;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Numbers the parts of a tree that can change by themselves: its activity, and then each slot. The
 * numbers hold for every tree of the same layout, which slots do not.
 */
public final class Parts {
  /** Which cells are active, and how long the lists are. */
  public static final int ACTIVITY = 0;

  private Parts() {}

  static List<Slot> slots(NodeLayout node) {
    List<Slot> slots = new ArrayList<>();
    for (Element field : node.fields()) {
      slots.addAll(field.slots());
    }
    return slots;
  }

  /** Each tape asks this many times, long before the JIT would have made a stream cheap. */
  static List<Slot> slots(TreeLayout layout) {
    List<Slot> slots = new ArrayList<>();
    for (NodeLayout node : layout.nodes()) {
      slots.addAll(slots(node));
    }
    return slots;
  }

  /** The slots of a layout that have these numbers. */
  static List<Slot> slots(TreeLayout layout, BitSet parts) {
    List<Slot> all = slots(layout);
    return parts.stream().filter(part -> part != ACTIVITY).mapToObj(p -> all.get(p - 1)).toList();
  }

  /** The numbers of those among some slots that belong to a layout. */
  public static BitSet of(TreeLayout layout, Collection<Slot> slots) {
    var parts = new BitSet();
    List<Slot> all = slots(layout);
    for (int s = 0; s < all.size(); s++) {
      parts.set(s + 1, slots.contains(all.get(s)));
    }
    return parts;
  }

  /** Every part that a layout has. */
  public static BitSet all(TreeLayout layout) {
    BitSet parts = of(layout, slots(layout));
    parts.set(ACTIVITY, !layout.nodes().stream().allMatch(NodeLayout::isAlwaysActive));
    return parts;
  }

  /** The slots that can have a derivative. */
  public static BitSet floats(TreeLayout layout) {
    return of(layout, slots(layout).stream().filter(slot -> slot.scalar().isFloat()).toList());
  }

  /** The slots that hold floats packed or against a background, and so cannot. */
  public static BitSet packedFloats(TreeLayout layout) {
    return of(
        layout,
        layout.nodes().stream()
            .flatMap(node -> node.fields().stream())
            .flatMap(Parts::encodedFloats)
            .toList());
  }

  private static Stream<Slot> encodedFloats(Element field) {
    ElementType type = field.type();
    return IntStream.range(0, field.slots().size())
        .filter(
            s ->
                type.codec() != null
                    || (type.mask(s) != 0
                        && Schema.storage(type.schema().leaves().get(s)).isFloat()))
        .mapToObj(field.slots()::get);
  }

  /** What deactivating every sparse cell at or below a node changes. */
  public static BitSet below(TreeLayout layout, NodeLayout node) {
    BitSet parts = of(layout, sparseSlots(node, false));
    parts.set(ACTIVITY, all(layout).get(ACTIVITY));
    return parts;
  }

  static List<Slot> sparseSlots(NodeLayout node, boolean belowSparse) {
    boolean sparse = belowSparse || node.kind() != NodeKind.DENSE;
    List<Slot> slots = new ArrayList<>(sparse ? slots(node) : List.of());
    node.children().forEach(child -> slots.addAll(sparseSlots(child, sparse)));
    return slots;
  }
}
