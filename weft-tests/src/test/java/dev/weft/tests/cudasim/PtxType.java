package dev.weft.tests.cudasim;

import java.util.Arrays;
import java.util.Optional;

/** The type of an instruction's operands. A register's bits beyond its type are arbitrary. */
enum PtxType {
  PRED,
  B8,
  B16,
  B32,
  B64,
  U8,
  U16,
  U32,
  U64,
  S8,
  S16,
  S32,
  S64,
  F32,
  F64;

  /** The only NaN that a card's arithmetic on floats gives. */
  private static final long CANONICAL_NAN = 0x7FFF_FFFF;

  final int bits = name().equals("PRED") ? 1 : Integer.parseInt(name().substring(1));
  final boolean signed = name().startsWith("S");
  final boolean floating = name().startsWith("F");

  static Optional<PtxType> named(String word) {
    return Arrays.stream(values()).filter(type -> type.name().equalsIgnoreCase(word)).findAny();
  }

  int bytes() {
    return bits / 8;
  }

  /** A register's value, with its sign or with zeros above the type's bits. */
  long extend(long register) {
    return signed ? register << -bits >> -bits : register << -bits >>> -bits;
  }

  int compare(long a, long b) {
    return signed ? Long.compare(extend(a), extend(b)) : Long.compareUnsigned(extend(a), extend(b));
  }

  double toDouble(long register) {
    return this == F32 ? Float.intBitsToFloat((int) register) : Double.longBitsToDouble(register);
  }

  /** The bits of the nearest number of this type. */
  long round(double value) {
    if (this == F64) {
      return Double.doubleToRawLongBits(value);
    }
    return Double.isNaN(value) ? CANONICAL_NAN : Float.floatToRawIntBits((float) value);
  }
}
