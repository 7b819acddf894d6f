package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.ListViews;
import dev.weft.internal.front.capture.ObjectTable;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Scalar;
import java.io.PrintStream;
import java.lang.foreign.MemoryLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The methods of the JDK's objects that the lifter models rather than inlines. */
final class JdkObjects {
  private static final Class<?> AS_LIST = Arrays.asList(0, 0).getClass();

  /** These run the JDK's own code, on a copy of the words. */
  private static final Set<String> BIT_SET_QUERIES =
      Set.of(
          "get",
          "cardinality",
          "length",
          "isEmpty",
          "intersects",
          "nextSetBit",
          "nextClearBit",
          "previousSetBit",
          "previousClearBit",
          "checkInvariants");

  private JdkObjects() {}

  /**
   * Lifts a call on an object that is not a choice, or returns null if its own bytecode should be.
   */
  static @Nullable Val call(Context cx, Call call) {
    Val self = call.argument(0);
    Class<?> type = self.type();
    Kind kind = self instanceof Val.Struct struct ? struct.kind() : null;
    if (call.name().equals("getClass") && call.rest().isEmpty()) {
      return kind instanceof Kind.Constant
          ? Hosts.forEachConstant(cx, (Val.Struct) self, one -> Hosts.constant(cx, one.type()))
          : Hosts.constant(cx, GrowableCalls.apparent(type));
    } else if (kind instanceof Kind.Box) {
      return box(cx, call, (Val.Struct) self);
    } else if (kind instanceof Kind.Constant) {
      return constant(cx, call, (Val.Struct) self);
    } else if (self instanceof Val.Struct && Throwable.class.isAssignableFrom(type)) {
      return Reports.onException(cx, call);
    } else if (type.isArray()) {
      return call.name().equals("clone") ? ArrayCalls.cloneOf(cx, self) : null;
    } else if (type == String.class) {
      return Strings.call(cx, call);
    } else if (type == StringBuilder.class && self instanceof Val.Mutable builder) {
      return Strings.onBuilder(cx, call, builder);
    } else if (kind instanceof Kind.Stream) {
      return Streams.call(cx, call);
    } else if (RawAccess.isRaw(type)) {
      return RawAccess.call(cx, call);
    } else if (self instanceof Val.Host ? Memories.isMemory(type) : kind instanceof Kind.Memory) {
      return Memories.call(cx, call);
    } else if (type == BitSet.class
        && self instanceof Val.Host
        && !BIT_SET_QUERIES.contains(call.name())) {
      throw cx.refuse(
          "a kernel can read a captured BitSet, but cannot call "
              + call.name()
              + "; keep the bits that it changes in a long[] or in a field");
    } else if (kind instanceof Kind.Row && ObjectTable.isList(type)) {
      return list(cx, call, Columns.elementsOf(self));
    } else if (self instanceof Val.Host host && Lookups.isTable(type)) {
      return Lookups.call(cx, call, host);
    } else if (self instanceof Val.Host host
        && host.constant()
        && host.sample() instanceof MemoryLayout) {
      return ConstantCalls.onLayout(cx, call);
    } else if (kind instanceof Kind.Listed) {
      return list(cx, call, ((Val.Struct) self).parts().getFirst());
    } else if (self instanceof Val.Host host
        && host.sample() instanceof List<?>
        && type.getName().startsWith("java.")) {
      return list(cx, call, elementsOf(cx, host));
    } else if (self instanceof Val.Host host && host.sample() instanceof Class<?> described) {
      return onClass(cx, call, described);
    } else if (self instanceof Val.Host host && host.sample() instanceof PrintStream) {
      return Reports.onStream(cx, call, host);
    }
    return null;
  }

  private static @Nullable Val box(Context cx, Call call, Val.Struct box) {
    Class<?> result = Calls.erased(call.signature().returnType());
    if (call.name().endsWith("Value")
        && (result == Boxes.unwrap(box.type())
            || (result != byte.class && result != short.class))) {
      return new Val.Num(cx.b.cast(Scalar.computing(result), box.value(0)));
    }
    return call.name().equals("toString")
        ? Reports.text(cx, List.of(Object.class), call.arguments())
        : null;
  }

  private static @Nullable Val constant(Context cx, Call call, Val.Struct constant) {
    Class<?> declaring = call.resolve().selectIn(constant.type()).owner();
    if (declaring != Enum.class) {
      return null;
    }
    return switch (call.name()) {
      case "ordinal" -> constant.parts().getFirst();
      case "compareTo" ->
          cx.onObject(
              References.cast(cx, call.argument(1), constant.type()),
              "compare with",
              other -> new Val.Num(cx.b.sub(constant.value(0), ((Val.Struct) other).value(0))));
      case "hashCode" ->
          Hosts.forEachConstant(cx, constant, one -> Hosts.primitive(one.sample().hashCode()));
      case "getDeclaringClass" -> Hosts.constant(cx, constant.type());
      default -> null;
    };
  }

  private static Val onClass(Context cx, Call call, Class<?> type) {
    return switch (call.name()) {
      case "getName" -> Hosts.constant(cx, type.getName());
      case "getSimpleName" -> Hosts.constant(cx, type.getSimpleName());
      case "desiredAssertionStatus" -> Hosts.primitive(type.desiredAssertionStatus());
      case "isInstance" -> cx.flag(References.isInstance(cx, call.argument(1), type));
      case "cast" -> References.cast(cx, call.argument(1), type);
      case "equals" -> cx.flag(References.same(cx, call.argument(0), call.argument(1)));
      default ->
          throw cx.refuse(
              "a kernel cannot use reflection, as Class."
                  + call.name()
                  + " does; do that before the launch, and capture the result");
    };
  }

  /** {@link List#of}, of its elements or of an array of them. */
  static Val listOf(Context cx, Call call) {
    boolean spread = call.arguments().size() == 1 && call.signature().parameterType(0).isArray();
    List<Val> elements = new ArrayList<>();
    for (Val element : spread ? ArrayAccess.elements(cx, call.argument(0)) : call.arguments()) {
      elements.add(
          cx.without(
              element,
              Val.Null.NULL::equals,
              NullPointerException::new,
              "List.of cannot hold null"));
    }
    Class<?> type = List.copyOf(Collections.nCopies(elements.size(), 0)).getClass();
    return listOver(type, Instances.create(cx, Object[].class, elements));
  }

  /** A captured list's elements: a snapshot, or a part of the array that it is a view of. */
  private static Val elementsOf(Context cx, Val.Host list) {
    cx.listReads.putIfAbsent(list.slot(), Objects.requireNonNull(cx.trace));
    Class<?> backing = cx.lessons.listViews.get(list.sample());
    Val elements = Hosts.captured(cx, cx.captures().snapshot(list.slot(), backing));
    return backing == null
        ? elements
        : ArrayAccess.startingAt(
            cx, elements, cx.b.argument(cx.captures().viewStart(list.slot()), Scalar.I32));
  }

  /** Lifts again, or refuses, if a list has turned out to depend on what the kernel writes. */
  static void linkViews(Context cx) {
    ListViews.Alias alias = cx.captures().linkViews();
    if (alias == null) {
      return;
    }
    Object list = cx.captures().sample(alias.slot());
    if (alias.backing() != null && cx.lessons.listViews.put(list, alias.backing()) == null) {
      throw new Unwind(Unwind.Reason.RESTART);
    }
    cx.trace = cx.listReads.get(alias.slot());
    throw cx.refuse(
        "this list is read once, at the launch, but may be a view of something that the kernel changes;"
            + " read that array or field itself");
  }

  /** {@link Arrays#asList}. */
  static Val asList(Val array) {
    return listOver(AS_LIST, array);
  }

  static Val listOver(Class<?> type, Val array) {
    return new Val.Struct(new Kind.Listed(type), List.of(array), null);
  }

  static Val list(Context cx, Call call, Val elements) {
    return switch (call.name()) {
      case "size" -> new Val.Num(ArrayAccess.length(cx, elements));
      case "isEmpty" -> cx.flag(cx.b.equal(ArrayAccess.length(cx, elements), Value.i32(0)));
      case "get" ->
          call.argument(0).type() == AS_LIST
              ? ArrayAccess.load(cx, elements, call.argument(1).value())
              : Calls.helper(cx, Substitutes.class, "listElement", elements, call.argument(1));
      case "getFirst" ->
          Calls.helper(cx, Substitutes.class, "listEnd", elements, Hosts.primitive(false));
      case "getLast" ->
          Calls.helper(cx, Substitutes.class, "listEnd", elements, Hosts.primitive(true));
      case "indexOf" -> indexOf(cx, call, elements);
      case "contains" -> cx.flag(cx.b.less(Value.i32(-1), indexOf(cx, call, elements).value()));
      case "stream", "parallelStream" -> Streams.over(cx, Stream.class, elements);
      case "iterator" -> Calls.helper(cx, Substitutes.class, "listIterator", elements);
      case "forEach" ->
          Calls.helper(
              cx, Substitutes.class, "listForEach", elements, cx.nonNull(call.argument(1), "call"));
      case "subList", "reversed", "lastIndexOf", "listIterator", "containsAll", "toArray" ->
          Calls.virtual(cx, call.on(Calls.helper(cx, Growables.class, "readList", elements)));
      default ->
          throw cx.refuse(
              "a kernel can read this list, but cannot call "
                  + call.name()
                  + "; to collect values, append to a list field, or make an ArrayList inside the kernel");
    };
  }

  private static Val indexOf(Context cx, Call call, Val elements) {
    Val wanted = call.argument(1);
    if (wanted.options().stream().anyMatch(option -> option.value() == Val.Null.NULL)) {
      Val list = call.argument(0);
      Value takesNull =
          list instanceof Val.Host host
              ? cx.b.nonZero(cx.b.argument(cx.captures().looksForNull(host.slot()), Scalar.I32))
              : Value.of(!list.type().getName().startsWith("java.util.ImmutableCollections"));
      cx.check(
          cx.b.or(takesNull, cx.b.not(References.same(cx, wanted, Val.Null.NULL))),
          NullPointerException::new,
          "Cannot look for null in this list");
    }
    return Calls.helper(cx, Substitutes.class, "listIndexOf", elements, wanted);
  }
}
