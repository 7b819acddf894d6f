package dev.weft.internal.runtime.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.internal.storage.tree.Raw;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the device makes of a driver's answers, with a mock for the driver. */
class CudaGpuTest {
  /** A card of 1 GiB, of which 1 MiB is free. */
  private static final class Mock implements Cuda {
    int version = 12_040;
    int major = 9;
    int start = SUCCESS;
    int contexts;
    int pushed;
    final Map<Long, Long> allocated = new HashMap<>();

    @Override
    public int attempt(String function, long... arguments) {
      switch (function) {
        case "cuInit" -> {
          return start;
        }
        case "cuGetErrorName", "cuMemHostAlloc" -> {
          return NOT_FOUND;
        }
        case "cuDriverGetVersion" -> Raw.set(arguments[0], version);
        case "cuDeviceGetCount" -> Raw.set(arguments[0], 1);
        case "cuDeviceGetAttribute" -> Raw.set(arguments[0], arguments[1] == 75 ? major : 0);
        case "cuDeviceTotalMem_v2" -> Raw.set(arguments[0], 1 << 30);
        case "cuDevicePrimaryCtxRetain" -> contexts++;
        case "cuDevicePrimaryCtxRelease_v2" -> contexts--;
        case "cuCtxPushCurrent_v2" -> pushed++;
        case "cuCtxPopCurrent_v2" -> pushed--;
        case "cuMemAlloc_v2" -> {
          if (arguments[1] > 1 << 20) {
            return OUT_OF_MEMORY;
          }
          Raw.set(arguments[0], (allocated.size() + 1L) << 20);
          allocated.put(Raw.get(arguments[0]), arguments[1]);
        }
        case "cuMemFree_v2" -> allocated.remove(arguments[0]);
        default -> {}
      }
      return SUCCESS;
    }
  }

  private final Mock driver = new Mock();

  private Device open() {
    return CudaProvider.open(Map.of(), () -> driver);
  }

  @Test
  void anOldDriverIsNamed() {
    driver.version = 10_020;
    assertThatThrownBy(this::open)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("too old, with CUDA 10.2", "driver 450");
  }

  @Test
  void anOldCardIsNamed() {
    driver.major = 6;
    assertThatThrownBy(this::open)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("capability 6.0", "7.0 or more");
  }

  @Test
  void aDriverWithoutACardGivesItsError() {
    driver.start = 100;
    assertThatThrownBy(this::open)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("error 100");
  }

  @Test
  void exhaustedMemoryIsAnExceptionAndNothingLeaks() {
    try (Device device = open()) {
      assertThatThrownBy(() -> device.field(Float.class, 1 << 20))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("Out of device memory");
      assertThat(device.stats().bytesInUse()).isZero();
      assertThat(device.field(Float.class, 100).size(0)).isEqualTo(100);
    }
    assertThat(driver.allocated).isEmpty();
    assertThat(List.of(driver.contexts, driver.pushed)).containsOnly(0);
  }
}
