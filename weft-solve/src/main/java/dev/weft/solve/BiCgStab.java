package dev.weft.solve;

/** Van der Vorst's method, preconditioned on the right, so that its residual is the true one. */
final class BiCgStab<T> extends Krylov<T> {
  private static final int RHO = Registers.OWN;
  private static final int FIRST = RHO + 1;
  private static final int SECOND = RHO + 2;
  private static final int ALPHA = RHO + 3;
  private static final int MINUS_ALPHA = RHO + 4;
  private static final int OMEGA = RHO + 5;
  private static final int MINUS_OMEGA = RHO + 6;
  private static final int BETA = RHO + 7;

  private final Scalars<T> shadow = vector();
  private final Scalars<T> p = vector();
  private final Scalars<T> v = vector();
  private final Scalars<T> t = vector();
  private final Scalars<T> y = preconditionedOf(p);
  private final Scalars<T> z = preconditionedOf(r);

  BiCgStab(Problem<T> problem) {
    super(problem, BETA - RHO + 1);
  }

  @Override
  void improve(int most) {
    Registers s = registers;
    shadow.assign(r);
    p.assign(r);
    s.dot(RHO, r, r);
    for (int k = 0; k < most && s.goesOn(k); k++) {
      if (k > 0) {
        s.addTo(p, MINUS_OMEGA, v);
        s.combine(p, Registers.ONE, r, BETA, p);
      }
      precondition(p, y);
      apply(y, v);
      s.dot(FIRST, shadow, v);
      s.compute(
          () -> {
            s.set(ALPHA, s.divide(s.get(RHO), s.get(FIRST)));
            s.set(MINUS_ALPHA, -s.get(ALPHA));
          });
      s.addTo(x, ALPHA, y);
      s.addTo(r, MINUS_ALPHA, v);
      stabilise();
    }
  }

  private void stabilise() {
    Registers s = registers;
    precondition(r, z);
    apply(z, t);
    s.dot(FIRST, t, r);
    s.dot(SECOND, t, t);
    s.compute(
        () -> {
          // The first half of the step may have left no residual.
          s.set(OMEGA, s.get(SECOND) == 0 ? 0 : s.divide(s.get(FIRST), s.get(SECOND)));
          s.set(MINUS_OMEGA, -s.get(OMEGA));
        });
    s.addTo(x, OMEGA, z);
    s.addTo(r, MINUS_OMEGA, t);
    s.dot(FIRST, r, r);
    s.dot(SECOND, shadow, r);
    s.compute(
        () -> {
          s.count(s.get(FIRST));
          s.set(BETA, s.divide(s.get(SECOND), s.get(RHO)) * s.divide(s.get(ALPHA), s.get(OMEGA)));
          s.set(RHO, s.get(SECOND));
        });
  }
}
