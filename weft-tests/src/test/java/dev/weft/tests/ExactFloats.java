package dev.weft.tests;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The manual leaves quotients, roots and denormals in shaders to the driver, and most cards' are
 * not Java's. A test that needs Java's asks here.
 */
public final class ExactFloats {
  private static final int SAMPLES = 256;

  private ExactFloats() {}

  private static long sample(int i) {
    float single = (i + 1) / (i + 3f) + (float) Math.sqrt(i);
    double wide = (i + 1) / (i + 3.0) + Math.sqrt(i);
    return (Float.floatToIntBits(single) * 31L + Float.floatToIntBits(i * Float.MIN_VALUE)) * 31
        + Double.doubleToLongBits(wide) * 31
        + Double.doubleToLongBits(i * Double.MIN_VALUE);
  }

  /** Whether a device is promised to give Java's bits for all of these, or is seen to. */
  public static boolean on(Device device) {
    if (arePromisedOn(device)) {
      return true;
    }
    long[] results = new long[SAMPLES];
    device.forEach(SAMPLES, i -> results[i] = sample(i));
    return IntStream.range(0, SAMPLES).allMatch(i -> results[i] == sample(i));
  }

  public static boolean arePromisedOn(Device device) {
    return !Set.of("vulkan", "opengl").contains(device.name());
  }

  public static void assumeOn(Device device) {
    assumeTrue(
        on(device), "This driver flushes denormals, or rounds quotients or roots its own way");
  }
}
