package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Layouts.Layout;
import dev.weft.tests.fuzz.Store.Axis;
import dev.weft.tests.fuzz.Store.Role;
import java.util.ArrayList;
import java.util.List;

/** Makes fields that grow: each iteration's own list, and bags that all of them add to. */
final class ListFields {
  /** The most that one iteration's list holds: its third segment is partly used. */
  private static final int LONGEST = 55;

  private final Generator g;
  private String own;
  private Type ownType;

  ListFields(Generator g) {
    this.g = g;
  }

  boolean fit(Scope scope) {
    return g.dice.has(Feature.LIST_FIELDS) && !scope.called && scope.trips * g.data.cells() < 5000;
  }

  Code statement(Scope scope) {
    return g.dice.chance(60) && scope.trips <= 8 ? onOwnList(scope) : intoBag(scope);
  }

  private void declareOwn() {
    ownType = g.type("IILFDBPV");
    own = g.dice.name("f");
    List<Axis> axes = new ArrayList<>(g.data.box);
    String top =
        "device.root().%s(Axes.first(%d), %s)"
            .formatted(kind(), g.data.rank, Layouts.list(axes.stream().mapToInt(Axis::size)));
    axes.add(new Axis(0, LONGEST));
    String node = top + ".dynamic(Axes.of(" + g.data.rank + "), " + LONGEST + ")";
    g.data.declare(
        own,
        "Field<" + ownType.boxed() + ">",
        new Layout(node, axes, true, false).field(ownType, node),
        """
        state.put("%1$s", (Supplier<List<?>>) () -> List.of(%1$s.activeIndices(), %1$s.activeValues()));
        sowLists(%1$s, r -> %2$s);\
        """
            .formatted(own, g.data.value(ownType, Role.OWN)));
  }

  private String kind() {
    return g.dice.has(Feature.SPARSE)
        ? g.dice.pick("dense", "pointer", "bitmasked", "hash")
        : "dense";
  }

  private Code onOwnList(Scope scope) {
    if (own == null) {
      declareOwn();
    }
    String fold = scope.hash == null ? "var ~ = %s;" : scope.fold("%s");
    String value = ownType.bits().formatted(ownType.unboxed("@.get(&, ~n)"));
    String text =
        g.dice.pick(
            "if (@.length(&) < " + LONGEST + ") " + "{ " + fold.formatted("@.append(&, ~v)") + " }",
            "for (int ~n = $I & 31; ~n > 0 && @.length(&) < "
                + LONGEST
                + "; ~n--) @.append(&, ~v);",
            "for (int ~n = 0; ~n < @.length(&); ~n++) { " + fold.formatted(value) + " }",
            "int ~n = Math.floorMod($I, " + LONGEST + "); " + fold.formatted(value),
            "@.set(&, $I & 31, ~v);",
            "if ($Z) @.clearList(&);",
            "@.truncate("
                + g.dice.pick("Index.of(&)", g.data.rank == 1 ? "i" : "Index.of(&)")
                + ", $I & 63);",
            g.risk(40)
                ? "for (int ~n = $l & 63; ~n > 0; ~n--) @.append(&, ~v);"
                : fold.formatted("@.length(&)"));
    return g.statement(
        scope,
        ("{\n" + ownType.name() + " ~v = " + ownType.hole() + ";\n" + text + "\n}")
            .replace("(&", "(" + String.join(", ", g.data.indices()))
            .replace("@", own)
            .replace("~", g.dice.name("e")));
  }

  /** Output to one shared list or counter, which threads may queue if it ends an iteration. */
  Code emission(Scope scope) {
    String bag = g.dice.name("f");
    int room = 3 * Program.ROUNDS * g.data.cells();
    String sorted =
        "state.put(\"%1$s\", (Supplier<List<?>>) () -> sortedRows(%1$s));".formatted(bag);
    String head = g.dice.pick("if ($Z) ", "", "for (int ~ = $I & 3; ~ > 0; ~--) ");
    String output;
    if (g.dice.chance(35)) {
      String counter = g.dice.name("f");
      g.data.declare(counter, "Field<Integer>", "device.field(Integer.class)", "");
      g.data.declare(bag, "Field<Long>", "device.field(Long.class, 1, " + room + ")", sorted);
      output = bag + ".set(0, " + counter + ".at().getAndAdd(1), ~v);";
    } else {
      String node = "device.root().%s(Axes.I, 2).dynamic(Axes.J, %d)".formatted(kind(), room);
      g.data.declare(bag, "Field<Long>", node + ".place(Long.class)", sorted);
      output = bag + ".append(" + g.dice.pick("1", "$u & 1") + ", ~v);";
    }
    return g.statement(
        scope,
        (head + "{\nlong ~v = hash + $I;\n" + output + "\n}").replace("~", g.dice.name("e")));
  }

  /** Slots go to iterations in any order, so a bag's values are compared sorted. */
  private Code intoBag(Scope scope) {
    String bag = g.dice.name("f");
    int room = 2 * Program.ROUNDS * (scope.trips + 1) * g.data.cells();
    int bags = g.dice.pick(1, 2, 7);
    String top = "device.root()." + kind() + "(Axes.I, " + bags + ")";
    boolean counted = g.dice.chance(35);
    String leaf =
        counted
            ? ".pointer(Axes.J, " + (room / 8 + 1) + ").bitmasked(Axes.J, 8)"
            : ".dynamic(Axes.J, " + room + ")";
    g.data.declare(
        bag,
        "Field<Long>",
        top + leaf + ".place(Long.class)",
        "state.put(\"%1$s\", (Supplier<List<?>>) () -> sortedRows(%1$s));".formatted(bag));
    String which = "Math.floorMod(" + g.dice.pick("$l", "$l / 8", "$I") + ", " + bags + ")";
    if (!counted) {
      return g.statement(scope, "if ($Z) " + bag + ".append(" + which + ", (long) $I);");
    }
    String counter = g.dice.name("f");
    g.data.declare(counter, "Field<Integer>", "device.field(Integer.class, " + bags + ")", "");
    return g.statement(
        scope,
        "if ($Z) {\nint %1$s = %2$s;\nlong %1$sv = $I;\n%3$s.set(%1$s, %4$s.at(%1$s).getAndAdd(1), %1$sv);\n}"
            .formatted(g.dice.name("e"), which, bag, counter));
  }
}
