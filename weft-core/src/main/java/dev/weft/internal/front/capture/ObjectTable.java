package dev.weft.internal.front.capture;

import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Captures objects that are too many to be told apart at compile time. Each launch numbers those
 * that the kernel can reach, and copies each field that it reads into a column. A reference is then
 * a row, and row zero is null.
 *
 * <p>A <em>link</em> is a field that holds objects, or a class of arrays that do; lists count as
 * {@code Object[]}. A kernel is compiled for the classes that each link leads to.
 */
public final class ObjectTable {
  /** The class that stands for null among those that a link leads to. */
  public static final Class<?> NULL = void.class;

  private final Captures captures;
  private final Map<Object, Set<Class<?>>> linked;
  private final Layout layout = new Layout();
  private final Map<Object, Integer> slots = new HashMap<>();
  private boolean outdated;

  /** What a launch must gather. It holds none of any launch's objects. */
  private static final class Layout {
    /** The argument that takes the row of each captured object, by its slot. */
    final Map<Integer, Integer> roots = new LinkedHashMap<>();

    final Map<Object, Set<Class<?>>> links = new LinkedHashMap<>();
    final Map<Field, Readers.Reader> readers = new LinkedHashMap<>();
    final Map<Integer, Function<Rows, Object>> columns = new LinkedHashMap<>();

    /** Whether an object must have one row, however often it is reached. */
    boolean identifies;
  }

  /** Takes what is known so far of each link's classes, and adds to that. */
  public ObjectTable(Captures captures, Map<Object, Set<Class<?>>> linked) {
    this.captures = captures;
    this.linked = linked;
  }

  public boolean isEmpty() {
    return layout.roots.isEmpty();
  }

  /** Whether a link has turned out to lead to more classes than {@link #classes} had given. */
  public boolean isOutdated() {
    return outdated;
  }

  /** The class that an object counts as. */
  public static Class<?> classOf(@Nullable Object object) {
    return object == null
        ? NULL
        : object instanceof Enum<?> constant ? constant.getDeclaringClass() : object.getClass();
  }

  /** Whether objects of a class are the JDK's lists, and hold their own elements. */
  public static boolean isList(Class<?> type) {
    return List.class.isAssignableFrom(type)
        && type.getName().startsWith("java.")
        && !ListViews.mayBeView(type);
  }

  /** The argument that holds the row of a captured object. */
  public int root(int slot) {
    if (!layout.roots.containsKey(slot)) {
      layout.roots.put(slot, captures.newWords(1));
      survey();
    }
    return layout.roots.get(slot);
  }

  /** Makes rows equal exactly if their objects are the same. */
  public void identify() {
    layout.identifies = true;
  }

  /** The classes that a link leads to. Launches follow it from now on. */
  public Set<Class<?>> classes(Object link) {
    if (!layout.links.containsKey(link)) {
      if (link instanceof Field field) {
        layout.readers.put(field, Readers.of(field));
      }
      // Objects that are reached by a field may be shared, or lie on a cycle.
      layout.identifies |= link instanceof Field;
      layout.links.put(link, new LinkedHashSet<>());
      survey();
    }
    return Objects.requireNonNull(layout.links.get(link));
  }

  private void survey() {
    Rows rows = Captures.onHost(() -> new Rows(layout, captures.binding()));
    layout.links.forEach(
        (link, assumed) -> {
          Set<Class<?>> known = linked.computeIfAbsent(link, _ -> new LinkedHashSet<>());
          known.addAll(rows.found(link));
          if (known.isEmpty()) {
            known.add(NULL);
          }
          outdated |= !assumed.isEmpty() && !assumed.equals(known);
          assumed.addAll(known);
        });
  }

  private int column(Object key, Function<Rows, Object> make) {
    return slots.computeIfAbsent(
        key,
        _ -> {
          int slot = captures.newSlot();
          layout.columns.put(slot, make);
          return slot;
        });
  }

  /** The slot of the column of a primitive field, or of the rows that another field leads to. */
  public int field(Field field) {
    if (!field.getType().isPrimitive()) {
      return column(field, rows -> Arrays.copyOf(rows.targets(field), rows.objects.size()));
    }
    Readers.Reader reader = Readers.of(field);
    return column(field, rows -> rows.numbers(field, reader));
  }

  /**
   * The slot of an array of plain data that holds each object of its class at that object's row.
   */
  public int values(Class<?> type) {
    return column(type, rows -> rows.values(type, type, object -> object));
  }

  /** The same for the characters of strings. */
  public int characters() {
    return column(
        "characters",
        rows -> rows.values(String.class, char[].class, text -> ((String) text).toCharArray()));
  }

  /** The slot of the column that says whether each row is of a class. */
  public int isA(Class<?> type) {
    return column(
        List.of(type),
        rows -> {
          byte[] flags = new byte[rows.objects.size()];
          for (int row = 0; row < flags.length; row++) {
            flags[row] = (byte) (classOf(rows.objects.get(row)) == type ? 1 : 0);
          }
          return flags;
        });
  }

  /** The slot of the rows of all lists' and arrays' elements, one list after another. */
  public int elements() {
    return column("elements", rows -> rows.elements.build().toArray());
  }

  /**
   * The slot of where each row's elements start among those. It has one more entry, for the end.
   */
  public int starts() {
    return column("starts", rows -> rows.starts.build().toArray());
  }

  /** The slot of an array of the objects themselves, for the host. */
  public int objects() {
    return column("objects", rows -> rows.objects.toArray());
  }

  /** Has each launch fill the table. It must come after all other uses. */
  public void finish() {
    Layout wanted = layout;
    var _ =
        Captures.onHost(
            () -> {
              captures.record(
                  binding -> {
                    var rows = new Rows(wanted, binding);
                    wanted.columns.forEach(
                        (slot, make) -> binding.objects[slot] = make.apply(rows));
                    return wanted.links.entrySet().stream()
                        .allMatch(link -> link.getValue().containsAll(rows.found(link.getKey())));
                  });
              return true;
            });
  }

  /** The objects of one launch. */
  private static final class Rows {
    final List<@Nullable Object> objects = new ArrayList<>();
    final IntStream.Builder elements = IntStream.builder();
    final IntStream.Builder starts = IntStream.builder();
    private final Map<Field, int[]> targets = new HashMap<>();
    private final Map<Object, Set<Class<?>>> found = new HashMap<>();
    private final IdentityHashMap<Object, Integer> numbers = new IdentityHashMap<>();
    private final boolean identifies;

    Rows(Layout layout, Binding binding) {
      identifies = layout.identifies;
      objects.add(null);
      layout.roots.forEach((slot, word) -> binding.words[word] = add(binding.object(slot)));
      int count = 0;
      for (int row = 0; row < objects.size(); row++) {
        starts.add(count);
        Object object = objects.get(row);
        if (object instanceof Object[]
            || (object instanceof List<?> && isList(object.getClass()))) {
          Class<?> link = object instanceof Object[] ? object.getClass() : Object[].class;
          if (layout.links.containsKey(link)) {
            count +=
                addElements(
                    link, object instanceof List<?> list ? list.toArray() : (Object[]) object);
          }
        }
        for (Map.Entry<Field, Readers.Reader> link : layout.readers.entrySet()) {
          if (link.getKey().getDeclaringClass().isInstance(object)) {
            follow(link.getKey(), row, link.getValue().read(object));
          }
        }
      }
      starts.add(count);
    }

    Set<Class<?>> found(Object link) {
      return found.computeIfAbsent(link, _ -> new LinkedHashSet<>());
    }

    int[] targets(Field link) {
      return targets.getOrDefault(link, new int[0]);
    }

    private int addElements(Class<?> link, @Nullable Object[] all) {
      Class<?> last = null;
      for (Object element : all) {
        if (classOf(element) != last) {
          last = classOf(element);
          found(link).add(last);
        }
        elements.add(add(element));
      }
      return all.length;
    }

    private void follow(Field link, int row, @Nullable Object target) {
      if (row >= targets(link).length) {
        targets.put(link, Arrays.copyOf(targets(link), 2 * objects.size()));
      }
      targets(link)[row] = add(target);
      found(link).add(classOf(target));
    }

    private int add(@Nullable Object object) {
      if (object == null) {
        return 0;
      }
      boolean once = identifies || object instanceof Object[] || object instanceof List<?>;
      Integer known = once ? numbers.putIfAbsent(object, objects.size()) : null;
      if (known != null) {
        return known;
      }
      objects.add(object);
      return objects.size() - 1;
    }

    Object[] values(Class<?> type, Class<?> component, UnaryOperator<Object> convert) {
      var values = (Object[]) Array.newInstance(component, objects.size());
      Arrays.setAll(
          values,
          row -> classOf(objects.get(row)) == type ? convert.apply(objects.get(row)) : null);
      return values;
    }

    /** The bits of a primitive field, in an array of integers as wide as the JVM computes with. */
    Object numbers(Field field, Readers.Reader reader) {
      IntToLongFunction bits =
          row ->
              field.getDeclaringClass().isInstance(objects.get(row))
                  ? Boxes.bits(Objects.requireNonNull(reader.read(objects.get(row))))
                  : 0;
      IntStream all = IntStream.range(0, objects.size());
      return Scalar.computing(field.getType()).bytes() == Long.BYTES
          ? all.mapToLong(bits).toArray()
          : all.map(row -> (int) bits.applyAsLong(row)).toArray();
    }
  }
}
