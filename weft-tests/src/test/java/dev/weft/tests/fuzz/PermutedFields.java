package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Store.Axis;
import dev.weft.tests.fuzz.Store.Form;
import dev.weft.tests.fuzz.Store.Role;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes and changes a field in which each iteration finds its own cell through a permutation that
 * is data. There is no race, but no compiler can tell, and on {@code mpi} the cell's home is often
 * another process. So changes that do not commute must arrive there, and in order.
 */
final class PermutedFields {
  /** A prime above any size, so that its multiples reach each row once. */
  private static final long STRIDE = 1_000_003;

  private final Generator g;
  private Store store;
  private String rows;

  PermutedFields(Generator g) {
    this.g = g;
  }

  boolean fit(Scope scope) {
    return g.dice.has(Feature.PERMUTED_FIELDS) && scope.hash != null;
  }

  private void declare() {
    store = g.data.field(g.type("IIILFD"), Role.OWN, g.data.box);
    rows = g.dice.name("rows");
    Axis axis = g.data.box.getFirst();
    g.data.declare(
        rows,
        "Field<Integer>",
        "device.field(Integer.class, %d).withOrigin(%d)".formatted(axis.size(), axis.origin()),
        "for (int n = 0; n < %2$d; n++) %1$s.set(%3$d + n, %3$d + (int) ((n * %4$dL + %5$d) %% %2$d));"
            .formatted(rows, axis.size(), axis.origin(), STRIDE, g.dice.between(0, 999)));
  }

  /** Some changes to the cell, and then a minimum or a maximum. */
  Code statement(Scope scope) {
    if (store == null) {
      declare();
    }
    List<String> index = new ArrayList<>(g.data.indices());
    String row = g.dice.name("at");
    var text =
        new StringBuilder("{\nint %s = %s.get(%s);\n".formatted(row, rows, index.getFirst()));
    index.set(0, row);
    for (int n = g.dice.pick(1, 1, 2); n > 0; n--) {
      text.append(change(index)).append(";\n");
    }
    String hole = store.type().hole();
    String extreme = g.dice.pick("min", "max");
    text.append(
        g.dice.chance(70)
            ? "%s.at(%s).%s(%s)".formatted(store.name(), String.join(", ", index), extreme, hole)
            : store.set(index, "Math.%s(%s, %s)".formatted(extreme, store.get(index), hole)));
    return g.statement(scope, text + ";\n}");
  }

  private String change(List<String> index) {
    String at = String.join(", ", index);
    if (store.form() == Form.BITMASKED && g.dice.chance(Feature.ACTIVITY, 30)) {
      return store.name() + ".parent().deactivate(" + at + ")";
    }
    // Adds of floats may be reassociated, so theirs would have no one result.
    return store.type().in("IL") && g.dice.chance(50)
        ? store.name() + ".add(" + at + ", " + store.type().hole() + ")"
        : store.set(index, store.type().hole());
  }
}
