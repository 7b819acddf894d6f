package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Scope.Variable;
import dev.weft.tests.fuzz.Store.Axis;
import dev.weft.tests.fuzz.Store.Form;
import dev.weft.tests.fuzz.Store.Role;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Makes the accesses of {@link Nests}. The index comes first, and then a field or an array that it
 * just fits, so that any mistake in the compiler's bounds shows.
 */
final class Operands {
  private static final int MOST_CELLS = 4000;

  /**
   * A store of which each iteration owns some slots.
   *
   * @param index has {@code @} where the slot goes
   */
  private record Owned(Store store, int slots, List<String> index) {}

  private final Generator g;
  private final List<Store> inputs = new ArrayList<>();
  private final List<Owned> outputs = new ArrayList<>();

  Operands(Generator g) {
    this.g = g;
  }

  /** A captured int, which is {@code most} in the first round. */
  Affine captured(int most) {
    int later = g.dice.pick(most, most - 1, most / 2, 1, 0);
    return new Affine(g.capture(Type.INT, "round == 0 ? " + most + " : " + later), later, most);
  }

  /** The size of a new input, as the kernel asks for it. */
  Affine length(int size) {
    Store store = make(Role.INPUT, List.of(new Axis(0, size)));
    inputs.add(store);
    int real = store.axes().getFirst().size();
    var length = new Affine(store.name() + (store.isField() ? ".size(0)" : ".length"), real, real);
    return real == size ? length : length.atMost(size);
  }

  /** Where an iteration's entries start and end, as in a compressed sparse matrix. */
  List<Affine> compressedRow(int most) {
    String name = g.dice.name("a");
    int rows = g.data.cells();
    g.data.declare(name, "int[]", "rowStarts(%d, %d)".formatted(rows, most), "");
    Affine row = Affine.flat(Affine.ofLaunch(g.data));
    return List.of(
        new Affine(name + "[" + row.text() + "]", 0, rows * most),
        new Affine(name + "[" + row.plus(1).text() + "]", 0, rows * most));
  }

  /** An index that depends on counters and on the launch's indices, the innermost most often. */
  Affine index(List<Affine> counters) {
    Dice dice = g.dice;
    Affine x = variable(counters);
    Affine y = variable(counters);
    int c = dice.pick(2, 2, 3, 4, 5, 8);
    return switch (dice.between(0, 19)) {
      case 0, 1 -> x.plus(y);
      case 2 -> x.minus(y);
      case 3 -> x.times(Affine.of(dice.pick(c, c, -1, -c)));
      case 4, 5 ->
          (long) x.span() * y.span() > MOST_CELLS ? x : x.times(Affine.of(y.span())).plus(y);
      case 6 -> (long) x.span() * y.span() > MOST_CELLS ? x : x.times(captured(y.span())).plus(y);
      case 7 ->
          dice.among(List.of(x.over(c), x.over(16), x.shifted(c % 3 + 1), x.minus(y).floorOver(c)));
      case 8 -> dice.among(List.of(x.modulo(c), x.plus(y).over(c).times(Affine.of(c))));
      case 9 -> x.plus(captured(c));
      case 10, 11 -> dice.among(Affine.ofLaunch(g.data)).plus(offset(x));
      default -> x;
    };
  }

  private Affine variable(List<Affine> counters) {
    if (!counters.isEmpty() && g.dice.chance(60)) {
      return g.dice.chance(55) ? counters.getLast() : g.dice.among(counters);
    }
    return g.dice.among(Affine.ofLaunch(g.data));
  }

  /** An entry of a stencil's table, which is a constant or is captured. */
  private Affine offset(Affine counter) {
    String at = inside(counter, new Axis(0, 9)).text();
    String entry = g.dice.pick("STEPS[@]", "steps[@]", "STAR[@][1]", "star[@][0]", "moves[@].y()");
    return new Affine(entry.replace("@", at), -2, 2);
  }

  /** Moves an index into an axis, and wraps, clamps or divides it if it is too wide. */
  private Affine inside(Affine index, Axis axis) {
    int size = axis.size();
    Affine x = index;
    if (x.span() > size) {
      Affine natural = x.plus(-x.low());
      x =
          g.dice.among(
              List.of(
                  x.modulo(size),
                  natural.atMost(size - 1),
                  natural.over(Math.ceilDiv(x.span(), size))));
    }
    int slack = size - x.span();
    return x.plus(axis.origin() - x.low() + g.dice.pick(0, slack, g.dice.between(0, slack)));
  }

  private List<Affine> indices(List<Affine> counters) {
    List<Affine> index = new ArrayList<>();
    for (int n = g.dice.pick(1, 1, 2, 2, 2, 3); n > 0; n--) {
      index.add(index(counters));
    }
    return index;
  }

  private Store around(Role role, List<Affine> index) {
    List<Axis> axes = new ArrayList<>();
    for (Affine x : index) {
      int size =
          Math.min(x.span() + g.dice.pick(0, 0, 1, 2), Math.max(2, MOST_CELLS / Data.cells(axes)));
      axes.add(new Axis(g.dice.chance(Feature.ORIGINS, 50) ? x.low() : 0, size));
    }
    return make(role, axes);
  }

  private Store make(Role role, List<Axis> axes) {
    boolean plain = role == Role.INPUT || role == Role.OWN;
    Type type = plain ? g.data.type("IIIFFFFDLBSPV") : g.data.type(role);
    boolean array =
        (plain || g.dice.has(Feature.UPDATES))
            && axes.stream().allMatch(axis -> axis.origin() == 0)
            && (axes.size() == 1 || g.dice.has(Feature.ARRAYS_OF_ARRAYS))
            && g.dice.chance(Feature.CAPTURED_ARRAYS, 50);
    return array ? g.captured.make(type, role, axes, false) : g.data.field(type, role, axes);
  }

  private List<String> inside(List<Affine> index, Store store) {
    List<String> texts = new ArrayList<>();
    for (Affine x : index) {
      Affine at = inside(x, store.axes().get(texts.size()));
      texts.add((g.risk(6) ? at.plus(g.dice.pick(-1, 1)) : at).text());
    }
    return texts;
  }

  /** A number from an input, or from one of the iteration's own slots. */
  Code read(Type type, Scope scope, List<Affine> counters) {
    Dice dice = g.dice;
    String text;
    if (dice.chance(8)) {
      text = index(counters).text();
    } else if (!outputs.isEmpty() && dice.chance(20)) {
      Owned owned = dice.among(outputs);
      text = number(owned.store(), slot(owned, counters));
    } else {
      List<Affine> index = indices(counters);
      List<Store> alike = inputs.stream().filter(s -> s.axes().size() == index.size()).toList();
      if (alike.isEmpty() || (inputs.size() < 6 && dice.chance(55))) {
        inputs.add(around(Role.INPUT, index));
        alike = List.of(inputs.getLast());
      }
      Store store = dice.among(alike);
      text = dice.chance(20) ? guarded(store, index) : number(store, inside(index, store));
    }
    return g.expression(type, scope, "((" + type.name() + ") " + text + ")");
  }

  /** A read that would reach over the edge but for its test. */
  private String guarded(Store store, List<Affine> index) {
    List<String> texts = new ArrayList<>();
    List<String> tests = new ArrayList<>();
    for (Affine x : index) {
      int a = texts.size();
      Axis axis = store.axes().get(a);
      String at = inside(x, axis).plus(g.dice.pick(-2, -1, 0, 1, 3)).text();
      String size =
          store.isField()
              ? store.name() + ".size(" + a + ")"
              : store.name() + (a == 0 ? "" : "[" + String.join("][", texts) + "]") + ".length";
      // Past the rows that an array is sure to have, there may be null ones.
      boolean asks = (store.isField() || a == index.size() - 1) && g.dice.chance(60);
      tests.add(at + " >= " + axis.origin());
      tests.add(at + " < " + Accesses.plus(asks ? size : "" + axis.size(), axis.origin()));
      texts.add(at);
    }
    if (store.isField() && store.type().isPrimitive() && g.dice.chance(30)) {
      return store.type().unboxed(store.name() + ".getClamped(" + String.join(", ", texts) + ")");
    }
    return "(" + String.join(" && ", tests) + " ? " + number(store, texts) + " : 1)";
  }

  private String number(Store store, List<String> index) {
    Type type = store.type();
    return store.get(index)
        + (type.in("P")
            ? g.dice.pick(".a()", ".b()")
            : type.in("V") ? g.dice.pick(".x()", ".z()") : "");
  }

  private Owned owned(List<Affine> counters) {
    Dice dice = g.dice;
    if (outputs.size() >= 3 || (!outputs.isEmpty() && dice.chance(50))) {
      return dice.among(outputs);
    }
    int wanted =
        counters.isEmpty() ? dice.pick(1, 2) : dice.among(counters).span() + dice.pick(0, 1);
    int slots = Math.clamp(2 * MOST_CELLS / g.data.cells(), 1, wanted);
    List<Affine> index = new ArrayList<>(Affine.ofLaunch(g.data));
    if (dice.chance(30)) {
      Collections.reverse(index);
    }
    if (dice.chance(15)) {
      index.set(0, Affine.of(index.getFirst().high()).minus(index.getFirst()));
    }
    index.add(dice.pick(index.size(), index.size(), 0), new Affine("@", 0, slots - 1));
    while (index.size() > 1 && (index.size() > 3 || dice.chance(35))) {
      int at = dice.between(0, index.size() - 2);
      index.set(at, Affine.flat(List.of(index.get(at), index.remove(at + 1))));
    }
    Store store = make(Role.OWN, index.stream().map(x -> new Axis(0, x.span())).toList());
    outputs.add(new Owned(store, slots, index.stream().map(Affine::text).toList()));
    return outputs.getLast();
  }

  private List<String> slot(Owned owned, List<Affine> counters) {
    Affine x =
        counters.isEmpty()
            ? Affine.of(0)
            : g.dice.chance(80) ? g.dice.among(counters) : index(counters);
    String slot = inside(x, new Axis(0, owned.slots())).text();
    return owned.index().stream().map(text -> text.replace("@", slot)).toList();
  }

  /** Stores a sum in one of the iteration's own slots, or folds it into the hash. */
  Code keep(Scope scope, List<Affine> counters, Variable sum) {
    return scope.hash != null && g.dice.chance(35)
        ? g.statement(scope, scope.fold(sum.type().bits().formatted(sum.name())))
        : writeOwn(scope, counters, Code.leaf(sum.type(), sum.name()));
  }

  Code writeOwn(Scope scope, List<Affine> counters) {
    return writeOwn(scope, counters, read(g.type("IFF"), scope, counters));
  }

  private Code writeOwn(Scope scope, List<Affine> counters, Code number) {
    Owned owned = owned(counters);
    Store store = owned.store();
    Type type = store.type();
    List<String> index = slot(owned, counters);
    String old = store.get(g.dice.chance(70) ? index : slot(owned, counters));
    boolean adds = g.dice.chance(50);
    String value =
        switch (type.code()) {
          case 'P' -> (adds ? old + ".plus" : "") + "(new Pair((int) $_, 2))";
          case 'V' -> (adds ? old + ".add" : "") + "(new Vec3(1, 2, (float) $_))";
          default -> "(" + type.name() + ") (" + (adds ? old + " + " : "") + "$_)";
        };
    boolean byAdd = store.form() != Form.ARRAY && type.in("IL") && !adds && g.dice.chance(50);
    String text = store.set(index, value);
    return g.statement(
        scope, (byAdd ? text.replaceFirst("\\.set\\(", ".add(") : text) + ";", number);
  }

  Code writeShared(Scope scope, List<Affine> counters) {
    List<Affine> index = indices(counters);
    Store store = around(g.data.sharedRole(), index);
    List<Code> parts = new ArrayList<>();
    for (int n = g.dice.pick(1, 1, 2); n > 0; n--) {
      parts.add(g.accesses.write(store, inside(index, store), scope.shallow()));
    }
    return new Code.Block(parts);
  }
}
