package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Layouts.Layout;
import dev.weft.tests.fuzz.Program.Step;
import dev.weft.tests.fuzz.Store.Axis;
import dev.weft.tests.fuzz.Store.Form;
import dev.weft.tests.fuzz.Store.Role;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A program's domain and fields, and the source that makes and fills them. */
final class Data {
  final List<Step> setup = new ArrayList<>();
  final List<Store> stores = new ArrayList<>();
  final int rank;

  /** The indices that the loop may visit. */
  final List<Axis> box;

  /** The source of the domain. */
  final String domain;

  final boolean hasSparseDomain;

  /** The field that each iteration leaves its hash in. */
  final String result = "result";

  /** The types of all that the setup declares, some of which are not among the stores. */
  final Map<String, String> declared = new LinkedHashMap<>();

  private final Dice dice;
  private final int edges;

  Data(Dice dice, int edges) {
    this.dice = dice;
    this.edges = edges;
    rank = dice.pick(1, 1, 1, 2, 2, 3);
    List<Axis> wanted = new ArrayList<>();
    for (int axis = 0; axis < rank; axis++) {
      wanted.add(new Axis(origin(), size(axis == rank - 1)));
    }
    // A launch that faults is run again an iteration at a time, which is too slow for a long one.
    if (dice.has(Feature.LONG_LAUNCHES) && !dice.has(Feature.FAULTS)) {
      int axis = dice.pick(0, rank - 1);
      int times = Math.ceilDiv(dice.pick(4200, 4200, 9000), cells(wanted));
      wanted.set(
          axis,
          new Axis(Math.min(wanted.get(axis).origin(), 1000), times * wanted.get(axis).size()));
    }
    if (dice.chance(45)) {
      box = wanted;
      hasSparseDomain = false;
      domain = "device.range" + corners(box);
    } else {
      Layout layout = Layouts.covering(wanted, dice);
      boolean part = dice.chance(Feature.PARTS, 50);
      box = part ? within(layout.axes()) : layout.axes();
      hasSparseDomain = layout.sparse();
      domain =
          fields(dice.chance(50) ? Role.OWN : Role.INPUT, layout)
              + (part ? ".region" + corners(box) : "");
    }
    declare(result, Type.LONG, new Layout(null, box, false, false).field(Type.LONG, ""), "");
    fields(Role.OWN, Layouts.covering(around(), dice));
    for (int n = dice.between(1, 4); n > 0; n--) {
      fields(Role.INPUT, Layouts.covering(dice.chance(75) ? around() : table(), dice));
    }
    for (int n = dice.between(0, 2); n > 0; n--) {
      List<Axis> axes = around();
      if (dice.chance(30) && cells() < 600) {
        axes.add(new Axis(0, dice.between(2, 4)));
      }
      fields(dice.chance(20) ? Role.OWN_WHOLE : Role.OWN, Layouts.covering(axes, dice));
    }
    for (int n = shares() ? dice.between(1, 3) : 0; n > 0; n--) {
      fields(sharedRole(), Layouts.covering(dice.chance(40) ? around() : table(), dice));
    }
  }

  /** The source of the arguments that give a box. */
  private static String corners(List<Axis> axes) {
    return "(Index.of(%s), Index.of(%s))"
        .formatted(
            Layouts.list(axes.stream().mapToInt(Axis::origin)),
            Layouts.list(axes.stream().mapToInt(a -> a.origin() + a.size())));
  }

  /** Most of a box. */
  private List<Axis> within(List<Axis> axes) {
    List<Axis> part = new ArrayList<>();
    for (Axis axis : axes) {
      int before = dice.between(0, Math.min(axis.size() / 3, 9));
      int after = dice.between(0, Math.min(axis.size() / 3, 9));
      part.add(new Axis(axis.origin() + before, axis.size() - before - after));
    }
    return part;
  }

  /** Whether the program may change cells that its iterations share. */
  boolean shares() {
    return dice.has(Feature.ATOMICS) || dice.has(Feature.UPDATES);
  }

  Role sharedRole() {
    return dice.chance(Feature.UPDATES, 30)
        ? dice.among(List.of(Role.OR, Role.AND, Role.XOR))
        : dice.among(List.of(Role.ADD, Role.ADD, Role.ADD, Role.MIN, Role.MAX));
  }

  List<String> indices() {
    return List.of("i", "j", "k").subList(0, rank);
  }

  int cells() {
    return cells(box);
  }

  static int cells(List<Axis> axes) {
    return axes.stream().mapToInt(Axis::size).reduce(1, (x, y) -> x * y);
  }

  /** Adds a step that declares a variable, which methods can then name too. */
  void declare(String name, String type, String source, String rest) {
    setup.add(new Step(name, type + " " + name + " = " + source + ";\n" + rest));
    declared.put(name, type);
  }

  private int origin() {
    // The margins leave room for the padding and the rounding up of the fields around the box.
    return dice.chance(Feature.ORIGINS, 70)
        ? dice.pick(
            1, -1, -3, -8, 5, -17, 16, 1000, -64, Integer.MAX_VALUE - 2500, Integer.MIN_VALUE + 9)
        : 0;
  }

  private int size(boolean last) {
    return switch (rank) {
      case 1 -> dice.pick(1, 3, 8, 15, 17, 33, 37, 64, 67, 100, 131, 257, 1003, 2049);
      case 2 -> last ? dice.pick(1, 3, 7, 8, 13, 16, 19, 35, 70) : dice.pick(1, 2, 3, 5, 9, 17);
      default -> last ? dice.pick(1, 3, 5, 8, 11, 21, 67) : dice.pick(1, 2, 3, 4, 7);
    };
  }

  /** The box, at times with a border. */
  private List<Axis> around() {
    boolean padded = dice.chance(40);
    List<Axis> axes = new ArrayList<>();
    for (Axis axis : box) {
      int before = padded && dice.has(Feature.ORIGINS) ? dice.between(0, 2) : 0;
      int after = padded ? dice.between(0, 2) : 0;
      axes.add(new Axis(axis.origin() - before, axis.size() + before + after));
    }
    return axes;
  }

  /** A small box that has nothing to do with the loop's. */
  private List<Axis> table() {
    List<Axis> axes = new ArrayList<>();
    for (int n = dice.pick(0, 1, 1, 1, 2); n > 0; n--) {
      axes.add(new Axis(dice.chance(Feature.ORIGINS, 30) ? -2 : 0, dice.pick(1, 2, 5, 8, 16, 23)));
    }
    return axes;
  }

  Type type(String codes) {
    List<Type> types =
        codes.chars().mapToObj(c -> Type.of((char) c)).filter(t -> dice.has(t.feature())).toList();
    return dice.among(types);
  }

  Type type(Role role) {
    return type(
        switch (role) {
          case INPUT, OWN -> "IILFFDZBSEPPNVW";
          case OWN_WHOLE -> "IFFDPV";
          case ADD -> "IILFFDBSPVW";
          case MIN, MAX -> "IILFDBSP";
          case OR, AND, XOR -> "IIILBSZ";
        });
  }

  /** Declares a field, at times with a twin, a sibling and views, and returns its name. */
  private String fields(Role role, Layout layout) {
    Type type = type(role);
    String name = dice.name("f");
    String twin = dice.chance(Feature.CHOSEN_FIELDS, 50) ? dice.name("f") : null;
    boolean sibling = twin == null && layout.node() != null && dice.chance(30);
    Form form = sibling ? Form.FIELD : form(layout);
    String quant = quant(type, role, layout);
    String element = element(type, role, quant, layout);
    if (sibling) {
      // A tree cannot be added to once it is in use, so both are placed before either is filled.
      String node = dice.name("node");
      Role otherRole = role == Role.INPUT && covers(layout.axes()) ? Role.OWN : role;
      Type otherType = type(otherRole);
      String otherQuant = quant(otherType, otherRole, layout);
      Store other =
          new Store(
              dice.name("f"),
              otherType,
              otherRole,
              form,
              layout.axes(),
              0,
              null,
              otherQuant != null);
      String otherElement = element(otherType, otherRole, otherQuant, layout);
      setup.add(
          new Step(
              name + "|" + other.name(),
              "Node %s = %s;\n%s%s%s%s"
                  .formatted(
                      node,
                      layout.node(),
                      declaration(name, type, layout.field(type, node, element)),
                      declaration(
                          other.name(), other.type(), layout.field(otherType, node, otherElement)),
                      sow(name, type, role, layout),
                      sow(other.name(), other.type(), otherRole, layout))));
      stores.add(other);
    } else {
      declare(name, type, alone(type, layout, element), sow(name, type, role, layout));
    }
    if (twin != null) {
      declare(
          twin,
          type,
          alone(type, layout, element(type, role, quant, layout)),
          sow(twin, type, role, layout));
      stores.add(new Store(twin, type, role, form, layout.axes(), 0, name, quant != null));
    }
    Store store = new Store(name, type, role, form, layout.axes(), 0, twin, quant != null);
    stores.add(store);
    while (dice.chance(Feature.VIEWS, 45)) {
      store = view(store);
    }
    while (!store.axes().isEmpty() && dice.chance(Feature.PARTS, 45)) {
      store = dice.chance(25) ? view(part(store)) : part(store);
    }
    return name;
  }

  /** A field with at least these axes, which is not among the stores and so has one user. */
  Store field(Type type, Role role, List<Axis> axes) {
    Layout layout = Layouts.covering(axes, dice);
    String quant = quant(type, role, layout);
    String name = dice.name("f");
    String source = alone(type, layout, element(type, role, quant, layout));
    declare(name, type, source, sow(name, type, role, layout));
    Store store = new Store(name, type, role, form(layout), layout.axes(), 0, null, quant != null);
    declared.put(name, store.declaredType());
    return store;
  }

  /** The arguments of {@code place}. */
  private String element(Type type, Role role, String quant, Layout layout) {
    if (quant != null) {
      return quant;
    }
    return layout.node() == null || !dice.chance(Feature.BACKGROUNDS, 60)
        ? type.boxed() + ".class"
        : "%1$s.class, ((Function<Random, %1$s>) r -> %2$s).apply(new Random(%3$d))"
            .formatted(type.boxed(), value(type, role), dice.between(0, 999));
  }

  private static Form form(Layout layout) {
    return !layout.sparse() ? Form.FIELD : layout.bitmaskedLeaf() ? Form.BITMASKED : Form.SPARSE;
  }

  private String alone(Type type, Layout layout, String element) {
    return layout.node() == null && dice.chance(Feature.WRAPPED, 50)
        ? layout.wrapped(type)
        : layout.field(type, layout.node(), element);
  }

  /** Packed floats round at each step, so only a cell's one owner may change them. */
  private String quant(Type type, Role role, Layout layout) {
    boolean exact = type.in("IW") || role == Role.INPUT || role == Role.OWN;
    return exact && layout.node() != null && dice.chance(Feature.PACKED, 65)
        ? Layouts.quant(type, role == Role.MIN || role == Role.MAX ? 4 : 1, dice)
        : null;
  }

  /** Whether each index of the loop is one of these. */
  boolean covers(List<Axis> axes) {
    boolean covers = axes.size() == rank;
    for (int a = 0; covers && a < rank; a++) {
      long before = (long) box.get(a).origin() - axes.get(a).origin();
      covers = before >= 0 && before + box.get(a).size() <= axes.get(a).size();
    }
    return covers;
  }

  private Store view(Store of) {
    List<String> members =
        switch (of.type().code()) {
          case 'P' -> List.of("Ia", "Fb");
          case 'N' -> List.of("Ppair", "Ppair", "Lwide", "Dreal", "Zflag", "Btiny", "Ecolor");
          case 'V' -> List.of("Fx", "Fz");
          case 'W' -> List.of("Iy");
          default -> List.of();
        };
    Type type = of.type();
    List<Axis> axes = of.axes();
    int shift = of.shift();
    String source = of.name();
    if (!members.isEmpty() && dice.chance(75)) {
      String member = dice.among(members);
      type = Type.of(member.charAt(0));
      source += ".member(" + of.type().name() + "::" + member.substring(1) + ")";
    } else if (shift == 0 && !axes.isEmpty() && dice.chance(Feature.ORIGINS, 60)) {
      int by = dice.pick(-3, -1, 1, 2, 8);
      shift = by;
      axes = axes.stream().map(a -> new Axis(a.origin() + by, a.size())).toList();
      source += Layouts.withOrigin(axes);
    }
    return addView(of, source, type, axes, shift);
  }

  /** A region or a slice. One of an own field keeps the cells of all iterations. */
  private Store part(Store of) {
    List<Axis> axes = new ArrayList<>(of.axes());
    int kept = of.isOwn() ? rank : 0;
    if (axes.size() > kept && dice.chance(50)) {
      int position = dice.between(kept, axes.size() - 1);
      Axis axis = axes.remove(position);
      String slice =
          ".slice(%d, %d)".formatted(position, axis.origin() + dice.between(0, axis.size() - 1));
      return addView(of, of.name() + slice, of.type(), axes, of.shift());
    }
    axes = within(axes);
    for (int a = 0; a < kept; a++) {
      axes.set(a, new Axis(box.get(a).origin() + of.shift(), box.get(a).size()));
    }
    return addView(of, of.name() + ".region" + corners(axes), of.type(), axes, of.shift());
  }

  private Store addView(Store of, String source, Type type, List<Axis> axes, int shift) {
    Store view =
        new Store(dice.name("f"), type, of.role(), Form.FIELD, axes, shift, null, of.packed());
    setup.add(
        new Step(view.name(), view.declaredType() + " " + view.name() + " = " + source + ";"));
    stores.add(view);
    return view;
  }

  private void declare(String name, Type type, String source, String filling) {
    setup.add(new Step(name, declaration(name, type, source) + filling));
  }

  private static String declaration(String name, Type type, String source) {
    return "Field<%1$s> %2$s = %3$s;\nstate.put(\"%2$s\", %2$s);\n"
        .formatted(type.boxed(), name, source);
  }

  private String sow(String name, Type type, Role role, Layout layout) {
    int gap = layout.sparse() ? dice.pick(0, 2, 10, 30, 100) : 0;
    return "sow(%s, %d, %d, r -> %s);\n"
        .formatted(name, dice.between(0, 999), gap, value(type, role));
  }

  /** The source of a random value, which draws on a generator {@code r}. */
  String value(Type type, Role role) {
    boolean whole = role == Role.ADD || role == Role.OWN_WHOLE;
    String real = whole ? "r.nextInt(9)" : "anyReal(r, #)";
    String text =
        switch (type.code()) {
          case 'L' -> "anyLong(r, #)";
          case 'F', 'D' -> "(" + type.name() + ") @";
          case 'Z' -> "r.nextBoolean()";
          case 'E' -> "Color.of(r.nextInt())";
          case 'P' -> "new Pair(anyInt(r, #), (float) @)";
          case 'Q' -> "r.nextInt(4) == 0 ? null : new Pair(anyInt(r, #), (float) @)";
          case 'H' -> "Shape.of(anyInt(r, #))";
          case 'N' -> "anyNest(r, #)";
          case 'V' -> "new Vec3((float) @, (float) @, (float) @)";
          case 'W' -> "new IVec2(anyInt(r, #), anyInt(r, #))";
          default -> "(" + type.name() + ") anyInt(r, #)";
        };
    return text.replace("@", real).replace("#", Integer.toString(edges));
  }
}
