package dev.weft.internal.runtime.jvm;

import dev.weft.Device;
import dev.weft.DeviceProvider;
import dev.weft.internal.runtime.model.Options;
import java.util.Map;
import java.util.Set;

/** Offers the {@code jvm} device. */
public final class JvmProvider implements DeviceProvider {
  @Override
  public String name() {
    return "jvm";
  }

  @Override
  public Device open(Map<String, String> options) {
    return new JvmDevice(new Options(options, Set.of("memory", "check", "exact")));
  }
}
