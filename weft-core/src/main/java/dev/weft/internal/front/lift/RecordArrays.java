package dev.weft.internal.front.lift;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Schemas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and writes an array of plain data that lies in memory, a {@link Kind.LocalRecords}. */
final class RecordArrays {
  private final Context cx;

  /** The latest load from each leaf's array, unless a store has followed. */
  private final Map<FieldOp.Local, Value> latest = new HashMap<>();

  RecordArrays(Context cx) {
    this.cx = cx;
  }

  /** The primitives that an element is stored as; none if it is not plain data. */
  static List<Scalar> leaves(Class<?> component) {
    return Schemas.ofArray(component).stream()
        .flatMap(schema -> schema.leaves().stream())
        .map(Schema::storage)
        .toList();
  }

  Val load(Val.Struct array, Value index) {
    Value at = cx.b.add(array.value(0), index);
    List<Value> leaves = new ArrayList<>();
    for (FieldOp.Local leaf : arrays(array)) {
      leaves.add(cx.b.value(new FieldOp.LocalLoad(leaf), at));
      latest.put(leaf, leaves.getLast());
    }
    return Leaves.buildElement(cx, schema(array), leaves);
  }

  void store(Val.Struct array, Value index, Val value) {
    Iterator<Value> leaves = Leaves.flatten(cx, schema(array), value).iterator();
    Value at = cx.b.add(array.value(0), index);
    for (FieldOp.Local leaf : arrays(array)) {
      Value stored = leaves.next();
      if (!isKnown(latest.remove(leaf), at, stored)) {
        cx.b.effect(new FieldOp.LocalStore(leaf), at, stored);
      }
    }
  }

  /**
   * Whether a load has just shown that a tag is there already. An update of a shared record would
   * otherwise race on the tag that says that it is not null.
   */
  private boolean isKnown(@Nullable Value loaded, Value at, Value tag) {
    return loaded != null
        && tag.isConstant()
        && tag.scalar() == Scalar.I8
        && Builder.isVisible(loaded)
        && Builder.depth(loaded) == cx.b.depth()
        && loaded.operand(0).equals(at)
        && cx.decide(cx.b.equal(loaded, tag)).is(1);
  }

  /** Forgets what has been loaded, before code that is not lifted here runs. */
  void forget() {
    latest.clear();
  }

  private static Schema schema(Val.Struct array) {
    return Schemas.ofArray(array.type().getComponentType()).orElseThrow();
  }

  private static List<FieldOp.Local> arrays(Val.Struct array) {
    return ((Kind.InMemory) array.kind()).arrays();
  }
}
