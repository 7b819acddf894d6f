package dev.weft.tests;

import dev.weft.Device;
import dev.weft.tests.cudasim.SimulatorProvider;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Assumptions;

/** A name for {@link Device#open(String)}, with its options. */
public record DeviceName(String text) {
  /** Why each GPU device that has been tried cannot be opened, if it cannot. */
  private static final Map<String, Optional<String>> ABSENT = new ConcurrentHashMap<>();

  /**
   * The devices whose absence fails a test, rather than skips it. If Vulkan is one, it is
   * validated.
   */
  private static final List<String> REQUIRED =
      List.of(System.getProperty("weft.require", "").split(";"));

  public Device open() {
    return Device.open(
        kind().equals("vulkan") && REQUIRED.contains("vulkan") ? with("validate=on").text : text);
  }

  /** The name without options. */
  public String kind() {
    return text.split(":", 2)[0];
  }

  public boolean isGpu() {
    return !List.of("jvm", "cpu", "mpi").contains(kind());
  }

  /** Skips the test if this machine lacks the device. */
  public void assumePresent() {
    if (isGpu() && !REQUIRED.contains(kind())) {
      ABSENT.computeIfAbsent(kind(), DeviceName::whyAbsent).ifPresent(Assumptions::abort);
    }
  }

  /** Skips the test on a driver that cuts loops short. */
  public void assumeLongLoops() {
    try (Device device = open()) {
      int turns = 100_000;
      var _ =
          device.serial(
              () -> {
                int hash = 1;
                for (int turn = 0; turn < turns; turn++) {
                  hash = 31 * hash + turn;
                }
                return hash;
              });
    } catch (IllegalStateException cut) {
      Assumptions.abort(cut.getMessage());
    }
  }

  private static Optional<String> whyAbsent(String kind) {
    try (Device _ = Device.open(kind)) {
      return Optional.empty();
    } catch (IllegalArgumentException absent) {
      System.out.println("Skipping the tests on " + kind + ". " + absent.getMessage());
      return Optional.of(absent.getMessage());
    }
  }

  /** This device with one more option, such as {@code memory=64m}. */
  public DeviceName with(String option) {
    return new DeviceName(text + (text.contains(":") ? "," : ":") + option);
  }

  /** This device with so many threads, if it has any: races need more than a small machine has. */
  public DeviceName withThreads(int threads) {
    return text.startsWith("cpu") ? with("threads=" + threads) : this;
  }

  public boolean isCompiled() {
    return !text.startsWith("jvm");
  }

  /** Whether it is {@code cuda}, on a card or on the simulated driver. */
  public boolean isCuda() {
    return kind().equals("cuda") || kind().equals(SimulatorProvider.NAME);
  }
}
