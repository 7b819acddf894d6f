package dev.weft.tests.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A page's Java block, with those that continue it.
 *
 * @param code the page with all else blanked, so that errors and stack traces give the page's lines
 */
record Snippet(String page, String heading, int line, String code) {
  private static final String IMPORTS =
      "import module java.base; import dev.weft.*; import dev.weft.io.*; import dev.weft.math.*;"
          + " import dev.weft.solve.*; import dev.weft.view.*; import static dev.weft.Axes.*;"
          + " import static dev.weft.math.Maths.*;";
  private static final Pattern PRINTS = Pattern.compile("//.*\\bprints (.+)");

  static List<Snippet> of(Path file) throws IOException {
    String page = file.getFileName().toString().replace(".md", "");
    List<String> lines = Files.readAllLines(file);
    List<Snippet> snippets = new ArrayList<>();
    String heading = "";
    for (int at = 0; at < lines.size(); at++) {
      if (lines.get(at).startsWith("##")) {
        heading = lines.get(at).replace("#", "").strip();
      }
      if (!lines.get(at).strip().equals("```java")) {
        continue;
      }
      boolean continues = at > 0 && lines.get(at - 1).strip().equals("<!-- continues -->");
      Snippet start = continues ? snippets.removeLast() : new Snippet(page, heading, at + 1, "");
      var code = new StringBuilder(start.code);
      code.repeat('\n', at + 1 - (int) start.code.lines().count());
      while (!lines.get(++at).strip().equals("```")) {
        code.append(lines.get(at)).append('\n');
      }
      snippets.add(new Snippet(page, start.heading, start.line, code.toString()));
    }
    return snippets;
  }

  String className() {
    return page.replaceAll("\\W", "_") + "_" + line;
  }

  /** What the comments say is printed. */
  List<String> promised() {
    return PRINTS.matcher(code).results().map(match -> match.group(1).strip()).toList();
  }

  String source() throws IOException {
    if (code.contains("void main(")) {
      return code;
    }
    String imports = code.lines().filter(Snippet::isImport).collect(joining(" "));
    String statements = code.lines().map(text -> isImport(text) ? "" : text).collect(joining("\n"));
    return """
    %1$s %2$s class %3$s { void main(String[] args) throws Exception { try (device) { %4$s
    } }
    %3$s() throws Exception {}
    final Device device = Device.open();
    %5$s}
    """
        .formatted(IMPORTS, imports, className(), statements, given());
  }

  private static boolean isImport(String text) {
    return text.startsWith("import ");
  }

  private String given() throws IOException {
    String section = page + "." + heading.toLowerCase(Locale.ROOT).replaceAll("\\W+", "-");
    for (String name : List.of(section, page)) {
      try (InputStream in = Snippet.class.getResourceAsStream(name + ".given")) {
        if (in != null) {
          return new String(in.readAllBytes(), UTF_8);
        }
      }
    }
    return "";
  }
}
