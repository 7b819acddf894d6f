package dev.weft.internal.front.bytecode;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the lines of a class file come from. Kotlin gives the code of an inline function line
 * numbers past the end of the caller's file, and says what they stand for in a source map, as JSR
 * 45 defines it: one stratum has the lines of the function, and another the lines of the calls.
 */
final class SourceMap {
  /** {@code InputStart#File,Repeats:OutputStart,Increment}, of which only the starts are needed. */
  private static final Pattern LINES =
      Pattern.compile("(\\d{1,9})(?:#(\\d{1,9}))?(?:,(\\d{1,9}))?:(\\d{1,9})(?:,(\\d{1,9}))?");

  private static final Pattern FILE = Pattern.compile("(\\+ )?(\\d{1,9}) (.+)");

  /**
   * A file of source.
   *
   * @param owner the class that its code was compiled to, if the map tells
   */
  private record Source(String name, @Nullable String owner) {}

  /** Each of {@code count} lines from {@code first} has {@code step} numbers from {@code start}. */
  private record Range(Source source, int first, int count, int start, int step) {
    boolean has(int number) {
      return number >= start && number - start < (long) count * step;
    }

    int line(int number) {
      return first + (number - start) / step;
    }
  }

  private final String owner;
  private final String file;
  private final Map<String, List<Range>> strata = new HashMap<>();

  /** Takes a class's name, its source file, and the text of its map, which may be empty. */
  SourceMap(String owner, String file, String text) {
    this.owner = owner;
    this.file = file;
    Map<String, Source> sources = new HashMap<>();
    List<Range> ranges = new ArrayList<>();
    String section = "";
    String id = "0";
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      Matcher m = (section.equals("*F") ? FILE : LINES).matcher(line);
      if (line.startsWith("*S ")) {
        ranges = strata.computeIfAbsent(line.substring(3), _ -> new ArrayList<>());
      } else if (line.startsWith("*")) {
        section = line;
      } else if (section.equals("*F") && m.matches()) {
        String path = m.group(1) != null && lines.hasNext() ? lines.next().replace('/', '.') : null;
        sources.put(m.group(2), new Source(m.group(3), path));
      } else if (section.equals("*L") && m.matches()) {
        id = Objects.requireNonNullElse(m.group(2), id);
        ranges.add(
            new Range(
                sources.getOrDefault(id, new Source(file, null)),
                number(m, 1),
                number(m, 3),
                number(m, 4),
                number(m, 5)));
      }
    }
  }

  private static int number(Matcher match, int group) {
    return Integer.parseInt(Objects.requireNonNullElse(match.group(group), "1"));
  }

  /** The frames that a line number in a method stands for, innermost first. */
  List<StackTraceElement> frames(String method, int number) {
    Range code = find("Kotlin", number);
    Range call = find("KotlinDebug", number);
    if (code == null) {
      return List.of(new StackTraceElement(owner, method, file, number));
    } else if (call == null) {
      return List.of(new StackTraceElement(owner, method, code.source.name, code.line(number)));
    }
    var caller = new StackTraceElement(owner, method, call.source.name, call.line(number));
    String inlined = Objects.requireNonNullElse(code.source.owner, owner);
    // Lines of Kotlin's own library, and those that its compiler makes up, mean little to the user.
    if (inlined.startsWith("kotlin.")) {
      return List.of(caller);
    }
    return List.of(
        new StackTraceElement(inlined, "inline", code.source.name, code.line(number)), caller);
  }

  private @Nullable Range find(String stratum, int number) {
    return strata.getOrDefault(stratum, List.of()).stream()
        .filter(range -> range.has(number))
        .findFirst()
        .orElse(null);
  }
}
