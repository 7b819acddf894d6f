package dev.weft.tests.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
  private static final Path ROOT = Path.of("..");
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final Pattern LOCAL_LINK = Pattern.compile("]\\(([^):#]+)(#[^)]*)?\\)");

  @TestFactory
  Stream<DynamicTest> snippetsRunAndPrintWhatTheySay(@TempDir Path folder) throws Exception {
    List<Snippet> snippets = new ArrayList<>();
    for (Path page : pages()) {
      snippets.addAll(Snippet.of(page));
    }
    assertThat(snippets).extracting(Snippet::page).contains("README", "tutorial");
    compile(snippets, folder);
    run(snippets, folder);
    return snippets.stream().map(s -> dynamicTest(s.className(), () -> check(s, folder)));
  }

  @Test
  void linksLeadToFiles() throws IOException {
    List<Path> targets = new ArrayList<>();
    for (Path page : pages()) {
      targets.addAll(links(page));
    }
    assertThat(targets).isNotEmpty().filteredOn(Files::notExists).isEmpty();
  }

  @Test
  void theReadmeLinksToEveryPage() throws IOException {
    List<Path> pages = pages();
    assertThat(links(pages.getFirst())).containsAll(pages.subList(1, pages.size()));
  }

  /** The README, then the others. */
  private static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      Stream<Path> docs = files.filter(file -> file.toString().endsWith(".md")).sorted();
      return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs).toList();
    }
  }

  private static List<Path> links(Path page) throws IOException {
    return LOCAL_LINK
        .matcher(Files.readString(page))
        .results()
        .map(link -> page.resolveSibling(link.group(1)))
        .toList();
  }

  private static void compile(List<Snippet> snippets, Path folder) throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", CLASS_PATH, "-d", folder.toString()));
    for (Snippet snippet : snippets) {
      Path file = folder.resolve(snippet.className() + ".java");
      arguments.add(Files.writeString(file, snippet.source()).toString());
    }
    var errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  /** In another JVM, since snippets write to the working folder and open the default device. */
  private static void run(List<Snippet> snippets, Path folder)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-Djava.awt.headless=true",
                "-cp",
                folder + File.pathSeparator + CLASS_PATH,
                SnippetRunner.class.getName()));
    snippets.forEach(snippet -> command.add(snippet.className()));
    var builder = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().put("WEFT_DEVICE", "cpu");
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  private static void check(Snippet snippet, Path folder) throws IOException {
    String printed = Files.readString(folder.resolve(snippet.className() + ".out"));
    assertThat(folder.resolve(snippet.className() + ".passed"))
        .withFailMessage("%s.md:%d failed:%n%s", snippet.page(), snippet.line(), printed)
        .exists();
    List<String> lines = new ArrayList<>(printed.lines().toList());
    for (String text : snippet.promised()) {
      // Whole words and in order, so that 361.0 from one line cannot answer for 361 from the next.
      Pattern words = Pattern.compile("(?<!\\S)" + Pattern.quote(text) + "(?![\\w.])");
      while (!lines.isEmpty() && !words.matcher(lines.getFirst()).find()) {
        lines.removeFirst();
      }
      assertThat(lines)
          .withFailMessage("%s.md should print %s, but printed:%n%s", snippet.page(), text, printed)
          .isNotEmpty();
      lines.removeFirst();
    }
  }
}
