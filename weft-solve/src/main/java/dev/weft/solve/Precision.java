package dev.weft.solve;

import dev.weft.math.Complex;
import dev.weft.math.DComplex;

/** Complex arithmetic in floats or in doubles, so that each pass of a transform is written once. */
sealed interface Precision<C> {
  Class<C> type();

  C add(C a, C b);

  C sub(C a, C b);

  C mul(C a, C b);

  /** Multiplies each part by a number of its own. */
  C scale(C z, double real, double imaginary);

  /** Multiplies by minus i. */
  C quarter(C z);

  C narrow(DComplex z);

  DComplex widen(C z);

  record Single() implements Precision<Complex> {
    @Override
    public Class<Complex> type() {
      return Complex.class;
    }

    @Override
    public Complex add(Complex a, Complex b) {
      return a.add(b);
    }

    @Override
    public Complex sub(Complex a, Complex b) {
      return a.sub(b);
    }

    @Override
    public Complex mul(Complex a, Complex b) {
      return a.mul(b);
    }

    @Override
    public Complex scale(Complex z, double real, double imaginary) {
      return new Complex(z.re() * (float) real, z.im() * (float) imaginary);
    }

    @Override
    public Complex quarter(Complex z) {
      return new Complex(z.im(), -z.re());
    }

    @Override
    public Complex narrow(DComplex z) {
      return z.toFloat();
    }

    @Override
    public DComplex widen(Complex z) {
      return z.toDouble();
    }
  }

  record Twofold() implements Precision<DComplex> {
    @Override
    public Class<DComplex> type() {
      return DComplex.class;
    }

    @Override
    public DComplex add(DComplex a, DComplex b) {
      return a.add(b);
    }

    @Override
    public DComplex sub(DComplex a, DComplex b) {
      return a.sub(b);
    }

    @Override
    public DComplex mul(DComplex a, DComplex b) {
      return a.mul(b);
    }

    @Override
    public DComplex scale(DComplex z, double real, double imaginary) {
      return new DComplex(z.re() * real, z.im() * imaginary);
    }

    @Override
    public DComplex quarter(DComplex z) {
      return new DComplex(z.im(), -z.re());
    }

    @Override
    public DComplex narrow(DComplex z) {
      return z;
    }

    @Override
    public DComplex widen(DComplex z) {
      return z;
    }
  }
}
