package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Scope.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Makes switches, as statements and as expressions, and {@code instanceof} patterns. */
final class Switches {
  /** The labels of a switch. One of them is {@code default} unless the others cover everything. */
  private record Cases(String selector, List<String> labels) {}

  /** A pattern, the scope with its bindings, and an int that depends on them. */
  private record Pattern(String text, Scope scope, String key) {}

  private final Generator g;

  Switches(Generator g) {
    this.g = g;
  }

  private Cases cases() {
    Dice dice = g.dice;
    if (dice.chance(Feature.STRINGS, 35)) {
      // "Aa" and "BB" have one hash code.
      return new Cases("$U", List.of("case \"Aa\"", "default", "case \"up\", \"BB\""));
    }
    boolean colors = dice.chance(Feature.ENUMS, 40);
    // javac makes a table of close keys and a search of distant ones.
    int step = dice.pick(1, 1, 1000);
    List<String> keys =
        new ArrayList<>(
            colors
                ? List.of("RED", "GREEN", "BLUE", "GREY")
                : Stream.of(-2, -1, 0, 1, 2, 3, 4).map(n -> Integer.toString(n * step)).toList());
    List<String> labels = new ArrayList<>();
    for (int n = dice.between(1, 4); n > 0 && !keys.isEmpty(); n--) {
      String label = "case " + keys.remove(dice.between(0, keys.size() - 1));
      labels.add(!keys.isEmpty() && dice.chance(25) ? label + ", " + keys.removeLast() : label);
    }
    if (!colors || !keys.isEmpty()) {
      labels.add(dice.chance(70) ? labels.size() : dice.between(0, labels.size()), "default");
    }
    String number = dice.pick("$I % 5", "($I & 3)", "$l % 5", "$u % 3");
    return new Cases(colors ? "$E" : step == 1 ? number : number + " * " + step, labels);
  }

  Code statement(Scope scope) {
    Cases cases = cases();
    boolean arrows = g.dice.chance(40);
    Scope inner = scope.copy();
    inner.jumps.add("break;");
    StringBuilder text = new StringBuilder("switch (" + cases.selector() + ") {\n");
    List<Code> parts = new ArrayList<>();
    for (String label : cases.labels()) {
      if (label.equals("default") && g.dice.chance(30)) {
        continue;
      }
      String end = arrows || g.dice.chance(45) ? "" : g.dice.chance(70) ? "break;" : jump(scope);
      text.append(label).append(arrows ? " -> {\n$_" : ": {\n$_").append(end).append("\n}\n");
      parts.add(g.statements.block(inner));
    }
    // Without a last case that falls out, every path might jump away.
    if (!arrows) {
      text.append(
          switch (cases.selector()) {
            case "$E" -> "";
            case "$U" -> "case \"none\":\n";
            default -> "case 77:\n";
          });
    }
    String whole = text.append("}").toString();
    return g.statement(
        scope,
        cases.selector().equals("$E") ? "if (true) " + whole : whole,
        parts.toArray(Code[]::new));
  }

  private String jump(Scope scope) {
    return scope.jumps.isEmpty() ? "break;" : g.dice.among(scope.jumps);
  }

  Code value(Type type, Scope scope) {
    g.fuel--;
    Cases cases = cases();
    StringBuilder text = new StringBuilder("((" + type.name() + ") switch (");
    text.append(cases.selector()).append(") {\n");
    List<Code> parts = new ArrayList<>();
    for (String label : cases.labels()) {
      text.append(label).append(" -> $_\n");
      parts.add(result(type, scope));
    }
    return g.expression(type, scope, text + "})", parts.toArray(Code[]::new));
  }

  private Code result(Type type, Scope scope) {
    if (g.fuel <= 0 || g.dice.chance(75)) {
      return g.statement(scope, type.hole() + ";");
    }
    Scope inner = scope.enclosed();
    Code before = g.statements.open(inner);
    inner.depth = scope.depth;
    // javac can take "yield (" for a call, so the value goes through a variable.
    return g.statement(
        inner,
        "{\n$_%1$s %2$s = %3$s;\nyield %2$s;\n}"
            .formatted(type.name(), g.dice.name("t"), type.hole()),
        before);
  }

  Code match(Type type, Scope scope) {
    g.fuel--;
    if (g.dice.chance(30)) {
      Pattern pattern = pattern(g.dice.between(0, 2), scope);
      String text = "($H instanceof " + pattern.text() + " ? $_ : " + type.hole() + ")";
      return g.expression(type, scope, text, g.expressions.of(type, pattern.scope()));
    }
    return patternSwitch(type, scope, "((" + type.name() + ") %s)", inner -> result(type, inner));
  }

  Code patterns(Scope scope) {
    Scope breakable = scope.copy();
    breakable.jumps.add("break;");
    return patternSwitch(
        null, breakable, "%s", inner -> g.statement(inner, "{\n$_}", g.statements.block(inner)));
  }

  private Code patternSwitch(Type type, Scope scope, String around, Function<Scope, Code> arm) {
    StringBuilder text = new StringBuilder("switch ($H) {\n");
    List<Code> parts = new ArrayList<>();
    boolean complete = g.dice.chance(50);
    int first = g.dice.between(0, 3);
    for (int n = 0; n < 4; n++) {
      int shape = (first + n) % 4;
      if (shape < 3 && g.dice.chance(35)) {
        Pattern pattern = pattern(shape, scope);
        text.append("case " + pattern.text() + " when $_ -> $_\n");
        parts.add(guard(pattern));
        parts.add(arm.apply(pattern.scope()));
      }
      if (complete || g.dice.chance(45)) {
        Pattern pattern = pattern(shape, scope);
        text.append("case " + pattern.text() + " -> $_\n");
        parts.add(arm.apply(pattern.scope()));
      }
    }
    if (!complete) {
      text.append("default -> $_\n");
      parts.add(arm.apply(scope));
    }
    return g.expression(type, scope, around.formatted(text + "}"), parts.toArray(Code[]::new));
  }

  /** It names a binding, since javac treats a constant guard as no guard or as an error. */
  private Code guard(Pattern pattern) {
    String text = g.dice.pick("@ $c $I", "(@ & 1) == 0", "@ % 3 != 0 && $Z", "$Z || @ > 9");
    Scope scope = pattern.scope().captured().operand();
    scope.guard = true;
    return g.statement(scope, text.replace("@", pattern.key()));
  }

  Code instanceOf(Scope scope) {
    Pattern pattern = pattern(g.dice.between(0, 2), scope);
    Code then = g.statements.block(pattern.scope());
    String test = "$H instanceof " + pattern.text();
    return g.dice.chance(50)
        ? g.statement(scope, "if (" + test + " && ($_)) {\n$_}", guard(pattern), then)
        : g.statement(
            scope, "if (!(" + test + ")) {\n$_} else {\n$_}", g.statements.block(scope), then);
  }

  private Pattern pattern(int shape, Scope scope) {
    String x = g.dice.name("p");
    String y = g.dice.name("p");
    boolean apart = g.dice.chance(65);
    return switch (shape) {
      case 0 ->
          apart ? bind("Disc(int " + x + ")", scope, x) : bind("Disc " + x, scope, x + ".radius()");
      case 1 ->
          apart
              ? bind("Box(int " + x + ", var " + y + ")", scope.with(y, Type.FLOAT, Kind.FIXED), x)
              : bind("Box " + x, scope, x + ".width()");
      case 2 ->
          apart
              ? bind(
                  "Marked(Pair(int " + x + ", _), Color " + y + ")",
                  scope.with(y, Type.COLOR, Kind.FIXED),
                  x)
              : bind("Marked(Pair " + x + ", _)", scope.with(x, Type.PAIR, Kind.FIXED), x + ".a()");
      default -> new Pattern(apart ? "Empty()" : "Empty _", scope, "");
    };
  }

  private static Pattern bind(String text, Scope scope, String key) {
    return new Pattern(text, scope.with(key, Type.INT, Kind.FIXED), key);
  }
}
