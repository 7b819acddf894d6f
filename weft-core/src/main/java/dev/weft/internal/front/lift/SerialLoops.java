package dev.weft.internal.front.lift;

import dev.weft.Domain;
import dev.weft.Kernel;
import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.storage.layout.Combiner;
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
      Kernel.BodyN visit =
          at -> {
            Walks.visit(domain, at);
            run(domain, at, body);
          };
      if (Walks.mustList(domain)) {
        listed(domain, zero, visit);
      } else {
        level(domain, 0, Walks.depth(domain), zero, visit);
      }
    }
  }

  /**
   * Lists the cells of the last sparse level before it visits any. If they are too many, it walks
   * the tree instead, and a checksum tells whether it met the same cells.
   */
  private static void listed(Domain domain, Index zero, Kernel.BodyN body) {
    int sparse = Walks.sparseDepth(domain);
    int rank = domain.rank();
    int[] list = Walks.list(domain);
    long[] count = {0};
    long[] checksum = {0};
    level(
        domain,
        0,
        sparse,
        zero,
        at -> {
          if (count[0] < list.length / rank) {
            for (int position = 0; position < rank; position++) {
              list[(int) count[0] * rank + position] = at.get(position);
            }
          }
          count[0]++;
          checksum[0] += hash(at);
        });
    if (count[0] <= list.length / rank) {
      for (int entry = 0; entry < count[0]; entry++) {
        Index at = zero;
        for (int position = 0; position < rank; position++) {
          at = at.with(position, list[entry * rank + position]);
        }
        level(domain, sparse, Walks.depth(domain), at, body);
      }
      return;
    }
    level(
        domain,
        0,
        sparse,
        zero,
        at -> {
          Walks.requireUnchanged(domain, count[0]-- > 0);
          checksum[0] -= hash(at);
          level(domain, sparse, Walks.depth(domain), at, body);
        });
    Walks.requireUnchanged(domain, count[0] == 0 && checksum[0] == 0);
  }

  private static long hash(Index at) {
    long hash = 1;
    for (int position = 0; position < at.rank(); position++) {
      hash = RandomStream.absorb(hash, at.get(position));
    }
    return hash;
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

  /** Walks from a level down to the one before {@code end}. */
  private static void level(Domain domain, int level, int end, Index at, Kernel.BodyN body) {
    if (level == end) {
      body.run(at);
    } else if (!Walks.isHash(domain, level)) {
      cells(domain, level, end, 0, at, body);
    } else {
      long table = Walks.table(domain, level, at);
      for (long entry = 0; entry < Walks.room(domain, level, at, table); entry++) {
        if (Walks.key(domain, level, at, table, entry, -1) != 0) {
          level(domain, level + 1, end, key(domain, level, 0, at, table, entry), body);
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

  private static void cells(
      Domain domain, int level, int end, int position, Index at, Kernel.BodyN body) {
    if (position == domain.rank()) {
      if (Walks.isActive(domain, level, at)) {
        level(domain, level + 1, end, at, body);
      }
    } else if (Walks.digit(domain, level, position) < 0) {
      cells(domain, level, end, position + 1, at, body);
    } else {
      int count = Math.min(Walks.size(domain, level, position), Walks.length(domain, level, at));
      for (int c = 0; c < count; c++) {
        cells(
            domain,
            level,
            end,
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
                case ADD -> sum(total[0], next);
                case MIN -> Math.min(total[0], next);
                case MAX -> Math.max(total[0], next);
              };
        });
    return total[0];
  }

  /** It is lifted as {@code Op.Binary.SUM}. */
  static double sum(double total, double term) {
    return total + term;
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
