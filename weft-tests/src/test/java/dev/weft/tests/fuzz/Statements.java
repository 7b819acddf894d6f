package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Scope.Kind;
import dev.weft.tests.fuzz.Scope.Variable;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes blocks and simple statements. Each can complete normally as far as javac can tell, so none
 * makes the next one unreachable.
 */
final class Statements {
  private final Generator g;

  Statements(Generator g) {
    this.g = g;
  }

  /** The kernel's own statements, which use up the fuel. Their variables stay in the scope. */
  Code body(Scope scope) {
    List<Code> parts = new ArrayList<>();
    int first = scope.variables.size();
    for (int n = g.dice.between(1, 3); n > 0; n--) {
      parts.add(declaration(scope));
    }
    if (g.dice.has(Feature.NESTS) && g.nests.fits(scope)) {
      parts.add(g.nests.nest(scope));
    }
    while (g.fuel > 0) {
      parts.add(statement(scope));
    }
    if (g.risk(70)) {
      parts.add(fault(scope));
    }
    if (g.permuted.fit(scope)) {
      parts.add(g.permuted.statement(scope));
    }
    parts.add(g.accesses.write(scope));
    parts.add(observation(scope));
    return observed(parts, scope, first);
  }

  Code block(Scope outer) {
    return open(outer.copy());
  }

  /** A block whose variables stay in the scope, for what ends it. */
  Code open(Scope scope) {
    scope.nesting++;
    scope.depth = g.fuel > 0 ? g.expressionDepth : 1;
    List<Code> parts = new ArrayList<>();
    int first = scope.variables.size();
    int count = g.dice.pick(1, 1, 2, 2, 3, 5);
    do {
      parts.add(statement(scope));
    } while (parts.size() < count && g.fuel > 0);
    return observed(parts, scope, first);
  }

  /** Folds most of the block's variables into the hash. The others make dead code. */
  private Code observed(List<Code> parts, Scope scope, int first) {
    for (Variable v : List.copyOf(scope.variables.subList(first, scope.variables.size()))) {
      if (scope.hash != null && g.dice.chance(90)) {
        parts.add(observe(v, scope));
      }
    }
    return new Code.Block(parts);
  }

  private Code observe(Variable v, Scope scope) {
    Type element = v.type().element();
    if (element == null) {
      return g.statement(scope, scope.fold(v.type().bits().formatted(v.name())));
    }
    String each = g.dice.name("e");
    String head = "for (" + element.name() + " " + each + " : " + v.name() + ") ";
    return g.statement(scope, head + scope.fold(element.bits().formatted(each)));
  }

  private Code statement(Scope scope) {
    Dice dice = g.dice;
    g.fuel--;
    if (g.risk(8)) {
      return fault(scope);
    }
    boolean roomy = g.fuel > 0 && scope.nesting < 5;
    boolean mayLoop = roomy && g.loops.fits(scope);
    List<Variable> targets = scope.visible(v -> v.kind() == Kind.ASSIGNABLE);
    return dice.choice()
        .or(scope.nesting == 0 ? 10 : 5, () -> declaration(scope))
        .or(scope.nesting == 0 ? 4 : 12, !targets.isEmpty(), () -> assign(targets, scope))
        .or(4, scope.hash != null, () -> observation(scope))
        .or(7, () -> g.accesses.write(scope))
        .or(4, g.permuted.fit(scope), () -> g.permuted.statement(scope))
        .or(7, roomy && dice.has(Feature.BRANCHES), () -> branch(scope))
        .or(7, mayLoop && dice.has(Feature.LOOPS), () -> g.loops.loop(scope))
        .or(2, mayLoop && dice.has(Feature.INNER_DOMAINS), () -> g.loops.domain(scope))
        .or(4, roomy && dice.has(Feature.NESTS) && g.nests.fits(scope), () -> g.nests.nest(scope))
        .or(4, roomy && mayTry(), () -> withCleanUp(scope))
        .or(4, roomy && dice.has(Feature.CATCH), () -> withCatch(scope))
        .or(3, g.captured.hasRows(scope), () -> g.captured.row(scope))
        .or(6, g.lists.fit(scope), () -> g.lists.statement(scope))
        .or(6, g.rows.fit(scope), () -> g.rows.statement(scope))
        .or(12, g.groups.mayAddPhases(scope), () -> g.groups.phases(scope))
        .or(4, dice.has(Feature.PRINTING), () -> g.texts.print(scope))
        .or(1, roomy && dice.has(Feature.JUMPS), () -> labelledBlock(scope))
        .or(9, !scope.jumps.isEmpty() && dice.has(Feature.JUMPS), () -> jump(scope))
        .or(2, scope.exit != null && dice.has(Feature.RETURNS), () -> exit(scope))
        .or(3, roomy && dice.has(Feature.SWITCHES), () -> g.switches.statement(scope))
        .or(3, roomy && dice.has(Feature.PATTERNS), () -> g.switches.patterns(scope))
        .or(2, roomy && dice.has(Feature.PATTERNS), () -> g.switches.instanceOf(scope))
        .or(4, g.arrays.canDeclare(), () -> g.arrays.declare(scope))
        .or(8, g.arrays.canWrite(scope), () -> g.arrays.write(scope))
        .or(7, !scope.visible(v -> v.type().in("T")).isEmpty(), () -> mutation(scope))
        .make();
  }

  private Code declaration(Scope scope) {
    Type type = g.type("IIIILLFFFDDZBSCEEPPNQQHHVWMXYTTTGGUUOOKK");
    boolean assignable = !type.in("G") && (!type.in("T") || g.dice.has(Feature.REASSIGNED_OBJECTS));
    Kind kind = assignable && g.dice.chance(65) ? Kind.ASSIGNABLE : Kind.FIXED;
    // An assignable variable that starts uniform must become varying under a varying condition.
    boolean uniform = !type.isMutable() && g.dice.chance(20);
    String name = g.dice.name("v");
    Code code =
        g.statement(
            uniform ? scope.onlyUniform() : scope,
            type.name() + " " + name + " = " + type.hole() + ";");
    scope.variables.add(
        new Variable(name, type, uniform && kind == Kind.FIXED ? Kind.UNIFORM : kind));
    return code;
  }

  private Code assign(List<Variable> targets, Scope scope) {
    Variable target = g.dice.among(targets);
    Variable other = g.dice.among(targets);
    // A loop that makes mutable objects and swaps them is refused, as the manual says.
    if (!other.equals(target)
        && other.type().equals(target.type())
        && !target.type().name().equals("Tally")) {
      return g.statement(
          scope,
          "{ %1$s %2$s = %3$s; %3$s = %4$s; %4$s = %2$s; }"
              .formatted(target.type().name(), g.dice.name("t"), target.name(), other.name()));
    }
    if (target.type().element() != null) {
      return g.arrays.reassign(target, scope);
    }
    return g.statement(
        g.dice.chance(15) ? scope.onlyUniform() : scope,
        g.expressions.assignment(target.name(), target.type()) + ";");
  }

  private Code observation(Scope scope) {
    Type type = g.type("IILFFDZP");
    return g.statement(scope, scope.fold(type.bits().formatted(type.hole())));
  }

  private Code mutation(Scope scope) {
    Type type = g.type("IIFP");
    String member = type.in("I") ? "count" : type.in("F") ? "total" : "last";
    return g.statement(
        scope,
        g.dice.chance(25) ? "$T.bump($I);" : g.expressions.assignment("$T." + member, type) + ";");
  }

  private Code condition(Scope scope) {
    return g.expressions.of(Type.BOOLEAN, g.dice.chance(15) ? scope.onlyUniform() : scope);
  }

  private Code branch(Scope scope) {
    Code test = condition(scope);
    Code then = block(scope);
    if (g.dice.chance(45)) {
      return g.statement(scope, "if ($_) {\n$_}", test, then);
    }
    if (g.dice.chance(75)) {
      return g.statement(scope, "if ($_) {\n$_} else {\n$_}", test, then, block(scope));
    }
    String chain = "if ($_) {\n$_} else if ($Z) {\n$_} else {\n$_}";
    return g.statement(scope, chain, test, then, block(scope), block(scope));
  }

  private boolean mayTry() {
    return g.dice.has(Feature.FINALLY)
        && (!g.dice.has(Feature.FAULTS) || g.dice.has(Feature.UNWINDING));
  }

  /** Nothing jumps out of the clean-up, since that would hide a fault. */
  private Code withCleanUp(Scope scope) {
    if (g.dice.chance(55)) {
      return g.statement(scope, "try {\n$_} finally {\n$_}", block(scope), block(scope.enclosed()));
    }
    String resource = g.dice.pick("() -> {\n$_}", "$Z ? null : () -> {\n$_}");
    return g.statement(
        scope,
        "try (Closer " + g.dice.name("r") + " = " + resource + ") {\n$_}",
        block(scope.captured()),
        block(scope));
  }

  /** The last handler takes every fault, so that most iterations still run to their end. */
  private Code withCatch(Scope scope) {
    String narrow =
        g.dice.pick(
            "Oops",
            "ArithmeticException",
            "IndexOutOfBoundsException",
            "IllegalStateException | NullPointerException");
    String first = "try {\n$_$_\n$_} catch (" + narrow + " " + g.dice.name("e") + ") {\n$_}";
    return g.statement(
        scope,
        first + " catch (RuntimeException | AssertionError " + g.dice.name("e") + ") {\n$_}",
        block(scope),
        fault(scope),
        block(scope),
        block(scope),
        block(scope));
  }

  private Code labelledBlock(Scope scope) {
    String label = g.dice.name("block");
    Scope inner = scope.copy();
    inner.jumps.add("break " + label + ";");
    return g.statement(scope, label + ": {\n$_$_\n$_}", block(inner), jump(inner), block(inner));
  }

  private Code jump(Scope scope) {
    return leave(scope, condition(scope), Code.leaf(null, g.dice.among(scope.jumps)));
  }

  private Code exit(Scope scope) {
    return leave(
        scope, g.expression(Type.BOOLEAN, scope, "($Z && ($l & 3) != 1)"), scope.exit.apply(scope));
  }

  private Code leave(Scope scope, Code test, Code jump) {
    Code before = g.fuel > 0 && g.dice.chance(40) ? block(scope) : new Code.Block(List.of());
    return g.fuel > 0 && g.dice.chance(15)
        ? g.statement(scope, "if ($_) {\n$_} else {\n$_$_\n}", test, block(scope), before, jump)
        : g.statement(scope, "if ($_) {\n$_$_\n}", test, before, jump);
  }

  private Code fault(Scope scope) {
    String rarely = g.dice.pick("$Z", "$Z && $l % 5 == 2", "($l & 15) == 3", "($I & 7) == 5");
    String message =
        "\"user \" + " + g.type("IILFDZCE").hole() + g.dice.pick("", " + \" at \" + $l", " + '!'");
    String thrown = g.dice.pick("Oops", "IllegalStateException", "IllegalArgumentException");
    String target = scope.hash == null ? "int " + g.dice.name("v") + " =" : scope.hash + " +=";
    return g.dice
        .choice()
        .or(
            3,
            () ->
                g.statement(
                    scope, "if (" + rarely + ") throw new " + thrown + "(" + message + ");"))
        .or(1, () -> g.statement(scope, "assert !(" + rarely + ") : " + message + ";"))
        .or(3, () -> g.statement(scope, target + " $_;", g.expressions.risky(Type.INT, scope)))
        .make();
  }
}
