package dev.weft.internal.front.lift;

import static dev.weft.internal.front.lift.Growables.ROOM;
import static dev.weft.internal.front.lift.Growables.cells;
import static dev.weft.internal.front.lift.Growables.load;
import static dev.weft.internal.front.lift.Growables.requireCapacity;
import static dev.weft.internal.front.lift.Growables.requireRoom;
import static dev.weft.internal.front.lift.Growables.store;

import java.util.AbstractCollection;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The queues among the {@link Growables}. */
@SuppressWarnings("unused")
final class GrowableQueues {
  private GrowableQueues() {}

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

  private static Object present(@Nullable Object element) {
    if (element == null) {
      throw new NoSuchElementException();
    }
    return element;
  }
}
