package dev.weft.internal.front.lift;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the arrays of an iteration. An array is a row of separate values, unless it is long or has
 * subscripts that are not constant; then, if it holds primitives, it lies in memory. So does an
 * array of plain data that a phase changes, or that is too long to be separate values.
 */
final class LocalArrays {
  /** The most bytes of arrays in memory that one iteration may have. */
  static final int MAX_BYTES = 256 << 10;

  /** The longest array that can be separate values. */
  static final int MAX_SEPARATE = 1024;

  /** The longest array whose length is not known at launch. */
  private static final int MAX_VARYING = Growables.ROOM;

  private static final int LONG = 64;

  /** Up to this length, choosing among the values is cheaper than memory. */
  private static final int SHORT = 8;

  /** How the arrays of one {@code new} must be held. */
  enum Form {
    SEPARATE,
    MEMORY
  }

  private LocalArrays() {}

  static Val allocate(Context cx, Class<?> type, List<Value> wanted) {
    List<Integer> lengths = new ArrayList<>();
    Class<?> row = type.arrayType();
    long cells = 1;
    for (Value value : wanted) {
      Value known = Pinning.ifCaptured(cx, value);
      if (known == null) {
        return varying(cx, type, wanted);
      }
      int length = (int) known.bits();
      cx.check(Value.of(length >= 0), NegativeArraySizeException::new, Integer.toString(length));
      lengths.add(length);
      row = row.getComponentType();
      cells = Math.min(cells * length, Integer.MAX_VALUE);
    }
    Object allocation = List.of(Objects.requireNonNull(cx.trace), type, lengths);
    Class<?> component = row.getComponentType();
    // Objects lose their identity in memory, so they go there only if they must.
    boolean large =
        component.isPrimitive()
            ? lengths.getLast() > LONG || cells > MAX_SEPARATE
            : lengths.getLast() > MAX_SEPARATE;
    Form form = cx.lessons.arrayForms.getOrDefault(allocation, large ? Form.MEMORY : Form.SEPARATE);
    List<Scalar> leaves =
        form == Form.SEPARATE || cells == 0 ? List.of() : RecordArrays.leaves(component);
    if (leaves.isEmpty()) {
      return separate(cx, type, lengths, allocation, () -> Instances.zero(component));
    }
    // The rows share one piece of memory, so that choosing a row is choosing a number.
    List<FieldOp.Local> memory = new ArrayList<>();
    for (Scalar leaf : leaves) {
      memory.add(take(cx, leaf, (int) cells));
      cx.memoryAllocations.put(memory.getLast(), allocation);
    }
    clear(cx, memory, Value.i32((int) cells));
    Kind kind =
        component.isPrimitive()
            ? new Kind.Local(row, memory.getFirst(), lengths.getLast(), allocation)
            : new Kind.LocalRecords(row, memory, lengths.getLast(), allocation);
    Iterator<Integer> starts = IntStream.iterate(0, start -> start + lengths.getLast()).iterator();
    return separate(
        cx,
        type,
        lengths.subList(0, lengths.size() - 1),
        allocation,
        () -> Val.Struct.of(kind, List.of(Value.i32(starts.next()))));
  }

  /** An array whose length depends on the index or on data, in memory with room to spare. */
  private static Val varying(Context cx, Class<?> type, List<Value> lengths) {
    if (!type.getComponentType().isPrimitive()) {
      throw cx.refuse(
          "the length of an array of objects or of rows cannot depend on the loop index or on data; make it as long as it ever needs to be");
    }
    Value length = lengths.getFirst();
    cx.check(
        cx.b.less(Value.i32(-1), length),
        List.of(length),
        NegativeArraySizeException::new,
        (details, _) -> details[0]);
    cx.check(
        cx.b.less(length, Value.i32(MAX_VARYING + 1)),
        List.of(length),
        OutOfMemoryError::new,
        (details, _) ->
            "An array whose length depends on data can have "
                + MAX_VARYING
                + " elements, not "
                + details[0]
                + ": give it a constant or a captured length");
    Val.Struct array = unfilled(cx, type.getComponentType(), length);
    clear(cx, ((Kind.Local) array.kind()).arrays(), length);
    return array;
  }

  /**
   * An array of primitives that are not yet zero, of a checked length that need not be constant.
   */
  static Val.Struct unfilled(Context cx, Class<?> component, Value length) {
    FieldOp.Local memory = take(cx, Scalar.storing(component), MAX_VARYING);
    cx.memoryAllocations.remove(memory);
    return Val.Struct.of(
        new Kind.Local(
            component.arrayType(), memory, Kind.Local.VARYING, Objects.requireNonNull(cx.trace)),
        List.of(Value.i32(0), length));
  }

  /** Nests arrays of these lengths around the values that {@code innermost} gives in turn. */
  private static Val separate(
      Context cx,
      Class<?> type,
      List<Integer> lengths,
      Object allocation,
      Supplier<Val> innermost) {
    if (lengths.isEmpty()) {
      return innermost.get();
    }
    int length = lengths.getFirst();
    if (length > MAX_SEPARATE) {
      throw cx.refuse(
          "an array of objects in a kernel can have "
              + MAX_SEPARATE
              + " elements, not "
              + length
              + "; use a field");
    }
    cx.spend(1 + length);
    List<Val> elements = new ArrayList<>();
    for (int e = 0; e < length; e++) {
      elements.add(
          separate(
              cx,
              type.getComponentType(),
              lengths.subList(1, lengths.size()),
              allocation,
              innermost));
    }
    Val.Mutable array = Instances.create(cx, type, elements);
    cx.arrayAllocations.put(array.id(), allocation);
    return array;
  }

  private static FieldOp.Local take(Context cx, Scalar scalar, int length) {
    FieldOp.Local array = cx.memory.take(scalar, length);
    long bytes = cx.memory.usersBytes();
    if (bytes > MAX_BYTES) {
      throw cx.refuse(
          String.format(
              Locale.ROOT,
              "the arrays of one iteration can take %,d bytes, not %,d; use a field",
              MAX_BYTES,
              bytes));
    }
    return array;
  }

  private static void clear(Context cx, List<FieldOp.Local> arrays, Value length) {
    cx.phases.forEach(
        length,
        e ->
            arrays.forEach(
                array ->
                    cx.b.effect(
                        new FieldOp.LocalStore(array),
                        e,
                        Value.constant(Type.of(array.scalar()), 0))));
  }

  /** One of some rows that lie evenly spaced in one piece of memory; null if they do not. */
  static @Nullable Val row(Builder b, List<Val> rows, Value index) {
    List<Long> starts = new ArrayList<>();
    for (Val each : rows) {
      if (!(each instanceof Val.Struct row
          && row.kind() instanceof Kind.InMemory
          && row.kind().equals(((Val.Struct) rows.getFirst()).kind())
          && row.parts().size() == 1
          && row.value(0).isConstant())) {
        return null;
      }
      starts.add(row.value(0).bits());
    }
    long step = starts.size() < 2 ? 0 : starts.get(1) - starts.getFirst();
    return step != 0
            && IntStream.range(0, rows.size())
                .allMatch(r -> starts.get(r) == starts.getFirst() + r * step)
        ? Val.Struct.of(
            ((Val.Struct) rows.getFirst()).kind(),
            List.of(b.add(b.mul(index, step), starts.getFirst())))
        : null;
  }

  /**
   * Starts again with an array in memory, if that suits one with a subscript that is not constant.
   */
  static void noteVaryingSubscript(Context cx, Val.Mutable array) {
    Object allocation = cx.arrayAllocations.get(array.id());
    if (allocation != null
        && (array.type().getComponentType().isPrimitive()
            || (cx.phases.shares(array) && !array.type().getComponentType().isArray()))
        && cx.world.contents(array).size() > SHORT
        && cx.lessons.arrayForms.putIfAbsent(allocation, Form.MEMORY) == null) {
      throw new Unwind(Unwind.Reason.RESTART);
    }
  }

  /**
   * For an array that one iteration of a loop hands to the next, or that outlasts a recursive call
   * or a subroutine: the same {@code new} would use its memory again.
   */
  static RuntimeException cannotStayInMemory(Context cx, FieldOp.Local array) {
    Object allocation = cx.memoryAllocations.get(array);
    if (allocation != null && cx.lessons.sharedArrays.contains(allocation)) {
      return cx.refuse(
          "an array that a phase changes is still in use when this loop or recursion makes the next; make two before the loop or the first call, and swap them");
    } else if (allocation == null || array.length() > MAX_SEPARATE) {
      return cx.refuse(
          "an array of more than "
              + MAX_SEPARATE
              + " elements, one whose length depends on data, or a collection, is still in use when this loop or recursion makes the next; make it before the loop or the first call");
    }
    cx.lessons.arrayForms.put(allocation, Form.SEPARATE);
    return new Unwind(Unwind.Reason.RESTART);
  }
}
