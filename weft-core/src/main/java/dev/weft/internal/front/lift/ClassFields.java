package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Block;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.bytecode.Redefinitions;
import dev.weft.internal.front.bytecode.Unreadable;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of a class. */
final class ClassFields {
  private static final Function<Class<?>, ClassFields> ALL = Redefinitions.cached(ClassFields::new);

  /**
   * The instance fields, those of superclasses first; a record's are in the order of its
   * components.
   */
  final List<Field> instance = new ArrayList<>();

  final boolean allFinal;

  /** A record's canonical constructor. */
  final @Nullable Method canonical;

  /** Whether that does nothing but store each argument in its component. */
  final boolean storesOnly;

  private final Map<String, Field> visible = new HashMap<>();

  private ClassFields(Class<?> type) {
    if (type.getSuperclass() != null) {
      instance.addAll(of(type.getSuperclass()).instance);
      visible.putAll(of(type.getSuperclass()).visible);
    }
    for (Class<?> implemented : type.getInterfaces()) {
      visible.putAll(of(implemented).visible);
    }
    for (Field field : type.getDeclaredFields()) {
      visible.put(field.getName(), field);
      if (!Modifier.isStatic(field.getModifiers()) && !type.isRecord()) {
        instance.add(field);
      }
    }
    if (type.isRecord()) {
      List<Class<?>> types = new ArrayList<>();
      for (RecordComponent component : type.getRecordComponents()) {
        instance.add(visible.get(component.getName()));
        types.add(component.getType());
      }
      canonical =
          Method.find(type, "<init>", MethodType.methodType(void.class, types).descriptorString());
    } else {
      canonical = null;
    }
    allFinal = instance.stream().allMatch(field -> Modifier.isFinal(field.getModifiers()));
    storesOnly = canonical != null && storesOnly(canonical.graph().entry().steps(), instance);
  }

  private static boolean storesOnly(List<Block.Step> steps, List<Field> fields) {
    boolean plain =
        steps.size() == 3 + 3 * fields.size()
            && steps.getLast().instruction().opcode() == Opcode.RETURN;
    for (int f = 0, slot = 1; plain && f < fields.size(); f++) {
      Field field = fields.get(f);
      plain =
          steps.get(3 + 3 * f).instruction() instanceof LoadInstruction load
              && load.slot() == slot
              && steps.get(4 + 3 * f).instruction() instanceof FieldInstruction store
              && store.name().equalsString(field.getName());
      slot += field.getType() == long.class || field.getType() == double.class ? 2 : 1;
    }
    return plain;
  }

  static ClassFields of(Class<?> type) {
    return ALL.apply(type);
  }

  /** The field that a name means in a class. */
  static Field find(Class<?> type, String name) {
    Field field = of(type).visible.get(name);
    if (field == null) {
      throw new Unreadable(
          "the field "
              + name
              + " of "
              + type.getName()
              + " cannot be read; copy its value into a local before the launch");
    }
    return field;
  }
}
