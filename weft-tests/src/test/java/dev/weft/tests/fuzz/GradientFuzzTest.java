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

  /** Whether second derivatives are being tested. */
  private boolean twice;

  @OnCompiledDevices
  void bothModesAgreeWithDifferences(DeviceName name) throws Javac.Rejected {
    fuzz(name, 2);
  }

  @OnCompiledDevices
  void tangentsRoundATapeAgreeWithDifferencesOfGradients(DeviceName name) throws Javac.Rejected {
    twice = true;
    fuzz(name, 1);
  }

  private void fuzz(DeviceName name, int usualCount) throws Javac.Rejected {
    long first = Long.getLong("weft.fuzz.seed", 0);
    int count = Integer.getInteger("weft.fuzz.count", usualCount);
    try (var javac = new Javac();
        Device device = name.open()) {
      Map<String, String> sources = new HashMap<>();
      for (long seed = first; seed < first + count; seed++) {
        sources.put(SmoothPrograms.className(seed), SmoothPrograms.generate(seed, twice).source());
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
            SmoothPrograms.generate(seed, twice),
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
    try {
      Differences.Program program = load(classes, seed);
      return twice ? secondOrder(device, program) : firstOrder(device, program);
    } catch (RuntimeException | AssertionError e) {
      return Optional.of(e + " at " + Arrays.asList(e.getStackTrace()).subList(0, 5));
    } finally {
      device.root().close();
    }
  }

  private Optional<String> secondOrder(Device device, Differences.Program program) {
    double[] input = Differences.INPUT;
    double[] along = IntStream.range(0, input.length).mapToDouble(i -> Math.cos(3 * i)).toArray();
    return compare(
        "the Hessian's product",
        Differences.hessianTimes(device, program, input, along),
        Differences.estimateHessianTimes(device, program, input, along, 1e-6),
        Differences.estimateHessianTimes(device, program, input, along, 8e-6),
        _ -> {});
  }

  private static double bound(double[] expected) {
    return TOLERANCE * (1 + Arrays.stream(expected).map(Math::abs).min().orElseThrow());
  }

  /** Compares the numbers on which two estimates agree, and tells which those are. */
  private Optional<String> compare(
      String what, double[] found, double[] expected, double[] coarser, IntConsumer smooth) {
    for (int i = 0; i < found.length; i++) {
      double allowed = bound(expected) + TOLERANCE * Math.abs(expected[i]);
      if (Math.abs(coarser[i] - expected[i]) < allowed / 4) {
        compared++;
        smooth.accept(i);
        if (!(Math.abs(found[i] - expected[i]) < allowed)) {
          return Optional.of(what + " at " + i + " is " + found[i] + ", not " + expected[i]);
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> firstOrder(Device device, Differences.Program program) {
    double[] input = Differences.INPUT;
    double[] expected = Differences.estimate(program, input, 1e-6);
    double[] coarser = Differences.estimate(program, input, 8e-6);
    double[] along = new double[input.length];
    double[] gradient = Differences.gradient(device, program, input, TOLERANCE);
    Optional<String> fault =
        compare("the gradient", gradient, expected, coarser, i -> along[i] = Math.cos(3 * i));
    if (fault.isPresent()) {
      return fault;
    }
    double product =
        IntStream.range(0, input.length).mapToDouble(i -> along[i] * gradient[i]).sum();
    double tangent = Differences.tangent(device, program, input, along);
    return Math.abs(tangent - product) < bound(expected) + TOLERANCE * Math.abs(product)
        ? Optional.empty()
        : Optional.of("the tangent is " + tangent + ", not " + product);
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
