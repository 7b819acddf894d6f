package dev.weft.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.gradients.Differences;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Gradients of random programs against central differences on {@code jvm}. The properties {@code
 * weft.fuzz.seed} and {@code weft.fuzz.count} change the run.
 */
class GradientFuzzTest {
  private static final double TOLERANCE = 1e-6;

  /** How many inputs have been compared, not being too near a jump. */
  private int compared;

  @OnCompiledDevices
  void bothModesAgreeWithDifferences(DeviceName name) throws Javac.Rejected {
    long first = Long.getLong("weft.fuzz.seed", 0);
    int count = Integer.getInteger("weft.fuzz.count", 2);
    try (var javac = new Javac();
        Device device = name.open()) {
      Map<String, String> sources = new HashMap<>();
      for (long seed = first; seed < first + count; seed++) {
        sources.put(SmoothPrograms.className(seed), SmoothPrograms.generate(seed).source());
      }
      ClassLoader classes = javac.compile(sources);
      for (long seed = first; seed < first + count; seed++) {
        Optional<String> fault = disagreement(device, classes, seed);
        if (fault.isPresent()) {
          fail("Seed " + seed + ": " + fault.get() + "\nShrunk:\n" + shrink(javac, device, seed));
        }
      }
    }
    assertThat(compared).isGreaterThan(count * SmoothPrograms.CELLS * 3 / 4);
  }

  private String shrink(Javac javac, Device device, long seed) {
    return Shrinker.shrink(
            SmoothPrograms.generate(seed),
            code -> {
              try {
                var source = Map.of(SmoothPrograms.className(seed), code.source());
                return disagreement(device, javac.compile(source), seed).isPresent();
              } catch (Javac.Rejected e) {
                return false;
              }
            },
            Duration.ofSeconds(60))
        .source();
  }

  private Optional<String> disagreement(Device device, ClassLoader classes, long seed) {
    Differences.Program program = load(classes, seed);
    double[] input = Differences.INPUT;
    double[] expected = Differences.estimate(program, input, 1e-6);
    double[] coarser = Differences.estimate(program, input, 8e-6);
    double bound = TOLERANCE * (1 + Arrays.stream(expected).map(Math::abs).min().orElseThrow());
    double[] along = new double[input.length];
    try {
      double[] gradient = Differences.gradient(device, program, input, TOLERANCE);
      for (int i = 0; i < input.length; i++) {
        double allowed = bound + TOLERANCE * Math.abs(expected[i]);
        if (Math.abs(coarser[i] - expected[i]) < allowed / 4) {
          compared++;
          along[i] = Math.cos(3 * i);
          if (!(Math.abs(gradient[i] - expected[i]) < allowed)) {
            return Optional.of("gradient " + i + " is " + gradient[i] + ", not " + expected[i]);
          }
        }
      }
      double product =
          IntStream.range(0, input.length).mapToDouble(i -> along[i] * gradient[i]).sum();
      double tangent = Differences.tangent(device, program, input, along);
      return Math.abs(tangent - product) < bound + TOLERANCE * Math.abs(product)
          ? Optional.empty()
          : Optional.of("the tangent is " + tangent + ", not " + product);
    } catch (RuntimeException | AssertionError e) {
      return Optional.of(e + " at " + Arrays.asList(e.getStackTrace()).subList(0, 5));
    } finally {
      device.root().close();
    }
  }

  private static Differences.Program load(ClassLoader classes, long seed) {
    return (run, x, loss) -> {
      try {
        Method method =
            classes
                .loadClass(SmoothPrograms.className(seed))
                .getMethod("run", Device.class, Field.class, Field.class, BiConsumer.class);
        BiConsumer<Integer, IntConsumer> steps = run::steps;
        method.invoke(null, run.device(), x, loss, steps);
      } catch (InvocationTargetException e) {
        throw new IllegalStateException(String.valueOf(e.getCause()), e.getCause());
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("The program cannot be loaded", e);
      }
    };
  }
}
