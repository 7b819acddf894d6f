package dev.weft.internal.runtime.cpu;

import dev.weft.Device;
import dev.weft.DeviceProvider;
import dev.weft.internal.runtime.model.Options;
import java.util.Map;
import java.util.Set;

/** Offers the {@code cpu} device. */
public final class CpuProvider implements DeviceProvider {
  @Override
  public String name() {
    return "cpu";
  }

  @Override
  public Device open(Map<String, String> options) {
    return new CpuDevice(
        new Options(
            options,
            Set.of(
                "threads",
                "lanes",
                "memory",
                "cache",
                "check",
                "exact",
                "dump",
                "isa",
                "variants",
                "arrays",
                "adds",
                "batches",
                "kernels")));
  }
}
