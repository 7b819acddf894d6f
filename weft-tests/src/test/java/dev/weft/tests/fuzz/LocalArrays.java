package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Scope.Kind;
import dev.weft.tests.fuzz.Scope.Variable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Makes and uses arrays that live within an iteration. */
final class LocalArrays {
  private final Generator g;

  /** How many more elements the program may declare, since Weft limits local arrays. */
  private int room = 220;

  LocalArrays(Generator g) {
    this.g = g;
  }

  boolean canDeclare() {
    return room > 0 && g.dice.has(Feature.LOCAL_ARRAYS);
  }

  private static List<Variable> arrays(Scope scope) {
    return scope.visible(v -> v.type().element() != null);
  }

  Code declare(Scope scope) {
    String name = g.dice.name("v");
    Type type;
    Code code;
    if (!arrays(scope).isEmpty() && g.dice.chance(25)) {
      Variable other = g.dice.among(arrays(scope));
      type = other.type();
      code = g.statement(scope, type.name() + " " + name + " = " + reference(other, scope) + ";");
    } else if (g.dice.chance(20)) {
      return grid(name, scope);
    } else {
      int length =
          scope.trips > 8 ? g.dice.between(1, 4) : g.dice.pick(1, 2, 3, 4, 4, 7, 8, 16, 33, 100);
      type = g.type("IIILFFDZBSCPPEV").array(Math.min(length, room));
      code = g.statement(scope.operand(), type.name() + " " + make(name, type));
    }
    boolean assignable =
        type.element().element() == null && g.dice.chance(Feature.REASSIGNED_OBJECTS, 50);
    scope.variables.add(new Variable(name, type, assignable ? Kind.ASSIGNABLE : Kind.FIXED));
    return code;
  }

  private Code grid(String name, Scope scope) {
    Type row = g.type("IILFDZB").array(g.dice.between(1, 5));
    Type type = row.array(g.dice.between(1, 4));
    room -= row.length() * type.length();
    scope.variables.add(new Variable(name, type, Kind.FIXED));
    return g.statement(scope, type.name() + " " + name + " = " + type.simplest() + ";");
  }

  private String make(String name, Type type) {
    room -= type.length();
    Type element = type.element();
    if (type.length() <= 4 && g.dice.chance(60)) {
      String values = String.join(", ", Collections.nCopies(type.length(), element.hole()));
      return name + " = new " + type.name() + " {" + values + "};";
    }
    String empty = name + " = " + type.simplest() + ";";
    if (element.isPrimitive() && g.dice.chance(40)) {
      return empty;
    }
    // The filling is fixed text where it can be, because it runs once for each element.
    String index = g.data.indices().getLast();
    String value =
        switch (element.code()) {
          case 'Z' -> "(@ + #) % 3 == 0";
          case 'P' -> "new Pair(@ + #, @)";
          case 'E' -> "Color.of(@ + #)";
          case 'V' -> "new Vec3(@, #, 1)";
          default -> "(" + element.name() + ") (@ * 37 - #)";
        };
    return empty
        + ("\nfor (int @ = 0; @ < " + name + ".length; @++) " + name + "[@] = " + value + ";")
            .replace("@", g.dice.name("n"))
            .replace("#", g.dice.pick(index, index, "5"));
  }

  Code reassign(Variable target, Scope scope) {
    return g.statement(
        scope.operand(),
        room >= target.type().length() && g.dice.chance(60)
            ? make(target.name(), target.type())
            : target.name() + " = " + g.dice.among(alike(target, scope)).name() + ";");
  }

  private static List<Variable> alike(Variable array, Scope scope) {
    return scope.visible(v -> v.type().equals(array.type()));
  }

  private String reference(Variable array, Scope scope) {
    Variable other = g.dice.among(alike(array, scope));
    return !other.equals(array) && g.dice.chance(Feature.CHOSEN_OBJECTS, 60)
        ? "($Z ? " + array.name() + " : " + other.name() + ")"
        : array.name();
  }

  private String element(Variable array, Scope scope) {
    Type row = array.type().element();
    String element = reference(array, scope) + index(array.name(), array.type().length());
    return row.element() == null ? element : element + index(array.name() + "[0]", row.length());
  }

  private String index(String array, int length) {
    String index =
        g.risk(10)
            ? g.dice.pick("$I % " + length, "($l & 0xffff) % " + (length + 1))
            : g.dice.pick(
                Integer.toString(g.dice.between(0, length - 1)),
                "Math.floorMod($I, " + array + ".length)",
                "($l >>> 1) % " + length,
                "$I & " + (Integer.highestOneBit(length) - 1),
                "$u & " + (Integer.highestOneBit(length) - 1));
    return "[" + index + "]";
  }

  private static List<Variable> holding(Type type, Scope scope) {
    return scope.visible(v -> v.type().element() != null && type.equals(v.type().innermost()));
  }

  boolean canRead(Type type, Scope scope) {
    return !holding(type, scope).isEmpty();
  }

  Code read(Type type, Scope scope) {
    return g.expression(type, scope, element(g.dice.among(holding(type, scope)), scope));
  }

  boolean canWrite(Scope scope) {
    return !arrays(scope).isEmpty();
  }

  Code write(Scope scope) {
    Variable array = g.dice.among(arrays(scope));
    boolean flat = array.type().element().element() == null;
    if (flat && scope.trips * array.type().length() <= 100 && g.dice.chance(Feature.LIBRARY, 60)) {
      return g.statement(scope, helper(array, scope));
    }
    return g.statement(
        scope, g.expressions.assignment(element(array, scope), array.type().innermost()) + ";");
  }

  /** A call to {@code Arrays} or {@code System}. */
  private String helper(Variable array, Scope scope) {
    Type element = array.type().element();
    int length = array.type().length();
    int half = length / 2;
    List<String> calls = new ArrayList<>();
    calls.add("Arrays.fill(@, " + element.hole() + ");");
    calls.add("Arrays.fill(@, Math.floorMod($I, " + (half + 1) + "), " + half + ", @[0]);");
    calls.add(
        "System.arraycopy(~, Math.floorMod($I, %1$d), @, Math.floorMod($l, %1$d), %2$d);"
            .formatted(length - half + 1, half));
    if (element.in("ILD")) {
      calls.add("Arrays.setAll(@, Tool::scramble);");
    }
    if (element.isPrimitive() && !element.in("Z")) {
      calls.add("Arrays.sort(@);");
    }
    if (element.isPrimitive() && scope.hash != null && room > 3 * length) {
      room -= length;
      calls.add(
          scope.fold("Arrays.hashCode(Arrays.copyOf(@, " + g.dice.between(0, length + 2) + "))"));
      calls.add(
          scope.fold("Arrays.hashCode(Arrays.copyOfRange(@, " + half + ", " + (length + 1) + "))"));
      calls.add(scope.fold("(Arrays.equals(@.clone(), ~) ? 1 : 0)"));
      if (!element.in("Z")) {
        calls.add(scope.fold("Arrays.binarySearch(@, " + element.hole() + ")"));
      }
    }
    return g.dice
        .among(calls)
        .replace("@", array.name())
        .replace("~", g.dice.among(alike(array, scope)).name());
  }
}
