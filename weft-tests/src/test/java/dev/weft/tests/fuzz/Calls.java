package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Program.Method;
import dev.weft.tests.fuzz.Scope.Kind;
import java.util.ArrayList;
import java.util.List;

/** Makes methods and lambdas with random bodies, and calls to them. */
final class Calls {
  private record Callable(Type result, String call, int trips) {}

  final List<Method> methods = new ArrayList<>();
  private final List<Callable> callables = new ArrayList<>();
  private final Generator g;

  Calls(Generator g) {
    this.g = g;
  }

  Code method(Type type, Scope scope) {
    // Only the kernel calls a method again: between methods, inlining would grow exponentially.
    List<Callable> known =
        callables.stream()
            .filter(c -> !scope.called && c.result().equals(type) && c.trips() >= scope.trips)
            .toList();
    Callable callable =
        !known.isEmpty() && g.dice.chance(60) ? g.dice.among(known) : declare(type, scope);
    return g.expression(type, scope, callable.call());
  }

  private Callable declare(Type type, Scope caller) {
    Scope scope = new Scope();
    scope.variables.addAll(g.globals);
    scope.trips = caller.trips;
    scope.nesting = caller.nesting;
    List<String> parameters = new ArrayList<>();
    List<String> holes = new ArrayList<>();
    boolean recursive =
        !caller.called && caller.trips <= 8 && g.dice.chance(Feature.DEEP_RECURSION, 70);
    String depth = recursive ? g.dice.name("depth") : "";
    if (recursive) {
      scope.trips *= 7;
      parameters.add("int " + depth);
      holes.add("($I & 2)");
    }
    for (int n = g.dice.between(1, 3); n > 0; n--) {
      Type parameter = g.type(recursive ? "IIILFFDZBEPQHTT" : "IIILFFDZBEPQHTTG");
      String name = g.dice.name("p");
      boolean assignable = !parameter.in("TG") && g.dice.chance(40);
      scope = scope.with(name, parameter, assignable ? Kind.ASSIGNABLE : Kind.FIXED);
      parameters.add(parameter.name() + " " + name);
      holes.add(parameter.hole());
    }
    int style = g.dice.pick(0, 0, 1, 2);
    String name = g.dice.name(style == 0 ? "method" : "Owner");
    String list = "(" + String.join(", ", parameters) + Method.parameters(name) + ") $_";
    String declaration =
        switch (style) {
          case 0 -> "static # @" + list;
          case 1 -> "record @(int bias) {\n# call" + list + "\n}";
          default ->
              "interface @ {\nint bias();\ndefault # call"
                  + list
                  + "\nrecord Of(int bias) implements @ {}\n}";
        };
    String target =
        switch (style) {
          case 0 -> name;
          case 1 -> "new " + name + "($I).call";
          default -> "((" + name + ") new " + name + ".Of($I)).call";
        };
    String again =
        recursive
            ? type.bits()
                .formatted(
                    target
                        + "("
                        + depth
                        + " - 1, "
                        + String.join(", ", holes.subList(1, holes.size()))
                        + Method.arguments(name)
                        + ")")
            : "";
    Code body =
        body(type, style == 0 ? scope : scope.with("bias()", Type.INT, Kind.FIXED), depth, again);
    methods.add(
        new Method(
            name,
            g.statement(scope, declaration.replace("#", type.name()).replace("@", name), body)));
    String call = target + "(" + String.join(", ", holes) + Method.arguments(name) + ")";
    callables.add(new Callable(type, call, caller.trips));
    return callables.getLast();
  }

  /** A lambda on ints. A variable may carry it into a loop, so it leaves room for one. */
  Code operator(Scope scope) {
    Scope inner = scope.copy();
    inner.trips *= 7;
    Code lambda = lambda(Type.INT, Type.INT, inner, false);
    return g.expression(Type.OPERATOR, scope, "((IntUnaryOperator) $_)", lambda);
  }

  /** Calls a lambda through a generic interface, which boxes its argument and its result. */
  Code generic(Type type, Scope scope) {
    Type from = g.type("ILFDPE");
    String call =
        "((Function<%s, %s>) $_).apply(%s)".formatted(from.boxed(), type.boxed(), from.hole());
    return g.expression(type, scope, type.unboxed(call), lambda(from, type, scope, true));
  }

  private Code lambda(Type from, Type to, Scope scope, boolean boxed) {
    g.fuel--;
    String name = g.dice.name("p");
    Scope inner = scope.captured().with(boxed ? from.unboxed(name) : name, from, Kind.FIXED);
    inner.called = true;
    return g.statement(
        scope,
        name + " -> $_",
        g.dice.chance(55) ? g.expressions.of(to, inner) : body(to, inner, "", ""));
  }

  /**
   * With the name of a depth, the body evaluates {@code again} up to twice while that is positive.
   */
  private Code body(Type type, Scope scope, String depth, String again) {
    g.fuel--;
    String hash = g.dice.name("hash");
    String value =
        switch (type.code()) {
          case 'I', 'L' -> "(" + type.name() + ") @ + #";
          case 'F', 'D' -> "@ % 101 + #";
          default -> "@ % 3 == 0 ? # : #";
        };
    String exit = "return " + value.replace("@", hash).replace("#", type.hole()) + ";";
    scope.called = true;
    scope.hash = hash;
    scope.exit = at -> g.statement(at.operand(), exit);
    Code statements = g.statements.open(scope);
    if (!depth.isEmpty()) {
      String head =
          g.dice
              .pick("if (@ > 0) ", "if (@ > 0 && $Z) ", "for (int # = 0; # < @; #++) ")
              .replace("@", depth)
              .replace("#", g.dice.name("n"));
      Code call = g.statement(scope.shallow(), head + scope.fold(again));
      statements = new Code.Block(List.of(statements, call, g.statements.open(scope)));
    }
    return g.statement(
        scope, "{\nlong " + hash + " = 0;\n$_$_\n}", statements, scope.exit.apply(scope));
  }
}
