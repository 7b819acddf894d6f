package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.ObjectTable;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the objects of long captured lists and arrays, and of large linked structures, from an
 * {@link ObjectTable}. The code then depends on their classes alone, and not on how many they are.
 */
final class Columns {
  /** Up to this many elements are each compiled for, which lets them differ in any way. */
  private static final int FEW = 16;

  /** So many objects of one class, reached one by one, are a linked structure. */
  private static final int MANY = 256;

  private final Context cx;
  private @Nullable ObjectTable table;
  private final Map<Integer, Boolean> suited = new HashMap<>();

  /** The slots of the objects of each class that fields have led to. */
  private final Map<Class<?>, Set<Integer>> reached = new HashMap<>();

  Columns(Context cx) {
    this.cx = cx;
  }

  private ObjectTable table() {
    if (table == null) {
      table = new ObjectTable(cx.captures(), cx.lessons.linked);
    }
    return table;
  }

  boolean areUsed() {
    return table != null;
  }

  void finish() {
    if (table != null) {
      table.finish();
    }
  }

  static boolean isRow(Val value) {
    return value instanceof Val.Struct struct && struct.kind() instanceof Kind.Row;
  }

  /** Whether objects of a class are only their fields. */
  private static boolean isPlain(Class<?> type) {
    return !type.isArray() && !type.isHidden() && !Faults.isLibrary(type.getName());
  }

  private static boolean canHold(Class<?> type) {
    return type == ObjectTable.NULL
        || type == String.class
        || type.isArray()
        || isPlain(type)
        || ObjectTable.isList(type)
        || isData(type);
  }

  /** Finding out may initialise an enum, which needs the launching thread. */
  private static boolean isData(Class<?> type) {
    return type != ObjectTable.NULL
        && LargeStack.onCaller(() -> ArrayCopies.canCopy(type.arrayType()));
  }

  /** Whether a captured array's elements are read as rows. */
  boolean isLong(Val.Host array) {
    return array.sample() instanceof Object[] elements
        && elements.length > FEW
        && cx.lessons.refusedWithTable == null
        && suited.computeIfAbsent(
            array.slot(),
            _ ->
                !ArrayCopies.canCopy(array.type())
                    && Arrays.stream(elements)
                        .map(ObjectTable::classOf)
                        .distinct()
                        .allMatch(Columns::canHold));
  }

  /** What a field has led to, as a row if there are many of its class. */
  Val ifMany(Val value) {
    if (!(value instanceof Val.Host host)
        || !isPlain(host.type())
        || cx.lessons.refusedWithTable != null) {
      return value;
    }
    if (cx.lessons.tabled.contains(host.type())) {
      return row(host);
    }
    Set<Integer> slots = reached.computeIfAbsent(host.type(), _ -> new HashSet<>());
    if (slots.add(host.slot()) && slots.size() > MANY) {
      restartIfLinked();
    }
    return value;
  }

  /** Lifts again with rows, if what has run away may be a walk over captured objects. */
  void restartIfLinked() {
    if (cx.lessons.tabled.addAll(
        reached.keySet().stream()
            .filter(type -> reached.getOrDefault(type, Set.of()).size() > FEW)
            .toList())) {
      throw new Unwind(Unwind.Reason.RESTART);
    }
  }

  Val.Struct row(Val.Host host) {
    Value row = cx.b.argument(table().root(host.slot()), Scalar.I32);
    restartIfOutdated();
    return Val.Struct.of(new Kind.Row(host.type()), List.of(row));
  }

  private void restartIfOutdated() {
    if (table().isOutdated()) {
      throw new Unwind(Unwind.Reason.RESTART);
    }
  }

  Val read(Val.Struct object, Field field) {
    if (field.getType().isPrimitive()) {
      return new Val.Num(
          load(table().field(field), Scalar.computing(field.getType()), object.value(0)));
    }
    Set<Class<?>> classes = table().classes(field);
    return reference(classes, load(table().field(field), Scalar.I32, object.value(0)));
  }

  /** The elements of a row that is a list. */
  static Val elementsOf(Val list) {
    return new Val.Struct(new Kind.Row(Object[].class), ((Val.Struct) list).parts(), null);
  }

  Value length(Val.Struct array) {
    var _ = table().classes(array.type());
    restartIfOutdated();
    return cx.b.sub(start(cx.b.add(array.value(0), 1)), start(array.value(0)));
  }

  /** An element, at an index that has been checked. */
  Val element(Val.Struct array, Value index) {
    return reference(
        table().classes(array.type()),
        load(table().elements(), Scalar.I32, cx.b.add(start(array.value(0)), index)));
  }

  private Value start(Value row) {
    return load(table().starts(), Scalar.I32, row);
  }

  private Value load(int column, Scalar scalar, Value row) {
    Builder b = cx.b;
    cx.locateAs((_, _) -> "a captured object");
    return b.value(
        new Op.Load(scalar, 1, 0, Op.Order.PLAIN, "column of " + scalar),
        b.argument(cx.captures().copyOf(column), Scalar.I64),
        b.mul(b.index(row), scalar.bytes()));
  }

  private Val reference(Set<Class<?>> classes, Value row) {
    restartIfOutdated();
    List<Val.Option> options = new ArrayList<>();
    Value rest = Value.TRUE;
    for (Class<?> type : classes) {
      Value guard =
          options.size() == classes.size() - 1
              ? rest
              : type == ObjectTable.NULL
                  ? cx.b.equal(row, Value.i32(0))
                  : cx.b.nonZero(load(table().isA(type), Scalar.I8, row));
      rest = cx.b.and(rest, cx.b.not(guard));
      options.add(new Val.Option(guard, object(type, row)));
    }
    return Val.Choice.of(options);
  }

  private Val object(Class<?> type, Value row) {
    if (type == ObjectTable.NULL) {
      return Val.Null.NULL;
    } else if (!canHold(type)) {
      throw cx.refuse(
          "a kernel cannot take a "
              + (type.isHidden() ? "lambda" : type.getSimpleName())
              + " from each of many captured objects; capture it by itself, or keep numbers, records, arrays, lists or objects of your own there");
    } else if (!isData(type)) {
      return Val.Struct.of(new Kind.Row(type), List.of(row));
    }
    return value(table().values(type), type, row);
  }

  Val characters(Val.Struct string) {
    return value(table().characters(), char[].class, string.value(0));
  }

  /** An element of a column of plain data, at a row that is known to have one. */
  private Val value(int column, Class<?> type, Value row) {
    Val.Struct values =
        Val.Struct.of(
            new Kind.Copied(type.arrayType(), column),
            List.of(cx.b.argument(cx.captures().copyOf(column), Scalar.I64)));
    return ArrayAccess.loadCopied(cx, values, row).options().stream()
        .map(Val.Option::value)
        .filter(value -> value != Val.Null.NULL)
        .findFirst()
        .orElseThrow();
  }

  /** Java's {@code ==}, for two objects of one class of which at least one is a row. */
  Value same(Val x, Val y) {
    table().identify();
    List<Value> rows = new ArrayList<>();
    for (Val one : List.of(x, y)) {
      Val.Struct struct = one instanceof Val.Host host ? row(host) : (Val.Struct) one;
      Val.Identity made = struct.identity();
      if (made != null && made.number().isConstant()) {
        return Value.FALSE;
      } else if (!isRow(struct)) {
        throw References.heldByValue(cx, struct);
      }
      rows.add(struct.value(0));
    }
    return cx.b.equal(rows.get(0), rows.get(1));
  }

  /** The slot of an array in which the host finds each row's object. */
  int objects() {
    return table().objects();
  }
}
