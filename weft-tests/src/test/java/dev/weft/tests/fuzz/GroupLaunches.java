package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Scope.Kind;
import dev.weft.tests.fuzz.Scope.Variable;
import dev.weft.tests.fuzz.Store.Axis;
import dev.weft.tests.fuzz.Store.Form;
import dev.weft.tests.fuzz.Store.Role;
import java.util.List;

/**
 * Makes launches of groups. Either the kernel's body is a phase, whose iterations update arrays of
 * their group; or it is a group's own code, with phases among its statements. No result depends on
 * which cells share a group.
 */
final class GroupLaunches {
  private final Generator g;
  private final StringBuilder before = new StringBuilder();
  private final StringBuilder after = new StringBuilder();

  /** The cells of one group; zero if the launch has no groups. */
  private int width;

  GroupLaunches(Generator g) {
    this.g = g;
  }

  /** Decides whether the launch is one of groups, before its body is made. */
  boolean choose() {
    Dice dice = g.dice;
    // A draw depends on the group, and the range of a sparse domain has more cells than it does.
    if (!dice.has(Feature.GROUPS) || dice.has(Feature.RANDOM) || g.data.hasSparseDomain) {
      return false;
    }
    // No handler may take a fault of a phase.
    boolean handles = dice.has(Feature.CATCH) || dice.has(Feature.FINALLY);
    width = !handles && g.data.cells() <= 300 && dice.chance(75) ? 1 : dice.pick(2, 8, 19, 64, 300);
    for (int n = width > 1 ? dice.between(1, 3) : 0; n > 0; n--) {
      addBins();
    }
    return true;
  }

  /** An array of the group, which is folded into a captured one at the end. */
  private void addBins() {
    Role role = g.data.sharedRole();
    Type drawn = g.data.type(role);
    Type type = drawn.isPrimitive() ? drawn : Type.INT;
    int size = g.dice.pick(1, 2, 5, 16, 70);
    List<Axis> axes = List.of(new Axis(0, size));
    String sink = g.captured.make(type, role, axes, false).name() + "[bin]";
    String bins = g.dice.name("a");
    g.data.stores.add(new Store(bins, type, role, Form.ARRAY, axes));
    before.append("%1$s[] %2$s = new %1$s[%3$d];\n".formatted(type.name(), bins, size));
    String start =
        switch (role) {
          case MIN -> type.boxed() + (type.in("FD") ? ".POSITIVE_INFINITY" : ".MAX_VALUE");
          case MAX -> type.boxed() + (type.in("FD") ? ".NEGATIVE_INFINITY" : ".MIN_VALUE");
          case AND -> type.in("Z") ? "true" : "-1";
          default -> null;
        };
    if (start != null) {
      before.append(overBins(size, bins + "[bin] = " + start));
    }
    String fold =
        switch (role) {
          case MIN -> " = (" + type.name() + ") Math.min(" + sink + ", @)";
          case MAX -> " = (" + type.name() + ") Math.max(" + sink + ", @)";
          case AND -> " &= @";
          case OR -> " |= @";
          case XOR -> " ^= @";
          default -> " += @";
        };
    after.append(overBins(size, sink + fold.replace("@", bins + "[bin]")));
  }

  private String overBins(int size, String statement) {
    return g.dice
        .pick("group.forEach(%d, bin -> %s);\n", "for (int bin = 0; bin < %d; bin++) %s;\n")
        .formatted(size, statement);
  }

  /** The source up to the body, in which the indices and {@code seed} are declared. */
  String head() {
    String cells = "int cells = Arrays.stream(domain.shape()).reduce(1, (x, y) -> x * y);\n";
    if (width == 1) {
      return cells
          + "device.forEachGroup(cells, group -> {\nlong seed = 0;\n"
          + indices("group.index()");
    }
    return cells
        + """
          device.forEachGroup(Math.ceilDiv(cells, %1$d), group -> {
          int first = %1$d * group.index();
          int members = Math.min(%1$d, cells - first);
          long[] seeds = new long[%1$d];
          %2$sgroup.forEach(members, member -> {
          %3$sseeds[members - 1 - member] = 31L * i + %4$s;
          });
          group.forEach(members, member -> {
          %5$slong seed = seeds[member];
          """
            .formatted(
                width,
                before,
                indices("(first + members - 1 - member)"),
                g.data.indices().getLast(),
                indices("(first + member)"));
  }

  String tail() {
    return (width == 1 ? "" : "});\n" + after) + "});\nreturn null;";
  }

  private String indices(String number) {
    var text = new StringBuilder();
    for (int axis = g.data.rank - 1; axis >= 0; axis--) {
      String size = "domain.size(" + axis + ")";
      text.append(
          "int %s = domain.origin(%d) + %s;\n"
              .formatted(
                  g.data.indices().get(axis), axis, number + (axis == 0 ? "" : " % " + size)));
      number += " / " + size;
    }
    return text.toString();
  }

  boolean mayAddPhases(Scope scope) {
    return width == 1 && scope.hash != null && !scope.called && scope.trips <= 8;
  }

  /** Phases that fill an array, reduce it in some way, and leave the result in the hash. */
  Code phases(Scope scope) {
    Dice dice = g.dice;
    int length = dice.pick(1, 3, 8, 13, 33, 70);
    Type type = g.type("IIILFDZBSCPV");
    String t = dice.name("t");
    // What is uniform has no effects and reads no cell that the group changes.
    Scope inner = scope.captured().onlyUniform();
    inner.variables.replaceAll(
        v -> v.type().isPrimitive() ? new Variable(v.name(), v.type(), Kind.UNIFORM) : v);
    inner.variables.add(new Variable(t, Type.INT, Kind.UNIFORM));
    Code value = g.withoutRisks(() -> g.expressions.of(type, inner));
    String bits = "(long) " + type.bits().formatted("~a[~n - 1 - @]");
    String reduce =
        dice.pick(
            "group.forEach(~n, @ -> ~b[0] += " + bits + " * @);",
            "group.forEach(~n, @ -> ~b[(int) (" + bits + " & 63) % #] ^= 1L << @);",
            "group.forEach(~n, @ -> { long ~v = "
                + bits
                + "; if (~v > ~b[@ / 4]) ~b[@ / 4] = ~v; });",
            "group.forEach(~n, @ -> group.forEach(3, ~u -> ~b[@] = ~b[@] * 5 + ~u + "
                + bits
                + "));",
            """
            group.forEach(~n, @ -> ~b[@] = %s);
            for (int ~m = ~n; ~m > 1; ~m = (~m + 1) / 2) {
            int ~h = (~m + 1) / 2;
            group.forEach(~m / 2, @ -> ~b[@] = 3 * ~b[@] + ~b[@ + ~h]);
            }\
            """
                .formatted(bits));
    String text =
        """
        {
        int ~n = %s;
        %s[] ~a = new %2$s[#];
        long[] ~b = new long[#];
        group.forEach(~n, @ -> ~a[@] = $_);
        %s
        %s
        }\
        """
            .formatted(
                dice.pick("#", "# - 1", "Math.floorMod($I, # + 3) - 2", "Math.min($u, #)"),
                type.name(),
                reduce,
                scope.fold("~b[0] + ~b[Math.floorMod($I, #)]"));
    return g.statement(
        scope, text.replace("#", "" + length).replace("@", t).replace("~", dice.name("e")), value);
  }
}
