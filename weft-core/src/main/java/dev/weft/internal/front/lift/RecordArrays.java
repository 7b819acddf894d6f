package dev.weft.internal.front.lift;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Schemas;
import java.util.Iterator;
import java.util.List;

/** Reads and writes an array of plain data that lies in memory, a {@link Kind.LocalRecords}. */
final class RecordArrays {
  private RecordArrays() {}

  /** The primitives that an element is stored as; none if it is not plain data. */
  static List<Scalar> leaves(Class<?> component) {
    return Schemas.ofArray(component).stream()
        .flatMap(schema -> schema.leaves().stream())
        .map(Schema::storage)
        .toList();
  }

  static Val load(Context cx, Val.Struct array, Value index) {
    Value at = cx.b.add(array.value(0), index);
    return Leaves.buildElement(
        cx,
        schema(array),
        arrays(array).stream().map(leaf -> cx.b.value(new FieldOp.LocalLoad(leaf), at)).toList());
  }

  static void store(Context cx, Val.Struct array, Value index, Val value) {
    Iterator<Value> leaves = Leaves.flatten(cx, schema(array), value).iterator();
    Value at = cx.b.add(array.value(0), index);
    arrays(array).forEach(leaf -> cx.b.effect(new FieldOp.LocalStore(leaf), at, leaves.next()));
  }

  private static Schema schema(Val.Struct array) {
    return Schemas.ofArray(array.type().getComponentType()).orElseThrow();
  }

  private static List<FieldOp.Local> arrays(Val.Struct array) {
    return ((Kind.InMemory) array.kind()).arrays();
  }
}
