package dev.weft.tests.fuzz;

import dev.weft.tests.fuzz.Scope.Kind;
import dev.weft.tests.fuzz.Scope.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Makes the program of a seed, and holds what the parts of the grammar share. */
final class Generator {
  final Dice dice;
  final Literals literals;
  final Data data;
  final Expressions expressions;
  final Statements statements = new Statements(this);
  final Loops loops = new Loops(this);
  final Switches switches = new Switches(this);
  final Calls calls = new Calls(this);
  final LocalArrays arrays = new LocalArrays(this);
  final Accesses accesses = new Accesses(this);
  final CapturedArrays captured = new CapturedArrays(this);
  final Updates updates = new Updates(this);
  final Nests nests = new Nests(this);
  final ListFields lists = new ListFields(this);
  final RowFields rows = new RowFields(this);
  final PermutedFields permuted = new PermutedFields(this);
  final GroupLaunches groups = new GroupLaunches(this);
  final Texts texts = new Texts(this);

  /** The variables that the kernel, its lambdas and its methods all see. */
  final List<Variable> globals = new ArrayList<>();

  final int expressionDepth;

  /** How many more statements the program may have. */
  int fuel;

  /** How many more places may fault. With many, every iteration would stop at the first. */
  private int risks;

  private final List<Program.Step> captures = new ArrayList<>();
  private final Map<String, String> shared = new LinkedHashMap<>();

  private Generator(long seed, Set<Feature> without) {
    dice = new Dice(seed, without);
    literals = new Literals(dice);
    data = new Data(dice, literals.edges);
    expressions = new Expressions(this);
    expressionDepth = dice.pick(1, 2, 2, 3, 3, 4);
    fuel = dice.pick(3, 6, 10, 16, 24, 40, 64) * 3 / (expressionDepth + 1);
    risks = dice.has(Feature.FAULTS) ? dice.between(1, 4) : 0;
  }

  static Program generate(long seed, Set<Feature> without) {
    return new Generator(seed, without).program(seed);
  }

  private Program program(long seed) {
    shared.put("device", "Device");
    for (String index : data.indices()) {
      globals.add(new Variable(index, Type.INT, Kind.FIXED));
      shared.put(index, "int");
    }
    captured.addStores();
    capture();
    Code launch = launch();
    data.stores.forEach(store -> shared.put(store.name(), store.declaredType()));
    shared.putAll(data.declared);
    return new Program(
        seed, dice.features(), data.setup, data.domain, captures, shared, calls.methods, launch);
  }

  private void capture() {
    for (int n = dice.between(2, 6); n > 0; n--) {
      Type type = n == 1 ? Type.INT : type("IILFFDZBSC");
      globals.add(new Variable(capture(type, byRound(type)), type, Kind.UNIFORM));
    }
    // Rules and stencils name these.
    capture("String", "word", dice.chance(25) ? byRound(Type.STRING) : "\"down\"");
    capture("Lever[]", "levers", "{new Lever(round + 2), new Pulley(5 - round)}");
    capture(
        "Tool[]", "tools", "{levers[0], Tool.masking(round + 6), levers[1].new Arm(3), levers[0]}");
    capture("Tool[]", "spares", "{tools[1], null, new Lever(round), null}");
    capture("List<Tool>", "toolList", "List.of(tools[2], new Lever(7 * round))");
    capture("int[]", "steps", "{2, 1, 0, -1, -2, round, -round, 0, 1}");
    capture("IntUnaryOperator", "shifted", "adder(round).andThen(Tool::scramble)");
    capture("Map<Integer, Integer>", "prices", "new HashMap<>(Map.of(1, 7, round + 2, -3))");
    capture(
        "List<Tool>",
        "crowd",
        "listOf(round, 32 + round, r -> r.nextBoolean() ? new Lever(r.nextInt()) : new"
            + " Pulley(round))");
    capture("Link", "chain", "Link.ring(300 + round)");
    capture(
        "ByteBuffer",
        "blob",
        "ByteBuffer.allocateDirect(40).putLong(8 * round, 0x8123456789abcdefL).putInt(20, -round)");
    capture("MemorySegment", "slab", "MemorySegment.ofArray(steps.clone())");
    capture("BitSet", "sieve", "BitSet.valueOf(new long[] {0x8123456789abcdefL, round})");
    capture("int[][]", "star", "STAR.clone()");
    capture(
        "IVec2[]",
        "moves",
        "Arrays.stream(STAR).map(s -> new IVec2(s[1], s[round])).toArray(IVec2[]::new)");
    if (dice.has(Feature.CAPTURED_OBJECTS)) {
      String text =
          """
          Settings settings = new Settings();
          settings.gain = %s;
          settings.scale = %s;
          settings.pair = new Pair(round, 2);\
          """
              .formatted(byRound(Type.INT), byRound(Type.FLOAT));
      captures.add(new Program.Step("settings", text));
      captures.add(new Program.Step("level", "Settings.level = " + byRound(Type.INT) + ";"));
      shared.put("settings", "Settings");
      globals.add(new Variable("settings.gain", Type.INT, Kind.UNIFORM));
      globals.add(new Variable("settings.scale", Type.FLOAT, Kind.UNIFORM));
      globals.add(new Variable("settings.pair", Type.PAIR, Kind.UNIFORM));
      globals.add(new Variable("Settings.level", Type.INT, Kind.UNIFORM));
    }
    if (dice.has(Feature.DEVICE_CONSTANTS)) {
      captures.add(new Program.Step("fixed", "int fixed = " + dice.between(0, 9) + ";"));
      shared.put("fixed", "int");
      globals.add(new Variable("device.constant(fixed)", Type.INT, Kind.UNIFORM));
    }
  }

  /** Declares a variable before each launch, and returns its name. */
  String capture(Type type, String source) {
    String name = dice.name("u");
    capture(type.name(), name, source);
    return name;
  }

  private void capture(String type, String name, String source) {
    captures.add(new Program.Step(name, type + " " + name + " = " + source + ";"));
    shared.put(name, type);
  }

  private String byRound(Type type) {
    return "round == 0 ? " + literals.of(type) + " : " + literals.of(type);
  }

  private Code launch() {
    boolean grouped = groups.choose();
    String method =
        !grouped && dice.chance(Feature.REDUCTIONS, 80)
            ? dice.pick("sum", "min", "max", "reduce", "reduce")
            : "";
    Scope scope = new Scope();
    scope.variables.addAll(globals);
    scope.depth = expressionDepth;
    scope.hash = "hash";
    // In a loop inside a kernel, a draw depends on the order of the cells.
    boolean serial =
        !grouped && dice.has(Feature.SERIAL) && !dice.has(Feature.RANDOM) && data.cells() <= 300;
    // One thread then makes all the trips, and some drivers allow it only so many.
    scope.trips = serial ? Math.ceilDiv(data.cells(), 4) : 1;
    String result = data.result + ".set(" + String.join(", ", data.indices()) + ", hash);";
    // Sums of ints are exact in a double, so their order does not matter.
    Reducer fold = method.equals("reduce") ? dice.among(Reducer.ALL) : null;
    String term =
        fold != null
            ? fold.of("hash + $I")
            : method.equals("sum") ? "(int) hash + $I" : "$" + type("FDI").code();
    Function<Scope, Code> store = at -> new Code.Block(List.of(statement(at, result)));
    scope.exit =
        at ->
            statement(
                at, method.isEmpty() ? "$_return;" : "$_return " + term + ";", store.apply(at));
    Code body = statements.body(scope);

    if (grouped) {
      return statement(
          scope,
          groups.head() + "long hash = seed;\n$_$_" + groups.tail(),
          body,
          store.apply(scope));
    }
    String open = fold == null ? "(" : "(" + fold.identity() + ", ";
    StringBuilder head = new StringBuilder(method.isEmpty() ? "domain." : "return domain.");
    if (dice.chance(12)) {
      head.append(method.isEmpty() ? "forEachIndex" : method + "ByIndex")
          .append(open + "index -> {\n");
      for (int axis = 0; axis < data.rank; axis++) {
        head.append("int " + data.indices().get(axis) + " = index.get(" + axis + ");\n");
      }
    } else if (method.isEmpty() && data.rank > 1 && dice.chance(12)) {
      head.append("forEach" + data.rank + "(index -> {\n");
      for (int axis = 0; axis < data.rank; axis++) {
        head.append("int " + data.indices().get(axis) + " = index." + "xyz".charAt(axis) + "();\n");
      }
    } else {
      head.append(method.isEmpty() ? "forEach" : method);
      head.append(open + "(" + String.join(", ", data.indices()) + ") -> {\n");
    }
    String tail =
        method.isEmpty()
            ? "});\nreturn " + (serial ? returned() : "null") + ";"
            : "return " + term + ";\n}" + (fold == null ? "" : ", " + fold.merge()) + ");";
    if (serial) {
      String first = dice.has(Feature.GROWING_LOOPS) ? loops.growing() : "";
      head.insert(0, "return device.serial(() -> {\n" + first);
      tail += "\n});";
    }
    Code end = lists.fit(scope) ? lists.emission(scope) : new Code.Block(List.of());
    return statement(scope, head + "long hash = 0;\n$_$_$_" + tail, body, store.apply(scope), end);
  }

  /** What {@code serial} gives back, made from the first cell's hash. */
  private String returned() {
    String first = Layouts.list(data.box.stream().mapToInt(Store.Axis::origin));
    return dice.pick(
            "@",
            "@ * 0.5f",
            "Color.of(@)",
            "Shape.of(@)",
            "new Pair(@, 2)",
            "\"hash \" + @",
            "new int[][] {{@}, {1, 2}}",
            "@ % 2 == 0 ? null : Nest.PLAIN")
        .replace("@", "(int) (long) " + data.result + ".get(" + first + ")");
  }

  /** One of the types with these codes that the program's features allow, or else int. */
  Type type(String codes) {
    List<Type> types =
        codes.chars().mapToObj(c -> Type.of((char) c)).filter(t -> dice.has(t.feature())).toList();
    return types.isEmpty() ? Type.INT : dice.among(types);
  }

  /** Whether to make something that may fault. */
  boolean risk(int percent) {
    if (risks == 0 || !dice.chance(percent)) {
      return false;
    }
    risks--;
    return true;
  }

  /** Makes code that cannot fault. */
  Code withoutRisks(Supplier<Code> maker) {
    int saved = risks;
    risks = 0;
    Code code = maker.get();
    risks = saved;
    return code;
  }

  Code statement(Scope scope, String template, Code... given) {
    return expression(null, scope, template, given);
  }

  /**
   * Fills the holes of a template. A type's code after {@code $} is any expression of that type.
   * {@code $u} is a uniform int, {@code $l} an int linear in an index, and {@code $_} the next of
   * the given parts. The rest become fixed text: {@code $k} a count from 0 to 4, {@code $n} a
   * divisor, {@code $s} a shift, and {@code $c} a comparison.
   */
  Code expression(Type type, Scope scope, String template, Code... given) {
    Iterator<Code> rest = Arrays.asList(given).iterator();
    List<String> pieces = new ArrayList<>();
    List<Code> parts = new ArrayList<>();
    StringBuilder piece = new StringBuilder();
    String[] chunks = template.split("\\$", -1);
    piece.append(chunks[0]);
    for (int n = 1; n < chunks.length; n++) {
      char hole = chunks[n].charAt(0);
      switch (hole) {
        case 'k' -> piece.append(dice.between(0, 4));
        case 'n' -> piece.append(literals.divisor());
        case 's' -> piece.append(dice.pick(0, 1, 2, 3, 5, 8, 16, 24, 31, 32, 33, 63, 64, -1));
        case 'c' -> piece.append(dice.pick("<", "<=", ">", ">=", "<", ">", "==", "!="));
        default -> {
          pieces.add(piece.toString());
          piece.setLength(0);
          parts.add(
              switch (hole) {
                case '_' -> rest.next();
                case 'u' -> expressions.of(Type.INT, scope.onlyUniform());
                case 'l' -> expressions.linear(scope);
                default -> expressions.of(Type.of(hole), scope);
              });
        }
      }
      piece.append(chunks[n], 1, chunks[n].length());
    }
    pieces.add(piece.toString());
    return new Code.Text(type, pieces, parts);
  }
}
