package dev.weft.internal.runtime.model;

import dev.weft.Field;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.TreeLayout;

/**
 * Trees that Weft makes for its own use, with the layouts of the user's. The root's methods pass
 * them over until they are revealed. Everything here needs the device's lock.
 */
public final class Twins {
  private Twins() {}

  /**
   * A zeroed tree.
   *
   * @throws IllegalStateException if memory is exhausted
   */
  public static Tree allocate(HostDevice device, TreeLayout layout, int[] topSizes) {
    var tree = new Tree(device, layout.resized(topSizes), layout.top().isPlanar(), null);
    tree.hidden = true;
    var _ = tree.store(layout::twin);
    return tree;
  }

  /** Makes a twin the user's. It is freed when the fields that were taken from it are closed. */
  public static void reveal(Tree twin) {
    twin.hidden = false;
  }

  public static boolean isOpen(Tree twin) {
    return twin.lifetime().isOpen();
  }

  public static void free(Tree twin) {
    twin.lifetime().close();
    twin.noteClosed();
  }

  /** The field of a twin that lies where a field, or a view, does in its own tree. */
  public static <T> HostField<T> field(Tree twin, HostField<T> like) {
    var lifetime = new Lifetime(twin.lifetime());
    twin.addField(lifetime);
    return like.in(node(twin, like.spec), lifetime);
  }

  /** The same as a view, which is never closed, and so can be taken any number of times. */
  public static <T> HostField<T> view(Tree twin, HostField<T> like) {
    return like.in(node(twin, like.spec), twin.lifetime());
  }

  /** The field of a twin that holds nothing but integers in its top node. */
  public static Field<Integer> integers(Tree twin) {
    HostNode top = HostNode.top(twin);
    return HostField.placed(top, 0, top.spec.fields().getFirst(), top.origin, twin.lifetime());
  }

  private static HostNode node(Tree twin, NodeSpec like) {
    NodeSpec parent = like.parent();
    return parent == null
        ? HostNode.top(twin)
        : node(twin, parent).child(parent.children().indexOf(like));
  }
}
