package dev.weft.tests.fuzz;

/**
 * Makes statements that print. Each line starts with its iteration's index and a colon, so that the
 * lines can be put in an order that does not depend on the device.
 */
final class Texts {
  private final Generator g;

  Texts(Generator g) {
    this.g = g;
  }

  Code print(Scope scope) {
    Dice dice = g.dice;
    String start = "\"\" + " + String.join(" + \",\" + ", g.data.indices()) + " + \":\"";
    String call =
        dice.pick(
            "System.out.println(@ + # + \" and \" + #)",
            "IO.println(@ + #)",
            "System.err.println(@ + # + '!')",
            "System.out.print(@ + # + \"\\n\")",
            "System.out.printf(\"%s%5d %s %.2f%n\", @, $I, #, (double) $F)",
            "IO.println(String.format(\"%s%x|%-6s|\", @, $I, #))",
            "IO.println(new StringBuilder().append(@).append(#).append(' ').append($I))",
            "IO.println(@ + Integer.toHexString($I) + Long.toString($I, 7) + Integer.toBinaryString($I))",
            "IO.println(@ + Arrays.toString(new int[] {$I, $l}) + String.valueOf($Z))");
    while (call.contains("#")) {
      String hole = g.type("IILFDZBSEPQHVXUO").hole();
      call = call.replaceFirst("#", "\\" + hole);
    }
    int rarely = Integer.highestOneBit(Math.max(g.data.cells() * scope.trips / 20, 1)) - 1;
    String index = Affine.flat(Affine.ofLaunch(g.data)).text();
    return g.statement(
        scope.operand(),
        "if ((" + index + " & " + rarely + ") == 0) " + call.replace("@", start) + ";");
  }
}
