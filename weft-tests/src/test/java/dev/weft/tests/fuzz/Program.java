package dev.weft.tests.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A kernel and all that it needs, as one class that depends on Weft and the JDK alone.
 *
 * <p>The class's method {@code prepare(device, state)} makes the data, puts them in the map, the
 * domain under {@code "domain"}, and returns a function that launches the kernel on a domain for a
 * round. Rounds differ in their captured values. What the kernel does not name is left out, so that
 * data and declarations shrink with it.
 *
 * @param setup what {@code prepare} does; each step names only earlier ones
 * @param captures what is done before each launch
 * @param shared the types of the variables that methods get as further parameters if they name them
 * @param methods each calls only itself and earlier ones
 */
record Program(
    long seed,
    Set<Feature> features,
    List<Step> setup,
    String domain,
    List<Step> captures,
    Map<String, String> shared,
    List<Method> methods,
    Code launch) {

  static final int ROUNDS = 2;

  /** Source that is needed if what follows it uses the name. */
  record Step(String name, String text) {}

  /** Its declaration has {@link #parameters} after its own parameters, and a call its arguments. */
  record Method(String name, Code declaration) {
    static String parameters(String name) {
      return "<parameters of " + name + ">";
    }

    static String arguments(String name) {
      return "<arguments of " + name + ">";
    }
  }

  String className() {
    return "Fuzz" + Long.toUnsignedString(seed);
  }

  /** The methods' declarations, then the launch. */
  Code code() {
    List<Code> parts = new ArrayList<>(methods.stream().map(Method::declaration).toList());
    parts.add(launch);
    return new Code.Block(parts);
  }

  Program withCode(Code code) {
    List<Method> changed = new ArrayList<>();
    for (Method method : methods) {
      changed.add(new Method(method.name(), code.parts().get(changed.size())));
    }
    return new Program(
        seed, features, setup, domain, captures, shared, changed, code.parts().getLast());
  }

  String source() {
    return source("");
  }

  /** Adds an entry point, at the end so that faults keep their line numbers. */
  String standAlone(Failure failure) {
    String domains =
        failure.oneByOne()
            ? """
              for (Index at : domain.activeIndices()) {
              Index end = at;
              for (int axis = 0; axis < at.rank(); axis++) end = end.shift(axis, 1);
              domains.add(device.range(at, end));
              }\
              """
            : "domains.add(domain);";
    return source(
        """

        // Seed %d, with assertions enabled. %s
        public static void main(String[] args) {
        for (String name : args.length > 0 ? args : new String[] {"jvm", "%s"}) {
        System.out.println("== " + name);
        try (Device device = Device.open(name)) {
        Map<String, Object> state = new LinkedHashMap<>();
        var launch = prepare(device, state);
        Domain domain = (Domain) state.remove("domain");
        for (int round = 0; round < %d; round++) {
        List<Domain> domains = new ArrayList<>();
        %s
        for (Domain part : domains) {
        try {
        Object result = launch.apply(part, round);
        if (result != null) System.out.println(Arrays.deepToString(new Object[] {result}));
        } catch (RuntimeException | AssertionError e) {
        e.printStackTrace(System.out);
        }
        }
        }
        state.forEach((key, value) -> System.out.println(key + " = " + (value instanceof Field<?> f
        ? f.toList() + ", " + f.activeCount() + " active"
        : Arrays.deepToString(new Object[] {value instanceof Supplier<?> s ? s.get() : value}))));
        }
        }
        }
        """
            .formatted(
                seed, failure.summary().replace("\\", "/"), failure.device(), ROUNDS, domains));
  }

  private String source(String entryPoint) {
    String body = launch.source();
    List<Step> declarations = new ArrayList<>();
    Prelude.declarations().forEach((name, text) -> declarations.add(new Step(name, text)));
    List<Step> calls = new ArrayList<>();
    for (Method method : methods) {
      String text = link(method.declaration().source(), calls);
      StringBuilder parameters = new StringBuilder();
      StringBuilder arguments = new StringBuilder();
      shared.forEach(
          (name, type) -> {
            if (mentions(text, name)) {
              parameters.append(", ").append(type).append(' ').append(name);
              arguments.append(", ").append(name);
            }
          });
      calls.add(new Step(Method.arguments(method.name()), arguments.toString()));
      declarations.add(
          new Step(
              method.name(),
              link(text, calls).replace(Method.parameters(method.name()), parameters)));
    }
    body =
        """
        state.put("domain", %s);
        return (domain, round) -> {
        device.seed(round);
        %s
        };
        """
            .formatted(domain, withNeeded(captures, link(body, calls)));
    String prepare =
        """
        public static BiFunction<Domain, Integer, Object> prepare(Device device, \
        Map<String, Object> state) {
        %s}
        """
            .formatted(withNeeded(setup, body));
    return indent(
        """
        import dev.weft.*;
        import dev.weft.math.*;
        import java.lang.foreign.*;
        import java.nio.ByteBuffer;
        import java.util.*;
        import java.util.function.*;
        import java.util.stream.*;
        public class %s {
        %s%s}
        """
            .formatted(className(), withNeeded(declarations, prepare), entryPoint));
  }

  private static String link(String text, List<Step> calls) {
    String linked = text;
    for (Step call : calls) {
      linked = linked.replace(call.name(), call.text());
    }
    return linked;
  }

  private static String withNeeded(List<Step> steps, String user) {
    String text = user;
    for (Step step : steps.reversed()) {
      if (mentions(text, step.name())) {
        text = step.text() + "\n" + text;
      }
    }
    return text;
  }

  private static boolean mentions(String text, String names) {
    return (names.contains("|") || text.contains(names))
        && Pattern.compile("\\b(" + names + ")\\b").matcher(text).find();
  }

  private static String indent(String text) {
    StringBuilder out = new StringBuilder();
    int level = 0;
    for (String line : text.lines().filter(line -> !line.isBlank()).toList()) {
      level -= line.startsWith("}") ? 1 : 0;
      out.repeat("  ", Math.max(level, 0)).append(line).append('\n');
      level += line.endsWith("{") ? 1 : 0;
    }
    return out.toString();
  }
}
