package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.bytecode.Unreadable;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Schemas;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;

/** Puts {@link Growables} in the place of the JDK's collections, and gives them their memory. */
final class GrowableCalls {
  private static final Map<Class<?>, Class<?>> STAND_INS =
      Map.of(
          ArrayList.class,
          Growables.GrowingList.class,
          ArrayDeque.class,
          GrowableQueues.GrowingDeque.class,
          PriorityQueue.class,
          GrowableQueues.GrowingHeap.class,
          HashSet.class,
          Growables.GrowingSet.class,
          HashMap.class,
          Growables.GrowingMap.class);

  private GrowableCalls() {}

  /** The class whose code runs for a new object of some class. */
  static Class<?> toMake(Context cx, Class<?> type) {
    boolean holds =
        (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
            && type.getName().startsWith("java.")
            && !type.getName()
                .matches(
                    "java\\.util\\.(AbstractList\\$|ReverseOrderListView|Collections\\$Unmodifiable).*");
    if (holds && !STAND_INS.containsKey(type)) {
      throw cx.refuse(
          "a kernel cannot make a new "
              + type.getSimpleName()
              + "; make it before the launch, or use an ArrayList, ArrayDeque, PriorityQueue, HashSet or HashMap");
    }
    return STAND_INS.getOrDefault(type, type);
  }

  /** The class that the user's code takes an object's to be. */
  static Class<?> apparent(Class<?> type) {
    return !STAND_INS.containsValue(type)
        ? type
        : STAND_INS.entrySet().stream()
            .filter(each -> each.getValue() == type)
            .<Class<?>>map(Map.Entry::getKey)
            .findAny()
            .orElse(type);
  }

  /** Whether a class is the lifter's own code for something of the JDK's. */
  static boolean isSubstitute(Class<?> type) {
    return type.getPackageName().equals(GrowableCalls.class.getPackageName());
  }

  /** What a message calls the class of an object: one that the user's code could name. */
  static String nameOf(Class<?> type) {
    Class<?> seen = apparent(type);
    if (seen.isHidden()) {
      return "lambda";
    } else if (!isSubstitute(seen) || seen.isArray()) {
      return seen.getSimpleName();
    } else if (List.class.isAssignableFrom(seen)) {
      return "List";
    }
    Class<?>[] interfaces = seen.getInterfaces();
    return nameOf(
        interfaces.length > 0
            ? interfaces[0]
            : Objects.requireNonNullElse(seen.getSuperclass(), Object.class));
  }

  /**
   * A stand-in's own version of one of the methods or constructors of the class that it stands for.
   */
  static Method select(Context cx, Class<?> type, Method declared) {
    Method method;
    try {
      method = Method.find(type, declared.name(), declared.descriptor());
    } catch (Unreadable absent) {
      method = null;
    }
    if (method == null
        || method.isAbstract()
        || (method.owner() == Object.class
            && declared.selectIn(apparent(type)).owner() != Object.class)
        || (declared.name().equals("<init>") && method.owner() != type)) {
      throw cx.refuse(
          "a kernel cannot use this "
              + (declared.name().equals("<init>") ? "constructor" : declared.name())
              + " of a new "
              + apparent(type).getSimpleName()
              + "; add, look up and take out single elements, and keep those to loop over in an ArrayList");
    }
    return method;
  }

  /** The native methods of {@link Growables}. */
  static Val intrinsic(Context cx, Call call) {
    return switch (call.name()) {
      case "cells" -> cells(cx);
      case "load", "store" ->
          cx.dispatch(
              call.argument(0),
              cells ->
                  call.name().equals("load")
                      ? load(cx, (Val.Struct) cells, call.argument(1).value())
                      : store(cx, (Val.Struct) cells, call.argument(1).value(), call.argument(2)));
      default ->
          throw cx.refuse(
              "a kernel cannot change a captured list or map; to collect values, append to a list field");
    };
  }

  private static Val cells(Context cx) {
    Trace allocation = Objects.requireNonNull(cx.trace);
    Class<?> type = cx.lessons.elementTypes.getOrDefault(allocation, void.class);
    List<Val> arrays = new ArrayList<>();
    for (Class<?> leaf : type == void.class ? List.<Class<?>>of() : schema(type).leaves()) {
      arrays.add(
          LocalArrays.unfilled(cx, leaf.isEnum() ? int.class : leaf, Value.i32(Growables.ROOM)));
    }
    return new Val.Struct(new Kind.Cells(type, allocation), arrays, null);
  }

  private static Schema schema(Class<?> type) {
    return Schemas.ofArray(type).orElseThrow();
  }

  private static FieldOp.Local memory(Val array) {
    return ((Kind.Local) ((Val.Struct) array).kind()).array();
  }

  private static Val load(Context cx, Val.Struct cells, Value index) {
    return cells.parts().isEmpty()
        ? Val.Null.NULL
        : Leaves.buildElement(
            cx,
            schema(cells.type()),
            cells.parts().stream()
                .map(array -> cx.b.value(new FieldOp.LocalLoad(memory(array)), index))
                .toList());
  }

  /** Lifts again if an element shows that its collection holds more classes than was thought. */
  private static Val store(Context cx, Val.Struct cells, Value index, Val element) {
    Class<?> held = cells.type();
    for (Val.Option option : element.options()) {
      if (option.value() != Val.Null.NULL && !held.isAssignableFrom(option.value().type())) {
        cx.lessons.elementTypes.put(
            ((Kind.Cells) cells.kind()).allocation(), covering(cx, held, option.value().type()));
        throw new Unwind(Unwind.Reason.RESTART);
      }
    }
    List<Value> leaves = held == void.class ? List.of() : Leaves.flatten(cx, schema(held), element);
    for (int l = 0; l < leaves.size(); l++) {
      cx.b.effect(new FieldOp.LocalStore(memory(cells.parts().get(l))), index, leaves.get(l));
    }
    return Val.Struct.NOTHING;
  }

  private static Class<?> covering(Context cx, Class<?> held, Class<?> added) {
    List<Class<?>> candidates = new ArrayList<>(List.of(added));
    for (int c = 0; c < candidates.size(); c++) {
      Class<?> type = candidates.get(c);
      if ((held == void.class || type.isAssignableFrom(held))
          && LargeStack.onCaller(() -> Schemas.ofArray(type)).isPresent()) {
        return type;
      }
      candidates.addAll(List.of(type.getInterfaces()));
    }
    throw cx.refuse(
        "a collection that a kernel makes cannot hold this "
            + nameOf(added)
            + "; keep one kind of number, enum or record of those in it, or an index into a list that is made before the launch");
  }
}
