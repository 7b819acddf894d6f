package dev.weft.tests.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** What code may see and do at one place in a kernel. */
final class Scope {
  enum Kind {
    /** Effectively final, and the same in every iteration. */
    UNIFORM,
    /** Effectively final. */
    FIXED,
    /** Changed by its loop alone, which therefore ends. */
    COUNTER,
    ASSIGNABLE
  }

  record Variable(String name, Type type, Kind kind) {}

  final List<Variable> variables = new ArrayList<>();

  /** The {@code break} and {@code continue} statements that are legal here. */
  final List<String> jumps = new ArrayList<>();

  /** Makes a {@code return}; null where Java allows none. */
  Function<Scope, Code> exit;

  /** The variable that values are folded into so that they reach a result; null if out of reach. */
  String hash;

  /** How many more levels an expression may have. */
  int depth;

  int nesting;

  /** About how often one iteration may get here. */
  int trips = 1;

  /** Whether to use only what is the same in every iteration. */
  boolean uniform;

  /** Whether this is in a method or lambda, which may run more often than {@link #trips} says. */
  boolean called;

  /** Whether this is in a case's guard, where javac rejects assignments and some lambdas. */
  boolean guard;

  Scope copy() {
    Scope copy = new Scope();
    copy.variables.addAll(variables);
    copy.jumps.addAll(jumps);
    copy.exit = exit;
    copy.hash = hash;
    copy.depth = depth;
    copy.nesting = nesting;
    copy.trips = trips;
    copy.uniform = uniform;
    copy.called = called;
    copy.guard = guard;
    return copy;
  }

  Scope operand() {
    Scope copy = copy();
    copy.depth--;
    return copy;
  }

  /** For an expression of at most one operation. */
  Scope shallow() {
    Scope copy = copy();
    copy.depth = Math.min(depth, 1);
    return copy;
  }

  /** A statement that folds an integer into the hash. */
  String fold(String value) {
    return hash + " = " + hash + " * 31 + " + value + ";";
  }

  Scope onlyUniform() {
    Scope copy = copy();
    copy.uniform = true;
    return copy;
  }

  /** For a switch expression, which nothing may jump out of. */
  Scope enclosed() {
    Scope copy = copy();
    copy.jumps.clear();
    copy.exit = null;
    return copy;
  }

  /** For a lambda or a guard, which see effectively final variables only. */
  Scope captured() {
    Scope copy = enclosed();
    copy.variables.removeIf(v -> v.kind() == Kind.COUNTER || v.kind() == Kind.ASSIGNABLE);
    copy.hash = null;
    return copy;
  }

  Scope with(String name, Type type, Kind kind) {
    Scope copy = copy();
    copy.variables.add(new Variable(name, type, kind));
    return copy;
  }

  List<Variable> visible(Predicate<Variable> wanted) {
    return variables.stream()
        .filter(v -> (!uniform || v.kind() == Kind.UNIFORM) && wanted.test(v))
        .toList();
  }
}
