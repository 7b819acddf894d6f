package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Schemas;
import dev.weft.internal.storage.layout.Struct;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Reads and writes arrays: the kernel's own, copies of captured ones, and captured arrays of
 * objects.
 */
final class ArrayAccess {
  static final Val PROBES = Val.Struct.of(new Kind.Probes(), List.of());

  static final Op ROW_LENGTH = new Op.Load(Scalar.I32, 1, 8, Op.Order.STABLE, "rows");

  private ArrayAccess() {}

  static Value length(Context cx, Val reference) {
    return cx.onObject(reference, "read the length of", array -> new Val.Num(lengthOf(cx, array)))
        .value();
  }

  private static Value lengthOf(Context cx, Val array) {
    if (Columns.isRow(array)) {
      return cx.columns.length((Val.Struct) array);
    } else if (array instanceof Val.Mutable own) {
      return Value.i32(cx.world.contents(own).size());
    } else if (array instanceof Val.Host host && host.constant()) {
      return Value.i32(Array.getLength(host.sample()));
    } else if (array instanceof Val.Host host) {
      return ArrayCopies.canCopy(host.type()) || cx.columns.isLong(host)
          ? cx.b.argument(cx.captures().length(host.slot()), Scalar.I32)
          : Value.i32(cx.captures().pinnedLength(host.slot()));
    }
    var struct = (Val.Struct) array;
    if (struct.kind() instanceof Kind.Local local && local.length() != Kind.Local.VARYING) {
      return Value.i32(local.length());
    } else if (struct.kind() instanceof Kind.LocalRecords records) {
      return Value.i32(records.length());
    }
    return struct.kind() instanceof Kind.Table table
        ? Value.i32(table.entries().size())
        : struct.value(1);
  }

  /** Every element of an array whose length is a constant, such as that of variable arguments. */
  static List<Val> elements(Context cx, Val array) {
    int count = (int) Pinning.constant(cx, length(cx, array)).bits();
    if (count > LocalArrays.MAX_SEPARATE) {
      throw cx.refuse(
          "a kernel can print or return an array of "
              + LocalArrays.MAX_SEPARATE
              + " elements, not "
              + count
              + "; write them to a field or to a captured array");
    }
    cx.spend(count);
    List<Val> elements = new ArrayList<>();
    for (int e = 0; e < count; e++) {
      elements.add(load(cx, array, Value.i32(e)));
    }
    return elements;
  }

  private static void checkIndex(Context cx, Val array, Value index) {
    Value length = lengthOf(cx, array);
    cx.check(
        cx.b.within(index, length),
        List.of(index, length),
        ArrayIndexOutOfBoundsException::new,
        (details, _) -> "Index " + details[0] + " out of bounds for length " + details[1]);
  }

  static Val load(Context cx, Val reference, Value index) {
    return cx.onObject(reference, "load an element of", array -> loadFrom(cx, array, index));
  }

  private static Val loadFrom(Context cx, Val given, Value index) {
    checkIndex(cx, given, index);
    Val array =
        given instanceof Val.Host whole && cx.columns.isLong(whole) ? cx.columns.row(whole) : given;
    if (Columns.isRow(array)) {
      return cx.columns.element((Val.Struct) array, index);
    } else if (array instanceof Val.Mutable own) {
      if (!index.isConstant()) {
        LocalArrays.noteVaryingSubscript(cx, own);
      }
      List<Val> elements = cx.world.contents(own);
      return !index.isConstant() && LocalArrays.row(cx.b, elements, index) instanceof Val row
          ? row
          : pick(cx, index, elements.size(), elements::get);
    } else if (array instanceof Val.Host host && !ArrayCopies.canCopy(host.type())) {
      int length = Array.getLength(host.sample());
      if (!index.isConstant() && length > LocalArrays.MAX_SEPARATE) {
        throw cx.refuse(
            "a kernel can choose among "
                + LocalArrays.MAX_SEPARATE
                + " captured fields, lambdas or objects of the JDK, not "
                + length
                + "; give one field another axis, or use objects of your own classes");
      }
      return pick(
          cx,
          index,
          length,
          e -> cx.columns.ifMany(Hosts.captured(cx, cx.captures().element(host.slot(), e))));
    } else if (array instanceof Val.Struct struct && struct.kind() instanceof Kind.Local local) {
      Value stored =
          cx.b.value(new FieldOp.LocalLoad(local.array()), cx.b.add(struct.value(0), index));
      return new Val.Num(Leaves.widen(cx.b, stored, local.type().getComponentType()));
    } else if (array instanceof Val.Struct struct && struct.kind() instanceof Kind.LocalRecords) {
      return cx.records.load(struct, index);
    } else if (array instanceof Val.Struct struct
        && struct.kind() instanceof Kind.Table(var entries)) {
      return new Val.Num(lookUp(cx.b, index, entries));
    }
    return loadCopied(cx, copied(cx, array), index);
  }

  private static Value lookUp(Builder b, Value index, List<Integer> entries) {
    if (index.isConstant()) {
      return Value.i32(entries.get((int) index.bits()));
    }
    Value entry = Value.i32(0);
    for (int e = 0; e < entries.size(); e++) {
      entry =
          entries.get(e) == 0
              ? entry
              : b.select(b.equal(index, Value.i32(e)), Value.i32(entries.get(e)), entry);
    }
    return entry;
  }

  private static Val pick(Context cx, Value index, int length, IntFunction<Val> element) {
    if (index.isConstant()) {
      return element.apply((int) index.bits());
    }
    if (length == 0) {
      throw cx.fail(ArrayIndexOutOfBoundsException::new, (_, _) -> "The array is empty");
    }
    return pick(cx, index, 0, length, element);
  }

  private static Val pick(Context cx, Value index, int from, int to, IntFunction<Val> element) {
    int middle = (from + to) / 2;
    return to - from == 1
        ? element.apply(from)
        : cx.select(
            cx.b.less(index, Value.i32(middle)),
            pick(cx, index, from, middle, element),
            pick(cx, index, middle, to, element));
  }

  /** A captured array, or a row of one, as the address and the length of its copy. */
  static Val.Struct copied(Context cx, Val array) {
    if (!(array instanceof Val.Host host)) {
      return (Val.Struct) array;
    }
    Value address = cx.b.argument(cx.captures().copyOf(host.slot()), Scalar.I64);
    return Val.Struct.of(
        new Kind.Copied(host.type(), host.slot()), List.of(address, lengthOf(cx, host)));
  }

  /** A captured array of plain data, moved along by some elements within its copy. */
  static Val startingAt(Context cx, Val array, Value first) {
    Val.Struct whole = copied(cx, array);
    int bytes = Struct.of(Schemas.ofArray(array.type().getComponentType()).orElseThrow()).bytes();
    Value address = cx.b.add(whole.value(0), cx.b.mul(cx.b.index(first), bytes));
    return Val.Struct.of(whole.kind(), List.of(address, whole.value(1)));
  }

  static Val loadCopied(Context cx, Val.Struct array, Value index) {
    Builder b = cx.b;
    Class<?> component = array.type().getComponentType();
    if (component.isArray()) {
      Value offset = b.mul(b.index(index), ArrayCopies.ROW_BYTES);
      Value address =
          b.value(new Op.Load(Scalar.I64, 1, 0, Op.Order.STABLE, "rows"), array.value(0), offset);
      Value length = b.value(ROW_LENGTH, array.value(0), offset);
      var row = new Kind.Copied(component, ((Kind.Copied) array.kind()).rootSlot());
      return cx.select(
          b.less(length, Value.i32(0)),
          Val.Null.NULL,
          Val.Struct.of(row, List.of(address, length)));
    }
    Schema schema = Schemas.ofArray(component).orElseThrow();
    Struct struct = Struct.of(schema);
    Value offset = offset(cx, array, index, struct);
    List<Value> leaves = new ArrayList<>();
    for (Class<?> leaf : schema.leaves()) {
      var load =
          new Op.Load(
              Schema.storage(leaf),
              1,
              struct.offsets().get(leaves.size()),
              Op.Order.PLAIN,
              space(array));
      leaves.add(b.value(load, array.value(0), offset));
    }
    return Leaves.buildElement(cx, schema, leaves);
  }

  /** The offset of an element that is about to be accessed. */
  private static Value offset(Context cx, Val array, Value index, Struct element) {
    String type = array.type().getSimpleName();
    cx.locateAs((offset, _) -> "element " + offset[0] / element.bytes() + " of a captured " + type);
    return cx.b.mul(cx.b.index(index), element.bytes());
  }

  /** Any two arrays of one class may be the same array. */
  private static String space(Val array) {
    return array.type().getTypeName();
  }

  static void store(Context cx, Val reference, Value index, Val value) {
    if (PROBES.equals(reference)) {
      return;
    }
    var _ =
        cx.onObject(
            reference,
            "store an element of",
            array -> {
              storeIn(cx, array, index, value);
              return Val.Struct.NOTHING;
            });
  }

  private static void storeIn(Context cx, Val array, Value index, Val given) {
    checkIndex(cx, array, index);
    Class<?> component = array.type().getComponentType();
    Val value =
        component.isPrimitive()
            ? given
            : cx.without(
                given,
                v -> v != Val.Null.NULL && !References.is(v, component),
                ArrayStoreException::new,
                "Not a " + component.getName());
    if (array instanceof Val.Mutable own && cx.phases.shares(own)) {
      throw cx.phases.changed(own.id());
    } else if (array instanceof Val.Mutable own && index.isConstant()) {
      cx.world.set(own, (int) index.bits(), value);
    } else if (array instanceof Val.Mutable own) {
      LocalArrays.noteVaryingSubscript(cx, own);
      List<Val> elements = new ArrayList<>();
      for (Val old : cx.world.contents(own)) {
        elements.add(cx.select(cx.b.equal(index, Value.i32(elements.size())), value, old));
      }
      cx.world.heap.put(own.id(), elements);
    } else if (array instanceof Val.Struct struct && struct.kind() instanceof Kind.Local local) {
      cx.b.effect(
          new FieldOp.LocalStore(local.array()),
          cx.b.add(struct.value(0), index),
          cx.b.cast(local.array().scalar(), value.value()));
    } else if (array instanceof Val.Struct struct && struct.kind() instanceof Kind.LocalRecords) {
      cx.records.store(struct, index, value);
    } else if (component.isArray() || !ArrayCopies.canCopy(array.type())) {
      throw cx.refuse(
          "a kernel cannot store an object in a captured "
              + array.type().getSimpleName()
              + "; use an array of primitives or of records, or a field");
    } else {
      storeCopied(cx, copied(cx, array), index, value);
    }
  }

  private static void storeCopied(Context cx, Val.Struct array, Value index, Val value) {
    int root = ((Kind.Copied) array.kind()).rootSlot();
    cx.captures().noteWritten(root);
    Schema schema = Schemas.ofArray(array.type().getComponentType()).orElseThrow();
    Struct struct = Struct.of(schema);
    List<Value> leaves = Leaves.flatten(cx, schema, value);
    Value offset = offset(cx, array, index, struct);
    int site = cx.site(Site.Purpose.THROW, (_, _) -> null);
    for (int l = 0; l < leaves.size(); l++) {
      cx.b.effect(
          new Op.Store(struct.offsets().get(l), Op.Order.PLAIN, space(array), site),
          array.value(0),
          offset,
          leaves.get(l));
    }
  }
}
