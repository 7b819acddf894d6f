package dev.weft.internal.transform.autodiff;

import java.util.Set;

/**
 * Numbers the sites of derived programs: the kernel's own, then a race at each of those, then two
 * more.
 *
 * @param count how many the kernel has
 * @param results those of the checks that return a query's result
 */
public record Sites(int count, Set<Integer> results) {
  /** Two iterations touch a cell, one of them at the kernel's site. */
  int race(int site) {
    return count + site;
  }

  /** Memory is exhausted. */
  int memory() {
    return 2 * count;
  }

  /** An iteration has not gone the way that it did before. */
  int diverged() {
    return 2 * count + 1;
  }
}
