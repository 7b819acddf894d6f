package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Scope.Kind;
import java.util.List;

/** Makes loops, each with a counter that nothing else changes and a bound that a mask limits. */
final class Loops {
  /** How many trips of the innermost loop a launch may make, which keeps {@code jvm} quick. */
  private static final int WORK = 40_000;

  private final Generator g;

  Loops(Generator g) {
    this.g = g;
  }

  private int room(Scope scope) {
    return Math.clamp(WORK / g.data.cells(), 16, 1000) / scope.trips;
  }

  boolean fits(Scope scope) {
    return room(scope) >= 3;
  }

  Code loop(Scope scope) {
    Dice dice = g.dice;
    int most =
        Math.min(dice.pick(3, 3, 3, 7, 7, 15, 31), Integer.highestOneBit(room(scope) + 1) - 1);
    String bound =
        dice.pick(
            Integer.toString(dice.between(0, most)),
            Integer.toString(most),
            "($u & " + most + ")",
            "($I & " + most + ")",
            "($l & " + most + ")",
            "Math.min($I, " + most + ")");
    String counter = dice.name("n");
    String label = dice.name("loop");
    String also = dice.chance(25) ? dice.pick(" && $Z", " && ($Z || @ < 2)") : "";
    String form =
        dice.pick(
            "~for (int @ = 0; @ < #&; @++) {\n$_}",
            "~for (int @ = 0; @ < #&; @++) {\n$_}",
            "~for (int @ = #; @ > 0&; @--) {\n$_}",
            "~for (int @ = $I & 3; @ <= #&; @ += 2) {\n$_}",
            "~for (int @ = -1; @ < #; @ += 1 + ($I & 1)) {\n$_}",
            "~for (int @ = 0x7ffffffe, @end = @ + Math.max(#, 0); @ != @end; @++) {\n$_}",
            "int @ = 0;\n~while (@++ < #&) {\n$_}",
            "int @ = 0;\n~do {\n$_} while (++@ < #&);",
            "int @ = 0;\n~while (true) {\nif (++@ > #) break;\n$_}");
    String template =
        form.replace("&;", also + ";")
            .replace("&)", also + ")")
            .replace("#", bound)
            .replace("@", counter)
            .replace("~", label + ": ");

    Scope inner = scope.with(counter, Type.INT, Kind.COUNTER);
    inner.trips *= most;
    inner.jumps.removeAll(List.of("break;", "continue;"));
    inner.jumps.addAll(
        List.of("break;", "continue;", "break " + label + ";", "continue " + label + ";"));
    Code body = g.statements.block(inner);
    Scope head = scope.operand();
    head.trips = inner.trips;
    if (form.startsWith("int")) {
      scope.variables.add(inner.variables.getLast());
    }
    return g.statement(head, template, body);
  }

  /** A loop method inside the kernel, which runs serially. */
  Code domain(Scope scope) {
    List<Store> tables =
        g.data.stores.stream()
            .filter(s -> s.isField() && s.role() == Store.Role.INPUT && !s.axes().isEmpty())
            .filter(s -> Data.cells(s.axes()) <= room(scope))
            .toList();
    if (scope.hash != null && !tables.isEmpty() && g.dice.chance(60)) {
      return overField(g.dice.among(tables), scope);
    }
    String index = g.dice.name("n");
    Scope inner = scope.captured().with(index, Type.INT, Kind.FIXED);
    inner.trips *= 3;
    String range = "device.range(" + g.dice.pick("3", "2", "($I & 1) + 1") + ")";
    if (scope.hash != null && g.dice.chance(50)) {
      String method = g.dice.pick("sum", "min", "max");
      return g.statement(
          scope,
          scope.hash + " ^= (long) " + range + "." + method + "(" + index + " -> $_);",
          g.expressions.of(Type.INT, inner));
    }
    inner.exit = at -> Code.leaf(null, "return;");
    return g.statement(
        scope, range + ".forEach(" + index + " -> {\n$_});", g.statements.block(inner));
  }

  /** The cells may come in any order, so the term has no holes, which could have effects. */
  private Code overField(Store field, Scope scope) {
    List<String> index = field.axes().stream().map(_ -> g.dice.name("n")).toList();
    String term =
        "(int) (%s) ^ %s"
            .formatted(field.type().bits().formatted(field.get(index)), index.getLast());
    if (index.size() <= 3 && g.dice.chance(Feature.REDUCTIONS, 70)) {
      Reducer how = g.dice.among(Reducer.ALL);
      String call =
          "%s.reduce(%s, (%s) -> %s, %s)"
              .formatted(
                  field.name(),
                  how.identity(),
                  String.join(", ", index),
                  how.of(term),
                  how.merge());
      return g.statement(scope, scope.fold(how.bits().replace("@", call)));
    }
    return g.statement(
        scope,
        scope.fold(
            "(long) %s.%s((%s) -> %s)"
                .formatted(
                    field.name(),
                    g.dice.pick("sum", "min", "max"),
                    String.join(", ", index),
                    term)));
  }

  /** A loop, for a kernel with one thread, that activates cells of the field that it walks. */
  String growing() {
    Store field =
        g.data.field(Type.INT, Store.Role.ADD, List.of(new Store.Axis(0, g.dice.pick(9, 40, 130))));
    return "%1$s.forEach(at -> %1$s.add((at * %2$d + %3$d) %% %1$s.size(0), at + 1));\n"
        .formatted(field.name(), g.dice.pick(1, 1, 3), g.dice.pick(1, 5, 17));
  }
}
