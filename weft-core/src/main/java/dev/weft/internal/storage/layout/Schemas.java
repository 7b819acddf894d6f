package dev.weft.internal.storage.layout;

import dev.weft.Components;
import dev.weft.Length;
import dev.weft.internal.front.bytecode.ClassCache;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the {@link Schema} of a Java type. */
public final class Schemas {
  /** The most scalars that one element may have. */
  public static final int MAX_LEAVES = 1024;

  private static final ClassCache<Schema> OF_FIELDS =
      new ClassCache<>(type -> new Schemas(false).value(type));

  private static final ClassCache<Optional<Schema>> OF_ARRAYS =
      new ClassCache<>(
          type -> {
            try {
              return Optional.of(new Schemas(true).position(type));
            } catch (IllegalArgumentException notPlainData) {
              return Optional.empty();
            }
          });

  private final boolean unions;
  private final Set<Class<?>> enclosing = new HashSet<>();

  private Schemas(boolean unions) {
    this.unions = unions;
  }

  /**
   * The schema of a field's element type, which has no unions.
   *
   * @throws IllegalArgumentException if a field cannot hold this type
   */
  public static Schema ofField(Class<?> type) {
    return OF_FIELDS.get(Boxes.wrap(type));
  }

  /** The schema of a captured array's element type, if that is plain data. */
  public static Optional<Schema> ofArray(Class<?> component) {
    return OF_ARRAYS.get(component);
  }

  /** The schema of a variable of this type. */
  private Schema position(Class<?> type) {
    if (!unions || type.isPrimitive()) {
      return value(type);
    }
    List<Schema> alternatives = new ArrayList<>();
    for (Class<?> concrete : concreteTypes(type)) {
      alternatives.add(value(concrete));
    }
    if (alternatives.size() > Byte.MAX_VALUE) {
      throw unsupported(type, "it has too many subtypes");
    }
    return Schema.Union.of(type, alternatives);
  }

  private static List<Class<?>> concreteTypes(Class<?> type) {
    if (!type.isInterface() || !type.isSealed()) {
      return List.of(type);
    }
    List<Class<?>> all = new ArrayList<>();
    for (Class<?> permitted : type.getPermittedSubclasses()) {
      concreteTypes(permitted).stream().filter(c -> !all.contains(c)).forEach(all::add);
    }
    return all;
  }

  private Schema value(Class<?> type) {
    if (Boxes.isBox(type) || (type.isPrimitive() && type != void.class)) {
      return new Schema.Primitive(type, Boxes.unwrap(type));
    }
    if (type.isEnum()) {
      List<?> constants = List.of(type.getEnumConstants());
      if (constants.isEmpty()) {
        throw unsupported(type, "it has no constants");
      }
      return new Schema.Enumeration(type, constants);
    }
    List<Field> fields = Components.of(type);
    if (!enclosing.add(type)) {
      throw unsupported(type, "it contains itself");
    }
    try {
      return composite(type, fields);
    } catch (InaccessibleObjectException e) {
      throw unsupported(type, "its module does not open its package (" + e.getMessage() + ")");
    } finally {
      enclosing.remove(type);
    }
  }

  private Schema composite(Class<?> type, List<Field> fields) {
    List<Schema.Component> components = new ArrayList<>();
    List<Class<?>> leaves = new ArrayList<>();
    for (Field declared : fields) {
      Schema schema =
          declared.isAnnotationPresent(Length.class) ? row(declared) : position(declared.getType());
      components.add(new Schema.Component(declared.getName(), schema, leaves.size()));
      leaves.addAll(schema.leaves());
      if (leaves.size() > MAX_LEAVES) {
        throw unsupported(type, "it has more than " + MAX_LEAVES + " scalars");
      }
    }
    return new Schema.Composite(
        type, List.copyOf(components), Records.of(type), List.copyOf(leaves));
  }

  private Schema row(Field declared) {
    Class<?> type = declared.getType();
    int length = declared.getAnnotation(Length.class).value();
    // An array in a captured record has an identity, and can be written.
    if (unions || !type.isArray() || length < 1 || length > MAX_LEAVES) {
      throw unsupported(
          declared.getDeclaringClass(),
          "@Length needs an array of 1 to "
              + MAX_LEAVES
              + " elements, unlike "
              + declared.getName());
    }
    Schema element = value(type.getComponentType());
    List<Schema.Component> components = new ArrayList<>();
    List<Class<?>> leaves = new ArrayList<>();
    for (int e = 0; e < length; e++) {
      components.add(new Schema.Component(String.valueOf(e), element, leaves.size()));
      leaves.addAll(element.leaves());
    }
    return new Schema.Row(type, List.copyOf(components), List.copyOf(leaves));
  }

  private static IllegalArgumentException unsupported(Class<?> type, String reason) {
    return new IllegalArgumentException(
        "A field cannot hold " + type.getTypeName() + ": " + reason);
  }
}
