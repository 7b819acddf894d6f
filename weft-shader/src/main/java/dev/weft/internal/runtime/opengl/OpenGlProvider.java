package dev.weft.internal.runtime.opengl;

import dev.weft.Device;
import dev.weft.DeviceProvider;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.internal.runtime.shader.DriverLimits;
import dev.weft.internal.runtime.shader.Lwjgl;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Offers the {@code opengl} device. */
public final class OpenGlProvider implements DeviceProvider {
  static final String REMEDY =
      "Install a driver for OpenGL 4.3 (on Debian: libegl1, and the GPU maker's driver or else libegl-mesa0 and libgl1-mesa-dri). On a Mac, use vulkan.";

  @Override
  public String name() {
    return "opengl";
  }

  @Override
  public Device open(Map<String, String> options) {
    Set<String> own = new HashSet<>(DriverLimits.OPTIONS);
    own.add("egl");
    return GpuDevice.open(
        name(), options, own, checked -> Lwjgl.open(name(), REMEDY, () -> OpenGlGpu.open(checked)));
  }

  static IllegalArgumentException unavailable(String cause) {
    return Lwjgl.unavailable("opengl", cause, REMEDY);
  }
}
