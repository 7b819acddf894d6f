package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Store.Form;
import dev.weft.tests.fuzz.Store.Role;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes plain updates of places that iterations share, which the compiler has to make atomic. All
 * updates of one role commute, and the old value has no other use, so the result is certain.
 */
final class Updates {
  private final Generator g;

  Updates(Generator g) {
    this.g = g;
  }

  /** The index and the value are worked out first, since they may update the same place. */
  Code of(Store store, List<String> index, String value, Scope scope) {
    Dice dice = g.dice;
    StringBuilder text = new StringBuilder("{\n");
    List<String> at = new ArrayList<>();
    for (String part : index) {
      at.add(dice.name("at"));
      text.append("int " + at.getLast() + " = " + part + ";\n");
    }
    Type type = store.type();
    String by = dice.name("by");
    boolean compares =
        (store.role() == Role.MIN || store.role() == Role.MAX)
            && type.isPrimitive()
            && dice.chance(55);
    // A comparison takes the two zeros as equal and ignores NaN, so order would matter with those.
    text.append(
        type.name()
            + " "
            + by
            + " = "
            + (compares && type.in("FD") ? "$I % 50 + 0.5f" : value)
            + ";\n");
    String side = dice.name("side");
    text.append("boolean " + side + " = $Z;\n");
    Store target = store;
    if (store.twin() != null && dice.chance(30)) {
      target = store.named(dice.name("chosen"));
      text.append("var %s = $Z ? %s : %s;\n".formatted(target.name(), store.name(), store.twin()));
    }
    String test = store.form() == Form.GAPPED ? store.has(at) : dice.chance(25) ? "$Z" : "true";
    text.append(test.equals("true") ? "{\n" : "if (" + test + ") {\n");
    if (store.form() != Form.GAPPED && dice.chance(25)) {
      // The same index, which the compiler sees computed afresh at each use.
      at.replaceAll(part -> "again(" + part + ")");
    }
    String old = target.get(at);
    if (dice.chance(20)) {
      String name = dice.name("old");
      text.append(type.name() + " " + name + " = " + old + ";\n");
      old = name;
    }
    if (!compares && dice.chance(15)) {
      text.append(
          "if (%s) { %s; } else { %s; }"
              .formatted(side, combined(target, at, old, by), combined(target, at, old, by)));
    } else {
      text.append(compares ? compared(target, at, old, by) : combined(target, at, old, by));
    }
    return g.statement(scope, text + ";\n}\n}");
  }

  private String compared(Store store, List<String> at, String old, String by) {
    String less = store.role() == Role.MIN ? by : old;
    String more = store.role() == Role.MIN ? old : by;
    String test = g.dice.pick("%1$s < %2$s", "%2$s > %1$s", "%1$s <= %2$s").formatted(less, more);
    String branch = "if (" + test + ") " + store.set(at, by);
    return g.dice.chance(70)
        ? branch
        : g.dice.chance(50)
            ? branch + "; else " + store.set(at, old)
            : store.set(at, test + " ? " + by + " : " + old);
  }

  private String combined(Store store, List<String> at, String old, String by) {
    Dice dice = g.dice;
    Type type = store.type();
    String operator =
        switch (store.role()) {
          case ADD -> dice.pick("+", "+", "-");
          case OR -> "|";
          case AND -> "&";
          case XOR -> "^";
          case MIN -> "min";
          case MAX -> "max";
          case INPUT, OWN, OWN_WHOLE -> throw new IllegalArgumentException("Not shared: " + store);
        };
    boolean extreme = operator.length() > 1;
    if (type.in("P")) {
      String each = extreme ? "Math." + operator + "(@.#, ~.#)" : "@.# " + operator + " ~.#";
      String pair = "new Pair(" + each.replace("#", "a()") + ", " + each.replace("#", "b()") + ")";
      return store.set(at, pair.replace("@", old).replace("~", by));
    } else if (!type.isPrimitive()) {
      return store.set(at, old + (operator.equals("+") ? ".add(" : ".sub(") + by + ")");
    } else if (!store.isField() && !extreme && dice.chance(70)) {
      String place = store.get(at);
      String twice = operator + operator;
      return store.role() == Role.ADD && dice.chance(50)
          ? dice.pick(place + twice, twice + place)
          : place + " " + operator + "= " + by;
    }
    boolean swapped = !operator.equals("-") && dice.chance(30);
    String form = extreme ? "Math." + operator + "(%s, %s)" : "(%s " + operator + " %s)";
    return store.set(
        at, "(" + type.name() + ") " + form.formatted(swapped ? by : old, swapped ? old : by));
  }
}
