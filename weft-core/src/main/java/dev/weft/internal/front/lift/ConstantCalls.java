package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Handles;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs, while compiling, those methods of the JDK whose results depend only on known arguments. */
final class ConstantCalls {
  private static final Set<String> OF_STRINGS =
      Set.of(
          "indexOf",
          "lastIndexOf",
          "startsWith",
          "endsWith",
          "contains",
          "substring",
          "subSequence",
          "compareTo",
          "compareToIgnoreCase",
          "equalsIgnoreCase",
          "isBlank",
          "trim",
          "strip",
          "repeat",
          "replace",
          "matches",
          "codePointAt",
          "toLowerCase",
          "toUpperCase");

  private ConstantCalls() {}

  /** A method of a string, or null if it is not such a call. */
  static @Nullable Val onString(Context cx, Call call) {
    return OF_STRINGS.contains(call.name()) ? run(cx, call, String.class, false) : null;
  }

  /** A static method, such as {@link Integer#parseInt}, or null if its arguments are not known. */
  static @Nullable Val ofStatic(Context cx, Call call) {
    return run(cx, call, call.owner(), true);
  }

  static Val onLayout(Context cx, Call call) {
    Val result = run(cx, call, call.owner(), false);
    if (result == null) {
      throw cx.refuse(
          "a kernel can call "
              + call.name()
              + " of a layout only with constants; call it before the launch, and capture the result");
    }
    return result;
  }

  private static @Nullable Val run(Context cx, Call call, Class<?> owner, boolean isStatic) {
    MethodType signature = call.jdkType();
    List<Object> arguments = new ArrayList<>();
    for (Val argument : call.arguments()) {
      if (argument instanceof Val.Num(Value number) && number.isConstant()) {
        arguments.add(
            Boxes.box(
                signature.parameterType(arguments.size() - (isStatic ? 0 : 1)), number.bits()));
      } else if (argument instanceof Val.Host host && host.type() == String.class) {
        arguments.add(Strings.known(cx, host));
      } else if (argument instanceof Val.Host host
          && host.constant()
          && (host.sample() instanceof MemoryLayout
              || host.sample() instanceof ByteOrder
              || host.sample() instanceof Locale
              || host.sample() instanceof Class<?>)) {
        arguments.add(host.sample());
      } else {
        return null;
      }
    }
    Object result;
    try {
      MethodHandles.Lookup lookup = MethodHandles.publicLookup();
      result =
          (isStatic
                  ? lookup.findStatic(owner, call.name(), signature)
                  : lookup.findVirtual(owner, call.name(), signature))
              .invokeWithArguments(arguments);
    } catch (RuntimeException e) {
      cx.check(Value.FALSE, List.of(), e.getClass(), Site.Purpose.THROW, (_, _) -> e);
      throw new IllegalStateException("A failed check did not stop its path", e);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
    return signature.returnType().isPrimitive()
        ? Hosts.primitive(result)
        : Hosts.constant(cx, result);
  }
}
