package dev.weft.io;

import java.util.regex.Pattern;

/** Floats in text files, with the spellings of NaN and infinity that C runtimes print. */
final class FloatText {
  /**
   * Microsoft's older runtimes pad and round {@code 1.#QNAN} and its kin as if the letters were
   * digits, so {@code %.2f} gives {@code 1.#R}.
   */
  private static final Pattern NAN =
      spelling("[qs]?nan[qs]?(\\(\\w*\\))?|1\\.#(ind|[qs]nan|[qs]nb|[qs]o|r|t)0*(e[-+]0+)?");

  private static final Pattern INFINITY = spelling("inf(inity)?|1\\.#(inf|io|j)0*(e[-+]0+)?");

  private FloatText() {}

  private static Pattern spelling(String unsigned) {
    return Pattern.compile("[-+]?(" + unsigned + ")", Pattern.CASE_INSENSITIVE);
  }

  static boolean isNonFinite(CharSequence word) {
    return NAN.matcher(word).matches() || INFINITY.matcher(word).matches();
  }

  static boolean isNumber(String word) {
    try {
      var _ = parseDouble(word);
      return true;
    } catch (NumberFormatException _) {
      return false;
    }
  }

  static float parseFloat(String word) {
    try {
      return Float.parseFloat(word);
    } catch (NumberFormatException e) {
      return nonFinite(word, e);
    }
  }

  static double parseDouble(String word) {
    try {
      return Double.parseDouble(word);
    } catch (NumberFormatException e) {
      return nonFinite(word, e);
    }
  }

  private static float nonFinite(String word, NumberFormatException otherwise) {
    if (NAN.matcher(word).matches()) {
      return Float.NaN;
    } else if (INFINITY.matcher(word).matches()) {
      return word.startsWith("-") ? Float.NEGATIVE_INFINITY : Float.POSITIVE_INFINITY;
    }
    throw otherwise;
  }
}
