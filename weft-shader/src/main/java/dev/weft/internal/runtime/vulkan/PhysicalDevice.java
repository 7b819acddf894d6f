package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.system.MemoryStack.stackPush;
import static org.lwjgl.vulkan.VK10.VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
import static org.lwjgl.vulkan.VK10.VK_PHYSICAL_DEVICE_TYPE_CPU;
import static org.lwjgl.vulkan.VK10.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
import static org.lwjgl.vulkan.VK10.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
import static org.lwjgl.vulkan.VK10.VK_PHYSICAL_DEVICE_TYPE_OTHER;
import static org.lwjgl.vulkan.VK10.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU;
import static org.lwjgl.vulkan.VK10.VK_QUEUE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK10.vkCreateDevice;
import static org.lwjgl.vulkan.VK10.vkEnumerateDeviceExtensionProperties;
import static org.lwjgl.vulkan.VK10.vkGetPhysicalDeviceMemoryProperties;
import static org.lwjgl.vulkan.VK10.vkGetPhysicalDeviceQueueFamilyProperties;
import static org.lwjgl.vulkan.VK11.VK_API_VERSION_1_1;
import static org.lwjgl.vulkan.VK11.vkGetPhysicalDeviceFeatures2;
import static org.lwjgl.vulkan.VK11.vkGetPhysicalDeviceProperties2;

import dev.weft.internal.back.glsl.Dialect;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.runtime.shader.DriverLimits;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VK12;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkDeviceCreateInfo;
import org.lwjgl.vulkan.VkDeviceQueueCreateInfo;
import org.lwjgl.vulkan.VkExtensionProperties;
import org.lwjgl.vulkan.VkMemoryHeap;
import org.lwjgl.vulkan.VkPhysicalDevice;
import org.lwjgl.vulkan.VkPhysicalDeviceDriverProperties;
import org.lwjgl.vulkan.VkPhysicalDeviceFeatures2;
import org.lwjgl.vulkan.VkPhysicalDeviceFloatControlsProperties;
import org.lwjgl.vulkan.VkPhysicalDeviceLimits;
import org.lwjgl.vulkan.VkPhysicalDeviceMaintenance3Properties;
import org.lwjgl.vulkan.VkPhysicalDeviceMemoryProperties;
import org.lwjgl.vulkan.VkPhysicalDeviceProperties;
import org.lwjgl.vulkan.VkPhysicalDeviceProperties2;
import org.lwjgl.vulkan.VkPhysicalDeviceShaderAtomicFloatFeaturesEXT;
import org.lwjgl.vulkan.VkPhysicalDeviceShaderAtomicInt64Features;
import org.lwjgl.vulkan.VkQueueFamilyProperties;

/** A physical device: what it can do, and the opening of it. */
final class PhysicalDevice {
  private static final String PORTABILITY = "VK_KHR_portability_subset";
  private static final String LONG_ATOMICS = "VK_KHR_shader_atomic_int64";
  private static final String FLOAT_ATOMICS = "VK_EXT_shader_atomic_float";
  private static final String DRIVER_PROPERTIES = "VK_KHR_driver_properties";
  private static final String FLOAT_CONTROLS = "VK_KHR_shader_float_controls";

  final VkPhysicalDevice handle;
  final String name;
  final int family;
  final DriverLimits driver;
  final int argumentAlignment;

  /** Lower is better. */
  final int rank;

  /** Why it cannot be used, if it cannot. */
  final @Nullable String lack;

  private final List<String> extensions;

  PhysicalDevice(VkPhysicalDevice handle) {
    this.handle = handle;
    extensions =
        Stream.of(PORTABILITY, DRIVER_PROPERTIES, LONG_ATOMICS, FLOAT_ATOMICS, FLOAT_CONTROLS)
            .filter(offered(handle)::contains)
            .toList();
    family = computeFamily(handle);
    try (MemoryStack stack = stackPush()) {
      var controls = VkPhysicalDeviceFloatControlsProperties.calloc(stack).sType$Default();
      var sizes = VkPhysicalDeviceMaintenance3Properties.calloc(stack).sType$Default();
      var all = VkPhysicalDeviceProperties2.calloc(stack).sType$Default().pNext(sizes);
      var maker = VkPhysicalDeviceDriverProperties.calloc(stack).sType$Default();
      all = extensions.contains(DRIVER_PROPERTIES) ? all.pNext(maker) : all;
      vkGetPhysicalDeviceProperties2(
          handle, extensions.contains(FLOAT_CONTROLS) ? all.pNext(controls) : all);
      var longs = VkPhysicalDeviceShaderAtomicInt64Features.calloc(stack).sType$Default();
      var floats = VkPhysicalDeviceShaderAtomicFloatFeaturesEXT.calloc(stack).sType$Default();
      VkPhysicalDeviceFeatures2 features = features(stack, longs, floats);
      vkGetPhysicalDeviceFeatures2(handle, features);

      VkPhysicalDeviceProperties properties = all.properties();
      VkPhysicalDeviceLimits limits = properties.limits();
      name = properties.deviceNameString();
      rank =
          List.of(
                  VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                  VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                  VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
                  VK_PHYSICAL_DEVICE_TYPE_OTHER,
                  VK_PHYSICAL_DEVICE_TYPE_CPU)
              .indexOf(properties.deviceType());
      lack =
          properties.apiVersion() < VK_API_VERSION_1_1
              ? "Vulkan 1.1"
              : family < 0
                  ? "compute queues"
                  : !features.features().shaderInt64()
                      ? "64-bit integers (shaderInt64)"
                      : limits.maxComputeWorkGroupInvocations() < 256
                          ? "groups of 256 threads"
                          : null;
      argumentAlignment = (int) Math.max(limits.minUniformBufferOffsetAlignment(), 16);
      long largestAllocation =
          sizes.maxMemoryAllocationSize() < 0 ? Long.MAX_VALUE : sizes.maxMemoryAllocationSize();
      var abilities =
          new Abilities(
              false,
              longs.shaderBufferInt64Atomics(),
              floats.shaderBufferFloat32AtomicAdd(),
              floats.shaderBufferFloat64AtomicAdd(),
              features.features().shaderFloat64(),
              1,
              true,
              bounded(limits.maxComputeWorkGroupCount(0), 1 << 22),
              Abilities.Pace.HARDWARE,
              limits.maxComputeSharedMemorySize());
      driver =
          new DriverLimits(
              abilities,
              new Dialect(
                  Dialect.Api.VULKAN,
                  maker.driverID() == VK12.VK_DRIVER_ID_MOLTENVK
                      ? Dialect.Flavour.METAL
                      : Dialect.Flavour.of(name),
                  preamble(abilities, controls),
                  modes(
                      64,
                      controls.shaderSignedZeroInfNanPreserveFloat64(),
                      controls.shaderDenormPreserveFloat64() && keepsDenormals(controls))),
              properties.deviceType() == VK_PHYSICAL_DEVICE_TYPE_CPU ? 0 : memory(stack),
              Math.min(Integer.toUnsignedLong(limits.maxStorageBufferRange()), largestAllocation),
              bounded(limits.maxPerStageDescriptorStorageBuffers(), Batch.MOST_BINDINGS),
              bounded(limits.maxUniformBufferRange(), 1 << 16),
              Integer.toUnsignedLong(limits.maxTexelBufferElements()),
              maker.driverInfoString());
    }
  }

  private static int bounded(int unsigned, int most) {
    return (int) Math.min(Integer.toUnsignedLong(unsigned), most);
  }

  private static Set<String> offered(VkPhysicalDevice handle) {
    int[] count = new int[1];
    vkEnumerateDeviceExtensionProperties(handle, (String) null, count, null);
    try (var all = VkExtensionProperties.calloc(count[0])) {
      vkEnumerateDeviceExtensionProperties(handle, (String) null, count, all);
      return all.stream()
          .map(VkExtensionProperties::extensionNameString)
          .collect(Collectors.toSet());
    }
  }

  private static int computeFamily(VkPhysicalDevice handle) {
    try (MemoryStack stack = stackPush()) {
      IntBuffer count = stack.ints(32);
      var families = VkQueueFamilyProperties.calloc(32, stack);
      vkGetPhysicalDeviceQueueFamilyProperties(handle, count, families);
      return IntStream.range(0, count.get(0))
          .filter(f -> (families.get(f).queueFlags() & VK_QUEUE_COMPUTE_BIT) != 0)
          .findFirst()
          .orElse(-1);
    }
  }

  private long memory(MemoryStack stack) {
    var memory = VkPhysicalDeviceMemoryProperties.calloc(stack);
    vkGetPhysicalDeviceMemoryProperties(handle, memory);
    return memory.memoryHeaps().stream()
        .filter(heap -> (heap.flags() & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
        .mapToLong(VkMemoryHeap::size)
        .max()
        .orElse(0);
  }

  private VkPhysicalDeviceFeatures2 features(
      MemoryStack stack,
      VkPhysicalDeviceShaderAtomicInt64Features longs,
      VkPhysicalDeviceShaderAtomicFloatFeaturesEXT floats) {
    var features = VkPhysicalDeviceFeatures2.calloc(stack).sType$Default();
    features = extensions.contains(LONG_ATOMICS) ? features.pNext(longs) : features;
    return extensions.contains(FLOAT_ATOMICS) ? features.pNext(floats) : features;
  }

  private static String preamble(
      Abilities abilities, VkPhysicalDeviceFloatControlsProperties controls) {
    return Spirv.PREAMBLE
        + (abilities.longAtomics() ? "#extension GL_EXT_shader_atomic_int64 : require\n" : "")
        + (abilities.floatAdd() || abilities.doubleAdd()
            ? "#extension GL_EXT_shader_atomic_float : require\n"
            : "")
        + "#extension GL_EXT_spirv_intrinsics : require\n"
        + modes(32, controls.shaderSignedZeroInfNanPreserveFloat32(), keepsDenormals(controls));
  }

  /** Some drivers can keep denormals only for floats and doubles together. */
  private static boolean keepsDenormals(VkPhysicalDeviceFloatControlsProperties controls) {
    return controls.shaderDenormPreserveFloat32()
        && (controls.shaderDenormPreserveFloat64()
            || controls.denormBehaviorIndependence()
                != VK12.VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE);
  }

  /**
   * SignedZeroInfNanPreserve and DenormPreserve, without which a driver may do without such
   * numbers.
   */
  private static String modes(int bits, boolean specials, boolean denormals) {
    String mode =
        "spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [%s], %s, "
            + bits
            + ");\n";
    return (specials ? mode.formatted(4466, 4461) : "")
        + (denormals ? mode.formatted(4464, 4459) : "");
  }

  /** Software drivers are asked to check indices, since their dialect counts on it. */
  VkDevice open(Dialect dialect) {
    try (MemoryStack stack = stackPush()) {
      Abilities abilities = driver.abilities();
      VkPhysicalDeviceFeatures2 features =
          features(
              stack,
              VkPhysicalDeviceShaderAtomicInt64Features.calloc(stack)
                  .sType$Default()
                  .shaderBufferInt64Atomics(abilities.longAtomics()),
              VkPhysicalDeviceShaderAtomicFloatFeaturesEXT.calloc(stack)
                  .sType$Default()
                  .shaderBufferFloat32AtomicAdd(abilities.floatAdd())
                  .shaderBufferFloat64AtomicAdd(abilities.doubleAdd()));
      features
          .features()
          .robustBufferAccess(dialect.software())
          .shaderInt64(true)
          .shaderFloat64(abilities.doubles());
      var queues =
          VkDeviceQueueCreateInfo.calloc(1, stack)
              .sType$Default()
              .queueFamilyIndex(family)
              .pQueuePriorities(stack.floats(1));
      PointerBuffer names = stack.mallocPointer(extensions.size());
      extensions.forEach(extension -> names.put(stack.UTF8(extension)));
      // By address, since LWJGL would cut the structures that hang from it off.
      var info =
          VkDeviceCreateInfo.calloc(stack)
              .sType$Default()
              .pNext(features.address())
              .pQueueCreateInfos(queues)
              .ppEnabledExtensionNames(names.flip());
      PointerBuffer out = stack.mallocPointer(1);
      Results.check(vkCreateDevice(handle, info, null, out), "open " + name);
      return new VkDevice(out.get(0), handle, info, VK_API_VERSION_1_1);
    }
  }
}
