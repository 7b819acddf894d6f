package dev.weft.internal.storage.layout;

import dev.weft.Axes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The layout of a whole tree, apart from its top node's sizes. */
public final class TreeLayout {
  private final List<NodeLayout> nodes;
  private final NodeSpec spec;
  private final int pools;
  private final long zeroBytes;
  private final String signature;

  /**
   * Lays out a tree.
   *
   * @param planar whether the top node, dense and childless, keeps its one field in {@link Planes}
   * @throws ArithmeticException if a size overflows
   */
  public TreeLayout(NodeSpec top, boolean planar) {
    spec = top;
    var numbering = new NodeLayout.Numbering();
    var text = new StringBuilder();
    new NodeLayout(top, null, planar, numbering).sign(text);
    signature = text.toString();
    nodes = List.copyOf(numbering.nodes);
    pools = numbering.pools;
    long zeros = pools == 0 ? 0 : 64;
    for (NodeLayout node : nodes) {
      // Zeros for the whole of a small first segment save a test in each read of a list.
      int cells = node.kind() == NodeKind.DYNAMIC && node.cellBytes() <= 64 ? Segments.FIRST : 1;
      zeros = Math.max(zeros, node.poolCount() > 0 ? cells * node.cellBytes() + 8 : 0);
    }
    zeroBytes = Struct.align(zeros, 64);
  }

  private TreeLayout(TreeLayout like) {
    List<NodeLayout> copies = new ArrayList<>();
    var _ = new NodeLayout(like.top(), null, copies);
    nodes = List.copyOf(copies);
    spec = like.spec;
    pools = like.pools;
    zeroBytes = like.zeroBytes;
    signature = like.signature;
  }

  /** The same layout with nodes and slots of its own. */
  public TreeLayout twin() {
    return new TreeLayout(this);
  }

  /** The layout of some of its nodes, with other fields, and of those above them, with none. */
  public TreeLayout keeping(Map<NodeLayout, List<ElementType>> fields) {
    return new TreeLayout(keep(spec, top(), null, fields), false);
  }

  /** The nodes that {@link #keeping} keeps for some, in order. */
  public List<NodeLayout> pathsTo(Set<NodeLayout> some) {
    return nodes.stream()
        .filter(
            node ->
                some.stream()
                    .flatMap(kept -> kept.path().stream())
                    .anyMatch(level -> level.node().equals(node)))
        .toList();
  }

  private NodeSpec keep(
      NodeSpec old,
      NodeLayout node,
      @Nullable NodeSpec above,
      Map<NodeLayout, List<ElementType>> fields) {
    var kept = new NodeSpec(above, old.kind(), Axes.of(old.axes()), old.sizes());
    kept.fields.addAll(fields.getOrDefault(node, List.of()));
    for (int c = 0; c < node.children().size(); c++) {
      if (pathsTo(fields.keySet()).contains(node.children().get(c))) {
        kept.add(keep(old.children.get(c), node.children().get(c), kept, fields));
      }
    }
    return kept;
  }

  /** A declaration of this layout with other sizes at the top. */
  public NodeSpec resized(int[] topSizes) {
    return spec.copy(null, topSizes, NodeSpec::fields);
  }

  /** The layout of the same nodes with other fields, which are asked for in the nodes' order. */
  public TreeLayout holding(Supplier<List<ElementType>> fields) {
    return new TreeLayout(spec.copy(null, spec.sizes(), _ -> fields.get()), false);
  }

  public NodeLayout top() {
    return nodes.getFirst();
  }

  /** Every node, each before its children, and siblings in the order of their declaration. */
  public List<NodeLayout> nodes() {
    return nodes;
  }

  public int pools() {
    return pools;
  }

  public NodeLayout ownerOfPool(int pool) {
    int id = 0;
    while (pool >= nodes.get(id).firstPool() + nodes.get(id).poolCount()) {
      id++;
    }
    return nodes.get(id);
  }

  /** The offset of the top container, which follows the block of zeros. */
  public long topOffset() {
    return zeroBytes;
  }

  /** Text that is equal for two trees exactly when one kernel can address both. */
  public String signature() {
    return signature;
  }
}
