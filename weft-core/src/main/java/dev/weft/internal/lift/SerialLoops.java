package dev.weft.internal.lift;

import dev.weft.Domain;
import dev.weft.Kernel;
import dev.weft.internal.layout.Combiner;
import dev.weft.math.Index;

/**
 * Kernel code for a loop method that is called inside a kernel. Its recursion is over axes and
 * levels, so it folds into nested loops that skip what is inactive. The host never runs it.
 */
@SuppressWarnings("unused")
final class SerialLoops {
  private SerialLoops() {}

  static void forEach(Domain domain, Kernel.BodyN body) {
    Index zero = Index.of(new int[domain.rank()]);
    if (Walks.depth(domain) == 0) {
      box(domain, 0, zero, body);
    } else {
      level(domain, 0, zero, body);
    }
  }

  private static void box(Domain domain, int position, Index at, Kernel.BodyN body) {
    if (position == domain.rank()) {
      run(domain, at, body);
      return;
    }
    for (int c = 0; c < domain.size(position); c++) {
      box(domain, position + 1, at.with(position, c), body);
    }
  }

  private static void run(Domain domain, Index at, Kernel.BodyN body) {
    for (int position = 0; position < domain.rank(); position++) {
      at = at.shift(position, domain.origin(position));
    }
    body.run(at);
  }

  private static void level(Domain domain, int level, Index at, Kernel.BodyN body) {
    if (level == Walks.depth(domain)) {
      run(domain, at, body);
    } else if (!Walks.isHash(domain, level)) {
      cells(domain, level, 0, at, body);
    } else {
      long table = Walks.table(domain, level, at);
      for (long entry = 0; entry < Walks.room(domain, level, at, table); entry++) {
        if (Walks.key(domain, level, at, table, entry, -1) != 0) {
          level(domain, level + 1, key(domain, level, 0, at, table, entry), body);
        }
      }
    }
  }

  private static Index key(
      Domain domain, int level, int position, Index at, long table, long entry) {
    if (position == domain.rank()) {
      return at;
    }
    int digit = Walks.digit(domain, level, position);
    int by =
        digit < 0
            ? 0
            : Walks.key(domain, level, at, table, entry, digit)
                * Walks.step(domain, level, position);
    return key(domain, level, position + 1, at.shift(position, by), table, entry);
  }

  private static void cells(Domain domain, int level, int position, Index at, Kernel.BodyN body) {
    if (position == domain.rank()) {
      if (Walks.isActive(domain, level, at)) {
        level(domain, level + 1, at, body);
      }
    } else if (Walks.digit(domain, level, position) < 0) {
      cells(domain, level, position + 1, at, body);
    } else {
      int count = Math.min(Walks.size(domain, level, position), Walks.length(domain, level, at));
      for (int c = 0; c < count; c++) {
        cells(
            domain,
            level,
            position + 1,
            at.shift(position, c * Walks.step(domain, level, position)),
            body);
      }
    }
  }

  static long count(Domain domain) {
    long[] count = {0};
    if (Walks.depth(domain) > 0) {
      forEach(domain, _ -> count[0]++);
      return count[0];
    }
    long cells = 1;
    for (int size : domain.shape()) {
      cells *= size;
    }
    return cells;
  }

  static double reduce(Domain domain, Kernel.TermN term, Combiner how, double identity) {
    double[] total = {identity};
    forEach(
        domain,
        at -> {
          double next = term.at(at);
          total[0] =
              switch (how) {
                case ADD -> total[0] + next;
                case MIN -> Math.min(total[0], next);
                case MAX -> Math.max(total[0], next);
              };
        });
    return total[0];
  }

  static Kernel.BodyN body1(Kernel.Body1 body) {
    return at -> body.run(at.get(0));
  }

  static Kernel.BodyN body2(Kernel.Body2 body) {
    return at -> body.run(at.get(0), at.get(1));
  }

  static Kernel.BodyN body3(Kernel.Body3 body) {
    return at -> body.run(at.get(0), at.get(1), at.get(2));
  }

  static Kernel.TermN term1(Kernel.Term1 term) {
    return at -> term.at(at.get(0));
  }

  static Kernel.TermN term2(Kernel.Term2 term) {
    return at -> term.at(at.get(0), at.get(1));
  }

  static Kernel.TermN term3(Kernel.Term3 term) {
    return at -> term.at(at.get(0), at.get(1), at.get(2));
  }
}
