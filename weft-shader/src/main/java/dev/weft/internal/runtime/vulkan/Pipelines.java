package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.system.MemoryStack.stackPush;
import static org.lwjgl.vulkan.VK10.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
import static org.lwjgl.vulkan.VK10.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
import static org.lwjgl.vulkan.VK10.VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
import static org.lwjgl.vulkan.VK10.VK_NULL_HANDLE;
import static org.lwjgl.vulkan.VK10.VK_SHADER_STAGE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK10.vkCreateComputePipelines;
import static org.lwjgl.vulkan.VK10.vkCreateDescriptorSetLayout;
import static org.lwjgl.vulkan.VK10.vkCreatePipelineLayout;
import static org.lwjgl.vulkan.VK10.vkCreateShaderModule;
import static org.lwjgl.vulkan.VK10.vkDestroyDescriptorSetLayout;
import static org.lwjgl.vulkan.VK10.vkDestroyPipeline;
import static org.lwjgl.vulkan.VK10.vkDestroyPipelineLayout;
import static org.lwjgl.vulkan.VK10.vkDestroyShaderModule;

import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Shared;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lwjgl.Version;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.vulkan.VkComputePipelineCreateInfo;
import org.lwjgl.vulkan.VkDescriptorSetLayoutBinding;
import org.lwjgl.vulkan.VkDescriptorSetLayoutCreateInfo;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkPipelineLayoutCreateInfo;
import org.lwjgl.vulkan.VkShaderModuleCreateInfo;

/** Makes a device's compute pipelines, and keeps them until they are released or it is closed. */
final class Pipelines implements AutoCloseable {
  /**
   * The layouts for shaders with some storage buffers and textures, and then one uniform buffer.
   */
  record Layouts(long set, long pipeline) {}

  record Pipeline(long handle, Layouts layouts) {}

  private final VkDevice device;
  private final DiskCache cache;
  private final Map<List<Boolean>, Layouts> layouts = new HashMap<>();
  private final Shared<Pipeline> made;

  Pipelines(VkDevice device, DiskCache cache) {
    this.device = device;
    this.cache = cache;
    made = new Shared<>(pipeline -> vkDestroyPipeline(device, pipeline.handle(), null));
  }

  Pipeline of(String glsl, List<Boolean> textures) {
    String key = DiskCache.key("SPIR-V", Version.getVersion(), glsl);
    return made.acquire(
        key,
        () ->
            create(
                cache.get(key, () -> Spirv.compile(glsl)),
                layouts.computeIfAbsent(textures, this::layouts)));
  }

  /** Undoes one {@link #of}, when no command that uses the pipeline is pending. */
  void release(Pipeline pipeline) {
    made.release(pipeline);
  }

  /** The type of a binding. The arguments come after the buffers. */
  static int descriptorType(List<Boolean> textures, int number) {
    if (number == textures.size()) {
      return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    }
    return textures.get(number)
        ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
        : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  }

  private Layouts layouts(List<Boolean> textures) {
    try (MemoryStack stack = stackPush()) {
      var bindings = VkDescriptorSetLayoutBinding.calloc(textures.size() + 1, stack);
      for (int number = 0; number <= textures.size(); number++) {
        bindings
            .get(number)
            .binding(number)
            .descriptorCount(1)
            .stageFlags(VK_SHADER_STAGE_COMPUTE_BIT)
            .descriptorType(descriptorType(textures, number));
      }
      LongBuffer set = stack.mallocLong(1);
      Results.check(
          vkCreateDescriptorSetLayout(
              device,
              VkDescriptorSetLayoutCreateInfo.calloc(stack).sType$Default().pBindings(bindings),
              null,
              set),
          "make a descriptor set layout");
      LongBuffer pipeline = stack.mallocLong(1);
      Results.check(
          vkCreatePipelineLayout(
              device,
              VkPipelineLayoutCreateInfo.calloc(stack).sType$Default().pSetLayouts(set),
              null,
              pipeline),
          "make a pipeline layout");
      return new Layouts(set.get(0), pipeline.get(0));
    }
  }

  private Pipeline create(byte[] spirv, Layouts layout) {
    ByteBuffer code = MemoryUtil.memAlloc(spirv.length).put(0, spirv);
    try (MemoryStack stack = stackPush()) {
      LongBuffer module = stack.mallocLong(1);
      Results.check(
          vkCreateShaderModule(
              device,
              VkShaderModuleCreateInfo.calloc(stack).sType$Default().pCode(code),
              null,
              module),
          "load a shader");
      var info =
          VkComputePipelineCreateInfo.calloc(1, stack).sType$Default().layout(layout.pipeline());
      info.stage()
          .sType$Default()
          .stage(VK_SHADER_STAGE_COMPUTE_BIT)
          .module(module.get(0))
          .pName(stack.UTF8("main"));
      LongBuffer pipeline = stack.mallocLong(1);
      int result = vkCreateComputePipelines(device, VK_NULL_HANDLE, info, null, pipeline);
      vkDestroyShaderModule(device, module.get(0), null);
      Results.check(result, "compile a shader");
      return new Pipeline(pipeline.get(0), layout);
    } finally {
      MemoryUtil.memFree(code);
    }
  }

  @Override
  public void close() {
    made.clear();
    for (Layouts layout : layouts.values()) {
      vkDestroyPipelineLayout(device, layout.pipeline(), null);
      vkDestroyDescriptorSetLayout(device, layout.set(), null);
    }
  }
}
