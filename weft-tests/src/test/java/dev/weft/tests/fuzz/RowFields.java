package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Layouts.Layout;

/**
 * Makes and uses a field of records that hold {@code @Length} arrays, a cell for each iteration.
 */
final class RowFields {
  private static final Type STRIP =
      new Type('R', "Strip", "Strip", Feature.ROW_FIELDS, "Strip.of(1)", "%s.bits()", null, 0);

  private final Generator g;
  private String field;

  RowFields(Generator g) {
    this.g = g;
  }

  boolean fit(Scope scope) {
    return g.dice.has(Feature.ROW_FIELDS) && scope.hash != null && scope.trips <= 8;
  }

  private void declare() {
    field = g.dice.name("f");
    Layout layout = Layouts.covering(g.data.box, g.dice);
    g.data.declare(
        field,
        "Field<Strip>",
        layout.field(STRIP, layout.node()),
        """
        state.put("%1$s", (Supplier<List<?>>) () -> %1$s.toList().stream().map(Strip::bits).toList());
        sow(%1$s, 3, %2$d, r -> Strip.of(r.nextInt()));\
        """
            .formatted(field, layout.sparse() ? 4 : 0));
  }

  Code statement(Scope scope) {
    if (field == null) {
      declare();
    }
    String text =
        g.dice.pick(
            scope.fold("@.get(&).bits()"),
            scope.fold("@.get(&).marks()[Math.floorMod($I, 11)]"),
            "Strip ~s = @.get(&); ~s.weights()[Math.floorMod($I, 3)] += $I; @.set(&, ~s);",
            // What was read is a copy, which the cell does not follow.
            "Strip ~s = @.get(&); ~s.marks()[$I & 7]++; "
                + scope.fold("~s.bits() - @.get(&).bits()"),
            "Strip ~s = Strip.of($I); @.set(&, ~s); ~s.weights()[1] = 9;",
            "Strip ~s = @.get(&); for (int ~n = $I & 3; ~n > 0; ~n--) ~s = ~s.turned(); @.set(&, ~s);",
            "@.member(Strip::tag).add(&, $I);",
            g.risk(40)
                ? "@.set(&, new Strip(1, new float[3], new short[($l & 15) == 3 ? 10 : 11]));"
                : "@.set(&, new Strip($I, new float[] {$I, 2, $l}, new short[11]));");
    return g.statement(
        scope,
        ("{\n" + text + "\n}")
            .replace("(&", "(" + String.join(", ", g.data.indices()))
            .replace("@", field)
            .replace("~", g.dice.name("e")));
  }
}
