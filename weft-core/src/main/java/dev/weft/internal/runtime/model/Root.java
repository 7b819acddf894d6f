package dev.weft.internal.runtime.model;

import dev.weft.Axes;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.math.Index;
import java.util.Collection;
import java.util.List;

/** The node that trees hang from. It has one cell, and does not keep its trees alive. */
final class Root extends HostRange implements Node {
  Root(HostDevice device) {
    super(device, new int[0], new int[0]);
  }

  @Override
  public String name() {
    return "the root";
  }

  @Override
  public Kind kind() {
    return Kind.DENSE;
  }

  @Override
  public Axes axes() {
    return Axes.of();
  }

  @Override
  public int[] sizes() {
    return new int[0];
  }

  private HostNode tree(NodeKind kind, Axes axes, int... sizes) {
    enter();
    try {
      return HostNode.top(new Tree(device(), new NodeSpec(null, kind, axes, sizes), false, null));
    } finally {
      leave();
    }
  }

  @Override
  public Node dense(Axes axes, int... sizes) {
    return tree(NodeKind.DENSE, axes, sizes);
  }

  @Override
  public Node bitmasked(Axes axes, int... sizes) {
    return tree(NodeKind.BITMASKED, axes, sizes);
  }

  @Override
  public Node pointer(Axes axes, int... sizes) {
    return tree(NodeKind.POINTER, axes, sizes);
  }

  @Override
  public Node hash(Axes axes, int... sizes) {
    return tree(NodeKind.HASH, axes, sizes);
  }

  @Override
  public Node dynamic(Axes axis, int maxLength) {
    return tree(NodeKind.DYNAMIC, axis, maxLength);
  }

  @Override
  public <T> Field<T> place(Class<T> type) {
    return dense(Axes.of()).place(type);
  }

  @Override
  public <T> Field<T> place(Class<T> type, T background) {
    return dense(Axes.of()).place(type, background);
  }

  @Override
  public <T> Field<T> place(Quant<T> type) {
    return dense(Axes.of()).place(type);
  }

  @Override
  public List<Field<?>> fieldsExcept(Collection<? extends Field<?>> known) {
    return device()
        .locked(
            () ->
                device().trees().reachable().stream()
                    .flatMap(tree -> HostNode.top(tree).fieldsExcept(known).stream())
                    .toList());
  }

  @Override
  public void activate(Index index) {
    var _ = isActive(index);
  }

  @Override
  public void deactivate(Index index) {
    throw new IllegalArgumentException(Faults.here(Faults.cannotDeactivate(name())));
  }

  @Override
  public void deactivateAll() {
    enter();
    try {
      for (Tree tree : device().trees().reachable()) {
        tree.deactivateAll(tree.storage().layout().top());
      }
    } finally {
      leave();
    }
  }

  @Override
  public void reserve(long cells) {
    throw new IllegalArgumentException("The root has no cells to reserve: call reserve on a node");
  }

  @Override
  public Node parent() {
    throw new IllegalStateException("The root has no parent");
  }

  @Override
  public Node withOrigin(int... moved) {
    var _ = checkOrigin(moved);
    return this;
  }

  /** Closes every tree that exists now. New ones can still be made. */
  @Override
  public void close() {
    device()
        .exclusively(
            () -> {
              Recorder recorder = device().recorder();
              if (recorder != null) {
                recorder.freeingAll();
              }
              device().trees().closeAll();
            });
  }
}
