package dev.weft.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.tests.fuzz.Fuzzer.Finding;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A fuzzer that finds nothing proves something only if it could have. These need no compiler. */
class HarnessTest {
  /** The {@code jvm} device, except for what {@code constant} does. */
  private static Device planted(IntUnaryOperator constant) {
    Device jvm = Device.open("jvm");
    return (Device)
        Proxy.newProxyInstance(
            Device.class.getClassLoader(),
            new Class<?>[] {Device.class},
            (_, method, arguments) -> {
              try {
                return method.getName().equals("constant")
                    ? constant.applyAsInt((Integer) arguments[0])
                    : method.invoke(jvm, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  /**
   * Runs on a wrong device those of the first programs that can notice it, until one fails in a
   * way.
   */
  private static Finding firstFinding(Fuzzer fuzzer, String kind) {
    List<Finding> findings = new ArrayList<>();
    for (long seed = 0; seed < 200 && findings.isEmpty(); seed++) {
      String source = Generator.generate(seed, Set.of()).launch().source();
      if (source.contains("device.constant") && source.length() > 1500) {
        fuzzer.run(seed, 1, _ -> {}, findings::add);
        findings.removeIf(finding -> !finding.failure().kind().startsWith(kind));
      }
    }
    assertThat(findings).hasSize(1);
    return findings.getFirst();
  }

  @Test
  void findsAndShrinksAWrongValue() throws Exception {
    try (var fuzzer = new Fuzzer(List.of("wrong"), _ -> planted(x -> x + 1), Set.of());
        var javac = new Javac()) {
      Finding finding = firstFinding(fuzzer, "wrong");
      Finding shrunk = fuzzer.shrink(finding, Duration.ofMinutes(2));
      Program small = shrunk.program();

      assertThat(shrunk.failure().kind()).isIn("wrong data", "wrong reduction");
      assertThat(small.launch().source().length())
          .isLessThan(Math.min(300, finding.program().launch().source().length() / 3));
      assertThat(small.source()).containsOnlyOnce("device.constant");
      ClassLoader loader =
          javac.compile(Map.of(small.className(), small.standAlone(shrunk.failure())));
      assertThat(loader.loadClass(small.className()).getMethod("main", String[].class)).isNotNull();
    }
  }

  @Test
  void findsAFaultThatJvmDoesNotHave() {
    IntUnaryOperator faulty =
        _ -> {
          throw new ArithmeticException("planted");
        };
    try (var fuzzer = new Fuzzer(List.of("wrong"), _ -> planted(faulty), Set.of())) {
      assertThat(firstFinding(fuzzer, "unexpected").failure().summary())
          .startsWith("unexpected ArithmeticException on wrong");
    }
  }

  @Test
  void faultsMustAgreeInClassLineAndTheUsersWords() {
    Outcome division = thrown(new ArithmeticException("/ by zero, at Fuzz1.java:12"));
    assertThat(division.allows(thrown(new ArithmeticException("Zero, at Fuzz1.java:12")))).isTrue();
    assertThat(division.allows(thrown(new ArithmeticException("Zero, at Fuzz1.java:1")))).isFalse();
    assertThat(division.allows(thrown(new IllegalStateException("at Fuzz1.java:12")))).isFalse();
    assertThat(division.allows(new Outcome(null, null))).isFalse();
    Outcome own = thrown(new IllegalStateException("user 3"));
    assertThat(own.allows(thrown(new IllegalStateException("user 3")))).isTrue();
    assertThat(own.allows(thrown(new IllegalStateException("user 4")))).isFalse();
  }

  private static Outcome thrown(Throwable fault) {
    return new Outcome(null, fault);
  }

  @Test
  void aSeedAlwaysGivesTheSameProgram() {
    assertThat(Generator.generate(7, Set.of()).source())
        .isEqualTo(Generator.generate(7, Set.of()).source());
  }

  @Test
  void anExtremeMayFollowAnotherChangeAtAnIndexThatIsData() {
    List<String> sources =
        LongStream.range(0, 100).mapToObj(n -> Generator.generate(n, Set.of()).source()).toList();
    for (String change : List.of("set", "add")) {
      for (String extreme : List.of("min", "max")) {
        Pattern pair =
            Pattern.compile(
                "int (\\w+) = rows\\d+\\.get\\(i\\);\\s+(\\w+)\\.%s\\(\\1,.*\\s+\\2\\.at\\(\\1\\b[^)]*\\)\\.%s\\("
                    .formatted(change, extreme));
        assertThat(sources.stream().anyMatch(pair.asPredicate())).as(pair.pattern()).isTrue();
      }
    }
  }

  @Test
  void programsAreLegalFreeOfRacesAndNotDegenerate() {
    int count = Integer.getInteger("weft.fuzz.count", 40);
    List<Long> varied = new ArrayList<>();
    try (var fuzzer = new Fuzzer(List.of(), Device::open, Set.of())) {
      fuzzer.compileEach(
          Long.getLong("weft.fuzz.seed", 0),
          count,
          (program, loader) -> {
            if (new HashSet<>(inEitherOrder(fuzzer, program, loader).state().get("result")).size()
                > 2) {
              varied.add(program.seed());
            }
          });
    }
    assertThat(varied.size()).isGreaterThanOrEqualTo(count * 2 / 3);
  }

  private static Trace inEitherOrder(Fuzzer fuzzer, Program program, ClassLoader loader) {
    try (Device jvm = Device.open("jvm")) {
      Class<?> type = fuzzer.load(program, loader);
      Trace backwards = Trace.oneByOne(type, jvm, true);
      // What serial does before its loop, it does once for each launch.
      Trace forwards =
          backwards.faults() || program.features().contains(Feature.SERIAL)
              ? Trace.oneByOne(type, jvm, false)
              : Trace.whole(type, jvm);
      assertThat(backwards.state()).as(program::source).isEqualTo(forwards.state());
      assertThat(!backwards.faults() || program.features().contains(Feature.FAULTS))
          .as(program::source)
          .isTrue();
      return backwards;
    } catch (Javac.Rejected e) {
      throw new AssertionError(program.source(), e);
    }
  }
}
