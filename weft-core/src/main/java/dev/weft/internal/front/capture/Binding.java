package dev.weft.internal.front.capture;

import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.model.TreeDomain;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The captured state of one launch. */
public final class Binding {
  /** The slot of the lambda. */
  public static final int KERNEL = 0;

  /** The slot of the domain that the launch loops over. */
  public static final int DOMAIN = 1;

  final HostDevice device;
  final List<Storage> trees = new ArrayList<>(4);
  @Nullable Object[] objects;
  long[] words;

  Binding(HostDevice device, @Nullable Object[] objects, int words) {
    this.device = device;
    this.objects = objects;
    this.words = new long[words];
  }

  /** The state of a launch that captures nothing. */
  public static Binding empty(HostDevice device) {
    return new Binding(device, new Object[0], 0);
  }

  public HostDevice device() {
    return device;
  }

  /** The object in a slot that does not hold null. */
  public Object object(int slot) {
    return Objects.requireNonNull(objects[slot]);
  }

  /** The kernel's argument words. */
  public long[] words() {
    return words;
  }

  /** The tree that has some of {@link #trees} as its memory. */
  public Tree owner(Storage storage) {
    for (Object object : objects) {
      if (object instanceof TreeDomain domain && domain.tree().holds(storage)) {
        return domain.tree();
      }
    }
    throw new IllegalArgumentException("The launch has not captured this memory");
  }

  /**
   * A captured field that has a slot of a node in some memory, if there is one. The layout may be
   * another tree's.
   */
  public @Nullable HostField<?> field(Storage storage, NodeLayout node, Slot slot) {
    for (Object object : objects) {
      if (object instanceof HostField<?> field
          && field.isUsable()
          && field.tree().holds(storage)
          && field.layout().id() == node.id()
          && field.element().slots().stream()
              .anyMatch(
                  own -> own.offset() == slot.offset() && own.isPacked() == slot.isPacked())) {
        return field;
      }
    }
    return null;
  }

  /** The captured fields that lie in a tree. */
  public List<HostField<?>> fields(Tree tree) {
    List<HostField<?>> fields = new ArrayList<>();
    for (Object object : objects) {
      if (object instanceof HostField<?> field && field.tree().equals(tree)) {
        fields.add(field);
      }
    }
    return fields;
  }

  /** The memory of each tree, by its number in the kernel. */
  public List<Storage> trees() {
    return trees;
  }
}
