package dev.weft.tests.cudasim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One instruction as it is written, such as {@code @!%p1 ld.global.v2.f32 {%f1, %f2}, [%rd1+8]}.
 * Decoding takes the modifiers that it understands, and any that is left is refused.
 */
final class Statement {
  private static final Pattern FORM =
      Pattern.compile("(?:@(!?)(\\S+)\\s+)?([\\w.]+)\\s*(.*)", Pattern.DOTALL);

  /** A list in braces, or anything else up to a comma. */
  private static final Pattern OPERAND = Pattern.compile("\\{[^}]*}|[^,\\s][^,]*");

  final String text;

  /** The predicate that it runs under, if any. */
  final @Nullable String guard;

  final boolean guardIsNegated;
  final String opcode;
  final List<PtxType> types = new ArrayList<>();
  final List<String> operands;
  private final List<String> modifiers = new ArrayList<>();

  Statement(String written) {
    text = written.replaceAll("\\s+", " ");
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw refusal();
    }
    guard = parts.group(2);
    guardIsNegated = "!".equals(parts.group(1));
    List<String> words = List.of(parts.group(3).split("\\.", -1));
    opcode = words.getFirst();
    for (String word : words.subList(1, words.size())) {
      PtxType.named(word).ifPresentOrElse(types::add, () -> modifiers.add(word));
    }
    operands = OPERAND.matcher(parts.group(4)).results().map(each -> each.group().strip()).toList();
  }

  PtxType type() {
    return types.getFirst();
  }

  /** The names in an operand that may be a list in braces. */
  List<String> vector(int operand) {
    return List.of(operands.get(operand).replaceAll("[{} ]", "").split(",", -1));
  }

  boolean take(String modifier) {
    return modifiers.remove(modifier);
  }

  /** Takes the one of these modifiers that it has, or gives an empty string. */
  String takeOneOf(String... choices) {
    return Arrays.stream(choices).filter(this::take).findFirst().orElse("");
  }

  /** Takes the first modifier, whatever it is. */
  String takeNext() {
    return modifiers.isEmpty() ? "" : modifiers.removeFirst();
  }

  void requireUnderstood() {
    if (!modifiers.isEmpty()) {
      throw refusal();
    }
  }

  InvalidPtx refusal() {
    return new InvalidPtx("The simulator does not know `" + text + "`");
  }
}
