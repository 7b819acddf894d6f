package dev.weft.solve;

import dev.weft.math.DComplex;
import java.util.List;

/**
 * Short transforms as straight code. In a kernel their lengths are constants, and so are their
 * roots.
 */
final class Butterflies {
  /** The longest first, so that there are few passes. */
  static final List<Integer> RADICES = List.of(16, 8, 9, 4, 6, 2, 3, 5, 7, 11, 13);

  private Butterflies() {}

  /** The root of unity that turns clockwise by a fraction of a circle. */
  static DComplex root(long turns, long of) {
    return DComplex.polar(1, -2 * Math.PI * (double) (turns % of) / (double) of);
  }

  private static <C> C turned(Precision<C> p, C z, int turns, int of) {
    if (4 * turns % of != 0) {
      return p.mul(z, p.narrow(root(turns, of)));
    }
    for (int quarter = 0; quarter < 4 * turns / of % 4; quarter++) {
      z = p.quarter(z);
    }
    return z;
  }

  // The array never leaves a kernel.
  @SuppressWarnings("unchecked")
  static <C> C[] array(int length) {
    return (C[]) new Object[length];
  }

  /** By Cooley and Tukey's splitting, down to primes. */
  static <C> C[] transform(Precision<C> p, C[] x) {
    int n = x.length;
    int parts = n % 2 == 0 ? 2 : n % 3 == 0 ? 3 : n;
    if (n == 1) {
      return x;
    }
    C[] turnedParts = array(n);
    for (int part = 0; part < parts; part++) {
      C[] some = array(n / parts);
      for (int k = 0; k < some.length; k++) {
        some[k] = x[k * parts + part];
      }
      C[] smaller = transform(p, some);
      for (int k = 0; k < some.length; k++) {
        turnedParts[k * parts + part] = turned(p, smaller[k], k * part, n);
      }
    }
    C[] y = array(n);
    for (int k = 0; k < n / parts; k++) {
      for (int out = 0; out < parts; out++) {
        C sum = turnedParts[k * parts];
        for (int part = 1; part < parts; part++) {
          C term = turnedParts[k * parts + part];
          sum =
              (parts == 2 && out == 1)
                  ? p.sub(sum, term)
                  : p.add(sum, turned(p, term, out * part, parts));
        }
        y[k + out * n / parts] = sum;
      }
    }
    return y;
  }
}
