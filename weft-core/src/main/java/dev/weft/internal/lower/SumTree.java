package dev.weft.internal.lower;

import dev.weft.Axes;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a tree in which a {@link Scatter} is summed, before {@link Merging} adds it to its
 * target. It has the target's indices, and the words of a {@link Summation} for each slot. Doubles
 * are stored as {@link Op.AddMode#PRIVATE_COPY} says. It is empty between launches.
 */
public final class SumTree {
  /** The edge of a tile, by rank from one. */
  static final List<Integer> TILES = List.of(512, 16, 8, 4);

  /** So many doubles are added as one vector. */
  private static final int RECORD = 4;

  final Scatter scatter;
  public final boolean exact;
  private final TreeLayout layout;
  private final int tile;
  private final Map<NodeLayout, NodeLayout> nodes = new LinkedHashMap<>();
  private final Map<Slot, List<Slot>> words = new HashMap<>();

  /** For a node of the target, the double that fills a record of three. */
  private final Map<NodeLayout, Slot> padding = new HashMap<>();

  private SumTree(Scatter scatter, boolean exact, TreeLayout layout, int tile) {
    this.scatter = scatter;
    this.exact = exact;
    this.layout = layout;
    this.tile = tile;
    List<NodeLayout> kept = scatter.tree().layout().pathsTo(scatter.slots().keySet());
    scatter
        .slots()
        .forEach(
            (node, slots) -> {
              NodeLayout own = layout.nodes().get(tile > 0 ? 1 : kept.indexOf(node));
              nodes.put(node, own);
              Iterator<Slot> next =
                  own.fields().stream().map(field -> field.slots().getFirst()).iterator();
              for (Slot slot : inOrder(slots)) {
                words.put(slot, types(slot, exact).stream().map(_ -> next.next()).toList());
              }
              next.forEachRemaining(spare -> padding.put(node, spare));
            });
  }

  /** One with the nodes of the target. */
  public static SumTree like(Scatter scatter, boolean exact) {
    Map<NodeLayout, List<ElementType>> fields = new HashMap<>();
    scatter.slots().forEach((node, slots) -> fields.put(node, fields(slots, exact)));
    return new SumTree(scatter, exact, scatter.tree().layout().keeping(fields), 0);
  }

  /** One for a dense array, which takes memory only for the tiles that are added to. */
  public static SumTree tiled(Scatter scatter, boolean exact) {
    NodeLayout node = scatter.slots().keySet().iterator().next();
    Axes axes = Axes.of(IntStream.range(0, node.rank()).toArray());
    int tile = TILES.get(node.rank() - 1);
    var top = new NodeSpec(null, NodeKind.POINTER, axes, new int[] {1});
    var leaf = new NodeSpec(top, NodeKind.DENSE, axes, new int[] {tile});
    top.add(leaf);
    for (ElementType field : fields(Objects.requireNonNull(scatter.slots().get(node)), exact)) {
      var _ = leaf.place(field);
    }
    return new SumTree(scatter, exact, new TreeLayout(top, false), tile);
  }

  /** Floats come last, so that padding can follow them. */
  static List<Slot> inOrder(Set<Slot> slots) {
    return slots.stream()
        .sorted(
            Comparator.comparing((Slot slot) -> slot.scalar().isFloat())
                .thenComparingLong(Slot::offset))
        .toList();
  }

  private static List<Scalar> types(Slot slot, boolean exact) {
    return Summation.of(slot.scalar(), exact).words(slot.scalar());
  }

  private static List<ElementType> fields(Set<Slot> slots, boolean exact) {
    List<Scalar> types = new ArrayList<>();
    inOrder(slots).forEach(slot -> types.addAll(types(slot, exact)));
    if (Collections.frequency(types, Scalar.F64) % RECORD == RECORD - 1) {
      types.add(Scalar.F64);
    }
    return types.stream().map(SumTree::element).toList();
  }

  static ElementType element(Scalar scalar) {
    return ElementType.of(
        switch (scalar) {
          case BOOL, I8 -> Byte.class;
          case I16 -> Short.class;
          case I32 -> Integer.class;
          case I64 -> Long.class;
          case F32 -> Float.class;
          case F64 -> Double.class;
        });
  }

  public TreeLayout layout() {
    return layout;
  }

  public TreeRef target() {
    return scatter.tree();
  }

  /** The sizes of its top node, for a target. */
  public int[] topSizes(Storage target) {
    return tile == 0
        ? target.topSizes()
        : IntStream.of(target.shape(nodes.keySet().iterator().next()))
            .map(size -> Math.ceilDiv(size, tile))
            .toArray();
  }

  /** The target's nodes that are added to. */
  public Set<NodeLayout> targets() {
    return nodes.keySet();
  }

  boolean isTiled() {
    return tile > 0;
  }

  /** Its own node for one of the target's. */
  public NodeLayout node(NodeLayout target) {
    return Objects.requireNonNull(nodes.get(target));
  }

  /** The words for a slot of the target; none if that is not summed here. */
  List<Slot> words(Slot target) {
    return words.getOrDefault(target, List.of());
  }

  /** The words of one of the target's nodes, by what folds one into another. */
  public Map<Op.Binary, List<Slot>> wordsByOperation(NodeLayout target) {
    Map<Op.Binary, List<Slot>> grouped = new EnumMap<>(Op.Binary.class);
    for (Slot slot : inOrder(Objects.requireNonNull(scatter.slots().get(target)))) {
      grouped
          .computeIfAbsent(Summation.of(slot.scalar(), exact).how(), _ -> new ArrayList<>())
          .addAll(words(slot));
    }
    return grouped;
  }

  @Nullable Slot padding(NodeLayout target) {
    return padding.get(target);
  }
}
