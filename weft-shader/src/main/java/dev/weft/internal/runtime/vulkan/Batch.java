package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.system.MemoryStack.stackPush;
import static org.lwjgl.vulkan.VK10.VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
import static org.lwjgl.vulkan.VK10.VK_ACCESS_SHADER_READ_BIT;
import static org.lwjgl.vulkan.VK10.VK_ACCESS_SHADER_WRITE_BIT;
import static org.lwjgl.vulkan.VK10.VK_ACCESS_TRANSFER_READ_BIT;
import static org.lwjgl.vulkan.VK10.VK_ACCESS_TRANSFER_WRITE_BIT;
import static org.lwjgl.vulkan.VK10.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
import static org.lwjgl.vulkan.VK10.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
import static org.lwjgl.vulkan.VK10.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
import static org.lwjgl.vulkan.VK10.VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
import static org.lwjgl.vulkan.VK10.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
import static org.lwjgl.vulkan.VK10.VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
import static org.lwjgl.vulkan.VK10.VK_PIPELINE_STAGE_TRANSFER_BIT;
import static org.lwjgl.vulkan.VK10.VK_SUCCESS;
import static org.lwjgl.vulkan.VK10.vkAllocateCommandBuffers;
import static org.lwjgl.vulkan.VK10.vkAllocateDescriptorSets;
import static org.lwjgl.vulkan.VK10.vkBeginCommandBuffer;
import static org.lwjgl.vulkan.VK10.vkCmdPipelineBarrier;
import static org.lwjgl.vulkan.VK10.vkCreateCommandPool;
import static org.lwjgl.vulkan.VK10.vkCreateDescriptorPool;
import static org.lwjgl.vulkan.VK10.vkCreateFence;
import static org.lwjgl.vulkan.VK10.vkDestroyCommandPool;
import static org.lwjgl.vulkan.VK10.vkDestroyDescriptorPool;
import static org.lwjgl.vulkan.VK10.vkDestroyFence;
import static org.lwjgl.vulkan.VK10.vkEndCommandBuffer;
import static org.lwjgl.vulkan.VK10.vkGetFenceStatus;
import static org.lwjgl.vulkan.VK10.vkQueueSubmit;
import static org.lwjgl.vulkan.VK10.vkResetCommandPool;
import static org.lwjgl.vulkan.VK10.vkResetDescriptorPool;
import static org.lwjgl.vulkan.VK10.vkResetFences;
import static org.lwjgl.vulkan.VK10.vkWaitForFences;

import dev.weft.internal.runtime.shader.SubmitBudget;
import dev.weft.internal.storage.layout.Struct;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkCommandBuffer;
import org.lwjgl.vulkan.VkCommandBufferAllocateInfo;
import org.lwjgl.vulkan.VkCommandBufferBeginInfo;
import org.lwjgl.vulkan.VkCommandPoolCreateInfo;
import org.lwjgl.vulkan.VkDescriptorPoolCreateInfo;
import org.lwjgl.vulkan.VkDescriptorPoolSize;
import org.lwjgl.vulkan.VkDescriptorSetAllocateInfo;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkFenceCreateInfo;
import org.lwjgl.vulkan.VkMemoryBarrier;
import org.lwjgl.vulkan.VkQueue;
import org.lwjgl.vulkan.VkSubmitInfo;

/** Commands that are submitted together, and all that has to last until they are done. */
final class Batch implements AutoCloseable {
  static final int MOST_COMMANDS = 128;
  static final int MOST_BINDINGS = 64;
  static final int UPLOAD_BYTES = 4 << 20;

  private static final int STAGES =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  private static final int WRITES = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  private static final int READS =
      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_INDIRECT_COMMAND_READ_BIT;

  private final VkDevice device;
  private final Allocator allocator;
  private final long commandPool;
  private final long descriptorPool;
  private final long fence;
  private final VkCommandBuffer commands;
  private final List<Allocator.Allocated> garbage = new ArrayList<>();

  /** Arguments, and what is on its way to the device. */
  final Allocator.Allocated upload;

  private final SubmitBudget budget;
  private SubmitBudget.Account account;
  private int uploaded;
  private int count;
  private boolean submitted;

  Batch(VkDevice device, int family, Allocator allocator, SubmitBudget budget) {
    this.budget = budget;
    account = budget.new Account();
    this.device = device;
    this.allocator = allocator;
    upload = allocator.require(UPLOAD_BYTES, Allocator.Use.UPLOAD);
    try (MemoryStack stack = stackPush()) {
      LongBuffer out = stack.mallocLong(1);
      Results.check(
          vkCreateCommandPool(
              device,
              VkCommandPoolCreateInfo.calloc(stack).sType$Default().queueFamilyIndex(family),
              null,
              out),
          "make a command pool");
      commandPool = out.get(0);
      var sizes = VkDescriptorPoolSize.calloc(3, stack);
      sizes.get(0).set(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MOST_COMMANDS * MOST_BINDINGS);
      sizes.get(1).set(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MOST_COMMANDS);
      sizes.get(2).set(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, MOST_COMMANDS * MOST_BINDINGS);
      Results.check(
          vkCreateDescriptorPool(
              device,
              VkDescriptorPoolCreateInfo.calloc(stack)
                  .sType$Default()
                  .maxSets(MOST_COMMANDS)
                  .pPoolSizes(sizes),
              null,
              out),
          "make a descriptor pool");
      descriptorPool = out.get(0);
      Results.check(
          vkCreateFence(device, VkFenceCreateInfo.calloc(stack).sType$Default(), null, out),
          "make a fence");
      fence = out.get(0);
      PointerBuffer buffer = stack.mallocPointer(1);
      Results.check(
          vkAllocateCommandBuffers(
              device,
              VkCommandBufferAllocateInfo.calloc(stack)
                  .sType$Default()
                  .commandPool(commandPool)
                  .commandBufferCount(1),
              buffer),
          "make a command buffer");
      commands = new VkCommandBuffer(buffer.get(0), device);
    }
  }

  boolean isEmpty() {
    return count == 0;
  }

  /** Whether another command fits, with so many bytes to upload. */
  boolean hasRoom(SubmitBudget.Work work, long bytes) {
    return count < MOST_COMMANDS && uploaded + bytes <= UPLOAD_BYTES && account.admits(work);
  }

  SubmitBudget.Account account() {
    return account;
  }

  /** Copies bytes into {@link #upload}, and returns their offset. The next come at a multiple. */
  int put(MemorySegment bytes, long room, int alignment) {
    int offset = uploaded;
    MemorySegment.copy(bytes, 0, upload.mapped(), offset, bytes.byteSize());
    uploaded = (int) Struct.align(offset + room, alignment);
    return offset;
  }

  /** Where to record a command, which will see all that earlier ones did. */
  VkCommandBuffer next(MemoryStack stack) {
    if (count++ == 0) {
      Results.check(
          vkBeginCommandBuffer(
              commands,
              VkCommandBufferBeginInfo.calloc(stack)
                  .sType$Default()
                  .flags(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)),
          "start recording");
    }
    barrier(stack, STAGES | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, READS | WRITES);
    return commands;
  }

  void barrier(MemoryStack stack, int stages, int accesses) {
    var barrier =
        VkMemoryBarrier.calloc(1, stack)
            .sType$Default()
            .srcAccessMask(WRITES)
            .dstAccessMask(accesses);
    vkCmdPipelineBarrier(
        commands, STAGES | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, stages, 0, barrier, null, null);
  }

  long descriptorSet(MemoryStack stack, long layout) {
    LongBuffer out = stack.mallocLong(1);
    var info =
        VkDescriptorSetAllocateInfo.calloc(stack)
            .sType$Default()
            .descriptorPool(descriptorPool)
            .pSetLayouts(stack.longs(layout));
    Results.check(vkAllocateDescriptorSets(device, info, out), "make a descriptor set");
    return out.get(0);
  }

  /** Frees a buffer once this batch is done. */
  void freeLater(Allocator.Allocated buffer) {
    garbage.add(buffer);
  }

  void submit(VkQueue queue) {
    try (MemoryStack stack = stackPush()) {
      Results.check(vkEndCommandBuffer(commands), "end recording");
      account.start();
      Results.check(
          vkQueueSubmit(
              queue,
              VkSubmitInfo.calloc(stack).sType$Default().pCommandBuffers(stack.pointers(commands)),
              fence),
          "submit work");
      submitted = true;
    }
  }

  boolean isDone() {
    return vkGetFenceStatus(device, fence) == VK_SUCCESS;
  }

  /** Waits for it, and makes it empty again. */
  void recycle() {
    if (submitted) {
      Results.check(vkWaitForFences(device, fence, true, -1L), "wait for work");
      account.finish();
      Results.check(vkResetFences(device, fence), "reset a fence");
      Results.check(vkResetCommandPool(device, commandPool, 0), "reset a command pool");
      Results.check(vkResetDescriptorPool(device, descriptorPool, 0), "reset a descriptor pool");
    }
    garbage.forEach(allocator::free);
    garbage.clear();
    account = budget.new Account();
    submitted = false;
    uploaded = 0;
    count = 0;
  }

  @Override
  public void close() {
    vkDestroyFence(device, fence, null);
    vkDestroyDescriptorPool(device, descriptorPool, null);
    vkDestroyCommandPool(device, commandPool, null);
  }
}
