package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Scope.Kind;
import dev.weft.tests.fuzz.Scope.Variable;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes nests of counted loops, as in products of matrices, stencils and sums of rows. {@link
 * Operands} makes what they read and write.
 */
final class Nests {
  /** How many trips of its innermost loop a nest may make in one launch. */
  private static final int WORK = 50_000;

  /** A loop's source up to its body, its counter, and the most trips that it makes. */
  private record Head(String text, Affine counter, int trips) {}

  private final Generator g;
  private final Operands operands;

  Nests(Generator g) {
    this.g = g;
    operands = new Operands(g);
  }

  private int room(Scope scope) {
    return Math.clamp(WORK / g.data.cells(), 9, 1500) / scope.trips;
  }

  boolean fits(Scope scope) {
    return room(scope) >= 3;
  }

  /** Its accumulators stay in the scope. */
  Code nest(Scope scope) {
    g.fuel -= 3;
    int depth = g.dice.pick(0, 1, 1, 1, 2, 2, 2, 3);
    if (scope.hash != null && depth == 1 && g.dice.chance(Feature.INNER_DOMAINS, 50)) {
      return reduction(scope);
    }
    return level(scope, List.of(), depth);
  }

  private Code level(Scope scope, List<Affine> counters, int depth) {
    Dice dice = g.dice;
    List<Code> parts = new ArrayList<>();
    if (depth == 0 || !fits(scope)) {
      for (int n = dice.pick(1, 1, 2, 3); n > 0; n--) {
        parts.add(statement(scope, counters));
      }
      return new Code.Block(parts);
    }
    int first = scope.variables.size();
    for (int n = counters.isEmpty() ? dice.pick(1, 1, 2) : dice.pick(0, 1); n > 0; n--) {
      Type type = g.type("IILFFFD");
      String name = dice.name("sum");
      String start = dice.pick("0", "0", type.hole());
      parts.add(g.statement(scope.operand(), type.name() + " " + name + " = " + start + ";"));
      scope.variables.add(new Variable(name, type, Kind.ASSIGNABLE));
    }
    for (int n = dice.pick(1, 1, 1, 2); n > 0; n--) {
      parts.add(loop(scope, counters, depth));
    }
    for (Variable sum : List.copyOf(scope.variables.subList(first, scope.variables.size()))) {
      parts.add(operands.keep(scope, counters, sum));
    }
    return new Code.Block(parts);
  }

  private Code loop(Scope scope, List<Affine> counters, int depth) {
    // Short constant loops are unrolled, so most are longer than that if there is room.
    int share = (int) Math.pow(room(scope), g.dice.chance(30) ? 1 : 1.0 / depth);
    int most =
        Math.min(g.dice.pick(2, 3, 5, 8, 9, 16, 17, 29, 32, 33, 47, 65, 130), Math.max(share, 2));
    Head head = head(g.dice.name("n"), most, counters);
    Scope inner = scope.with(head.counter().text(), Type.INT, Kind.COUNTER);
    inner.trips *= head.trips();
    inner.nesting++;
    inner.jumps.clear();
    inner.jumps.addAll(List.of("break;", "continue;"));
    List<Affine> deeper = new ArrayList<>(counters);
    deeper.add(head.counter());
    return g.statement(scope, head.text() + " {\n$_}", level(inner, deeper, depth - 1));
  }

  private Head head(String name, int most, List<Affine> counters) {
    Dice dice = g.dice;
    Affine from = Affine.of(dice.pick(0, 0, 0, 0, 1, -1, -most / 2));
    Affine to = Affine.of(from.low() + most);
    Affine outer =
        counters.isEmpty() || dice.chance(30)
            ? dice.among(Affine.ofLaunch(g.data))
            : dice.among(counters);
    switch (dice.pick(0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8)) {
      case 1 -> to = from.low() == 0 ? operands.captured(most) : from.plus(operands.captured(most));
      case 2 -> {
        from = Affine.of(0);
        to = operands.length(most);
      }
      case 3 -> to = outer.plus(1).atMost(to.low());
      case 4 -> from = outer.atLeast(from.low());
      case 5 -> {
        from = outer.times(Affine.of(dice.pick(1, 1, 2, most)));
        to = from.plus(dice.chance(50) ? Affine.of(most) : operands.captured(most));
      }
      case 6 -> {
        List<Affine> row = operands.compressedRow(most);
        from = row.getFirst();
        to = row.getLast();
      }
      case 7 -> {
        Affine radius = operands.captured(most / 2);
        from = outer.minus(radius).atLeast(outer.low());
        to = outer.plus(radius).atMost(outer.high());
      }
      case 8 -> {
        from = outer.times(Affine.of(most));
        to = from.plus(Affine.of(from.high() + most / 2).minus(from).atMost(most));
      }
      default -> {}
    }
    String form =
        dice.pick(
            "for (int @ = <from>; @ < <to>; @++)",
            "for (int @ = <from>; @ < <to>; @++)",
            "for (int @ = <from>; @ < <to>; @++)",
            "for (int @ = <from>; @ <= <to> - 1; @++)",
            "for (int @ = <from>; <to> > @; @ += " + dice.pick(2, 3, 4) + ")",
            "for (int @ = <to> - 1; @ >= <from>; @ -= " + dice.pick(1, 1, 2) + ")");
    return new Head(
        form.replace("@", name).replace("<from>", from.text()).replace("<to>", to.text()),
        new Affine(name, from.low(), Math.max(from.low(), to.high() - 1)),
        most);
  }

  private Code statement(Scope scope, List<Affine> counters) {
    Dice dice = g.dice;
    List<Variable> sums = scope.visible(v -> v.kind() == Kind.ASSIGNABLE && v.type().in("ILFD"));
    Code code =
        dice.choice()
            .or(12, !sums.isEmpty(), () -> accumulate(scope, counters, sums))
            .or(5, () -> operands.writeOwn(scope, counters))
            .or(
                3,
                !sums.isEmpty() && !counters.isEmpty(),
                () -> operands.keep(scope, counters, sums.getLast()))
            .or(3, g.data.shares(), () -> operands.writeShared(scope, counters))
            .or(1, g.fuel > 0, () -> g.statement(scope, "{\n$_}", g.statements.block(scope)))
            .or(1, !counters.isEmpty() && dice.has(Feature.JUMPS), () -> jump(scope, counters))
            .make();
    return dice.chance(Feature.BRANCHES, 20)
        ? g.statement(scope, "if ($_) {\n$_\n}", test(scope, counters), code)
        : code;
  }

  private Code jump(Scope scope, List<Affine> counters) {
    return g.statement(scope, "if ($_) " + g.dice.among(scope.jumps), test(scope, counters));
  }

  private Code test(Scope scope, List<Affine> counters) {
    Affine left = operands.index(counters);
    String right =
        g.dice.pick("" + g.dice.between(left.low(), left.high()), operands.index(counters).text());
    return g.dice.chance(65)
        ? g.expression(Type.BOOLEAN, scope, "(" + left.text() + " $c " + right + ")")
        : g.expression(Type.BOOLEAN, scope, "($_ $c 7)", operands.read(Type.INT, scope, counters));
  }

  private Code accumulate(Scope scope, List<Affine> counters, List<Variable> sums) {
    Variable sum = g.dice.chance(70) ? sums.getLast() : g.dice.among(sums);
    Type type = sum.type();
    String form =
        g.dice.chance(65)
            ? g.dice.pick("@ += $_;", "@ += $_ * $_;", "@ += $_ * $_;", "@ -= $_ - $_;")
            : type.in("IL")
                ? g.dice.pick(
                    "@ ^= $_;",
                    "{ var term = $_; if (term > @) @ = term; }",
                    "if ($_ > 0) @++;",
                    "@ |= $_ & $_;",
                    "@ = Math.max(@, $_);",
                    "@ = @ * 3 + $_;",
                    "@ *= $_ | 1;")
                : g.dice.pick(
                    "@ = Math.fma($_, $_, @);", "@ = Math.min(@, $_);", "@ = @ / 2 + $_;");
    Code[] terms = new Code[form.split("\\$_", -1).length - 1];
    for (int n = 0; n < terms.length; n++) {
      terms[n] = operands.read(type, scope, counters);
    }
    return g.statement(scope, form.replace("@", sum.name()), terms);
  }

  /** A nest of one or two loops as a domain's method. Sums of ints are exact in any order. */
  private Code reduction(Scope scope) {
    List<Affine> counters = new ArrayList<>();
    List<String> sizes = new ArrayList<>();
    int rank = room(scope) >= 9 ? g.dice.between(1, 2) : 1;
    for (int axis = 0; axis < rank; axis++) {
      int size = Math.min(g.dice.pick(3, 8, 17, 33, 70), (int) Math.pow(room(scope), 1.0 / rank));
      counters.add(new Affine(g.dice.name("n"), 0, size - 1));
      sizes.add(g.dice.chance(50) ? "" + size : operands.captured(size).atLeast(1).text());
    }
    return g.statement(
        scope,
        scope.fold(
            "(long) device.range(%s).%s((%s) -> $_ * $_)"
                .formatted(
                    String.join(", ", sizes),
                    g.dice.pick("sum", "sum", "min", "max"),
                    String.join(", ", counters.stream().map(Affine::text).toList()))),
        operands.read(Type.INT, scope.captured(), counters),
        operands.read(Type.INT, scope.captured(), counters));
  }
}
