import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Writes the records of doubles from those of floats, line for line. The build runs it with the
 * folder of {@code dev.weft.math} and the one to write to.
 *
 * <p>Where the two differ by more than their types, a comment {@code // In doubles: CODE} gives
 * what replaces the next line.
 */
final class DoubleRecords {
  private static final Pattern CONVERSION =
      Pattern.compile(
          "The same \\w+ in doubles(?<between>\\. \\*/\\s+public )D(?<type>\\w+) toDouble"
              + "(?<opening>\\(\\) \\{\\s+return new )\\w+\\((?<components>[^)]*)\\)");

  private DoubleRecords() {}

  public static void main(String[] args) throws IOException {
    Path target = Files.createDirectories(Path.of(args[1]));
    try (DirectoryStream<Path> sources =
        Files.newDirectoryStream(Path.of(args[0]), "{Vec[234],Mat[234]*,Quat,Complex}.java")) {
      for (Path source : sources) {
        Files.writeString(
            target.resolve("D" + source.getFileName()), inDoubles(Files.readString(source)));
      }
    }
  }

  private static String inDoubles(String floats) {
    String doubles =
        floats
            .replaceAll("\\b(Vec[234]|Mat[234]|Quat\\b|Complex\\b)", "D$1")
            .replaceAll("\\bvec([234])\\(", "dvec$1(")
            .replaceAll("\\bfloat", "double")
            .replaceAll("\\bFloat\\b", "Double")
            .replaceAll("(\\d)f\\b", "$1d")
            .replaceAll("// In doubles: (.*\\R).*", "$1");
    return CONVERSION
        .matcher(doubles)
        .replaceAll(
            found ->
                "Each component rounded to the nearest float${between}${type} toFloat${opening}${type}("
                    + found.group("components").replaceAll("\\w+", "(float) $0")
                    + ")");
  }
}
