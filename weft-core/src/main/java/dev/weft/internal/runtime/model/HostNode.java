package dev.weft.internal.runtime.model;

import dev.weft.Axes;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.math.Index;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node of a tree, or a view of one. */
public final class HostNode extends TreeDomain implements Node {
  private final @Nullable HostNode above;

  /** The node that this is a view of; null if it is no view. */
  private final @Nullable HostNode viewed;

  private HostNode(
      Tree tree,
      NodeSpec spec,
      int[] origin,
      Lifetime lifetime,
      @Nullable HostNode above,
      @Nullable HostNode viewed) {
    super(tree, spec, origin, lifetime);
    this.above = above;
    this.viewed = viewed;
  }

  static HostNode top(Tree tree) {
    int[] origin = new int[tree.top().shape().length];
    return new HostNode(tree, tree.top(), origin, tree.lifetime(), null, null);
  }

  /** A child that has been declared already. */
  HostNode child(int position) {
    NodeSpec child = spec.children().get(position);
    return new HostNode(
        tree(), child, new int[child.shape().length], new Lifetime(lifetime), this, null);
  }

  private HostNode original() {
    return viewed == null ? this : viewed;
  }

  /** This node with an origin: the node itself if that is zero, and otherwise a view. */
  HostNode from(int[] moved) {
    return Arrays.equals(moved, original().origin) ? original() : view(moved);
  }

  private HostNode view(int[] moved) {
    return new HostNode(tree(), spec, moved, new Lifetime(original().lifetime), above, original());
  }

  @Override
  public String name() {
    return "the " + spec.kind() + " node";
  }

  @Override
  public Kind kind() {
    return Kind.valueOf(spec.kind().name());
  }

  @Override
  public Axes axes() {
    return Axes.of(spec.axes());
  }

  @Override
  public int[] sizes() {
    return spec.sizes();
  }

  /** The origin, for a node of the same tree, that lies where this node's does. */
  private int[] originFor(NodeSpec other) {
    int[] otherAxes = other.indexAxes();
    int[] otherShape = other.shape();
    int[] scaled = new int[otherAxes.length];
    for (int position = 0; position < scaled.length; position++) {
      int own = Arrays.binarySearch(axes, otherAxes[position]);
      if (own >= 0 && origin[own] != 0 && shape[own] != 0) {
        long exact = Math.floorDiv((long) origin[own] * otherShape[position], shape[own]);
        if (exact != (int) exact) {
          throw new IllegalArgumentException(Faults.originOverflows("the child", origin));
        }
        scaled[position] = (int) exact;
      }
    }
    return scaled;
  }

  private Node child(NodeKind kind, Axes named, int... sizes) {
    enterToDeclare();
    try {
      tree().requireGrowable();
      var child = new NodeSpec(spec, kind, named, sizes);
      int[] moved = originFor(child);
      var node =
          new HostNode(
              tree(),
              child,
              new int[moved.length],
              new Lifetime(original().lifetime),
              original(),
              null);
      HostNode result = node.from(node.checkOrigin(moved));
      spec.add(child);
      return result;
    } finally {
      leave();
    }
  }

  @Override
  public Node dense(Axes axes, int... sizes) {
    return child(NodeKind.DENSE, axes, sizes);
  }

  @Override
  public Node bitmasked(Axes axes, int... sizes) {
    return child(NodeKind.BITMASKED, axes, sizes);
  }

  @Override
  public Node pointer(Axes axes, int... sizes) {
    return child(NodeKind.POINTER, axes, sizes);
  }

  @Override
  public Node hash(Axes axes, int... sizes) {
    return child(NodeKind.HASH, axes, sizes);
  }

  @Override
  public Node dynamic(Axes axis, int maxLength) {
    return child(NodeKind.DYNAMIC, axis, maxLength);
  }

  @Override
  public <T> Field<T> place(Class<T> type) {
    return place(ElementType.of(type));
  }

  @Override
  public <T> Field<T> place(Class<T> type, T background) {
    ElementType plain = ElementType.of(type);
    long[] leaves = new long[plain.schema().leaves().size()];
    plain.schema().flatten(background, leaves, 0);
    return place(plain.on(Arrays.stream(leaves).boxed().toList()));
  }

  @Override
  public <T> Field<T> place(Quant<T> type) {
    return place(ElementType.of(type));
  }

  <T> Field<T> place(ElementType type) {
    enterToDeclare();
    try {
      tree().requireGrowable();
      var field = new Lifetime(original().lifetime);
      tree().addField(field);
      HostField<T> placed = HostField.placed(original(), spec.place(type), type, origin, field);
      tree().placed().add(placed);
      return placed;
    } finally {
      leave();
    }
  }

  @Override
  public List<Field<?>> fieldsExcept(Collection<? extends Field<?>> known) {
    enter();
    try {
      return tree().placed().stream()
          .filter(field -> field.isUsable() && isAtOrAbove(field.spec))
          .flatMap(field -> field.withOrigin(new int[field.rank()]).except(known).stream())
          .toList();
    } finally {
      leave();
    }
  }

  private boolean isAtOrAbove(@Nullable NodeSpec other) {
    return other != null && (other.equals(spec) || isAtOrAbove(other.parent()));
  }

  @Override
  public void activate(Index index) {
    enter();
    try {
      int[] at = locate(index, rank());
      if (isRecorded()) {
        CellKernels.activate(this, index);
      } else if (holds(at)) {
        cursor().activate(at);
      }
    } finally {
      leave();
    }
  }

  @Override
  public void deactivate(Index index) {
    enter();
    try {
      if (spec.kind() == NodeKind.DENSE || spec.kind() == NodeKind.DYNAMIC) {
        throw new IllegalArgumentException(Faults.here(Faults.cannotDeactivate(name())));
      }
      int[] at = locate(index, rank());
      if (isRecorded()) {
        CellKernels.deactivate(this, index);
      } else if (holds(at)) {
        cursor().deactivate(at);
      }
    } finally {
      leave();
    }
  }

  @Override
  public void deactivateAll() {
    enter();
    try {
      device().coherence().changeParts(tree().storage(), "deactivateAll", () -> {});
      tree().deactivateAll(layout());
      if (layout().isTop() && layout().kind() != NodeKind.DENSE) {
        device().coherence().cleared(tree().storage());
      }
    } finally {
      leave();
    }
  }

  @Override
  public void reserve(long cells) {
    if (cells < 0) {
      throw new IllegalArgumentException("Cannot reserve " + cells + " cells");
    }
    enter();
    try {
      Storage storage = tree().storage();
      long share = Math.ceilDiv(cells, device().processes().count());
      device().coherence().changeParts(storage, "reserve", () -> storage.reserve(layout(), share));
    } finally {
      leave();
    }
  }

  @Override
  public Node parent() {
    return above == null ? device().root() : above.from(originFor(above.spec));
  }

  @Override
  public Node withOrigin(int... moved) {
    requireOpen();
    return view(checkOrigin(moved));
  }
}
