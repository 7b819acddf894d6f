package dev.weft.internal.front.lift;

import dev.weft.internal.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the lifter knows of a value of the JVM. */
sealed interface Val {

  /** A primitive, as the JVM computes with it: booleans and narrow integers are {@code i32}. */
  record Num(Value value) implements Val {}

  /** The null reference. */
  enum Null implements Val {
    NULL
  }

  /**
   * An object on the Java heap, of a known class. Boxes and enums are never kept in this form.
   *
   * @param constant whether it is the same object in every launch
   */
  record Host(int slot, Object sample, boolean constant) implements Val {
    @Override
    public boolean equals(Object other) {
      return other instanceof Host that && slot == that.slot;
    }

    @Override
    public int hashCode() {
      return slot;
    }
  }

  /**
   * An immutable object, held by value.
   *
   * @param identity null if {@code ==} cannot be answered for it
   */
  record Struct(Kind kind, List<Val> parts, @Nullable Identity identity) implements Val {
    /** What a {@code void} method returns. */
    static final Val NOTHING = of(new Kind.Tuple(0), List.of());

    static Struct of(Kind kind, List<Value> values) {
      return new Struct(kind, values.stream().<Val>map(Num::new).toList(), null);
    }

    Value value(int part) {
      return ((Num) parts.get(part)).value();
    }

    List<Value> values() {
      return parts.stream().map(part -> ((Num) part).value()).toList();
    }
  }

  /** Which object a struct is: when it was made, and by which {@code new} or from which slot. */
  record Identity(Value epoch, Value number) {}

  /**
   * An object or an array that the kernel made, whose contents are in the {@link IterationHeap}.
   */
  record Mutable(int id, Class<?> type) implements Val {}

  /** One of several references that are not choices. Exactly one option's guard holds. */
  record Choice(List<Option> options) implements Val {
    static Val of(List<Option> options) {
      return options.size() == 1 ? options.getFirst().value() : new Choice(List.copyOf(options));
    }
  }

  /** One of the things that a reference may be. */
  record Option(Value guard, Val value) {}

  /** What a reference may be. */
  default List<Option> options() {
    return List.of(new Option(Value.TRUE, this));
  }

  /** The class of a reference that is neither null nor a choice. */
  default Class<?> type() {
    return switch (this) {
      case Host host -> host.sample().getClass();
      case Struct struct -> struct.kind().type();
      case Num _, Null _, Mutable _, Choice _ ->
          throw new IllegalStateException(this + " has no class");
    };
  }

  /** The value of a primitive. */
  default Value value() {
    throw new IllegalStateException(this + " is not a primitive");
  }
}
