package dev.weft.tests.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Runs the named classes in turn. Each leaves what it printed or threw in {@code NAME.out}, and
 * {@code NAME.passed} if it ran to its end.
 */
final class SnippetRunner {
  private SnippetRunner() {}

  public static void main(String[] names) throws IOException {
    for (String name : names) {
      try (var out = new PrintStream(name + ".out", UTF_8)) {
        System.setOut(out);
        try {
          run(Class.forName(name));
          Files.createFile(Path.of(name + ".passed"));
        } catch (ReflectiveOperationException e) {
          (e.getCause() == null ? e : e.getCause()).printStackTrace(out);
        }
      }
    }
  }

  private static void run(Class<?> type) throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructor();
    Method main =
        Arrays.stream(type.getDeclaredMethods())
            .filter(method -> method.getName().equals("main"))
            .findAny()
            .orElseThrow();
    constructor.setAccessible(true);
    main.setAccessible(true);
    Object[] arguments = {new String[] {"--frames", "2"}};
    main.invoke(constructor.newInstance(), Arrays.copyOf(arguments, main.getParameterCount()));
  }
}
