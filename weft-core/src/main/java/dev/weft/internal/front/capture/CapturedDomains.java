package dev.weft.internal.front.capture;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.TreeDomain;
import dev.weft.internal.storage.layout.Element;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Storage;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Captures ranges, nodes and fields. A kernel is compiled for their layouts and for which of them
 * share a tree; addresses, outermost sizes and origins are arguments.
 */
public final class CapturedDomains {
  /** Where a domain's cells are, if it has any that the kernel can use. */
  public enum Status {
    RANGE,
    TREE,
    CLOSED,
    FOREIGN
  }

  /** A domain in a tree. The element is null for a node. */
  public record Cells(TreeRef tree, NodeLayout node, @Nullable Element element) {}

  /**
   * A captured domain.
   *
   * @param axes the axis number at each position of an index
   * @param origins the first of the arguments that hold its origin
   * @param sizes the same for its sizes; unused if it has cells, whose tree gives them
   */
  public record Captured(
      Status status, List<Integer> axes, int origins, int sizes, @Nullable Cells cells) {}

  private final Captures captures;
  private final Map<Integer, Captured> known = new LinkedHashMap<>();
  private final List<TreeRef> trees = new ArrayList<>();

  private final List<Integer> originArguments = new ArrayList<>();

  CapturedDomains(Captures captures) {
    this.captures = captures;
  }

  /** Captures the domain in a slot. */
  public Captured get(int slot) {
    Captured captured = known.get(slot);
    if (captured == null) {
      captured = Captures.onHost(() -> capture(slot));
      known.put(slot, captured);
    }
    return captured;
  }

  private static HostDomain domain(Binding binding, int slot) {
    return (HostDomain) binding.object(slot);
  }

  private static Status status(Binding binding, int slot) {
    if (!(binding.objects[slot] instanceof TreeDomain domain)) {
      return Status.RANGE;
    }
    if (!domain.device().equals(binding.device)) {
      return Status.FOREIGN;
    }
    return domain.isUsable() ? Status.TREE : Status.CLOSED;
  }

  private Captured capture(int slot) {
    Binding now = captures.binding();
    Status status = status(now, slot);
    int rank = domain(now, slot).rank();
    Class<?> type = now.object(slot).getClass();
    captures.record(
        b ->
            b.object(slot).getClass() == type
                && status(b, slot) == status
                && domain(b, slot).rank() == rank);
    List<Integer> axes = domain(now, slot).axisNumbers();
    if (status == Status.TREE) {
      Cells cells = cells(slot, (TreeDomain) now.object(slot));
      return new Captured(status, axes, origins(slot, rank, cells.tree()), -1, cells);
    }
    int sizes = captures.newWords(rank);
    captures.record(
        b -> {
          for (int axis = 0; axis < rank; axis++) {
            b.words[sizes + axis] = domain(b, slot).size(axis);
          }
          return status == Status.RANGE || domain(b, slot).axisNumbers().equals(axes);
        });
    return new Captured(status, axes, origins(slot, rank, null), sizes, null);
  }

  private Cells cells(int slot, TreeDomain domain) {
    TreeRef tree = tree(slot, domain.tree().storage());
    int node = domain.layout().id();
    captures.record(b -> ((TreeDomain) b.object(slot)).layout().id() == node);
    if (!(domain instanceof HostField<?> field)) {
      return new Cells(tree, domain.layout(), null);
    }
    HostField.Selection selection = field.selection();
    Class<?> placed = placedType(field);
    captures.record(
        b -> {
          var other = (HostField<?>) b.object(slot);
          return other.selection().position() == selection.position()
              && other.selection().members().equals(selection.members())
              && placedType(other) == placed;
        });
    captures.keyLastStep(
        b -> {
          HostField.Selection other = ((HostField<?>) b.object(slot)).selection();
          return 31L * other.members().hashCode() + other.position();
        });
    return new Cells(tree, domain.layout(), field.element());
  }

  private static Class<?> placedType(HostField<?> field) {
    return field.layout().fields().get(field.selection().position()).type().schema().type();
  }

  private static Storage storage(Binding binding, int slot) {
    return ((TreeDomain) binding.object(slot)).tree().storage();
  }

  private TreeRef tree(int slot, Storage sample) {
    int number = captures.binding().trees.indexOf(sample);
    if (number >= 0) {
      captures.record(b -> b.trees.get(number).equals(storage(b, slot)));
      return trees.get(number);
    }
    TreeLayout layout = sample.layout();
    String signature = layout.signature();
    int first = captures.newWords(TreeRef.argumentCount(layout));
    boolean wrapped = sample.wrapped() != null;
    boolean readOnly = isReadOnly(sample);
    var tree = new TreeRef(trees.size(), layout, first, wrapped);
    captures.record(
        b -> {
          Storage storage = storage(b, slot);
          if (b.trees.contains(storage)
              || !storage.layout().signature().equals(signature)
              || wrapped != (storage.wrapped() != null)
              || readOnly != isReadOnly(storage)) {
            return false;
          }
          b.trees.add(storage);
          tree.fill(b.words, storage.base(), storage::topSize);
          return true;
        });
    captures.keyLastStep(b -> storage(b, slot).layout().signature().hashCode());
    trees.add(tree);
    return tree;
  }

  /** Whether a tree lies in memory that cannot be written, which is part of the key. */
  public boolean isReadOnly(TreeRef tree) {
    return isReadOnly(captures.binding().trees.get(tree.id()));
  }

  private static boolean isReadOnly(Storage storage) {
    return storage.wrapped() instanceof MemorySegment memory && memory.isReadOnly();
  }

  public List<Integer> originArguments() {
    return List.copyOf(originArguments);
  }

  /** Views of one tree with one origin share its arguments, so that equal indices look equal. */
  private int origins(int slot, int rank, @Nullable TreeRef tree) {
    for (Map.Entry<Integer, Captured> entry : known.entrySet()) {
      Cells cells = entry.getValue().cells();
      int other = entry.getKey();
      Step same = b -> domain(b, slot).hasOriginOf(domain(b, other));
      if (cells != null && cells.tree() == tree && same.apply(captures.binding())) {
        captures.record(same);
        return entry.getValue().origins();
      }
    }
    int origins = captures.newWords(rank);
    IntStream.range(origins, origins + rank).forEach(originArguments::add);
    captures.record(
        b -> {
          for (int axis = 0; axis < rank; axis++) {
            b.words[origins + axis] = domain(b, slot).origin(axis);
          }
          return true;
        });
    return origins;
  }
}
