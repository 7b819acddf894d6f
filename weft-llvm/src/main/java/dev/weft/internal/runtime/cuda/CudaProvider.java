package dev.weft.internal.runtime.cuda;

import dev.weft.Device;
import dev.weft.DeviceProvider;
import dev.weft.internal.runtime.gpu.GpuDevice;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Offers the {@code cuda} device. */
public final class CudaProvider implements DeviceProvider {
  @Override
  public String name() {
    return "cuda";
  }

  @Override
  public Device open(Map<String, String> options) {
    return open(options, Cuda::load);
  }

  /** Opens the device on any driver. */
  public static Device open(Map<String, String> options, Supplier<Cuda> driver) {
    return GpuDevice.open("cuda", options, Set.of(), checked -> new CudaGpu(driver.get(), checked));
  }
}
