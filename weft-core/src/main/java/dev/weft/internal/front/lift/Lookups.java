package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.Captures;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.AbstractCollection;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the JDK's maps and sets. A key that is an object is looked up at each launch. For a whole
 * number or an enum constant, each launch sorts the keys of that class, and the kernel searches.
 */
final class Lookups {
  /** Those that compare keys by {@code equals}, by the start of their class's name. */
  private static final List<String> BY_EQUALS =
      Stream.of(
              "HashMap",
              "HashMap$KeySet",
              "HashSet",
              "LinkedHashMap",
              "LinkedHashSet",
              "EnumMap",
              "RegularEnumSet",
              "JumboEnumSet",
              "ImmutableCollections",
              "Collections$Empty",
              "Collections$Singleton",
              "concurrent.ConcurrentHashMap",
              "TreeMap",
              "TreeSet")
          .map("java.util."::concat)
          .toList();

  private Lookups() {}

  static boolean isTable(Class<?> type) {
    return type.getName().startsWith("java.")
        && (Map.class.isAssignableFrom(type) || Collection.class.isAssignableFrom(type))
        && !List.class.isAssignableFrom(type);
  }

  static Val call(Context cx, Call call, Val.Host table) {
    Value size = Hosts.derived(cx, table, "size", Scalar.I32, each -> keys(each).size());
    // A concurrent map has an old method of that name, which looks among its values.
    if (call.name().equals("contains") && table.sample() instanceof Map<?, ?>) {
      throw unsupported(cx, call);
    }
    return switch (call.name()) {
      case "size" -> new Val.Num(size);
      case "isEmpty" -> cx.flag(cx.b.equal(size, Value.i32(0)));
      case "get", "getOrDefault", "containsKey", "contains" ->
          cx.dispatch(call.argument(1), key -> find(cx, call, table, key));
      case "values" -> JdkObjects.listOver(AbstractCollection.class, values(cx, table));
      case "keySet" ->
          Hosts.captured(cx, cx.captures().derived(table.slot(), "key set", Lookups::keys));
      case "entrySet" ->
          Calls.helper(cx, Growables.class, "entries", elements(cx, table), values(cx, table));
      case "iterator", "forEach", "stream" ->
          table.sample() instanceof Map<?, ?>
              ? Calls.helper(
                  cx,
                  Growables.class,
                  "forEachEntry",
                  elements(cx, table),
                  values(cx, table),
                  call.argument(1))
              : JdkObjects.list(cx, call, elements(cx, table));
      default -> throw unsupported(cx, call);
    };
  }

  private static RuntimeException unsupported(Context cx, Call call) {
    return cx.refuse(
        "a kernel can look in a captured map or set, and loop over it, but cannot call "
            + call.name()
            + "; do that before the launch, search a sorted array, or keep what the kernel changes in a field with a hash node");
  }

  private static Val elements(Context cx, Val.Host table) {
    return snapshot(cx, table, "elements", Lookups::keys);
  }

  private static Val values(Context cx, Val.Host table) {
    return snapshot(cx, table, "values", each -> ((Map<?, ?>) each).values());
  }

  private static Collection<?> keys(Object table) {
    return table instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) table;
  }

  private static Val snapshot(
      Context cx, Val.Host table, Object key, Function<Object, Collection<?>> elements) {
    return Hosts.captured(
        cx,
        cx.captures().derived(table.slot(), key, each -> Captures.arrayOf(elements.apply(each))));
  }

  /** Views and wrappers may hide any way of comparing, and so may a comparator. */
  private static boolean comparesByEquals(Object table) {
    String name = table.getClass().getName();
    return BY_EQUALS.stream()
            .anyMatch(
                start ->
                    name.equals(start) || (start.contains("Collections") && name.startsWith(start)))
        && !(table instanceof SortedMap<?, ?> map && map.comparator() != null)
        && !(table instanceof SortedSet<?> set && set.comparator() != null);
  }

  private static Val find(Context cx, Call call, Val.Host table, Val key) {
    Value found;
    Supplier<Val> value;
    if (key == Val.Null.NULL || (key instanceof Val.Host && key.type() == String.class)) {
      Optional<String> known =
          key == Val.Null.NULL ? Optional.empty() : Optional.of(Strings.known(cx, key));
      Value answer =
          Hosts.derived(
              cx, table, List.of("has", known), Scalar.I32, each -> has(each, known.orElse(null)));
      cx.check(
          cx.b.less(Value.i32(-1), answer),
          NullPointerException::new,
          "Cannot look for null in this map or set");
      found = cx.b.nonZero(answer);
      value =
          () ->
              Hosts.captured(
                  cx,
                  cx.captures()
                      .derived(
                          table.slot(),
                          List.of("get", known),
                          each ->
                              has(each, known.orElse(null)) > 0
                                  ? ((Map<?, ?>) each).get(known.orElse(null))
                                  : null));
    } else if (key instanceof Val.Struct number
        && (number.kind() instanceof Kind.Constant
            || (number.kind() instanceof Kind.Box && !number.value(0).scalar().isFloat()))) {
      if (Hosts.pinned(cx, table, "equals", each -> comparesByEquals(each) ? 1 : 0) == 0) {
        throw cx.refuse(
            "a kernel cannot tell how this "
                + table.type().getSimpleName()
                + " compares its keys; capture a Map.copyOf or a Set.copyOf of it if that agrees with equals, and otherwise look the keys up before the launch");
      }
      Class<?> type = key.type();
      Val sorted =
          Hosts.captured(
              cx,
              cx.captures()
                  .derived(
                      table.slot(),
                      List.of("keys", type),
                      each -> sorted(each, type).mapToLong(Lookups::number).toArray()));
      Value place =
          Calls.helper(
                  cx,
                  Arrays.class,
                  "binarySearch",
                  "([JJ)I",
                  List.of(sorted, new Val.Num(cx.b.cast(Scalar.I64, number.value(0)))))
              .value();
      found = cx.b.less(Value.i32(-1), place);
      value =
          () ->
              ArrayAccess.load(
                  cx,
                  snapshot(
                      cx,
                      table,
                      List.of("values", type),
                      each -> sorted(each, type).map(((Map<?, ?>) each)::get).toList()),
                  place);
    } else {
      throw cx.refuse(
          "a kernel can look up only whole numbers, enum constants and strings that it did not make; number the keys before the launch");
    }
    return call.name().startsWith("contains")
        ? cx.flag(found)
        : cx.either(found, value, () -> call.rest().size() == 2 ? call.argument(2) : Val.Null.NULL);
  }

  /** One if a table has a key, zero if not, and -1 if it takes no such key. */
  private static int has(Object table, @Nullable Object key) {
    try {
      return keys(table).contains(key) ? 1 : 0;
    } catch (NullPointerException refused) {
      return -1;
    }
  }

  private static Stream<?> sorted(Object table, Class<?> type) {
    return keys(table).stream()
        .filter(type::isInstance)
        .sorted(Comparator.comparingLong(Lookups::number));
  }

  private static long number(Object key) {
    return key instanceof Enum<?> ? Hosts.ordinal(key).bits() : Hosts.primitive(key).value().bits();
  }
}
