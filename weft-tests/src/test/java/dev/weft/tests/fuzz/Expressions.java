package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Rules.Rule;
import dev.weft.tests.fuzz.Scope.Kind;
import dev.weft.tests.fuzz.Scope.Variable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Makes an expression of a given type. */
final class Expressions {
  private final Generator g;
  private final List<Rule> safe = new ArrayList<>();
  private final List<Rule> risky = new ArrayList<>();

  Expressions(Generator g) {
    this.g = g;
    Map<Feature, Integer> weights = new EnumMap<>(Feature.class);
    for (Feature feature : g.dice.features()) {
      weights.put(feature, g.dice.pick(1, 1, 2, 4));
    }
    // What a catch takes may fault in any program.
    weights.putIfAbsent(Feature.FAULTS, 1);
    weights.put(Feature.ARITHMETIC, g.dice.pick(2, 4));
    for (Rule rule : Rules.ALL) {
      boolean operandsAllowed =
          Type.ALL.stream()
              .allMatch(t -> g.dice.has(t.feature()) || !rule.template().contains(t.hole()));
      for (int n = 0; operandsAllowed && n < weights.getOrDefault(rule.feature(), 0); n++) {
        (rule.feature() == Feature.FAULTS ? risky : safe).add(rule);
      }
    }
  }

  Code of(Type type, Scope scope) {
    Dice dice = g.dice;
    if (scope.depth <= 0 || dice.chance(type.in("Z") ? 5 : type.isPrimitive() ? 18 : 40)) {
      return leaf(type, scope);
    }
    Scope inner = dice.chance(7) ? scope.operand().onlyUniform() : scope.operand();
    if (type.in("IL") && g.risk(3)) {
      return risky(type, inner);
    }
    List<Rule> rules =
        safe.stream()
            .filter(r -> r.type().equals(type) && !(inner.uniform && r.feature() == Feature.RANDOM))
            .filter(r -> !(inner.guard && r.feature() == Feature.OBJECTS))
            .toList();
    boolean value = !type.isMutable() && !type.in("G");
    boolean roomy = g.fuel > 0 && !inner.uniform && !inner.guard && inner.nesting < 4;
    String hole = type.hole();
    return dice.choice()
        .or(1, () -> leaf(type, scope))
        .or(40, !rules.isEmpty(), () -> g.expression(type, inner, dice.among(rules).template()))
        .or(
            type.isPrimitive() ? 4 : 15,
            value ? dice.has(Feature.BRANCHES) : type.in("T") && dice.has(Feature.CHOSEN_OBJECTS),
            () -> g.expression(type, inner, "($Z ? " + hole + " : " + hole + ")"))
        .or(14, g.accesses.canRead(type), () -> g.accesses.read(type, inner))
        .or(14, g.arrays.canRead(type, inner), () -> g.arrays.read(type, inner))
        .or(3, !targets(type, inner).isEmpty(), () -> sideEffect(type, inner))
        .or(2, value && roomy && dice.has(Feature.SWITCHES), () -> g.switches.value(type, inner))
        .or(2, value && roomy && dice.has(Feature.PATTERNS), () -> g.switches.match(type, inner))
        .or(3, value && roomy && dice.has(Feature.METHODS), () -> g.calls.method(type, inner))
        .or(1, value && roomy && dice.has(Feature.LAMBDAS), () -> g.calls.generic(type, inner))
        .or(60, type.in("G") && roomy, () -> g.calls.operator(inner))
        .make();
  }

  /** An int or a long that may fault. */
  Code risky(Type type, Scope scope) {
    Rule rule = g.dice.among(risky.stream().filter(r -> type.in("I") != r.type().in("L")).toList());
    Code code = g.expression(rule.type(), scope, rule.template());
    return rule.type().equals(type)
        ? code
        : g.expression(type, scope, "((" + type.name() + ") $_)", code);
  }

  /** An int that moves by a fixed step from one iteration to the next, unless it wraps. */
  Code linear(Scope scope) {
    if (scope.uniform) {
      return leaf(Type.INT, scope);
    }
    List<String> indices = g.data.indices();
    String index = g.dice.chance(65) ? indices.getLast() : g.dice.among(indices);
    String form =
        g.dice.pick(
            "@",
            "@",
            "@",
            "(@ + $k)",
            "(@ - $u)",
            "($u - @)",
            "(@ * $n + $k)",
            "(@ * $u)",
            "(@ << $k)",
            "(@ + 0x7ffffff5)",
            "(@ * 3 + " + indices.getFirst() + ")");
    Scope flat = scope.copy();
    flat.depth = 0;
    return g.expression(Type.INT, flat, form.replace("@", index));
  }

  private Code leaf(Type type, Scope scope) {
    List<Variable> variables = scope.visible(v -> v.type().equals(type));
    if (type.in("I") && !scope.uniform && g.dice.chance(20)) {
      return linear(scope);
    }
    if (!variables.isEmpty() && g.dice.chance(type.isPrimitive() ? 72 : 92)) {
      // The later of two, since recent variables build the longest chains of dependence.
      int last = variables.size() - 1;
      int chosen = Math.max(g.dice.between(0, last), g.dice.between(0, last));
      return Code.leaf(type, variables.get(chosen).name());
    }
    if (scope.uniform || type.in("I") || !g.dice.chance(type.in("Z") ? 90 : 55)) {
      return Code.leaf(type, g.literals.of(type));
    }
    String fromInt =
        switch (type.code()) {
          case 'Z' -> "(($I & 3) $c 1)";
          case 'L' -> "($I * 0x100000003L)";
          case 'F' -> "($I * 0.3f)";
          case 'D' -> "($I * 0.7)";
          case 'B', 'S', 'C' -> "((" + type.name() + ") ($I * 4099))";
          case 'E' -> "Color.of($I)";
          case 'P' -> "new Pair($I, $I)";
          case 'Q' -> "($I % 4 == 1 ? null : new Pair($I, 3))";
          case 'H' -> "Shape.of($I)";
          case 'V' -> "new Vec3($I, 0.5f, $I)";
          case 'U' -> "WORDS[$I & 3]";
          case 'O' -> "Optional.of($I).filter(Tool::isOdd)";
          case 'K' -> "tools[$I & 3]";
          case 'T' -> "new Tally($I, 1)";
          default -> type.simplest();
        };
    return g.expression(type, scope.operand(), fromInt);
  }

  private List<Variable> targets(Type type, Scope scope) {
    boolean allowed = g.dice.has(Feature.SIDE_EFFECTS) && type.isPrimitive();
    return scope.visible(v -> allowed && v.kind() == Kind.ASSIGNABLE && v.type().equals(type));
  }

  private Code sideEffect(Type type, Scope scope) {
    String target = g.dice.among(targets(type, scope)).name();
    return g.expression(type, scope, "(" + assignment(target, type) + ")");
  }

  /** A template that changes a variable or an array's element. */
  String assignment(String target, Type type) {
    Dice dice = g.dice;
    if (!type.in("ILFDZBSCX") || dice.chance(30)) {
      return target + " = " + type.hole();
    }
    if (type.in("Z")) {
      return target + dice.pick(" &= $Z", " |= $Z", " ^= $Z");
    }
    if (dice.chance(15)) {
      return dice.pick("@++", "@--", "++@", "--@").replace("@", target);
    }
    if (!type.in("FD") && dice.chance(40)) {
      return target
          + dice.pick(
              " ^= $I", " |= $I", " &= ~$I", " <<= $I", " >>= $k", " >>>= $I", " /= $n", " %= $n");
    }
    Type operand = !type.in("X") && dice.chance(20) ? g.type("ILFDC") : type;
    String divide = type.in("FD") ? " /= " : " += ";
    return target + dice.pick(" += ", " += ", " -= ", " *= ", divide) + operand.hole();
  }
}
