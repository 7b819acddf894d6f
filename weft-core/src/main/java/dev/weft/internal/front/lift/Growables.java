package dev.weft.internal.front.lift;

import java.util.AbstractCollection;
import java.util.AbstractList;
import java.util.AbstractQueue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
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

  private static void requireRoom(int size) {
    if (size == ROOM) {
      throw new OutOfMemoryError(
          "A collection that a kernel makes can have "
              + ROOM
              + " elements: use an array or a list field");
    }
  }

  private static void requireCapacity(int capacity, int least) {
    if (capacity < least) {
      throw new IllegalArgumentException("Illegal Capacity: " + capacity);
    }
  }

  private static Object present(@Nullable Object element) {
    if (element == null) {
      throw new NoSuchElementException();
    }
    return element;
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

  /** An {@link ArrayDeque}. */
  abstract static class GrowingDeque extends AbstractCollection<Object> implements Deque<Object> {
    private final Object cells = cells();
    private int head;
    private int size;

    GrowingDeque() {}

    GrowingDeque(int capacity) {}

    GrowingDeque(Collection<?> elements) {
      addAll(elements);
    }

    private int place(int index) {
      return (head + index) & (ROOM - 1);
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public void addFirst(Object element) {
      requireRoom(size);
      store(cells, place(-1), Objects.requireNonNull(element));
      head = place(-1);
      size++;
    }

    @Override
    public void addLast(Object element) {
      requireRoom(size);
      store(cells, place(size), Objects.requireNonNull(element));
      size++;
    }

    @Override
    public @Nullable Object peekFirst() {
      return size == 0 ? null : load(cells, head);
    }

    @Override
    public @Nullable Object peekLast() {
      return size == 0 ? null : load(cells, place(size - 1));
    }

    @Override
    public @Nullable Object pollFirst() {
      return size == 0 ? null : removeFirst();
    }

    @Override
    public @Nullable Object pollLast() {
      return size == 0 ? null : removeLast();
    }

    @Override
    public Object removeFirst() {
      Object first = getFirst();
      head = place(1);
      size--;
      return first;
    }

    @Override
    public Object removeLast() {
      Object last = getLast();
      size--;
      return last;
    }

    @Override
    public Object getFirst() {
      return present(peekFirst());
    }

    @Override
    public Object getLast() {
      return present(peekLast());
    }

    @Override
    public boolean add(Object element) {
      addLast(element);
      return true;
    }

    @Override
    public boolean offer(Object element) {
      return add(element);
    }

    @Override
    public boolean offerLast(Object element) {
      return add(element);
    }

    @Override
    public boolean offerFirst(Object element) {
      addFirst(element);
      return true;
    }

    @Override
    public void push(Object element) {
      addFirst(element);
    }

    @Override
    public Object pop() {
      return removeFirst();
    }

    @Override
    public Object remove() {
      return removeFirst();
    }

    @Override
    public @Nullable Object poll() {
      return pollFirst();
    }

    @Override
    public @Nullable Object peek() {
      return peekFirst();
    }

    @Override
    public void clear() {
      size = 0;
    }

    @Override
    public Iterator<Object> iterator() {
      return new Iterator<>() {
        private int next;

        @Override
        public boolean hasNext() {
          return next < size;
        }

        @Override
        public Object next() {
          return present(hasNext() ? load(cells, place(next++)) : null);
        }

        @Override
        public native void remove();
      };
    }
  }

  /** A {@link java.util.PriorityQueue}: a binary heap, which breaks ties as the JDK's does. */
  abstract static class GrowingHeap extends AbstractQueue<Object> {
    private final Object cells = cells();
    private final Comparator<Object> order;
    private int size;

    GrowingHeap() {
      this(1, null);
    }

    GrowingHeap(int capacity) {
      this(capacity, null);
    }

    GrowingHeap(@Nullable Comparator<Object> order) {
      this(1, order);
    }

    GrowingHeap(int capacity, @Nullable Comparator<Object> order) {
      requireCapacity(capacity, 1);
      this.order = order == null ? Substitutes.naturalOrder() : order;
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public @Nullable Object peek() {
      return size == 0 ? null : load(cells, 0);
    }

    @Override
    public boolean offer(Object element) {
      Objects.requireNonNull(element);
      requireRoom(size);
      int hole = size;
      for (;
          hole > 0 && order.compare(element, load(cells, (hole - 1) / 2)) < 0;
          hole = (hole - 1) / 2) {
        store(cells, hole, load(cells, (hole - 1) / 2));
      }
      store(cells, hole, element);
      size++;
      return true;
    }

    @Override
    public @Nullable Object poll() {
      if (size == 0) {
        return null;
      }
      Object least = load(cells, 0);
      Object last = load(cells, --size);
      int hole = 0;
      for (int child = 1; child < size; child = 2 * hole + 1) {
        if (child + 1 < size && order.compare(load(cells, child), load(cells, child + 1)) > 0) {
          child++;
        }
        if (order.compare(last, load(cells, child)) <= 0) {
          break;
        }
        store(cells, hole, load(cells, child));
        hole = child;
      }
      store(cells, hole, last);
      return least;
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
