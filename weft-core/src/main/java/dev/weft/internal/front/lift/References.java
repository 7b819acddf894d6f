package dev.weft.internal.front.lift;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.layout.Boxes;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Identity, {@code instanceof} and casts. */
final class References {
  private References() {}

  /** Java's {@code ==}. */
  static Value same(Context cx, Val x, Val y) {
    return same(cx, x, y, _ -> true);
  }

  /**
   * As {@link #same}, but only for the objects that the user's {@code equals} compares, which may
   * say no to the object itself, and false for those that are held without their identity.
   */
  static Value knownSame(Context cx, Val x, Val y) {
    return same(
        cx,
        x,
        y,
        one ->
            (one instanceof Val.Host
                    || one instanceof Val.Mutable
                    || Columns.isRow(one)
                    || (one instanceof Val.Struct struct && struct.identity() != null))
                && hasUsersEquals(one.type()));
  }

  private static boolean hasUsersEquals(Class<?> type) {
    return type.isArray()
        ? hasUsersEquals(type.getComponentType())
        : !type.isPrimitive() && !Faults.isLibrary(type.getName());
  }

  private static Value same(Context cx, Val x, Val y, Predicate<Val> compared) {
    Builder b = cx.b;
    Value any = Value.FALSE;
    for (Val.Option first : x.options()) {
      for (Val.Option second : y.options()) {
        if (compared.test(first.value()) && compared.test(second.value())) {
          Value both = b.and(first.guard(), second.guard());
          any = b.or(any, b.and(both, sameObject(cx, first.value(), second.value())));
        }
      }
    }
    return any;
  }

  private static Value sameObject(Context cx, Val x, Val y) {
    if (Stream.of(x, y)
        .anyMatch(
            one -> one instanceof Val.Struct struct && struct.kind() instanceof Kind.Message)) {
      throw cx.refuse(
          "a kernel can print or throw an exception's message, but cannot test it; tell exceptions apart by their class");
    }
    if (x == Val.Null.NULL
        || y == Val.Null.NULL
        || x instanceof Val.Mutable
        || y instanceof Val.Mutable) {
      return Value.of(x.equals(y));
    }
    if (x.type() != y.type()) {
      return Value.FALSE;
    }
    if (x instanceof Val.Host first
        && y instanceof Val.Host second
        && (first.equals(second) || (first.constant() && second.constant()))) {
      return Value.of(first.equals(second));
    }
    if (Columns.isRow(x) || Columns.isRow(y)) {
      return cx.columns.same(x, y);
    }
    Kind kind = x instanceof Val.Struct struct ? struct.kind() : null;
    Kind other = y instanceof Val.Struct struct ? struct.kind() : null;
    if (kind instanceof Kind.InMemory || other instanceof Kind.InMemory) {
      return Objects.equals(kind, other)
          ? cx.b.equal(((Val.Struct) x).value(0), ((Val.Struct) y).value(0))
          : Value.FALSE;
    }
    if (kind instanceof Kind.Constant || x.type() == Boolean.class) {
      return cx.b.equal(((Val.Struct) x).value(0), ((Val.Struct) y).value(0));
    }
    if (kind instanceof Kind.Copied || other instanceof Kind.Copied) {
      return cx.b.equal(ArrayAccess.copied(cx, x).value(0), ArrayAccess.copied(cx, y).value(0));
    }
    if (kind instanceof Kind.Box) {
      throw cx.refuse(
          "== on two "
              + x.type().getSimpleName()
              + " boxes compares objects, not numbers; cast one side to "
              + Boxes.unwrap(x.type())
              + ", or use equals");
    }
    Val.Identity first = identity(cx, x);
    Val.Identity second = identity(cx, y);
    return cx.b.and(
        cx.b.equal(first.epoch(), second.epoch()), cx.b.equal(first.number(), second.number()));
  }

  private static Val.Identity identity(Context cx, Val value) {
    Val.Identity identity =
        value instanceof Val.Host host ? Hosts.identity(cx, host) : ((Val.Struct) value).identity();
    if (identity == null) {
      throw heldByValue(cx, value);
    }
    return identity;
  }

  static RuntimeException heldByValue(Context cx, Val value) {
    return cx.refuse(
        "a kernel holds this "
            + GrowableCalls.nameOf(value.type())
            + " by value, so == cannot tell which object it is; use equals");
  }

  /** Whether a reference that is not a choice is an instance of a class. */
  static boolean is(Val object, Class<?> type) {
    if (object instanceof Val.Struct struct
        && struct.kind() instanceof Kind.Closure closure
        && closure.markers().stream().anyMatch(type::isAssignableFrom)) {
      return true;
    }
    return object != Val.Null.NULL
        && (type.isAssignableFrom(GrowableCalls.apparent(object.type())) || type == object.type());
  }

  static Value isInstance(Context cx, Val reference, Class<?> type) {
    Value any = Value.FALSE;
    boolean all = true;
    for (Val.Option option : reference.options()) {
      all &= is(option.value(), type);
      any = is(option.value(), type) ? cx.b.or(any, option.guard()) : any;
    }
    return all ? Value.TRUE : any;
  }

  static Val cast(Context cx, Val reference, Class<?> type) {
    if (!(reference instanceof Val.Choice) && is(reference, type)) {
      return reference;
    }
    return cx.without(
        reference,
        object -> object != Val.Null.NULL && !is(object, type),
        ClassCastException::new,
        "The object cannot be cast to " + type.getName());
  }
}
