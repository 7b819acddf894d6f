package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Value;

/** Makes the variables that keep a thread's values past the end of an attempt. */
final class Variables {
  /** One variable: a local array of one element, which lies apart from the program's. */
  record Variable(Builder b, FieldOp.Local cell) {
    Value get() {
      return b.value(new FieldOp.LocalLoad(cell), Value.i32(0));
    }

    void set(Value value) {
      b.effect(new FieldOp.LocalStore(cell), Value.i32(0), value);
    }
  }

  private final Builder b;
  private int next;

  /** Two passes over one kernel must start at numbers that are far apart. */
  Variables(Builder b, int first) {
    this.b = b;
    this.next = first;
  }

  static boolean owns(FieldOp.Local array) {
    return array.offset() < 0;
  }

  Variable create(Value initial) {
    var variable = new Variable(b, new FieldOp.Local(~next++, initial.scalar(), 1));
    variable.set(initial);
    return variable;
  }
}
