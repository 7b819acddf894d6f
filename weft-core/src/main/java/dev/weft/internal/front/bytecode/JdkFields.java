package dev.weft.internal.front.bytecode;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.regex.Pattern;

/**
 * Reads, as JNI may, those private fields of the JDK that plain code depends on and no kernel can
 * change: constants, the parts of functions such as {@code f.andThen(g)}, and those of values such
 * as dates and colours. No module is opened, so nothing else in the program gains access.
 */
public final class JdkFields {
  private static final int SET_BOOLEAN_FIELD = 105;
  private static final Pattern VALUES =
      Pattern.compile(
          "java\\.(time\\..*|awt\\.geom\\..*|awt\\.Color|nio\\.ByteOrder|util\\.concurrent\\.TimeUnit)");

  private JdkFields() {}

  /** Whether the objects of one of the JDK's classes are no more than their fields. */
  static boolean isPlain(Class<?> type) {
    return Lambda.isLambda(type)
        || Comparator.class.isAssignableFrom(type)
        || VALUES.matcher(type.getName()).matches();
  }

  /** Lets this one {@link Field} object be read if it is such a field, and says whether it can. */
  public static boolean open(Field field) {
    Class<?> owner = field.getDeclaringClass();
    boolean constant =
        Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers());
    return owner.getClassLoader() == null
        && (constant || isPlain(owner))
        && Inspector.ask(
                jni ->
                    Jni.call(
                        jni.environment(HiddenCode.JNI_VERSION),
                        SET_BOOLEAN_FIELD,
                        jni.reference(field),
                        jni.field(AccessibleObject.class, "override", "Z"),
                        1))
            != null;
  }
}
