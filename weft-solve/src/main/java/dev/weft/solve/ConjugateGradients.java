package dev.weft.solve;

/** Hestenes and Stiefel's method, for a symmetric operator and preconditioner that are definite. */
final class ConjugateGradients<T> extends Krylov<T> {
  private static final int RZ = Registers.OWN;
  private static final int NEXT_RZ = RZ + 1;
  private static final int RR = RZ + 2;
  private static final int PQ = RZ + 3;
  private static final int ALPHA = RZ + 4;
  private static final int MINUS_ALPHA = RZ + 5;
  private static final int BETA = RZ + 6;

  private final Scalars<T> p = vector();
  private final Scalars<T> q = vector();
  private final Scalars<T> z = preconditionedOf(r);

  ConjugateGradients(Problem<T> problem) {
    super(problem, BETA - RZ + 1);
  }

  @Override
  void improve(int most) {
    Registers s = registers;
    int nextRz = isPreconditioned() ? NEXT_RZ : RR;
    precondition(r, z);
    p.assign(z);
    s.dot(RZ, r, z);
    int k = 0;
    for (; k < most && s.goesOn(k); k++) {
      if (k > 0) {
        // The step along p waits until now, when p has to be read anyway.
        s.addTo(x, ALPHA, p);
        s.combine(p, Registers.ONE, z, BETA, p);
      }
      apply(p, q);
      s.dot(PQ, p, q);
      s.compute(
          () -> {
            s.set(ALPHA, s.divide(s.get(RZ), s.get(PQ)));
            s.set(MINUS_ALPHA, -s.get(ALPHA));
          });
      s.addTo(r, MINUS_ALPHA, q);
      s.dot(RR, r, r);
      if (isPreconditioned()) {
        precondition(r, z);
        s.dot(NEXT_RZ, r, z);
      }
      s.compute(
          () -> {
            s.count(s.get(RR));
            s.set(BETA, s.divide(s.get(nextRz), s.get(RZ)));
            s.set(RZ, s.get(nextRz));
          });
    }
    if (k > 0) {
      s.addTo(x, ALPHA, p);
    }
  }
}
