package dev.weft.io;

import java.util.Locale;

/** The kinds of scalar that files hold, with the name that each format has for them. */
enum Primitive {
  BOOL('b', 1),
  INT8('i', 1),
  UINT8('u', 1),
  INT16('i', 2),
  UINT16('u', 2),
  INT32('i', 4),
  UINT32('u', 4),
  INT64('i', 8),
  UINT64('u', 8),
  FLOAT16('f', 2),
  FLOAT32('f', 4),
  FLOAT64('f', 8);

  private final char kind;
  private final int bytes;

  Primitive(char kind, int bytes) {
    this.kind = kind;
    this.bytes = bytes;
  }

  int bytes() {
    return bytes;
  }

  boolean isFloat() {
    return kind == 'f';
  }

  boolean isSigned() {
    return kind == 'i';
  }

  /** The binary digits of the whole numbers that it holds exactly, beside a sign. */
  int digits() {
    return switch (this) {
      case BOOL -> 1;
      case FLOAT16 -> 11;
      case FLOAT32 -> 24;
      case FLOAT64 -> 53;
      default -> 8 * bytes - (isSigned() ? 1 : 0);
    };
  }

  /** The least value of an integer type. */
  long least() {
    return isSigned() ? -1L << digits() : 0;
  }

  /** The greatest value of an integer type that a long can hold. */
  long most() {
    return -1L >>> Math.max(64 - digits(), 1);
  }

  /** NumPy's code, without the byte order. */
  String code() {
    return String.valueOf(kind) + bytes;
  }

  String vtkName() {
    return (isFloat() ? "Float" : isSigned() ? "Int" : "UInt") + 8 * bytes;
  }

  /** NumPy's name, which PLY also knows for the types that it has. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
