package dev.weft.tests.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Makes kernels over fields of single bits, of the kind that are bit-sliced: small sums of
 * neighbours, tests of the index, and rules that are captured. A program returns what it stored, or
 * its fault.
 */
final class BitPrograms {
  private static final String FRAME =
      """
      import static dev.weft.Axes.*;
      import dev.weft.*;
      import java.util.*;

      public class NAME {
        static Field<Integer> bits(Node node, long seed) {
          Field<Integer> field = node.place(Quant.unsigned(1));
          field.copyFrom(new Random(seed).ints(field.size(0) * field.size(1), 0, 2).toArray());
          return field;
        }

        public static String run(Device device, int rows, int columns, int rule, int k) {
          Field<Integer> a = bits(device.root().dense(IJ, rows, columns), 1);
          Field<Integer> b = bits(device.root().dense(IJ, rows, columns), 2);
          Field<Integer> c = bits(device.root().dense(IJ, rows, columns), 3);
          Field<Integer> d = bits(device.root().dense(IJ, rows, columns + 5), 4);
          Field<Integer> perRow = device.field(Integer.class, rows);
          perRow.copyFrom(new Random(5).ints(rows, -1, 4).toArray());
          try {
            device.forEach(rows, columns, (i, j) -> {
              BODY
            });
          } catch (IndexOutOfBoundsException e) {
            return e.getMessage();
          }
          return Arrays.toString(c.toInts()) + Arrays.toString(d.toInts());
        }
      }
      """;

  private final Dice dice;
  private final List<String> variables = new ArrayList<>();

  /** Whether it has clamps or wraps, which leave only an interior to slice. */
  private final boolean wraps;

  private BitPrograms(long seed) {
    dice = new Dice(seed, Set.of());
    wraps = dice.chance(30);
  }

  static String className(long seed) {
    return "Bits" + Long.toUnsignedString(seed);
  }

  static String source(long seed) {
    return FRAME.replace("NAME", className(seed)).replace("BODY", new BitPrograms(seed).body());
  }

  private String body() {
    var text = new StringBuilder();
    for (int n = dice.between(0, 2); n > 0; n--) {
      String name = dice.name("v");
      text.append("int %s = %s;%n".formatted(name, integer(3)));
      variables.add(name);
    }
    text.append(store("c.set(i, j, %s);"));
    if (dice.chance(40)) {
      text.append(store("d.set(i, j + " + dice.between(0, 5) + ", %s);"));
    }
    if (dice.chance(10)) {
      text.append("if (i == rows - 1 && j == columns - 2) c.set(i, j, a.get(i, j + 2));");
    }
    return text.toString();
  }

  private String store(String template) {
    String store =
        template.formatted(dice.chance(50) ? integer(2) + " & 1" : condition(2) + " ? 1 : 0");
    return dice.chance(35) ? "if (" + condition(1) + ") " + store + "\n" : store + "\n";
  }

  private String cell() {
    String field = dice.pick("a", "b");
    int down = dice.between(-1, 1);
    int right = dice.pick(-70, -9, -1, -1, 0, 1, 1, 8, 64);
    if (wraps && dice.chance(50)) {
      String column = dice.pick("Math.floorMod(%s, columns)", "Math.clamp(%s, 0, columns - 1)");
      return "((int) %s.get(i, %s))".formatted(field, column.formatted("j + " + right));
    }
    return dice.chance(25)
        ? "((int) " + dice.pick("a", "b", "c") + ".get(i, j))"
        : "((int) %s.getOr(i + %d, j + %d, %d))".formatted(field, down, right, dice.between(0, 1));
  }

  private String integer(int depth) {
    if (depth == 0) {
      return (!variables.isEmpty() && dice.chance(40)) ? dice.among(variables) : cell();
    }
    String first = integer(depth - 1);
    String constant = "(" + dice.between(-3, 5) + ")";
    return switch (dice.between(0, 9)) {
      case 0, 1 -> "(%s + %s)".formatted(first, integer(depth - 1));
      case 2 -> "(%s + %s + %s + %s)".formatted(first, integer(0), integer(0), integer(0));
      case 3, 4 -> "(%s %s %s)".formatted(first, dice.pick("-", "&", "|", "^", "*"), integer(0));
      case 5 -> "(%s %s %s)".formatted(first, dice.pick("+", "-", "*", "&", "^"), constant);
      case 6 -> "(%s ? %s : %s)".formatted(condition(depth - 1), first, integer(depth - 1));
      case 7 -> "((rule >> %s) & %d)".formatted(first, dice.pick(1, 3));
      case 8 -> "Math.%s(%s, %s)".formatted(dice.pick("min", "max"), first, integer(0));
      default ->
          dice.pick("(-%s)", "(~%s)", "(%s / 2)", "(%s %% 3)", "((int) (0.75f * %s))")
              .formatted(first);
    };
  }

  private String condition(int depth) {
    String relation = dice.pick("<", "<=", "==", "!=", ">", ">=");
    return switch (dice.between(0, depth == 0 ? 3 : 5)) {
      case 0 -> "(%s %s %s)".formatted(integer(depth), relation, integer(0));
      case 1, 2 ->
          "(%s %s %s)"
              .formatted(integer(depth), relation, dice.pick("0", "1", "2", "k", "perRow.get(i)"));
      case 3 ->
          "(%s %s %s)"
              .formatted(
                  dice.pick("i", "j", "j - 65", "j + 2147483000", "j + rule"),
                  relation,
                  dice.pick("0", "i", "k", "columns - 1", "64"));
      default ->
          "(%s %s %s)"
              .formatted(condition(depth - 1), dice.pick("&&", "||", "^"), condition(depth - 1));
    };
  }
}
