package dev.weft.internal.front.lift;

import dev.weft.KernelCompileException;
import dev.weft.internal.front.bytecode.Unreadable;
import dev.weft.internal.runtime.model.Faults;
import java.util.Arrays;
import java.util.Formattable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What stands for an object in text. The host puts text together later, so whatever could change
 * meanwhile is turned into text here, by lifting its {@code toString}. One that cannot be lifted is
 * left to the host, under {@link dev.weft.internal.front.capture.Changes#guard}.
 */
final class Descriptions {
  /** A description that takes more lifting than this is left to the host, if it can be. */
  private static final int MAX_STEPS = 30_000;

  private static final Pattern HASH_CONVERSION = Pattern.compile("%[^a-zA-Z%]*[hH]");

  private final Context cx;

  /** The format that the objects are arguments of, if they are. */
  private final @Nullable Val format;

  Descriptions(Context cx, @Nullable Val format) {
    this.cx = cx;
    this.format = format;
  }

  /** An array as it is now, with the arrays in it. */
  Val frozen(Val value) {
    return cx.dispatch(
        value,
        one -> {
          if (one instanceof Val.Num || one == Val.Null.NULL || !one.type().isArray()) {
            return of(one);
          }
          Class<?> type = one.type().getComponentType().isPrimitive() ? one.type() : Object[].class;
          List<Val> elements = ArrayAccess.elements(cx, one).stream().map(this::frozen).toList();
          return new Val.Struct(new Kind.Elements(type), elements, null);
        });
  }

  /** A value that the host can make again, and that reads as this one does now. */
  Val of(Val value) {
    return value instanceof Val.Num
            || value.options().stream().allMatch(option -> isLeft(option.value()))
        ? value
        : cx.dispatch(value, one -> isLeft(one) ? one : describe(one));
  }

  /** Whether an object goes to the host as it is. */
  private boolean isLeft(Val object) {
    if (object == Val.Null.NULL) {
      return true;
    }
    Class<?> type = object.type();
    return Recipes.canRebuild(object)
        && (cx.lessons.describedByHost.contains(type)
            || isFormattable(type)
            || !runsUserCode(type));
  }

  private boolean isFormattable(Class<?> type) {
    return format != null && Formattable.class.isAssignableFrom(type);
  }

  /** Whether an object's text comes from methods of its own that are not the JDK's or Weft's. */
  static boolean runsUserCode(Class<?> type) {
    return type == Optional.class
        || (type.isEnum()
            ? Arrays.stream(type.getEnumConstants()).anyMatch(one -> overrides(one.getClass()))
            : overrides(type));
  }

  /** Whether an object's text is only its class and identity, as an array's is. */
  static boolean showsNoState(Class<?> type) {
    return owner(type, "toString") == Object.class
        && owner(type, "hashCode") == Object.class
        && !Formattable.class.isAssignableFrom(type);
  }

  private static boolean overrides(Class<?> type) {
    return isUsers(type, "toString")
        || (isUsers(type, "hashCode") && owner(type, "toString") == Object.class);
  }

  private static boolean isUsers(Class<?> type, String method) {
    return !Faults.isLibrary(owner(type, method).getName());
  }

  private static Class<?> owner(Class<?> type, String method) {
    try {
      return type.getMethod(method).getDeclaringClass();
    } catch (NoSuchMethodException e) {
      // The type is a lambda's interface.
      return Object.class;
    }
  }

  private Val describe(Val object) {
    if (object.type().isArray()) {
      return frozen(object);
    } else if (isFormattable(object.type())) {
      throw cx.refuse(
          "a kernel cannot format a Formattable that it made, unless that is a record; join its parts with +");
    } else if (!Recipes.canRebuild(object)) {
      return lift(object);
    }
    try {
      return cx.within(MAX_STEPS, () -> lift(object));
    } catch (KernelCompileException | Unreadable | LinkageError | StackOverflowError e) {
      cx.lessons.describedByHost.add(object.type());
      throw new Unwind(Unwind.Reason.RESTART);
    }
  }

  private Val lift(Val object) {
    Val text = Calls.virtual(cx, Object.class, "toString", "()Ljava/lang/String;", object);
    if (format == null) {
      return text;
    }
    Val hash =
        format instanceof Val.Host && HASH_CONVERSION.matcher(Strings.known(cx, format)).find()
            ? Hosts.box(Integer.class, Calls.virtual(cx, Object.class, "hashCode", "()I", object))
            : Val.Null.NULL;
    return new Val.Struct(new Kind.Described(), List.of(text, hash), null);
  }

  /** What a format is given in place of an object. */
  record StandIn(@Nullable Object text, @Nullable Object hash) {
    @Override
    public String toString() {
      return String.valueOf(text);
    }

    @Override
    public int hashCode() {
      if (hash == null) {
        throw new IllegalStateException(
            "A format that a kernel made cannot use the conversion h: print hashCode()");
      }
      return (Integer) hash;
    }
  }
}
