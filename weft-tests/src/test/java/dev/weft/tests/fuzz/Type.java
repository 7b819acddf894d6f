package dev.weft.tests.fuzz;

import java.util.List;

/**
 * A type of the generated code. An expression has exactly its type, never a box or a subtype of it.
 *
 * @param code the letter of its holes in templates
 * @param simplest the value that the shrinker puts in the place of any other
 * @param bits a format that turns a variable into an integer, hiding only what differs among NaNs
 * @param element null unless it is an array
 */
record Type(
    char code,
    String name,
    String boxed,
    Feature feature,
    String simplest,
    String bits,
    Type element,
    int length) {

  static final Type INT = primitive('I', "int", "Integer", Feature.ARITHMETIC, "1", "%s");
  static final Type LONG = primitive('L', "long", "Long", Feature.LONGS, "1L", "%s");
  static final Type FLOAT =
      primitive('F', "float", "Float", Feature.FLOATS, "1f", "Float.floatToIntBits(%s)");
  static final Type DOUBLE =
      primitive('D', "double", "Double", Feature.DOUBLES, "1d", "Double.doubleToLongBits(%s)");
  static final Type BOOLEAN =
      primitive('Z', "boolean", "Boolean", Feature.ARITHMETIC, "true", "(%s ? 1 : 2)");
  static final Type BYTE = primitive('B', "byte", "Byte", Feature.NARROW_TYPES, "((byte) 1)", "%s");
  static final Type SHORT =
      primitive('S', "short", "Short", Feature.NARROW_TYPES, "((short) 1)", "%s");
  static final Type CHAR = primitive('C', "char", "Character", Feature.NARROW_TYPES, "'a'", "%s");

  static final Type COLOR = object('E', "Color", Feature.ENUMS, "Color.RED", "%s.ordinal()");
  static final Type PAIR = object('P', "Pair", Feature.RECORDS, "new Pair(1, 2f)", "%s.bits()");
  static final Type NEST = object('N', "Nest", Feature.RECORDS, "Nest.PLAIN", "%s.bits()");
  static final Type MAYBE = object('Q', "Pair", Feature.NULLS, "((Pair) null)", "maybeBits(%s)");
  static final Type SHAPE =
      object('H', "Shape", Feature.PATTERNS, "((Shape) new Disc(1))", "%s.bits()");
  static final Type VEC3 = object('V', "Vec3", Feature.VECTORS, "Vec3.ONE", "vecBits(%s)");
  static final Type IVEC2 =
      object('W', "IVec2", Feature.VECTORS, "IVec2.ONE", "%s.dot(new IVec2(1, 31))");
  static final Type MAT2 = object('M', "Mat2", Feature.VECTORS, "Mat2.IDENTITY", "matBits(%s)");
  static final Type INT_BOX = object('X', "Integer", Feature.BOXES, "Integer.valueOf(1)", "%s");
  static final Type FLOAT_BOX =
      object('Y', "Float", Feature.BOXES, "Float.valueOf(1f)", "Float.floatToIntBits(%s)");
  static final Type TALLY = object('T', "Tally", Feature.OBJECTS, "new Tally(1, 2f)", "%s.bits()");
  static final Type OPERATOR =
      object(
          'G',
          "IntUnaryOperator",
          Feature.LAMBDAS,
          "((IntUnaryOperator) Math::abs)",
          "%s.applyAsInt(3)");

  /** A constant or captured string. */
  static final Type STRING = object('U', "String", Feature.STRINGS, "\"up\"", "%s.hashCode()");

  static final Type OPTIONAL =
      object('O', "Optional<Integer>", Feature.LIBRARY, "Optional.of(1)", "%s.orElse(-1)");

  /** An object of one of several classes, which was captured or made in the kernel. */
  static final Type TOOL = object('K', "Tool", Feature.CLASSES, "Tool.PLAIN", "%s.use(3)");

  static final List<Type> ALL =
      List.of(
          INT, LONG, FLOAT, DOUBLE, BOOLEAN, BYTE, SHORT, CHAR, COLOR, PAIR, NEST, MAYBE, SHAPE,
          VEC3, IVEC2, MAT2, INT_BOX, FLOAT_BOX, TALLY, OPERATOR, STRING, OPTIONAL, TOOL);

  private static Type primitive(
      char code, String name, String boxed, Feature feature, String simplest, String bits) {
    return new Type(code, name, boxed, feature, simplest, bits, null, 0);
  }

  private static Type object(
      char code, String name, Feature feature, String simplest, String bits) {
    return new Type(code, name, name, feature, simplest, bits, null, 0);
  }

  static Type of(char code) {
    return ALL.stream().filter(type -> type.code == code).findFirst().orElseThrow();
  }

  Type array(int size) {
    String simplestArray =
        element == null
            ? "new " + name + "[" + size + "]"
            : simplest.replace("[", "[" + size + "][");
    return new Type(
        '[',
        name + "[]",
        "",
        Feature.LOCAL_ARRAYS,
        simplestArray,
        "Arrays.hashCode(%s)",
        this,
        size);
  }

  /** The type of what an array holds at its last level. */
  Type innermost() {
    return element == null ? this : element.innermost();
  }

  /** The hole that stands for any expression of this type. */
  String hole() {
    return "$" + code;
  }

  /** Whether its code is one of these letters. */
  boolean in(String codes) {
    return codes.indexOf(code) >= 0;
  }

  boolean isPrimitive() {
    return in("ILFDZBSC");
  }

  boolean isMutable() {
    return in("T[");
  }

  /** Gives this type to an expression that may have its box's. */
  String unboxed(String expression) {
    return isPrimitive() ? "((" + name + ") " + expression + ")" : expression;
  }
}
