package dev.weft.tests.cudasim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One kernel of a module, read into its declarations and statements. */
final class PtxEntry {
  private static final int MOST_SHARED_BYTES = 48 << 10;

  private static final Pattern ENTRY =
      Pattern.compile("\\.entry\\s+(\\w+)\\s*(?:\\(([^)]*)\\))?[^{]*\\{");
  private static final Pattern PARAMETER =
      Pattern.compile("\\.param\\s+\\.(\\w+)[^,]*?(\\w+)\\s*(,|$)");
  private static final Pattern ARRAY =
      Pattern.compile(
          "\\.(shared|local)\\s+\\.align\\s+(\\d+)\\s+\\.(\\w+)\\s+([\\w$]+)(?:\\[(\\d+)])?");

  /** A label, or the brace of a scope, before a statement. */
  private static final Pattern PREFIX = Pattern.compile("\\s*(?:([\\w$]+):|[{}])");

  final String name;

  /** Where each parameter and array lies in its own state space. */
  final Map<String, Long> symbols = new HashMap<>();

  final Map<String, Integer> labels = new HashMap<>();
  final Map<String, List<String>> branchTables = new HashMap<>();
  final List<Statement> statements = new ArrayList<>();
  int parameterBytes;
  int sharedBytes;
  int localBytes;

  private PtxEntry(String name, String parameters, String body) {
    this.name = name;
    for (MatchResult parameter : PARAMETER.matcher(parameters).results().toList()) {
      int bytes = PtxType.named(parameter.group(1)).orElseThrow().bytes();
      parameterBytes = place(parameter.group(2), parameterBytes, bytes, bytes);
    }
    for (String piece : body.split(";", -1)) {
      read(piece);
    }
    if (sharedBytes > MOST_SHARED_BYTES) {
      throw new InvalidPtx("Entry " + name + " uses too much shared data: " + sharedBytes);
    }
  }

  static List<PtxEntry> allOf(String module) {
    String text = module.replaceAll("//.*", "");
    return ENTRY
        .matcher(text)
        .results()
        .map(
            head ->
                new PtxEntry(
                    head.group(1), Objects.toString(head.group(2), ""), body(text, head.end())))
        .toList();
  }

  /** The text up to the brace that closes the one before it. */
  private static String body(String text, int start) {
    int end = start;
    for (int depth = 1; depth > 0; end++) {
      char next = text.charAt(end);
      depth += next == '{' ? 1 : next == '}' ? -1 : 0;
    }
    return text.substring(start, end - 1);
  }

  /** Lays a symbol out after so many bytes, and returns its end. */
  private int place(String symbol, int used, int alignment, int bytes) {
    int offset = Math.ceilDiv(used, alignment) * alignment;
    symbols.put(symbol, (long) offset);
    return offset + bytes;
  }

  private void read(String piece) {
    Matcher prefix = PREFIX.matcher(piece);
    String label = "";
    for (; prefix.lookingAt(); prefix.region(prefix.end(), piece.length())) {
      if (prefix.group(1) != null) {
        label = prefix.group(1);
        labels.put(label, statements.size());
      }
    }
    String text = piece.substring(prefix.regionStart()).strip();
    Matcher array = ARRAY.matcher(text);
    if (array.matches()) {
      int alignment = Integer.parseInt(array.group(2));
      int length = Integer.parseInt(Objects.toString(array.group(5), "1"));
      int bytes = PtxType.named(array.group(3)).orElseThrow().bytes() * length;
      if (array.group(1).equals("shared")) {
        sharedBytes = place(array.group(4), sharedBytes, alignment, bytes);
      } else {
        localBytes = place(array.group(4), localBytes, alignment, bytes);
      }
    } else if (text.startsWith(".branchtargets")) {
      branchTables.put(label, Arrays.stream(text.split("[\\s,]+", -1)).skip(1).toList());
    } else if (!text.isEmpty() && !text.startsWith(".reg") && !text.startsWith(".pragma")) {
      statements.add(new Statement(text));
    }
  }
}
