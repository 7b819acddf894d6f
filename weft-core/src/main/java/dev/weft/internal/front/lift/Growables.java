package dev.weft.internal.front.lift;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Kernel code that stands in for the collections that a kernel makes. Their elements are plain data
 * in local arrays, which {@link GrowableCalls} provides. The host never runs it.
 */
@SuppressWarnings("unused")
final class Growables {
  /** The most elements of a collection, which is a power of two. */
  static final int ROOM = 1024;

  private Growables() {}

  /** Room for the elements of one collection. */
  static native Object cells();

  static native Object load(Object cells, int index);

  static native void store(Object cells, int index, @Nullable Object element);

  /** Refuses the kernel. */
  static native void changeCaptured();

  static void requireRoom(int size) {
    if (size == ROOM) {
      throw new OutOfMemoryError(
          "A collection that a kernel makes can have "
              + ROOM
              + " elements: use an array or a list field");
    }
  }

  static void requireCapacity(int capacity, int least) {
    if (capacity < least) {
      throw new IllegalArgumentException("Illegal Capacity: " + capacity);
    }
  }

  /** A captured list, for the methods that {@link AbstractList} builds on {@code get}. */
  static final class ReadList extends AbstractList<Object> implements RandomAccess {
    private final Object[] elements;

    ReadList(Object[] elements) {
      this.elements = elements;
    }

    @Override
    public int size() {
      return elements.length;
    }

    @Override
    public Object get(int index) {
      return Substitutes.listElement(elements, index);
    }

    @Override
    public Object set(int index, Object element) {
      changeCaptured();
      return element;
    }

    @Override
    public void add(int index, Object element) {
      changeCaptured();
    }

    @Override
    public Object remove(int index) {
      changeCaptured();
      return this;
    }
  }

  static List<Object> readList(Object[] elements) {
    return new ReadList(elements);
  }

  /** The entries of a captured map. */
  static Collection<Object> entries(Object[] keys, Object[] values) {
    return new AbstractList<>() {
      @Override
      public int size() {
        return keys.length;
      }

      @Override
      public Object get(int index) {
        return new ReadEntry(keys[index], values[index]);
      }
    };
  }

  private record ReadEntry(Object getKey, Object getValue) implements Map.Entry<Object, Object> {
    @Override
    public Object setValue(Object value) {
      changeCaptured();
      return value;
    }
  }

  static void forEachEntry(Object[] keys, Object[] values, BiConsumer<Object, Object> action) {
    for (int e = 0; e < keys.length; e++) {
      action.accept(keys[e], values[e]);
    }
  }

  /** An {@link ArrayList}. */
  static final class GrowingList extends AbstractList<Object> implements RandomAccess {
    private final Object cells = cells();
    private int size;

    GrowingList() {}

    GrowingList(int capacity) {
      requireCapacity(capacity, 0);
    }

    GrowingList(Collection<?> elements) {
      addAll(elements);
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public Object get(int index) {
      return load(cells, Objects.checkIndex(index, size));
    }

    @Override
    public Object set(int index, Object element) {
      Object old = get(index);
      store(cells, index, element);
      return old;
    }

    @Override
    public void add(int index, Object element) {
      Objects.checkIndex(index, size + 1);
      requireRoom(size);
      for (int e = size; e > index; e--) {
        store(cells, e, load(cells, e - 1));
      }
      store(cells, index, element);
      size++;
      modCount++;
    }

    @Override
    public Object remove(int index) {
      Object old = get(index);
      for (int e = index + 1; e < size; e++) {
        store(cells, e - 1, load(cells, e));
      }
      size--;
      modCount++;
      return old;
    }

    @Override
    public void clear() {
      size = 0;
      modCount++;
    }

    @Override
    public void sort(@Nullable Comparator<Object> order) {
      Substitutes.sortList(this, 0, size, order);
      modCount++;
    }
  }

  /** A {@link HashSet}, which is searched from end to end. It has no order to loop in. */
  abstract static class GrowingSet implements Set<Object> {
    private final List<Object> elements = new ArrayList<>();

    @Override
    public int size() {
      return elements.size();
    }

    @Override
    public boolean isEmpty() {
      return elements.isEmpty();
    }

    @Override
    public boolean contains(Object element) {
      return elements.contains(element);
    }

    @Override
    public boolean add(Object element) {
      return !contains(element) && elements.add(element);
    }

    @Override
    public boolean remove(Object element) {
      return elements.remove(element);
    }

    @Override
    public void clear() {
      elements.clear();
    }
  }

  /** A {@link HashMap}, likewise. */
  abstract static class GrowingMap implements Map<Object, Object> {
    private final List<Object> keys = new ArrayList<>();
    private final List<Object> values = new ArrayList<>();

    @Override
    public int size() {
      return keys.size();
    }

    @Override
    public boolean isEmpty() {
      return keys.isEmpty();
    }

    @Override
    public boolean containsKey(Object key) {
      return keys.contains(key);
    }

    @Override
    public @Nullable Object get(Object key) {
      int at = keys.indexOf(key);
      return at < 0 ? null : values.get(at);
    }

    @Override
    public @Nullable Object put(Object key, Object value) {
      int at = keys.indexOf(key);
      if (at >= 0) {
        return values.set(at, value);
      }
      keys.add(key);
      values.add(value);
      return null;
    }

    @Override
    public @Nullable Object remove(Object key) {
      int at = keys.indexOf(key);
      if (at < 0) {
        return null;
      }
      keys.remove(at);
      return values.remove(at);
    }
  }
}
