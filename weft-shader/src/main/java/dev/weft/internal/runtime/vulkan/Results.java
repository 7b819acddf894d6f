package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.vulkan.VK10.VK_ERROR_DEVICE_LOST;
import static org.lwjgl.vulkan.VK10.VK_ERROR_OUT_OF_DEVICE_MEMORY;
import static org.lwjgl.vulkan.VK10.VK_ERROR_OUT_OF_HOST_MEMORY;

import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.runtime.shader.Lwjgl;

/** Turns Vulkan's result codes into exceptions. */
final class Results {
  private Results() {}

  static boolean isOutOfMemory(int result) {
    return result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY;
  }

  static void check(int result, String what) {
    if (result == VK_ERROR_DEVICE_LOST) {
      throw new Gpu.Lost("Vulkan said so while it was to " + what);
    } else if (isOutOfMemory(result)) {
      throw new IllegalStateException("Out of device memory: Vulkan could not " + what);
    } else if (result < 0) {
      throw new IllegalStateException("Vulkan could not " + what + ": error " + result);
    }
  }

  static IllegalArgumentException unavailable(String cause) {
    return Lwjgl.unavailable("vulkan", cause, VulkanProvider.REMEDY);
  }
}
