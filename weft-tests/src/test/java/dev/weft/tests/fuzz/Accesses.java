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
    if (!store.isField()) {
      List<String> index = store.isOwn() ? own(store) : anywhere(store, scope);
      if (store.form() == Form.GAPPED && !g.risk(20)) {
        index = store.isOwn() ? index : withoutHoles(store, scope);
        return g.expression(
            type,
            scope,
            "(%s ? %s : %s)".formatted(store.has(index), store.get(index), type.hole()));
      }
      return g.expression(type, scope, store.get(index));
    }
    String index = join(store.isOwn() ? own(store) : anywhere(store, scope));
    String text;
    if (!store.type().equals(type)) {
      text = name(store) + g.dice.pick("", ".parent()") + ".isActive(" + index + ")";
    } else if (!store.isOwn() && !store.axes().isEmpty() && !scope.uniform && g.dice.chance(45)) {
      text = stencil(store);
    } else if (!store.isOwn() && store.axes().size() > 1 && type.in("FDV") && g.dice.chance(25)) {
      text = sample(store);
    } else if (store.axes().size() == 2 && g.dice.chance(Feature.VECTORS, 20)) {
      text = name(store) + ".get(new IVec2(" + index + "))";
    } else if (store.role() == Role.OWN && type.in("IL") && g.dice.chance(Feature.ATOMICS, 15)) {
      String how = g.dice.pick("Add", "Add", "And", "Or", "Xor");
      text = name(store) + ".at(" + index + ").getAnd" + how + "(" + type.hole() + ")";
    } else {
      text = name(store) + (g.dice.chance(8) ? ".at(" + index + ").get()" : ".get(" + index + ")");
    }
    return g.expression(type, scope, type.unboxed(text));
  }

  private String sample(Store store) {
    List<String> place =
        store.axes().stream()
            .map(axis -> "Math.floorMod($l, 40) * 0.3f + " + axis.origin())
            .toList();
    return name(store) + ".sample(new Vec" + place.size() + "(" + join(place) + "))";
  }

  /** An index that can be written twice, and has the same value each time. */
  private List<String> withoutHoles(Store store, Scope scope) {
    return store.axes().stream()
        .map(
            axis ->
                scope.uniform
                    ? "" + g.dice.between(0, axis.size() - 1)
                    : g.dice
                        .among(Affine.ofLaunch(g.data))
                        .times(Affine.of(g.dice.pick(1, 1, 7)))
                        .modulo(axis.size())
                        .text())
        .toList();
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
    Store store =
        g.dice.among(
            g.data.stores.stream()
                .filter(s -> s.role() != Role.INPUT && s.form() != Form.LIST)
                .toList());
    return write(store, store.isOwn() ? own(store) : anywhere(store, scope), scope);
  }

  /** Changes a cell in some way that the store's role allows. */
  Code write(Store store, List<String> index, Scope scope) {
    Type type = store.type();
    if (store.isOwn() && !store.isField()) {
      String test =
          store.form() == Form.GAPPED && !g.risk(20) ? "if (" + store.has(index) + ") " : "";
      return g.statement(scope, test + g.expressions.assignment(store.get(index), type) + ";");
    }
    String operation =
        switch (store.role()) {
          case ADD -> "add";
          case MIN -> "min";
          case MAX -> "max";
          case OR -> "getAndOr";
          case AND -> "getAndAnd";
          case XOR -> "getAndXor";
          case INPUT, OWN, OWN_WHOLE -> ownOperation(store);
        };
    if (operation.equals("add") && type.in("FDPV") && !takeExactAdds(store, scope)) {
      return g.statement(scope, ";");
    }
    String value = value(store);
    if (!store.isOwn() && (!store.isField() || g.dice.chance(Feature.UPDATES, 60))) {
      return g.updates.of(store, index, value, scope);
    }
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

  /** A value with which the changes of shared cells have one result in any order. */
  private static String value(Store store) {
    Type type = store.type();
    String cast = "(" + type.name() + ") ";
    return switch (store.role()) {
      case ADD, OWN_WHOLE -> whole(type);
      // A packed value that wrapped would no longer be the least or the greatest.
      case MIN, MAX -> store.packed() ? "($I & 7)" : type.hole();
      // With more bits, every cell would soon be all ones or all zeros, and hide a lost update.
      case OR -> type.in("Z") ? "$I % 61 == 3" : cast + "(1L << $I)";
      case AND -> type.in("Z") ? "$I % 61 != 3" : cast + "~(1L << $I)";
      case XOR, INPUT, OWN -> type.hole();
    };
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
    if (!store.isField()) {
      return g.captured.own(store);
    }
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

  List<String> anywhere(Store store, Scope scope) {
    List<Axis> axes = store.axes();
    if (!store.isField() && !scope.uniform && g.dice.chance(40)) {
      if (axes.size() == 1 && axes.getFirst().size() == g.data.cells()) {
        String flat = g.captured.own(store).getFirst();
        return List.of(g.dice.pick(flat, g.data.cells() - 1 + " - " + flat));
      }
      return withoutHoles(store, scope);
    }
    if (store.isField() && g.data.covers(axes) && !scope.uniform && g.dice.chance(55)) {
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
              "Maths.within(new IVec2(Math.floorMod($l, "
                  + size
                  + "), 0), IVec2.ZERO, "
                  + size
                  + ").x()",
              "($l * 0x9e3779b1 >>> 8) % " + size,
              "($l >> 1 & " + (Integer.highestOneBit(size) - 1) + ")",
              "Math.max(0, Math.min($l, " + (size - 1) + "))");
    }
    return plus(offset, axis.origin());
  }

  static String plus(String value, int by) {
    return by == 0 ? value : by > 0 ? value + " + " + by : value + " - " + -by;
  }

  private static String join(List<String> index) {
    return String.join(", ", index);
  }
}
