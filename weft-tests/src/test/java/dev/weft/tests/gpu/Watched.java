package dev.weft.tests.gpu;

import dev.weft.Device;
import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.tests.DeviceName;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;

/** A device on a real GPU, whose calls to it are counted, and can be made to fail. */
final class Watched implements AutoCloseable {
  final Device device;
  int reads;
  boolean lost;
  boolean closed;
  private final Device real;

  Watched(DeviceName name) {
    real = name.open();
    Gpu gpu = ((GpuDevice) real).gpu();
    InvocationHandler handler =
        (_, method, arguments) -> {
          reads += method.getName().equals("read") ? 1 : 0;
          if (method.getName().equals("close")) {
            closed = true;
            return null;
          } else if (lost && Set.of("read", "write", "allocate").contains(method.getName())) {
            throw new Gpu.Lost("as the test wishes");
          }
          return method.invoke(gpu, arguments);
        };
    var proxy =
        (Gpu)
            Proxy.newProxyInstance(Gpu.class.getClassLoader(), new Class<?>[] {Gpu.class}, handler);
    device = GpuDevice.open(name.kind(), Map.of(), Set.of(), _ -> proxy);
  }

  @Override
  public void close() {
    try (real) {
      device.close();
    }
  }
}
