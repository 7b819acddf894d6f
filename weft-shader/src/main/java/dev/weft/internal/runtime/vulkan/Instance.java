package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.system.MemoryStack.stackPush;
import static org.lwjgl.vulkan.EXTDebugUtils.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
import static org.lwjgl.vulkan.EXTDebugUtils.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
import static org.lwjgl.vulkan.EXTDebugUtils.VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
import static org.lwjgl.vulkan.EXTDebugUtils.vkCreateDebugUtilsMessengerEXT;
import static org.lwjgl.vulkan.EXTDebugUtils.vkDestroyDebugUtilsMessengerEXT;
import static org.lwjgl.vulkan.EXTLayerSettings.VK_EXT_LAYER_SETTINGS_EXTENSION_NAME;
import static org.lwjgl.vulkan.EXTLayerSettings.VK_LAYER_SETTING_TYPE_INT32_EXT;
import static org.lwjgl.vulkan.KHRPortabilityEnumeration.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
import static org.lwjgl.vulkan.KHRPortabilityEnumeration.VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
import static org.lwjgl.vulkan.VK10.VK_ERROR_LAYER_NOT_PRESENT;
import static org.lwjgl.vulkan.VK10.VK_FALSE;
import static org.lwjgl.vulkan.VK10.VK_SUCCESS;
import static org.lwjgl.vulkan.VK10.vkCreateInstance;
import static org.lwjgl.vulkan.VK10.vkDestroyInstance;
import static org.lwjgl.vulkan.VK10.vkEnumerateInstanceExtensionProperties;
import static org.lwjgl.vulkan.VK10.vkEnumeratePhysicalDevices;
import static org.lwjgl.vulkan.VK11.VK_API_VERSION_1_1;

import dev.weft.internal.runtime.shader.Lwjgl;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkApplicationInfo;
import org.lwjgl.vulkan.VkDebugUtilsMessengerCallbackDataEXT;
import org.lwjgl.vulkan.VkDebugUtilsMessengerCallbackEXT;
import org.lwjgl.vulkan.VkDebugUtilsMessengerCreateInfoEXT;
import org.lwjgl.vulkan.VkExtensionProperties;
import org.lwjgl.vulkan.VkInstance;
import org.lwjgl.vulkan.VkInstanceCreateInfo;
import org.lwjgl.vulkan.VkLayerSettingEXT;
import org.lwjgl.vulkan.VkLayerSettingsCreateInfoEXT;
import org.lwjgl.vulkan.VkPhysicalDevice;

/** A Vulkan instance, and what its validation layer has found, if it has one. */
final class Instance implements AutoCloseable {
  private static final String VALIDATION = "VK_LAYER_KHRONOS_validation";

  final VkInstance handle;
  private final List<String> complaints = Collections.synchronizedList(new ArrayList<>());
  private @Nullable VkDebugUtilsMessengerCallbackEXT callback;
  private long messenger;

  Instance(boolean validate) {
    try (MemoryStack stack = stackPush()) {
      var info =
          VkInstanceCreateInfo.calloc(stack)
              .sType$Default()
              .pApplicationInfo(
                  VkApplicationInfo.calloc(stack)
                      .sType$Default()
                      .pEngineName(stack.UTF8("Weft"))
                      .apiVersion(VK_API_VERSION_1_1));
      PointerBuffer extensions = stack.mallocPointer(3);
      // The loader hides drivers such as MoltenVK, which leave parts of Vulkan out, unless it is
      // asked.
      if (extensions().contains(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions.put(stack.UTF8(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME));
        info.flags(VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR);
      }
      if (extensions().contains(VK_EXT_LAYER_SETTINGS_EXTENSION_NAME)) {
        extensions.put(stack.UTF8(VK_EXT_LAYER_SETTINGS_EXTENSION_NAME));
        info.pNext(withoutFastMaths(stack));
      }
      if (validate) {
        extensions.put(stack.UTF8(VK_EXT_DEBUG_UTILS_EXTENSION_NAME));
        info.ppEnabledLayerNames(stack.pointers(stack.UTF8(VALIDATION)));
      }
      PointerBuffer out = stack.mallocPointer(1);
      int result = vkCreateInstance(info.ppEnabledExtensionNames(extensions.flip()), null, out);
      if (result == VK_ERROR_LAYER_NOT_PRESENT) {
        throw Lwjgl.unavailable(
            "vulkan",
            "option validate needs " + VALIDATION,
            "Install it (on Debian: vulkan-validationlayers).");
      } else if (result != VK_SUCCESS) {
        throw Results.unavailable("there is no driver for Vulkan 1.1 (error " + result + ")");
      }
      handle = new VkInstance(out.get(0), info);
      if (validate) {
        listen(stack);
      }
    }
  }

  /** Has MoltenVK compile shaders for IEEE arithmetic. Other drivers ignore it. */
  private static VkLayerSettingsCreateInfoEXT withoutFastMaths(MemoryStack stack) {
    var never =
        VkLayerSettingEXT.calloc(1, stack)
            .pLayerName(stack.UTF8("MoltenVK"))
            .pSettingName(stack.UTF8("MVK_CONFIG_FAST_MATH_ENABLED"))
            .type(VK_LAYER_SETTING_TYPE_INT32_EXT)
            .pValues(stack.calloc(Integer.BYTES))
            .valueCount(1);
    return VkLayerSettingsCreateInfoEXT.calloc(stack).sType$Default().pSettings(never);
  }

  private static Set<String> extensions() {
    int[] count = new int[1];
    vkEnumerateInstanceExtensionProperties((String) null, count, null);
    try (var all = VkExtensionProperties.calloc(count[0])) {
      vkEnumerateInstanceExtensionProperties((String) null, count, all);
      return all.stream()
          .map(VkExtensionProperties::extensionNameString)
          .collect(Collectors.toSet());
    }
  }

  private void listen(MemoryStack stack) {
    callback =
        VkDebugUtilsMessengerCallbackEXT.create(
            (_, _, data, _) -> {
              complaints.add(
                  String.valueOf(
                      VkDebugUtilsMessengerCallbackDataEXT.create(data).pMessageString()));
              return VK_FALSE;
            });
    var info =
        VkDebugUtilsMessengerCreateInfoEXT.calloc(stack)
            .sType$Default()
            .messageSeverity(VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT)
            .messageType(VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT)
            .pfnUserCallback(callback);
    LongBuffer out = stack.mallocLong(1);
    Results.check(
        vkCreateDebugUtilsMessengerEXT(handle, info, null, out), "listen to the validation layer");
    messenger = out.get(0);
  }

  List<VkPhysicalDevice> cards() {
    try (MemoryStack stack = stackPush()) {
      IntBuffer count = stack.ints(64);
      PointerBuffer all = stack.mallocPointer(64);
      int found = vkEnumeratePhysicalDevices(handle, count, all) < 0 ? 0 : count.get(0);
      return IntStream.range(0, found)
          .mapToObj(card -> new VkPhysicalDevice(all.get(card), handle))
          .toList();
    }
  }

  /** Throws what the validation layer has found since this was last called. */
  void requireValid() {
    if (!complaints.isEmpty()) {
      String first = complaints.getFirst();
      complaints.clear();
      throw new IllegalStateException("Vulkan's validation layer found a fault in Weft: " + first);
    }
  }

  @Override
  public void close() {
    if (callback != null) {
      vkDestroyDebugUtilsMessengerEXT(handle, messenger, null);
      callback.free();
    }
    vkDestroyInstance(handle, null);
  }
}
