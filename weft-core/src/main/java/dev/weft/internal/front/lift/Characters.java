package dev.weft.internal.front.lift;

import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.storage.layout.Handles;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The methods of {@link Character} that look in Unicode's tables, which the JDK closes. Each
 * becomes a search among the runs of characters on which it gives one answer.
 */
final class Characters {
  private static final Set<String> PROPERTIES =
      Set.of(
          "isDigit",
          "isLetter",
          "isLetterOrDigit",
          "isAlphabetic",
          "isUpperCase",
          "isLowerCase",
          "isWhitespace",
          "isSpaceChar",
          "isDefined",
          "isTitleCase",
          "isIdeographic",
          "isMirrored",
          "isJavaIdentifierStart",
          "isJavaIdentifierPart",
          "isUnicodeIdentifierStart",
          "isUnicodeIdentifierPart",
          "isIdentifierIgnorable",
          "digit",
          "getType",
          "getNumericValue");

  /** These have long runs once the character itself is subtracted. */
  private static final Set<String> MAPPINGS = Set.of("toUpperCase", "toLowerCase", "toTitleCase");

  private Characters() {}

  /** Lifts a static method, or returns null if its own bytecode should be. */
  static @Nullable Val call(Context cx, Call call) {
    boolean mapping = MAPPINGS.contains(call.name());
    if (!mapping && !PROPERTIES.contains(call.name())) {
      return null;
    }
    int last = call.parameter(0) == char.class ? Character.MAX_VALUE : Character.MAX_CODE_POINT;
    Val runs =
        cx.characterRuns.computeIfAbsent(
            call.name() + last, _ -> Hosts.constant(cx, runs(call, mapping, last)));
    Val found = Calls.helper(cx, Substitutes.class, "valueOfRun", runs, call.argument(0));
    if (call.name().equals("digit")) {
      return Calls.helper(cx, Substitutes.class, "digitIn", found, call.argument(1));
    }
    return mapping ? new Val.Num(cx.b.add(found.value(), call.argument(0).value())) : found;
  }

  /** Each run's first character and then its value. No number beyond Unicode is a character. */
  private static int[] runs(Call call, boolean mapping, int last) {
    IntStream.Builder runs = IntStream.builder();
    try {
      MethodHandle found =
          MethodHandles.publicLookup().findStatic(Character.class, call.name(), call.jdkType());
      MethodHandle method =
          MethodHandles.explicitCastArguments(
              call.name().equals("digit")
                  ? MethodHandles.insertArguments(found, 1, Character.MAX_RADIX)
                  : found,
              MethodType.methodType(int.class, int.class));
      int previous = 0;
      for (int c = -1; c <= last + 1; c++) {
        int value = (int) method.invokeExact(c) - (mapping ? c : 0);
        if (c < 0 || value != previous) {
          runs.add(c).add(value);
        }
        previous = value;
      }
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
    return runs.build().toArray();
  }
}
