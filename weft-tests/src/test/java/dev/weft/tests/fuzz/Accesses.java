package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Store.Axis;
import dev.weft.tests.fuzz.Store.Form;
import dev.weft.tests.fuzz.Store.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Makes the reads and writes of fields and captured arrays that each one's role allows. */
final class Accesses {
  private final Generator g;

  /** How many more float adds of at most 3 may reach one cell while their sum stays exact. */
  private long exactAdds = (1 << 24) / 4;

  Accesses(Generator g) {
    this.g = g;
  }

  private List<Store> readable(Type type) {
    return g.data.stores.stream()
        .filter(s -> s.role() == Role.INPUT || s.isOwn())
        .filter(s -> s.type().equals(type) || (type.in("Z") && showsActivity(s)))
        .toList();
  }

  /** A write by another iteration can activate a cell of an own field, unless it has a bit. */
  private boolean showsActivity(Store store) {
    return g.dice.has(Feature.ACTIVITY)
        && (store.form() == Form.BITMASKED
            || (store.form() == Form.SPARSE && store.role() == Role.INPUT));
  }

  boolean canRead(Type type) {
    return !readable(type).isEmpty();
  }

  Code read(Type type, Scope scope) {
    Store store = g.dice.among(readable(type));
    if (store.isOwn() && scope.uniform) {
      return Code.leaf(type, g.literals.of(type));
    }
    if (store.form() == Form.ARRAY) {
      String index = store.isOwn() ? flat() : join(anywhere(store, scope));
      return g.expression(type, scope, store.name() + "[" + index + "]");
    }
    String index = join(store.isOwn() ? own(store) : anywhere(store, scope));
    String text;
    if (!store.type().equals(type)) {
      text = name(store) + ".isActive(" + index + ")";
    } else if (!store.isOwn() && !store.axes().isEmpty() && !scope.uniform && g.dice.chance(45)) {
      text = stencil(store);
    } else if (store.role() == Role.OWN && type.in("IL") && g.dice.chance(Feature.ATOMICS, 15)) {
      text = name(store) + ".at(" + index + ").getAndAdd(" + type.hole() + ")";
    } else {
      text = name(store) + (g.dice.chance(8) ? ".at(" + index + ").get()" : ".get(" + index + ")");
    }
    return g.expression(type, scope, type.unboxed(text));
  }

  /** A read near the own index, or far from it, that may lie outside the field. */
  private String stencil(Store store) {
    List<String> index = new ArrayList<>();
    List<String> inside = new ArrayList<>();
    for (int a = 0; a < store.axes().size(); a++) {
      Axis axis = store.axes().get(a);
      String at =
          plus(g.data.indices().get(a % g.data.rank), g.dice.pick(0, 0, 1, -1, 1, -1, 2, -5));
      index.add(at);
      inside.add(at + " >= " + axis.origin() + " && " + at + " < " + (axis.origin() + axis.size()));
    }
    String fallback = store.type().hole();
    String get = name(store) + ".get(" + join(index) + ")";
    if (g.risk(25)) {
      return get;
    }
    String guarded = " ? " + get + " : " + fallback + ")";
    String contained = "(" + store.name() + ".contains(" + join(index) + ")" + guarded;
    if (g.dice.chance(25)) {
      index.set(index.size() - 1, g.dice.pick("$l", "$I"));
    }
    return g.dice.pick(
        contained,
        "(" + String.join(" && ", inside) + guarded,
        name(store) + ".getOr(" + join(index) + ", " + fallback + ")",
        name(store) + ".getClamped(" + join(index) + ")");
  }

  Code write(Scope scope) {
    Store store = g.dice.among(g.data.stores.stream().filter(s -> s.role() != Role.INPUT).toList());
    Type type = store.type();
    if (store.form() == Form.ARRAY) {
      return g.statement(
          scope, g.expressions.assignment(store.name() + "[" + flat() + "]", type) + ";");
    }
    List<String> index = store.isOwn() ? own(store) : anywhere(store, scope);
    String operation =
        switch (store.role()) {
          case ADD -> "add";
          case MIN -> "min";
          case MAX -> "max";
          case INPUT, OWN, OWN_WHOLE -> ownOperation(store);
        };
    if (operation.equals("add") && type.in("FDPV") && !takeExactAdds(store, scope)) {
      return g.statement(scope, ";");
    }
    boolean whole = store.role() == Role.ADD || store.role() == Role.OWN_WHOLE;
    String value = whole ? whole(type) : type.hole();
    String field = name(store);
    String cell = field + ".at(" + join(index) + ").";
    String at = index.isEmpty() ? "" : join(index) + ", ";
    String text =
        switch (operation) {
          case "set", "add" ->
              g.dice.chance(80)
                  ? field + "." + operation + "(" + at + value + ")"
                  : cell + operation + "(" + value + ")";
          case "update" -> field + ".set(" + at + updated(store, join(index)) + ")";
          case "compareAndSet" -> cell + "compareAndSet($I & 3, $I)";
          case "activate", "deactivate" ->
              store.name() + ".parent()." + operation + "(" + join(index) + ")";
          default -> cell + operation + "(" + value + ")";
        };
    return g.statement(g.dice.chance(10) ? scope.onlyUniform() : scope, text + ";");
  }

  private String ownOperation(Store store) {
    Type type = store.type();
    boolean whole = store.role() == Role.OWN_WHOLE;
    if (store.form() != Form.FIELD && g.dice.chance(Feature.ACTIVITY, 30)) {
      return store.form() == Form.BITMASKED && g.dice.chance(70) ? "deactivate" : "activate";
    }
    if ((whole || type.in("ILBSW")) && g.dice.chance(whole ? 65 : 25)) {
      return "add";
    }
    if (type.in("ILFDP") && g.dice.chance(Feature.ATOMICS, 20)) {
      return g.dice.pick("min", "max", type.in("I") ? "compareAndSet" : "min");
    }
    return !whole && type.in("ILFDPVW") && g.dice.chance(35) ? "update" : "set";
  }

  private boolean takeExactAdds(Store store, Scope scope) {
    long adds = (long) Program.ROUNDS * scope.trips * 4 * (store.isOwn() ? 1 : g.data.cells());
    if (scope.called || adds > exactAdds) {
      return false;
    }
    exactAdds -= adds;
    return true;
  }

  private static String whole(Type type) {
    return switch (type.code()) {
      case 'F', 'D' -> "(" + type.name() + ") ($I % 4)";
      case 'P' -> "new Pair($I, $I % 4)";
      case 'V' -> "new Vec3($I % 4, 1, $l % 3)";
      default -> type.hole();
    };
  }

  private String updated(Store store, String index) {
    String hole = store.type().hole();
    String old = name(store) + ".get(" + index + ")";
    if (store.type().isPrimitive()) {
      return old + g.dice.pick(" + ", " * ", " - ") + hole;
    }
    return old + (store.type().in("P") ? ".plus(" : ".sub(") + hole + ")";
  }

  private String name(Store store) {
    return store.twin() != null && g.dice.chance(50)
        ? "($Z ? " + store.name() + " : " + store.twin() + ")"
        : store.name();
  }

  private List<String> own(Store store) {
    List<String> index = new ArrayList<>();
    g.data.indices().forEach(name -> index.add(plus(name, store.shift())));
    if (store.axes().size() > g.data.rank) {
      index.add(within(store.axes().getLast(), false));
    } else if (g.risk(4)) {
      // Far enough that it is no other iteration's cell.
      index.set(0, index.getFirst() + " + ($Z && $l % 7 == 3 ? 100000 : 0)");
    }
    return index;
  }

  /** The place of the own cell in a captured array. */
  private String flat() {
    String flat = "";
    for (int a = 0; a < g.data.rank; a++) {
      Axis axis = g.data.box.get(a);
      String offset = "(" + plus(g.data.indices().get(a), -axis.origin()) + ")";
      flat = a == 0 ? offset : "(" + flat + " * " + axis.size() + " + " + offset + ")";
    }
    return flat;
  }

  private List<String> anywhere(Store store, Scope scope) {
    List<Axis> axes = store.axes();
    if (store.form() == Form.ARRAY && !scope.uniform && g.dice.chance(40)) {
      return List.of(g.dice.pick(flat(), store.name() + ".length - 1 - " + flat()));
    }
    if (store.form() != Form.ARRAY && g.data.covers(axes) && !scope.uniform && g.dice.chance(55)) {
      return IntStream.range(0, axes.size()).mapToObj(this::near).toList();
    }
    boolean uniform = scope.uniform || g.dice.chance(20);
    return axes.stream().map(axis -> within(axis, uniform)).toList();
  }

  /** An index of the loop, at times mirrored within the loop's box. */
  private String near(int a) {
    Axis axis = g.data.box.get(a);
    String index = g.data.indices().get(a);
    return g.dice.chance(85) ? index : (2 * axis.origin() + axis.size() - 1) + " - " + index;
  }

  private String within(Axis axis, boolean uniform) {
    int size = axis.size();
    String offset;
    if (g.risk(5)) {
      offset = g.dice.pick("$I % " + size, "($l & 0xffff) % " + (size + 1));
    } else if (uniform || g.dice.chance(15)) {
      offset =
          g.dice.pick(
              Integer.toString(g.dice.between(0, size - 1)), "Math.floorMod($u, " + size + ")");
    } else {
      offset =
          g.dice.pick(
              "Math.floorMod($I, " + size + ")",
              "Math.floorMod($l, " + size + ")",
              "($l * 0x9e3779b1 >>> 8) % " + size,
              "($l >> 1 & " + (Integer.highestOneBit(size) - 1) + ")",
              "Math.max(0, Math.min($l, " + (size - 1) + "))");
    }
    return plus(offset, axis.origin());
  }

  private static String plus(String value, int by) {
    return by == 0 ? value : by > 0 ? value + " + " + by : value + " - " + -by;
  }

  private static String join(List<String> index) {
    return String.join(", ", index);
  }
}
