package dev.weft.tests.geometry;

import dev.weft.Device;
import dev.weft.tests.DeviceName;
import java.util.HashMap;
import java.util.Map;

/** One device of each kind for a class of tests, since every build takes dozens of kernels. */
final class SharedDevices implements AutoCloseable {
  private final Map<DeviceName, Device> open = new HashMap<>();

  Device get(DeviceName name) {
    return open.computeIfAbsent(name, DeviceName::open);
  }

  @Override
  public void close() {
    open.values().forEach(Device::close);
  }
}
