package dev.weft.solve;

import dev.weft.math.DComplex;
import java.util.ArrayList;
import java.util.List;

/** One launch, or a few, of a transform along an axis. */
sealed interface Pass<C> permits StockhamPass, ChirpPass {
  /**
   * What is done to the numbers on their way in and out. An inverse is a forward transform between
   * two conjugations.
   */
  record Ends(double imaginaryIn, double realOut, double imaginaryOut) {
    static final Ends NONE = new Ends(1, 1, 1);

    static Ends inverse(double length) {
      return new Ends(-1, 1 / length, -1 / length);
    }

    /** The part of these that one of some passes does. */
    Ends at(boolean isFirst, boolean isLast) {
      return new Ends(isFirst ? imaginaryIn : 1, isLast ? realOut : 1, isLast ? imaginaryOut : 1);
    }

    DComplex in(DComplex z) {
      return new DComplex(z.re(), z.im() * imaginaryIn);
    }

    DComplex out(DComplex z) {
      return new DComplex(z.re() * realOut, z.im() * imaginaryOut);
    }
  }

  /** The two are different fields of one shape. */
  void run(Signal<C> from, Signal<C> to, Ends ends);

  /** The passes for one axis of signals like some other, whose tables belong to a holder. */
  static <C> List<Pass<C>> of(Holder holder, Signal<C> like, int axis, int length) {
    List<Integer> radices = new ArrayList<>();
    int rest = length;
    for (int radix : Butterflies.RADICES) {
      for (; rest % radix == 0; rest /= radix) {
        radices.add(radix);
      }
    }
    if (rest > 1) {
      return List.of(new ChirpPass<>(holder, like, axis, length));
    }
    List<Pass<C>> passes = new ArrayList<>();
    int stride = 1;
    for (int radix : radices) {
      passes.add(new StockhamPass<>(holder, like, axis, radix, stride, length / stride / radix));
      stride *= radix;
    }
    return passes;
  }
}
