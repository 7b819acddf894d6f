package dev.weft.tests.fuzz;

import java.util.Random;

/**
 * Writes kernels that walk a tree with a stack. Most keep the habits of real ones, and each habit
 * is now and then broken, since the compiler may rely only on what it has proved.
 */
final class WalkPrograms {
  private final Random random;
  private final boolean topIsFree;

  private WalkPrograms(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    topIsFree = random.nextBoolean();
  }

  static String className(long seed) {
    return "Walk" + seed;
  }

  /** A class whose {@code run} takes a device, and gives a hash of each iteration's nodes. */
  static String source(long seed) {
    var w = new WalkPrograms(seed);
    String make = "int[] stack = new int[64];";
    boolean reused = w.rarely();
    return """
        import dev.weft.*;
        public class %s {
          public static int[] run(Device device) {
            int[] table = new java.util.Random(%d).ints(512, 0, 1000).toArray();
            Field<Integer> keys = device.field(Integer.class, 512);
            keys.copyFrom(table);
            Field<Integer> out = device.field(Integer.class, 9, 37);
            out.forEach((i, j) -> {
              int own = i * 37 + j, hash = own;
              %s
              for (int again = 0; again < %s; again++) {
                %s
                int top = %d;
                %s
                for (int steps = 0; %s; steps++) {
                  int node = %s, key = %s;
                  hash = 31 * hash + key + node;
                  if (steps > 200 || top > 50) break;
                  %s
                }
                %s
              }
              out.set(i, j, hash);
            });
            return out.toInts();
          }
        }
        """
        .formatted(
            className(seed),
            seed,
            reused ? make : "",
            w.pick("1", "1 + own % 3"),
            reused ? "" : make,
            w.topIsFree ? 0 : -1,
            w.start(),
            w.topIsFree ? "top > 0" : "top >= 0",
            w.topIsFree ? "stack[--top]" : "stack[top--]",
            w.pick("keys.get(node & 511)", "table[node & 511]"),
            w.round(),
            w.rarely() ? "hash += stack[own & 3];" : "");
  }

  private boolean rarely() {
    return random.nextInt(16) == 0;
  }

  private String pick(String... options) {
    return options[random.nextInt(options.length)];
  }

  private String push(String value) {
    return (topIsFree ? "stack[top++] = " : "stack[++top] = ") + value + "; ";
  }

  private String start() {
    return random.nextInt(6) == 0
        ? pick(
            push("own % 3"),
            push("again"),
            "if (own % 3 == 0) " + push("2") + "else " + push("1"),
            push("1") + "if (own % 5 == 0) " + push("2"),
            push("1") + "if (own % 5 == 0) stack[0] = 2;")
        : pick("top++;", push("1"), push("1") + push("2"));
  }

  private String condition() {
    return pick(
        "(key + own / 3) % 5 != 0",
        "(key ^ own) % 3 != 0", "key % 4 != 0", "(hash & 7) != 0", "(node + own + steps) % 4 != 0");
  }

  private String child(int number) {
    return rarely()
        ? pick("2 * node + (own & 1)", "(hash & 63) + 256", "node + top + 1")
        : pick("2 * node + " + (number + 1), "2 * node + 1 + key % " + (number + 2));
  }

  private String round() {
    String pushes = "";
    for (int number = random.nextInt(3); number >= 0; number--) {
      pushes = push(child(number)) + pushes;
      if (number == 0 || random.nextInt(4) == 0) {
        pushes = "if (node < 200 && " + condition() + ") { " + aside() + pushes + aside() + "} ";
      }
    }
    return aside() + pushes + (rarely() ? "else if (node < 9) " + push("node + 9") : "") + aside();
  }

  private String aside() {
    return random.nextInt(12) == 0
        ? pick(
            "if (hash % 7 == 0) top++; ",
            "if (hash % 5 == 0 && top > 1) top--; ",
            "if (hash % 3 == 0) " + push("key + 200"),
            "if (top > 1 && hash % 3 == 0) stack[top - 1] = key; ",
            "for (int c = 0; c < key % 3; c++) " + push("key + 200 + c"))
        : pick(
            "",
            "",
            "",
            "if (hash % 41 == 0) break; ",
            "if (hash % 9 == 0) continue; ",
            "for (int k = key / 2; k < key / 2 + key % 4; k++) hash += keys.get(k) * own; ");
  }
}
