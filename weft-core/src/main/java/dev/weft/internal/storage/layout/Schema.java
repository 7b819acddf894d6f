package dev.weft.internal.storage.layout;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a Java value flattens to a sequence of scalars, its <em>leaves</em>. */
public sealed interface Schema {
  /**
   * The declared Java type: a primitive, a box, an enum, a record, an array or a sealed interface.
   */
  Class<?> type();

  /** Each leaf's type: a primitive class, an enum class, or {@code byte} for a union's tag. */
  List<Class<?>> leaves();

  /** Writes a value's leaves, as {@link Boxes#bits} gives them, from position {@code at}. */
  void flatten(@Nullable Object value, long[] leaves, int at);

  @Nullable Object build(long[] leaves, int at);

  /** How a leaf is stored. */
  static Scalar storage(Class<?> leaf) {
    return leaf.isEnum() ? Scalar.I32 : Scalar.storing(leaf);
  }

  private static Object present(@Nullable Object value, Class<?> type) {
    if (value == null) {
      throw new NullPointerException("A field cannot hold a null " + type.getSimpleName());
    }
    return value;
  }

  /** A primitive or its box. */
  record Primitive(Class<?> type, Class<?> primitive) implements Schema {
    @Override
    public List<Class<?>> leaves() {
      return List.of(primitive);
    }

    @Override
    public void flatten(@Nullable Object value, long[] leaves, int at) {
      leaves[at] = Boxes.bits(present(value, type));
    }

    @Override
    public Object build(long[] leaves, int at) {
      return Boxes.box(primitive, leaves[at]);
    }
  }

  /** An enum, stored as its ordinal. */
  record Enumeration(Class<?> type, List<?> constants) implements Schema {
    @Override
    public List<Class<?>> leaves() {
      return List.of(type);
    }

    @Override
    public void flatten(@Nullable Object value, long[] leaves, int at) {
      leaves[at] = ((Enum<?>) present(value, type)).ordinal();
    }

    @Override
    public Object build(long[] leaves, int at) {
      if (leaves[at] < 0 || leaves[at] >= constants.size()) {
        throw notAConstant(type, leaves[at]);
      }
      return constants.get((int) leaves[at]);
    }

    /** The fault for memory, wrapped or copied in, that holds no ordinal of an enum. */
    public static IllegalStateException notAConstant(Class<?> type, long ordinal) {
      return new IllegalStateException(ordinal + " is not an ordinal of " + type.getSimpleName());
    }
  }

  /**
   * One component of a record.
   *
   * @param firstLeaf the position of its first leaf among the record's
   */
  record Component(String name, Schema schema, int firstLeaf) {}

  /** A value that is made of components. */
  sealed interface Aggregate extends Schema {
    List<Component> components();
  }

  /** An array of a fixed length, whose components are its elements. */
  record Row(Class<?> type, List<Component> components, List<Class<?>> leaves)
      implements Aggregate {
    @Override
    public void flatten(@Nullable Object value, long[] leaves, int at) {
      int length = Array.getLength(present(value, type));
      if (length != components.size()) {
        throw new IllegalArgumentException(wrongLength(length));
      }
      for (int e = 0; e < length; e++) {
        Component part = components.get(e);
        part.schema().flatten(Array.get(value, e), leaves, at + part.firstLeaf());
      }
    }

    @Override
    public Object build(long[] leaves, int at) {
      Object array = Array.newInstance(type.getComponentType(), components.size());
      for (int e = 0; e < components.size(); e++) {
        Component part = components.get(e);
        Array.set(array, e, part.schema().build(leaves, at + part.firstLeaf()));
      }
      return array;
    }

    public String wrongLength(long length) {
      return "A field cannot hold a %s of length %s where @Length is %s"
          .formatted(type.getSimpleName(), length, components.size());
    }
  }

  /** A record. */
  record Composite(
      Class<?> type, List<Component> components, Records records, List<Class<?>> leaves)
      implements Aggregate {
    @Override
    public void flatten(@Nullable Object value, long[] leaves, int at) {
      Object record = present(value, type);
      for (int c = 0; c < components.size(); c++) {
        Component part = components.get(c);
        part.schema().flatten(records.component(record, c), leaves, at + part.firstLeaf());
      }
      records.keep(record);
    }

    @Override
    public Object build(long[] leaves, int at) {
      @Nullable Object[] members = new Object[components.size()];
      for (int c = 0; c < members.length; c++) {
        Component part = components.get(c);
        members[c] = part.schema().build(leaves, at + part.firstLeaf());
      }
      return records.make(members);
    }
  }

  /**
   * A reference in a captured array: a tag, 0 for null and otherwise one more than the position of
   * the alternative, and then room for every alternative.
   */
  record Union(Class<?> type, List<Schema> alternatives, List<Class<?>> leaves) implements Schema {
    static Union of(Class<?> type, List<Schema> alternatives) {
      List<Class<?>> leaves = new ArrayList<>(List.of(byte.class));
      alternatives.forEach(alternative -> leaves.addAll(alternative.leaves()));
      return new Union(type, List.copyOf(alternatives), List.copyOf(leaves));
    }

    /** The position of an alternative's first leaf among the union's. */
    public int firstLeaf(int alternative) {
      int at = 1;
      for (int a = 0; a < alternative; a++) {
        at += alternatives.get(a).leaves().size();
      }
      return at;
    }

    @Override
    public void flatten(@Nullable Object value, long[] leaves, int at) {
      leaves[at] = 0;
      for (int a = 0; a < alternatives.size(); a++) {
        if (alternatives.get(a).type().isInstance(value)) {
          leaves[at] = a + 1L;
          alternatives.get(a).flatten(value, leaves, at + firstLeaf(a));
        }
      }
    }

    @Override
    public @Nullable Object build(long[] leaves, int at) {
      int a = (int) leaves[at] - 1;
      return a < 0 ? null : alternatives.get(a).build(leaves, at + firstLeaf(a));
    }
  }
}
