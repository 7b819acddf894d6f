package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Store.Axis;
import dev.weft.tests.fuzz.Store.Form;
import dev.weft.tests.fuzz.Store.Role;
import java.util.ArrayList;
import java.util.List;

/** Makes the arrays and lists that a kernel captures, and statements on whole rows of them. */
final class CapturedArrays {
  private final Generator g;

  CapturedArrays(Generator g) {
    this.g = g;
  }

  /** Adds some to the program's stores. */
  void addStores() {
    Dice dice = g.dice;
    for (int n = dice.has(Feature.CAPTURED_ARRAYS) ? dice.between(1, 4) : 0; n > 0; n--) {
      Role role =
          dice.chance(Feature.UPDATES, 40)
              ? g.data.sharedRole()
              : dice.chance(55) ? Role.OWN : Role.INPUT;
      boolean anything = role == Role.OWN || role == Role.INPUT;
      Type type =
          anything
              ? g.data.type("IIILFFDZBSCPPEHHNVQ")
              : dice.chance(Feature.NARROW_TYPES, 15) ? Type.CHAR : g.data.type(role);
      List<Axis> axes = role == Role.OWN || dice.chance(35) ? covering() : table();
      Store array = make(type, role, axes, axes.size() == 2 && dice.chance(30));
      g.data.stores.add(array);
      while (dice.chance(Feature.VIEWS, 40)) {
        g.data.stores.add(alias(array));
      }
    }
    for (int n = dice.has(Feature.CAPTURED_LISTS) ? dice.between(0, 2) : 0; n > 0; n--) {
      g.data.stores.add(list());
    }
  }

  /** Axes with an element, or a row, for each iteration; see {@link #own}. */
  private List<Axis> covering() {
    int cells = g.data.cells();
    if (!g.dice.chance(Feature.ARRAYS_OF_ARRAYS, 70)) {
      return List.of(new Axis(0, cells));
    }
    int width = g.dice.pick(2, 3, 8, 17);
    if (g.data.rank > 1 && g.dice.chance(60)) {
      return g.data.box.stream().map(axis -> new Axis(0, axis.size())).toList();
    }
    return g.dice.chance(50) && cells < 1100
        ? List.of(new Axis(0, cells), new Axis(0, g.dice.between(1, 4)))
        : List.of(new Axis(0, Math.ceilDiv(cells, width)), new Axis(0, width));
  }

  private List<Axis> table() {
    List<Axis> axes = new ArrayList<>();
    for (int n = g.dice.has(Feature.ARRAYS_OF_ARRAYS) ? g.dice.pick(1, 2, 2, 3) : 1; n > 0; n--) {
      axes.add(new Axis(0, g.dice.pick(1, 2, 3, 5, 8, 16)));
    }
    return axes;
  }

  private boolean hasOwnRows(Store array) {
    return array.axes().size() == 2 && array.axes().getFirst().size() == g.data.cells();
  }

  /** The index of an element that no other iteration has. It has no holes. */
  List<String> own(Store array) {
    List<Affine> index = Affine.ofLaunch(g.data);
    String flat = Affine.flat(index).text();
    List<Axis> axes = array.axes();
    int width = axes.getLast().size();
    if (axes.size() == 1) {
      return List.of(flat);
    } else if (hasOwnRows(array)) {
      return List.of(flat, g.dice.pick("0", "" + (width - 1), flat + " % " + width));
    }
    return axes.size() == index.size()
            && Data.cells(axes) == g.data.cells()
            && width == index.getLast().span()
        ? index.stream().map(Affine::text).toList()
        : List.of(flat + " / " + width, flat + " % " + width);
  }

  /**
   * An array with at least these lengths, which is not among the stores. Its rows may be longer,
   * and be followed by null ones. Unless iterations own its elements, some may be the same array.
   */
  Store make(Type type, Role role, List<Axis> axes, boolean gapped) {
    Dice dice = g.dice;
    Store array = new Store(dice.name("a"), type, role, gapped ? Form.GAPPED : Form.ARRAY, axes);
    boolean ragged = axes.size() > 1 && dice.chance(50);
    StringBuilder fill =
        new StringBuilder("{\nRandom r = new Random(" + dice.between(0, 999) + ");\n");
    String at = array.name();
    for (int a = 0; a < axes.size(); a++) {
      boolean last = a == axes.size() - 1;
      String n = "n" + (char) ('A' + a);
      String end = last ? at + ".length" : "" + axes.get(a).size();
      fill.append("for (int %1$s = 0; %1$s < %2$s; %1$s++) {\n".formatted(n, end));
      String element = at + "[" + n + "]";
      if (last) {
        fill.append(element + " = " + g.data.value(type, role) + ";\n");
        break;
      }
      if (gapped) {
        fill.append("if (r.nextInt(4) == 0) continue;\n");
      }
      if (!array.isOwn() && dice.chance(Feature.VIEWS, 50)) {
        fill.append(
            "if (%1$s > 0 && r.nextInt(3) == 0) { %2$s = %3$s[r.nextInt(%1$s)]; continue; }\n"
                .formatted(n, element, at));
      }
      int size = axes.get(a + 1).size();
      String length =
          gapped ? "r.nextInt(" + (size + 3) + ")" : size + (ragged ? " + r.nextInt(4)" : "");
      fill.append(element + " = " + created(type, length, axes.size() - a - 1) + ";\n");
      at = element;
    }
    fill.repeat("}\n", axes.size() + 1);
    g.data.declare(
        array.name(),
        array.declaredType(),
        created(type, "" + (axes.getFirst().size() + (ragged ? 1 : 0)), axes.size()),
        "state.put(\"%1$s\", %1$s);\n%2$s".formatted(array.name(), fill));
    return array;
  }

  private static String created(Type type, String length, int levels) {
    return "new " + type.name() + "[" + length + "]" + "[]".repeat(levels - 1);
  }

  /** The array by another name, another array of the same rows, one of its rows, or a list view. */
  private Store alias(Store array) {
    Store alias = array.named(g.dice.name("a"));
    List<Axis> axes = array.axes();
    String source = array.name();
    if (axes.size() > 1 && array.form() == Form.ARRAY && !array.isOwn() && g.dice.chance(50)) {
      source += "[" + g.dice.between(0, axes.getFirst().size() - 1) + "]";
      alias =
          new Store(
              alias.name(), array.type(), array.role(), Form.ARRAY, axes.subList(1, axes.size()));
    } else if (axes.size() > 1 && g.dice.chance(60)) {
      source += ".clone()";
    } else if (axes.size() == 1
        && !array.type().isPrimitive()
        && (array.role() == Role.INPUT || (array.isOwn() && g.dice.has(Feature.LIST_VIEWS)))) {
      source = "Arrays.asList(" + source + ")";
      alias = new Store(alias.name(), array.type(), array.role(), Form.LIST, axes);
    }
    g.data.declare(alias.name(), alias.declaredType(), source, "");
    return alias;
  }

  private Store list() {
    Type type = g.data.type("IILFDZCPEHV");
    int size = g.dice.pick(1, 2, 3, 9, 30);
    Store list =
        new Store(g.dice.name("a"), type, Role.INPUT, Form.LIST, List.of(new Axis(0, size)));
    String values =
        "listOf(%d, %d, r -> (%s) (%s))"
            .formatted(g.dice.between(0, 999), size, type.name(), g.data.value(type, Role.INPUT));
    String source =
        g.dice.pick("@", "List.copyOf(@)", "Arrays.asList(@.toArray(new " + type.boxed() + "[0]))");
    g.data.declare(list.name(), list.declaredType(), source.replace("@", values), "");
    return list;
  }

  /** The arrays of arrays and the lists whose rows an iteration may read whole, and are short. */
  private List<Store> withRows() {
    return g.data.stores.stream()
        .filter(s -> !s.isField() && s.axes().getLast().size() <= 30)
        .filter(s -> s.role() == Role.INPUT || (s.role() == Role.OWN && hasOwnRows(s)))
        .toList();
  }

  boolean hasRows(Scope scope) {
    return scope.hash != null && scope.trips <= 8 && !withRows().isEmpty();
  }

  /** Walks, measures, searches or, if it is the iteration's own, rewrites a row. */
  Code row(Scope scope) {
    Store store = g.dice.among(withRows());
    Type type = store.type();
    List<String> index = store.isOwn() ? own(store) : g.accesses.anywhere(store, scope);
    StringBuilder row = new StringBuilder(store.name());
    index.subList(0, index.size() - 1).forEach(at -> row.append('[').append(at).append(']'));
    String fold = scope.fold("%s");
    List<String> uses = new ArrayList<>();
    uses.add("for (" + type.name() + " ~ : @) " + fold.formatted(type.bits().formatted("~")));
    if (store.form() == Form.LIST) {
      uses.add(fold.formatted("@.size() + (@.isEmpty() ? 1 : 0)"));
      uses.add(fold.formatted(type.bits().formatted(g.dice.pick("@.getFirst()", "@.getLast()"))));
      uses.add(fold.formatted("@.indexOf(@.get(Math.floorMod($I, @.size())))"));
      uses.add(fold.formatted("(@.contains(" + type.hole() + ") ? 1 : 0)"));
    } else {
      uses.add(fold.formatted("@.length"));
      uses.add(fold.formatted(type.isPrimitive() ? "Arrays.hashCode(@)" : "@.length"));
    }
    if (store.isOwn()) {
      uses.add("Arrays.fill(@, " + type.hole() + ");");
      uses.add("for (int ~ = 1; ~ < @.length; ~++) @[~ - 1] = @[~];");
      uses.add("if (@.length > 1) System.arraycopy(@, 0, @, 1, @.length - 1);");
    }
    String declared = store.form() == Form.LIST ? store.declaredType() : type.name() + "[]";
    String test = store.form() == Form.GAPPED && !g.risk(20) ? "if (@ != null) " : "";
    return g.statement(
        scope,
        ("{\n" + declared + " @ = " + row + ";\n" + test + g.dice.among(uses) + "\n}")
            .replace("@", g.dice.name("row"))
            .replace("~", g.dice.name("e")));
  }
}
