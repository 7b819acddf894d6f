package dev.weft.tests.layout;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The layout rules for one node, as sets and maps. It uses nothing of Weft. A cell is a list of
 * coordinates that count from zero.
 */
final class ModelNode {
  enum Kind {
    DENSE,
    BITMASKED,
    POINTER,
    HASH,
    DYNAMIC
  }

  static final Comparator<List<Integer>> ROW_MAJOR =
      (a, b) -> {
        int order = 0;
        for (int n = 0; n < a.size() && order == 0; n++) {
          order = a.get(n).compareTo(b.get(n));
        }
        return order;
      };

  final ModelNode parent;
  final Kind kind;

  /** This node's own size, by axis number. */
  final SortedMap<Integer, Integer> sizes;

  /** The product of the sizes on the path, by axis number. */
  final SortedMap<Integer, Integer> shape = new TreeMap<>();

  private final List<ModelNode> children = new ArrayList<>();
  private final List<Map<List<Integer>, ?>> fields = new ArrayList<>();
  private final Set<List<Integer>> active = new HashSet<>();

  ModelNode(ModelNode parent, Kind kind, SortedMap<Integer, Integer> sizes) {
    this.parent = parent;
    this.kind = kind;
    this.sizes = sizes;
    if (parent != null) {
      shape.putAll(parent.shape);
      parent.children.add(this);
    }
    sizes.forEach((axis, size) -> shape.merge(axis, size, Math::multiplyExact));
  }

  /** The values of a new field. A cell that is missing from them reads zero. */
  <T> Map<List<Integer>, T> place() {
    Map<List<Integer>, T> values = new HashMap<>();
    fields.add(values);
    return values;
  }

  boolean canDeactivate() {
    return kind != Kind.DENSE && kind != Kind.DYNAMIC;
  }

  /** The cell of this node, or of an ancestor, that holds a cell. */
  List<Integer> within(ModelNode ancestor, List<Integer> cell) {
    List<Integer> outer = new ArrayList<>();
    int position = 0;
    for (var axis : shape.entrySet()) {
      int coordinate = cell.get(position++);
      if (ancestor.shape.containsKey(axis.getKey())) {
        outer.add(coordinate / (axis.getValue() / ancestor.shape.get(axis.getKey())));
      }
    }
    return outer;
  }

  boolean isActive(List<Integer> cell) {
    if (kind != Kind.DENSE) {
      return active.contains(cell);
    }
    return parent == null || parent.isActive(within(parent, cell));
  }

  void activate(List<Integer> cell) {
    if (kind == Kind.DYNAMIC) {
      int slot = cell.getLast();
      while (slot >= 0 && active.add(inList(cell, slot))) {
        slot--;
      }
    } else if (kind != Kind.DENSE) {
      active.add(cell);
    }
    if (parent != null) {
      parent.activate(within(parent, cell));
    }
  }

  void deactivate(List<Integer> cell) {
    if (isActive(cell)) {
      drop(this, cell);
    }
  }

  private void drop(ModelNode ancestor, List<Integer> dropped) {
    active.removeIf(cell -> within(ancestor, cell).equals(dropped));
    for (var values : fields) {
      values.keySet().removeIf(cell -> within(ancestor, cell).equals(dropped));
    }
    children.forEach(child -> child.drop(ancestor, dropped));
  }

  void deactivateAll() {
    if (kind == Kind.DENSE) {
      children.forEach(ModelNode::deactivateAll);
    } else {
      dropAll();
    }
  }

  private void dropAll() {
    active.clear();
    fields.forEach(Map::clear);
    children.forEach(ModelNode::dropAll);
  }

  /** The cell at a slot of the list that another cell is in. */
  static List<Integer> inList(List<Integer> cell, int slot) {
    List<Integer> other = new ArrayList<>(cell);
    other.set(cell.size() - 1, slot);
    return other;
  }

  int length(List<Integer> cell) {
    int length = 0;
    while (active.contains(inList(cell, length))) {
      length++;
    }
    return length;
  }

  void clearList(List<Integer> cell) {
    for (int slot = length(cell) - 1; slot >= 0; slot--) {
      List<Integer> element = inList(cell, slot);
      active.remove(element);
      fields.forEach(values -> values.remove(element));
    }
  }

  List<List<Integer>> activeCells() {
    List<List<Integer>> cells = new ArrayList<>(active);
    if (kind == Kind.DENSE) {
      List<List<Integer>> above = parent == null ? List.of(List.of()) : parent.activeCells();
      above.forEach(outer -> cells.addAll(cellsIn(outer)));
    }
    cells.sort(ROW_MAJOR);
    return cells;
  }

  private List<List<Integer>> cellsIn(List<Integer> outer) {
    List<List<Integer>> cells = List.of(List.of());
    int position = 0;
    for (int axis : shape.keySet()) {
      int size = sizes.getOrDefault(axis, 1);
      int first = parent != null && parent.shape.containsKey(axis) ? outer.get(position++) : 0;
      List<List<Integer>> longer = new ArrayList<>();
      for (List<Integer> start : cells) {
        for (int own = 0; own < size; own++) {
          List<Integer> cell = new ArrayList<>(start);
          cell.add(first * size + own);
          longer.add(cell);
        }
      }
      cells = longer;
    }
    return cells;
  }

  @Override
  public String toString() {
    return (parent == null ? "" : parent + " > ") + kind + sizes;
  }
}
