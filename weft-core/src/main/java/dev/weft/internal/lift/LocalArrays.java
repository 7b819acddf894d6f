package dev.weft.internal.lift;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.layout.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Makes the arrays of an iteration. An array is a row of separate values, unless it is long or has
 * subscripts that are not constant; then, if it holds primitives, it lies in memory.
 */
final class LocalArrays {
  /** The most bytes of arrays in memory that one iteration may have. */
  static final int MAX_BYTES = 256 << 10;

  /** The longest array that can be separate values. */
  static final int MAX_SEPARATE = 1024;

  private static final int LONG = 64;

  /** Up to this length, choosing among the values is cheaper than memory. */
  private static final int SHORT = 8;

  /** How the arrays of one {@code new} must be held. */
  enum Form {
    SEPARATE,
    MEMORY
  }

  private LocalArrays() {}

  static Val allocate(Context cx, Class<?> type, List<Value> lengths) {
    Value wanted = lengths.getFirst();
    if (!wanted.isConstant()) {
      throw cx.refuse("the length of an array must be known at compile time; use a constant, or device.constant(length) for a captured one");
    }
    int length = (int) wanted.bits();
    cx.check(Value.of(length >= 0), NegativeArraySizeException::new, Integer.toString(length));
    Class<?> component = type.getComponentType();
    Object allocation = List.of(Objects.requireNonNull(cx.trace), type, length);
    Form form = cx.arrayForms.getOrDefault(allocation, length > LONG ? Form.MEMORY : Form.SEPARATE);
    if (component.isPrimitive() && form == Form.MEMORY) {
      return inMemory(cx, type, length, allocation);
    }
    if (length > MAX_SEPARATE) {
      throw cx.refuse("an array of objects in a kernel can have " + MAX_SEPARATE + " elements, not " + length + "; use a field");
    }
    List<Val> elements = new ArrayList<>();
    for (int e = 0; e < length; e++) {
      elements.add(lengths.size() > 1 ? allocate(cx, component, lengths.subList(1, lengths.size())) : Instances.zero(component));
    }
    cx.spend(length);
    Val.Mutable array = Instances.create(cx, type, elements);
    cx.arrayAllocations.put(array.id(), allocation);
    return array;
  }

  private static Val inMemory(Context cx, Class<?> type, int length, Object allocation) {
    Scalar scalar = Scalar.storing(type.getComponentType());
    long end = cx.localBytes + Struct.align((long) length * scalar.bytes(), 8);
    if (end > MAX_BYTES) {
      throw cx.refuse("the arrays of one iteration can take %,d bytes, not %,d; use a field".formatted(MAX_BYTES, end));
    }
    var array = new FieldOp.Local(cx.localBytes, scalar, length);
    cx.localBytes = (int) end;
    cx.b.count(Value.i32(0), Value.i32(length), e -> cx.b.effect(new FieldOp.LocalStore(array), e, Value.constant(Type.of(scalar), 0)));
    return Val.Struct.of(new Kind.Local(type, array, allocation), List.of());
  }

  /** Starts again with an array in memory, if that suits one with a subscript that is not constant. */
  static void noteVaryingSubscript(Context cx, Val.Mutable array) {
    Object allocation = cx.arrayAllocations.get(array.id());
    if (allocation != null
        && array.type().getComponentType().isPrimitive()
        && cx.world.contents(array).size() > SHORT
        && cx.arrayForms.putIfAbsent(allocation, Form.MEMORY) == null) {
      throw new Unwind(Unwind.Reason.RESTART);
    }
  }

  /** For an array that one turn of a loop hands to the next, which would reuse its memory. */
  static RuntimeException cannotStayInMemory(Context cx, Kind.Local local) {
    if (local.array().length() > MAX_SEPARATE) {
      return cx.refuse(
          "an array of more than " + MAX_SEPARATE + " elements is made in one turn of this loop and used in the next; make it before the loop");
    }
    cx.arrayForms.put(local.allocation(), Form.SEPARATE);
    return new Unwind(Unwind.Reason.RESTART);
  }
}
