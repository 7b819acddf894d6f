package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Converts between values and their leaves, which have the types that they are stored as. */
final class Leaves {
  private Leaves() {}

  /** A stored primitive, as the JVM computes with it. */
  static Value widen(Builder b, Value stored, Class<?> primitive) {
    if (primitive == boolean.class) {
      return b.select(b.nonZero(stored), Value.i32(1), Value.i32(0));
    }
    return b.convert(
        primitive == char.class ? Op.Conversion.UNSIGNED : Op.Conversion.SIGNED,
        Scalar.computing(primitive),
        stored);
  }

  static List<Value> flatten(Context cx, Schema schema, Val value) {
    if (value instanceof Val.Num number) {
      return List.of(cx.b.cast(Scalar.storing(schema.type()), number.value()));
    }
    if (!(schema instanceof Schema.Union)) {
      String name = schema.type().getSimpleName();
      value =
          cx.without(
              value,
              Val.Null.NULL::equals,
              NullPointerException::new,
              "A field cannot hold a null " + name);
      value = References.cast(cx, value, schema.type());
    }
    if (!(value instanceof Val.Choice)) {
      return flattenObject(cx, schema, value);
    }
    var tuple = new Kind.Tuple(schema.leaves().size());
    return ((Val.Struct)
            cx.dispatch(value, object -> Val.Struct.of(tuple, flattenObject(cx, schema, object))))
        .values();
  }

  private static List<Value> flattenObject(Context cx, Schema schema, Val object) {
    List<Value> leaves = new ArrayList<>();
    if (schema instanceof Schema.Composite record) {
      if (object instanceof Val.Host host && record.records().mayChange()) {
        cx.captures().keep(host.slot());
      }
      List<Field> fields = ClassFields.of(record.type()).instance;
      for (int c = 0; c < fields.size(); c++) {
        leaves.addAll(
            flatten(
                cx,
                record.components().get(c).schema(),
                Instances.read(cx, object, fields.get(c))));
      }
    } else if (schema instanceof Schema.Row row) {
      Value length = ArrayAccess.length(cx, object);
      cx.check(
          cx.b.equal(length, Value.i32(row.components().size())),
          List.of(length),
          IllegalArgumentException::new,
          (details, _) -> row.wrongLength(details[0]));
      for (int e = 0; e < row.components().size(); e++) {
        leaves.addAll(
            flatten(
                cx, row.components().get(e).schema(), ArrayAccess.load(cx, object, Value.i32(e))));
      }
    } else if (schema instanceof Schema.Union union) {
      union.leaves().forEach(leaf -> leaves.add(Value.constant(Type.of(Schema.storage(leaf)), 0)));
      for (int a = 0; a < union.alternatives().size(); a++) {
        if (References.is(object, union.alternatives().get(a).type())) {
          leaves.set(0, leaves.getFirst().like(a + 1));
          List<Value> own = flattenObject(cx, union.alternatives().get(a), object);
          Collections.copy(leaves.subList(union.firstLeaf(a), leaves.size()), own);
        }
      }
    } else {
      leaves.add(
          cx.b.cast(Schema.storage(schema.leaves().getFirst()), ((Val.Struct) object).value(0)));
    }
    return leaves;
  }

  /** A value read from a field: a new object with the stored components. No constructor runs. */
  static Val build(Context cx, Schema schema, List<Value> leaves) {
    return build(cx, schema, leaves, true);
  }

  /** An element of a captured array: an object that exists already. */
  static Val buildElement(Context cx, Schema schema, List<Value> leaves) {
    return build(cx, schema, leaves, false);
  }

  private static Val build(Context cx, Schema schema, List<Value> leaves, boolean fresh) {
    Value first = leaves.isEmpty() ? Value.FALSE : leaves.getFirst();
    if (schema instanceof Schema.Primitive(var type, var primitive)) {
      Val number = new Val.Num(widen(cx.b, first, primitive));
      return type.isPrimitive() ? number : Hosts.box(type, number);
    } else if (schema instanceof Schema.Enumeration(var type, var constants)) {
      Value valid = fresh ? cx.b.within(first, Value.i32(constants.size())) : Value.TRUE;
      cx.check(
          valid,
          List.of(first),
          IllegalStateException.class,
          Site.Purpose.THROW,
          (details, _) -> Schema.Enumeration.notAConstant(type, details[0]));
      return Val.Struct.of(new Kind.Constant(type), List.of(first));
    } else if (schema instanceof Schema.Union union) {
      Val value = Val.Null.NULL;
      for (int a = 0; a < union.alternatives().size(); a++) {
        Val alternative =
            build(
                cx,
                union.alternatives().get(a),
                leaves.subList(union.firstLeaf(a), leaves.size()),
                fresh);
        value = cx.select(cx.b.equal(first, first.like(a + 1)), alternative, value);
      }
      return value;
    }
    List<Val> components = new ArrayList<>();
    for (Schema.Component component : ((Schema.Aggregate) schema).components()) {
      components.add(
          build(
              cx, component.schema(), leaves.subList(component.firstLeaf(), leaves.size()), fresh));
    }
    if (schema instanceof Schema.Row) {
      return Instances.create(cx, schema.type(), components);
    }
    return fresh
        ? Instances.record(cx, schema.type(), components)
        : new Val.Struct(new Kind.Fields(schema.type()), components, null);
  }
}
