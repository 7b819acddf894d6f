package dev.weft.tests.fuzz;

import dev.weft.Processes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Makes a failing program smaller, greedily, until nothing helps or time is up. It knows nothing of
 * scopes: a candidate that javac rejects just does not fail in the same way.
 */
final class Shrinker {
  private final Predicate<Code> fails;
  private final long deadline;
  private final Processes processes = Processes.current();
  private final Set<String> tried = new HashSet<>();
  private Code best;
  private int length;

  /** Statements go first, since each one dropped saves trying all of its expressions. */
  private boolean expressions;

  private Shrinker(Code program, Predicate<Code> fails, Duration budget) {
    this.fails = fails;
    deadline = System.nanoTime() + budget.toNanos();
    best = program;
    length = program.source().length();
  }

  static Program shrink(Program program, Predicate<Program> fails, Duration budget) {
    return program.withCode(
        shrink(program.code(), code -> fails.test(program.withCode(code)), budget));
  }

  static Code shrink(Code program, Predicate<Code> fails, Duration budget) {
    Shrinker shrinker = new Shrinker(program, fails, budget);
    int before;
    do {
      before = shrinker.length;
      shrinker.pass(false);
      shrinker.pass(true);
    } while (shrinker.length < before);
    return shrinker.best;
  }

  private void pass(boolean withExpressions) {
    expressions = withExpressions;
    reduceParts(best, code -> code);
  }

  private boolean timeIsUp() {
    return processes.fromFirst(System.nanoTime() - deadline) > 0;
  }

  private boolean accept(Code candidate) {
    if (timeIsUp()) {
      return false;
    }
    String source = candidate.source();
    if (source.length() >= length || !tried.add(source) || !fails.test(candidate)) {
      return false;
    }
    best = candidate;
    length = source.length();
    return true;
  }

  /** Returns what takes this code's place; {@code around} makes the whole from any such code. */
  private Code reduce(Code code, UnaryOperator<Code> around) {
    if (timeIsUp()) {
      return code;
    }
    return switch (code) {
      case Code.Block block -> reduceParts(unwrap(drop(block, around), around), around);
      case Code.Text text -> {
        for (Code simpler : replacements(text)) {
          if (accept(around.apply(simpler))) {
            yield reduce(simpler, around);
          }
        }
        yield reduceParts(text, around);
      }
    };
  }

  /** Goes backwards, so that uses are gone before their declarations are tried. */
  private Code reduceParts(Code code, UnaryOperator<Code> around) {
    Code current = code;
    for (int n = code.parts().size() - 1; n >= 0; n--) {
      Code parent = current;
      int position = n;
      Code part = reduce(parent.parts().get(n), c -> around.apply(parent.withPart(position, c)));
      current = parent.withPart(n, part);
    }
    return current;
  }

  private Code drop(Code block, UnaryOperator<Code> around) {
    Code current = block;
    for (int run = block.parts().size(); run > 0; run /= 2) {
      for (int end = current.parts().size(); end >= run; end -= run) {
        Code candidate = splice(current, end - run, end, List.of());
        current = accept(around.apply(candidate)) ? candidate : current;
      }
    }
    return current;
  }

  /** Puts the statements of a branch or a loop's body in the place of the whole. */
  private Code unwrap(Code block, UnaryOperator<Code> around) {
    Code current = block;
    for (int n = block.parts().size() - 1; n >= 0; n--) {
      for (Code inner : blocksIn(current.parts().get(n))) {
        Code candidate = splice(current, n, n + 1, inner.parts());
        if (accept(around.apply(candidate))) {
          current = candidate;
          break;
        }
      }
    }
    return current;
  }

  private static List<Code> blocksIn(Code code) {
    return code instanceof Code.Block
        ? List.of(code)
        : code.parts().stream().flatMap(part -> blocksIn(part).stream()).toList();
  }

  private static Code splice(Code block, int from, int to, List<Code> replacement) {
    List<Code> parts = new ArrayList<>(block.parts().subList(0, from));
    parts.addAll(replacement);
    parts.addAll(block.parts().subList(to, block.parts().size()));
    return block.withParts(parts);
  }

  /** A constant, then the nearest operands of the same type. */
  private List<Code> replacements(Code.Text text) {
    if (!expressions || text.type() == null) {
      return List.of();
    }
    List<Code> found = new ArrayList<>();
    collect(text, text.type(), found);
    found.sort(Comparator.comparingInt(code -> code.source().length()));
    found.addFirst(Code.leaf(text.type(), text.type().simplest()));
    return found;
  }

  private static void collect(Code code, Type type, List<Code> found) {
    for (Code part : code.parts()) {
      if (part instanceof Code.Text text && type.equals(text.type())) {
        found.add(part);
      } else if (part instanceof Code.Text) {
        collect(part, type, found);
      }
    }
  }
}
