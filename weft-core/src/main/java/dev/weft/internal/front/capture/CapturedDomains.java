package dev.weft.internal.front.capture;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.TreeDomain;
import dev.weft.internal.storage.layout.Element;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.tree.Storage;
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
    List<Integer> axes = domain(now, slot).axisNumbers();
    return status == Status.TREE ? cells(slot, axes) : box(slot, status, axes);
  }

  /** Captures a domain of which the kernel can use only the shape. */
  private Captured box(int slot, Status status, List<Integer> axes) {
    int rank = axes.size();
    Class<?> type = captures.binding().object(slot).getClass();
    int sizes = captures.newWords(rank);
    int origins = newOrigins(rank);
    captures.record(
        b -> {
          if (!(b.objects[slot] instanceof HostDomain domain)
              || domain.getClass() != type
              || domain.rank() != rank
              || status(b, slot) != status) {
            return false;
          }
          domain.writeShape(b.words, sizes);
          domain.writeOrigin(b.words, origins);
          return status == Status.RANGE || domain.axisNumbers().equals(axes);
        });
    return new Captured(status, axes, origins, sizes, null);
  }

  private Captured cells(int slot, List<Integer> axes) {
    var domain = (TreeDomain) captures.binding().object(slot);
    Storage sample = domain.tree().storage();
    int number = captures.binding().trees.indexOf(sample);
    if (number < 0) {
      int first = captures.newWords(TreeRef.argumentCount(sample.layout()));
      trees.add(new TreeRef(trees.size(), sample.layout(), first, sample.wrapped() != null));
    }
    TreeRef tree = number < 0 ? trees.getLast() : trees.get(number);
    int twin = withOriginOf(domain, tree);
    int origins = twin < 0 ? newOrigins(axes.size()) : get(twin).origins();
    captures.record(new CellsStep(slot, domain, tree, number < 0, twin, origins));
    captures.keyLastStep(b -> CellsStep.key(b, slot));
    Element element = domain instanceof HostField<?> field ? field.element() : null;
    return new Captured(Status.TREE, axes, origins, -1, new Cells(tree, domain.layout(), element));
  }

  /** Whether a tree lies in memory that cannot be written, which is part of the key. */
  public boolean isReadOnly(TreeRef tree) {
    return CellsStep.isReadOnly(captures.binding().trees.get(tree.id()));
  }

  public List<Integer> originArguments() {
    return List.copyOf(originArguments);
  }

  /**
   * The slot of a known view of a tree that has a domain's origin, or -1. Such views share its
   * arguments, so that equal indices look equal.
   */
  private int withOriginOf(HostDomain domain, TreeRef tree) {
    for (Map.Entry<Integer, Captured> entry : known.entrySet()) {
      Cells cells = entry.getValue().cells();
      if (cells != null
          && cells.tree() == tree
          && domain.hasOriginOf(domain(captures.binding(), entry.getKey()))) {
        return entry.getKey();
      }
    }
    return -1;
  }

  private int newOrigins(int rank) {
    int origins = captures.newWords(rank);
    IntStream.range(origins, origins + rank).forEach(originArguments::add);
    return origins;
  }
}
