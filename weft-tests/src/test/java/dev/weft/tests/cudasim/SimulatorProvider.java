package dev.weft.tests.cudasim;

import dev.weft.Device;
import dev.weft.DeviceProvider;
import dev.weft.internal.runtime.cuda.CudaProvider;
import java.util.Map;

/** Offers the {@code cudasim} device. Each has a card of its own. */
public final class SimulatorProvider implements DeviceProvider {
  public static final String NAME = "cudasim";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Device open(Map<String, String> options) {
    return CudaProvider.open(options, SimulatedDriver::new);
  }
}
