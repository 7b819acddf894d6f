package dev.weft.internal.runtime.model;

import dev.weft.Profile.AddStrategy;
import dev.weft.Profile.Growth;
import dev.weft.internal.ir.Program;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The options in a device's name. */
public final class Options {
  private final Map<String, String> given;

  /**
   * Checks the options' names.
   *
   * @throws IllegalArgumentException for one that is not {@code known}
   */
  public Options(Map<String, String> given, Set<String> known) {
    this.given = given;
    for (String name : given.keySet()) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "This device has no option \"" + name + "\"; it has " + new TreeSet<>(known));
      }
    }
  }

  /** A whole number from 1 to {@code most}. */
  public int count(String name, int most, int otherwise) {
    return number(name, 1, most, otherwise);
  }

  public int number(String name, int least, int most, int otherwise) {
    String text = given.get(name);
    if (text == null) {
      return otherwise;
    }
    if (!text.matches("0|[1-9][0-9]{0,8}")
        || Integer.parseInt(text) < least
        || Integer.parseInt(text) > most) {
      throw new IllegalArgumentException(
          "Option "
              + name
              + " must be a number from "
              + least
              + " to "
              + most
              + ", not \""
              + text
              + "\"");
    }
    return Integer.parseInt(text);
  }

  /** Whether it is {@code on} or {@code off}. */
  public boolean flag(String name, boolean otherwise) {
    return switch (text(name, otherwise ? "on" : "off")) {
      case "on" -> true;
      case "off" -> false;
      default ->
          throw new IllegalArgumentException(
              "Option " + name + " must be on or off, not \"" + given.get(name) + "\"");
    };
  }

  /** One of these constants, in lower case. The first is the default. */
  public <E extends Enum<E>> E choice(String name, List<E> choices) {
    List<String> words = choices.stream().map(c -> c.name().toLowerCase(Locale.ROOT)).toList();
    int chosen = words.indexOf(text(name, words.getFirst()));
    if (chosen < 0) {
      throw new IllegalArgumentException(
          "Option " + name + " must be one of " + words + ", not \"" + given.get(name) + "\"");
    }
    return choices.get(chosen);
  }

  /** The strategies that {@code adds} and {@code growth} leave to the compiler. */
  public Program.Cheapest cheapest() {
    return new Program.Cheapest(
        choice("adds", List.of(AddStrategy.values())),
        choice("growth", List.of(Growth.PROBED, Growth.UNDONE)));
  }

  public String text(String name, String otherwise) {
    return given.getOrDefault(name, otherwise);
  }

  /** A size such as {@code 512m} or {@code 8g}. */
  public long bytes(String name, long otherwise) {
    String text = given.get(name);
    if (text == null) {
      return otherwise;
    }
    String lower = text.toLowerCase(Locale.ROOT);
    if (!lower.matches("[1-9][0-9]{0,8}[kmg]")) {
      throw new IllegalArgumentException(
          "Option " + name + " must be a size such as 512m or 8g, not \"" + text + "\"");
    }
    int shift = 10 * (1 + "kmg".indexOf(lower.charAt(lower.length() - 1)));
    return Long.parseLong(lower.substring(0, lower.length() - 1)) << shift;
  }
}
