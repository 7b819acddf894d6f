package dev.weft.internal.runtime.vulkan;

import dev.weft.Device;
import dev.weft.DeviceProvider;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.internal.runtime.shader.DriverLimits;
import dev.weft.internal.runtime.shader.Lwjgl;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Offers the {@code vulkan} device. */
public final class VulkanProvider implements DeviceProvider {
  static final String REMEDY =
      "Install the GPU maker's driver and the Vulkan loader (on Debian: libvulkan1, and mesa-vulkan-drivers for AMD, Intel or no GPU).";

  @Override
  public String name() {
    return "vulkan";
  }

  @Override
  public Device open(Map<String, String> options) {
    Set<String> own = new HashSet<>(DriverLimits.OPTIONS);
    own.add("validate");
    return GpuDevice.open(
        name(), options, own, checked -> Lwjgl.open(name(), REMEDY, () -> VulkanGpu.open(checked)));
  }
}
