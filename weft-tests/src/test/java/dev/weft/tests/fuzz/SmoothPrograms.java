package dev.weft.tests.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Makes a sequence of launches that computes a loss from a field of doubles, smoothly between
 * jumps. Values stay moderate, since whatever is stored or assigned goes through {@code tame}.
 *
 * <p>Each launch owns one field, whose cells {@code 2 * i} and {@code 2 * i + 1} only iteration
 * {@code i} touches, or else its cell {@code i}. It only adds to a second, and only reads the
 * others. So it has no race.
 *
 * <p>Roots and their kin are taken of differences between two cells that are often the same cell,
 * so that an infinite slope meets a zero derivative: at once, through the variable {@code sum}, or
 * through the field {@code squares}.
 */
final class SmoothPrograms {
  static final int CELLS = 20;

  private static final List<String> FIELDS = List.of("x", "a", "b", "c");
  private static final List<String> LAYOUTS =
      List.of(
          "dense(I, 20)",
          "dense(I, 4).dense(I, 5)",
          "bitmasked(I, 20)",
          "pointer(I, 5).dense(I, 4)",
          "pointer(I, 2).bitmasked(I, 10)",
          "hash(I, 10).dense(I, 2)");

  private static final String FRAME =
      """
      import static dev.weft.Axes.*;
      import dev.weft.*;
      import dev.weft.math.*;
      import java.util.function.*;

      public class NAME {
        static double tame(double v) { return 2 * v / Math.sqrt(2 + v * v); }
        static double square(double v) { return v * v; }
        static double expanded(double p, double q) { return Math.max(p * p + q * q - 2 * p * q, 0); }

        public static void run(Device device, Field<Double> x, Field<Double> loss, BiConsumer<Integer, IntConsumer> steps) {
          Field<Double> list = device.root().dense(I, 3).dynamic(J, 1 << 20).place(Double.class);
          Field<Double> squares = device.field(Double.class, 20);
      """;

  private final Dice dice;
  private final boolean twice;
  private final List<String> variables = new ArrayList<>();
  private final List<String> counters = new ArrayList<>();
  private List<String> readable = List.of();
  private String owned = "";
  private String added = "";
  private boolean paired;
  private int loops;

  private SmoothPrograms(long seed, boolean twice) {
    this.twice = twice;
    dice = new Dice(seed, Set.of());
  }

  static String className(long seed) {
    return "Smooth" + Long.toUnsignedString(seed);
  }

  /** With {@code twice}, the program has second derivatives, and so no infinite slopes. */
  static Code generate(long seed, boolean twice) {
    return new SmoothPrograms(seed, twice).program(className(seed));
  }

  /** Each {@code #} in the template is a part. */
  private static Code text(Type type, String template, Code... parts) {
    return new Code.Text(type, List.of(template.split("#", -1)), List.of(parts));
  }

  private static Code statement(String template, Code... parts) {
    return text(null, template, parts);
  }

  private static Code number(String template, Code... parts) {
    return text(Type.DOUBLE, template, parts);
  }

  private Code several(int least, int most, Supplier<Code> one) {
    List<Code> parts = new ArrayList<>();
    for (int n = dice.between(least, most); n > 0; n--) {
      parts.add(one.get());
    }
    return new Code.Block(parts);
  }

  private Code program(String name) {
    var head = new StringBuilder(FRAME.replace("NAME", name));
    for (String field : FIELDS.subList(1, FIELDS.size())) {
      head.append(
          "Field<Double> %s = device.root().%s.place(Double.class);\n"
              .formatted(field, dice.chance(60) ? LAYOUTS.getFirst() : dice.among(LAYOUTS)));
    }
    String score =
        """
        device.forEach(20, i -> loss.add(x.get(i) * (a.get(i) + 0.3) + b.get(i) * (i % 3) - c.get(i) * c.get(i)));
        list.forEach((i, k) -> loss.add(0.1 * tame(list.get(i, k))));
        """;
    return statement(head + "#" + score + "}}\n", several(2, 3, () -> hostStatement(0)));
  }

  private Code hostStatement(int depth) {
    String field = dice.among(FIELDS);
    return dice.choice()
        .or(10, this::launch)
        .or(3, () -> storeSquares(field))
        .or(
            5,
            depth < 2,
            () ->
                statement(
                    "steps.accept(%d, _ -> {\n#});".formatted(dice.between(2, 3)),
                    several(1, 2, () -> hostStatement(depth + 1))))
        .or(1, () -> statement(field + ".copyFrom(" + dice.among(FIELDS) + ");"))
        .or(1, () -> statement(field + ".set(" + dice.between(0, CELLS - 1) + ", 0.77);"))
        .or(1, () -> statement(field + ".parent().parent().deactivateAll();"))
        .make();
  }

  private Code storeSquares(String field) {
    return statement(
        "squares.forEach(i -> squares.set(i, %s));\n".formatted(squaredGap(field))
            + "squares.forEach(i -> loss.add(0.1 * #));",
        root("squares.get(19 - i)"));
  }

  /** The square of the difference between two cells, which are one for a third of the indices. */
  private String squaredGap(String field) {
    String first = index(CELLS);
    return dice.pick("square(%s - %s)", "expanded(%s, %s)")
        .formatted(
            field + ".get(" + first + ")",
            field + ".get((" + first + " + " + index(3) + ") % " + CELLS + ")");
  }

  /** A function that is steep where its argument, which is never negative, is zero. */
  private Code root(String argument) {
    if (twice) {
      return number(
          dice.pick("Math.sqrt", "Math.log", "Math.cbrt", "Math.sin") + "(1 + " + argument + ")");
    }
    return number(
        dice.pick(
                "Math.sqrt(%s)",
                "Math.sqrt(%s)",
                "Math.cbrt(%s)",
                "Math.pow(%s, 0.7)",
                "Math.acos(1 / (1 + %s))",
                "Math.hypot(Math.sqrt(%1$s), %1$s)")
            .formatted(argument));
  }

  private Code launch() {
    readable = new ArrayList<>(FIELDS);
    owned = readable.remove(dice.between(0, 3));
    added = readable.remove(dice.between(0, 2));
    paired = dice.chance(35);
    variables.clear();
    String loop =
        paired
            ? "device.forEach(10, "
            : dice.chance(60) ? "device.forEach(20, " : dice.among(readable) + ".forEach(";
    Code first = number(dice.among(readable) + ".get(i) + 0.2 * " + own());
    Code second = number("0.4 + " + dice.among(readable) + ".get(19 - i)");
    variables.addAll(List.of("u", "v"));
    return statement(
        loop
            + "i -> {\ndouble u = #, v = #, sum = 0;\ndouble[] local = new double[3];\n#"
            + owned
            + ".add("
            + (paired ? "2 * i" : "i")
            + ", tame(u * v + local[1]));\n});",
        first,
        second,
        several(2, 4, () -> statement(0)));
  }

  private String index(int size) {
    String counter = counters.isEmpty() || dice.chance(30) ? "i" : dice.among(counters);
    return "(%d * i + %s + %d) %% %d"
        .formatted(dice.between(0, 3), counter, dice.between(0, 9), size);
  }

  private String ownIndex() {
    return paired ? "2 * i + " + index(2) : "i";
  }

  private String own() {
    return owned + ".get(" + ownIndex() + ")";
  }

  private Code block(int depth) {
    return several(1, 3, () -> statement(depth + 1));
  }

  private Code statement(int depth) {
    String variable = dice.among(variables);
    return dice.choice()
        .or(6, () -> statement(variable + " = tame(#);", number(2)))
        .or(2, () -> statement(variable + " += 0.1 * tame(#);", number(2)))
        .or(2, () -> statement("sum += " + squaredGap(dice.among(readable)) + ";"))
        .or(2, () -> statement(owned + ".set(" + ownIndex() + ", tame(#));", number(1)))
        .or(1, () -> statement(owned + ".add(" + ownIndex() + ", 0.1 * tame(#));", number(1)))
        .or(2, () -> statement(added + ".add(" + index(CELLS) + ", 0.1 * tame(#));", number(1)))
        .or(2, () -> statement("local[" + index(3) + "] = tame(#);", number(1)))
        .or(1, () -> statement("loss.add(0.1 * tame(#));", number(1)))
        .or(1, () -> statement("list.append(" + index(3) + ", tame(#));", number(1)))
        .or(2, depth < 3, () -> statement("if (#) {\n#}", condition(), block(depth)))
        .or(
            2,
            depth < 3,
            () -> statement("if (#) {\n#} else {\n#}", condition(), block(depth), block(depth)))
        .or(4, depth < 3 && loops < 2, () -> loop(depth))
        .or(3, depth < 3 && loops < 2, () -> countedLoop(depth))
        .or(2, () -> layer(variable))
        .or(
            3,
            loops > 0,
            () -> statement("if (#) " + dice.pick("break;", "continue;"), condition()))
        .or(1, depth > 0, () -> statement("if (#) return;", condition()))
        .make();
  }

  private Code loop(int depth) {
    String counter = dice.name("k");
    String bound = dice.chance(25) ? "2" : "1 + " + index(4);
    String step = dice.pick("%s++", "%s += 2", "%s += u > v ? 1 : 2").formatted(counter);
    Code goesOn = dice.chance(40) ? condition() : Code.leaf(Type.BOOLEAN, "i >= 0");
    return statement(
        "for (int %s = 0; %s < %s && #; %s) {\n#}".formatted(counter, counter, bound, step),
        goesOn,
        body(counter, depth));
  }

  private Code countedLoop(int depth) {
    String counter = dice.name("k");
    String head =
        dice.pick(
            "%1$s = 0; %1$s < %2$s; %1$s++",
            "%1$s = %2$s; %1$s >= 1; %1$s--", "%1$s = %2$s; %1$s <= 4; %1$s += 2");
    return statement(
        "for (int " + head.formatted(counter, index(4)) + ") {\n#}", body(counter, depth));
  }

  /** A loop that is too long to be unrolled, and reads a local array. */
  private Code layer(String variable) {
    String counter = dice.name("k");
    return statement(
        "for (int %1$s = 0; %1$s < 70; %1$s++) %2$s += 0.01 * tame(local[(%1$s + i) %% 3] * #);\n"
            .formatted(counter, variable),
        number(0));
  }

  private Code body(String counter, int depth) {
    counters.add(counter);
    loops++;
    Code body = block(depth);
    loops--;
    counters.removeLast();
    return body;
  }

  private Code condition() {
    // The odd margin keeps equal values, as two zeros are, away from the jump.
    return dice.chance(30)
        ? text(Type.BOOLEAN, index(3) + " == 0")
        : text(Type.BOOLEAN, "(# < # + 0.1357)", number(1), number(0));
  }

  private Code number(int depth) {
    if (depth == 0) {
      return dice.choice()
          .or(6, () -> number(dice.among(variables)))
          .or(3, () -> number(dice.among(readable) + ".get(" + index(CELLS) + ")"))
          .or(2, () -> number(own()))
          .or(1, () -> number("local[" + index(3) + "]"))
          .or(1, () -> number("0." + dice.between(11, 99)))
          .or(1, () -> number("Maths.randomDouble()"))
          .make();
    }
    Supplier<Code> part = () -> number(dice.between(0, depth - 1));
    String unary =
        dice.pick("(-#)", "Math.abs(# - 0.317)", "Math.sqrt(3 + tame(#))", "Math.exp(tame(#))");
    String binary =
        dice.pick(
            "(# + #)",
            "(# - #)",
            "(# * #)",
            "(# * #)",
            "(# / (3 + tame(#)))",
            "Math.min(#, # + 0.213)",
            "Math.max(# - 0.171, #)");
    return dice.choice()
        .or(8, () -> number(binary, part.get(), part.get()))
        .or(2, () -> number(unary, part.get()))
        .or(
            2,
            () ->
                root(
                    dice.pick(
                        "sum",
                        squaredGap(dice.among(readable)),
                        "squares.get(" + index(CELLS) + ")")))
        .or(1, () -> number("Math.fma(#, #, #)", part.get(), part.get(), part.get()))
        .or(1, () -> number("(# ? # : #)", condition(), part.get(), part.get()))
        .make();
  }
}
