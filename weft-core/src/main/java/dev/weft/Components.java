package dev.weft;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The components of the composite types that a field can hold, for code that handles any element
 * type, as a file format does. Those types are Java's records and Kotlin's data classes. A data
 * class must be as plain as a record: each of its stored properties is a {@code val} of its
 * constructor.
 */
public final class Components {
  private static final ClassValue<Boolean> IS_COMPOSITE =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return isDataClass(type) && flaw(type).isEmpty();
        }
      };

  private Components() {}

  /** Whether a class is a record, or a data class that is as plain as one. */
  public static boolean isComposite(Class<?> type) {
    return type.isRecord() || IS_COMPOSITE.get(type);
  }

  /**
   * The Java fields that hold the components of a type, in the order of its constructor.
   *
   * @throws IllegalArgumentException if it is not composite, with the reason
   */
  public static List<Field> of(Class<?> type) {
    if (!isComposite(type)) {
      String reason =
          isDataClass(type)
              ? flaw(type).orElseThrow()
              : type.isArray()
                  ? "an array must be a record's component, with a @Length, and have one axis"
                  : "it is not a number, a boolean, an enum or a record of those";
      throw new IllegalArgumentException(
          "A field cannot hold " + type.getTypeName() + ": " + reason);
    }
    List<Field> fields = stored(type);
    if (!type.isRecord()) {
      return fields;
    }
    List<String> names =
        Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toList();
    return fields.stream()
        .sorted(Comparator.comparingInt(field -> names.indexOf(field.getName())))
        .toList();
  }

  private static List<Field> stored(Class<?> type) {
    return Stream.of(type.getDeclaredFields())
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .toList();
  }

  /** Kotlin marks every class that it compiles, and gives a data class a {@code copy} method. */
  private static boolean isDataClass(Class<?> type) {
    return Modifier.isFinal(type.getModifiers())
        && Stream.of(type.getDeclaredAnnotations())
            .anyMatch(mark -> mark.annotationType().getName().equals("kotlin.Metadata"))
        && Stream.of(type.getDeclaredMethods())
            .anyMatch(method -> method.getName().matches("copy([-$].*)?\\$default"));
  }

  private static Optional<String> flaw(Class<?> dataClass) {
    for (Class<?> up = dataClass.getSuperclass(); up != null; up = up.getSuperclass()) {
      if (!stored(up).isEmpty()) {
        return Optional.of("it inherits the property " + stored(up).getFirst().getName());
      }
    }
    List<Field> fields = stored(dataClass);
    for (Field field : fields) {
      if (!Modifier.isFinal(field.getModifiers())) {
        return Optional.of(
            "its property " + field.getName() + " is a var; make it a val, and use copy");
      }
    }
    Object[] types = fields.stream().map(Field::getType).toArray();
    return Stream.of(dataClass.getDeclaredConstructors())
            .anyMatch(constructor -> Arrays.equals(constructor.getParameterTypes(), types))
        ? Optional.empty()
        : Optional.of(
            "its property "
                + fields.getLast().getName()
                + " is stored outside its constructor; give it a getter instead");
  }
}
