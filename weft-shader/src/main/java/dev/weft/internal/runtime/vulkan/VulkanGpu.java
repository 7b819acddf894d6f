package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.system.MemoryStack.stackPush;
import static org.lwjgl.vulkan.VK10.VK_ACCESS_HOST_READ_BIT;
import static org.lwjgl.vulkan.VK10.VK_PIPELINE_BIND_POINT_COMPUTE;
import static org.lwjgl.vulkan.VK10.VK_PIPELINE_STAGE_HOST_BIT;
import static org.lwjgl.vulkan.VK10.vkCmdBindDescriptorSets;
import static org.lwjgl.vulkan.VK10.vkCmdBindPipeline;
import static org.lwjgl.vulkan.VK10.vkCmdCopyBuffer;
import static org.lwjgl.vulkan.VK10.vkCmdDispatch;
import static org.lwjgl.vulkan.VK10.vkCmdDispatchIndirect;
import static org.lwjgl.vulkan.VK10.vkCmdFillBuffer;
import static org.lwjgl.vulkan.VK10.vkDestroyDevice;
import static org.lwjgl.vulkan.VK10.vkDeviceWaitIdle;
import static org.lwjgl.vulkan.VK10.vkUpdateDescriptorSets;

import dev.weft.internal.back.glsl.Shader;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.runtime.shader.DriverLimits;
import dev.weft.internal.runtime.shader.ShaderGpu;
import dev.weft.internal.runtime.shader.SubmitBudget;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkBufferCopy;
import org.lwjgl.vulkan.VkCommandBuffer;
import org.lwjgl.vulkan.VkDescriptorBufferInfo;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkWriteDescriptorSet;

/** A GPU through Vulkan. */
final class VulkanGpu extends ShaderGpu {
  private final Instance instance;
  private final PhysicalDevice card;
  private final DriverLimits driver;
  private final VkDevice device;
  private final Allocator allocator;
  private final Batches batches;
  private final Pipelines pipelines;
  private Allocator.@Nullable Allocated download;

  private VulkanGpu(Instance instance, PhysicalDevice card, Options options) {
    this.instance = instance;
    this.card = card;
    driver = card.driver.limitedBy(options);
    DiskCache cache = DiskCache.of(options);
    device = card.open(driver.dialect());
    allocator = new Allocator(instance, card, device);
    batches = new Batches(device, card.family, allocator, budget());
    pipelines = new Pipelines(device, cache);
  }

  static VulkanGpu open(Options options) {
    var instance = new Instance(options.flag("validate", false));
    try {
      return new VulkanGpu(
          instance,
          choose(
              instance.cards().stream().map(PhysicalDevice::new).toList(),
              options.number("card", 0, 63, -1)),
          options);
    } catch (RuntimeException e) {
      instance.close();
      throw e;
    }
  }

  private static PhysicalDevice choose(List<PhysicalDevice> cards, int wanted) {
    if (cards.isEmpty()) {
      throw Results.unavailable("no driver has found a GPU");
    } else if (wanted >= cards.size()) {
      throw new IllegalArgumentException(
          "Vulkan has no card "
              + wanted
              + "; from 0, it has "
              + cards.stream().map(card -> card.name).toList());
    }
    PhysicalDevice card =
        wanted >= 0
            ? cards.get(wanted)
            : Collections.min(
                cards,
                Comparator.<PhysicalDevice, Boolean>comparing(each -> each.lack != null)
                    .thenComparingInt(each -> each.rank));
    if (card.lack != null) {
      throw Results.unavailable("the driver for " + card.name + " lacks " + card.lack);
    }
    return card;
  }

  @Override
  public DriverLimits driver() {
    return driver;
  }

  private static long handle(Buffer buffer) {
    return ((Allocator.Allocated) buffer).handle();
  }

  @Override
  protected @Nullable Buffer allocateWindow(long bytes) {
    Allocator.Allocated made = allocator.allocate(bytes, Allocator.Use.DEVICE);
    if (made == null) {
      // Freed buffers may only be waiting for their last commands.
      batches.finish();
      made = allocator.allocate(bytes, Allocator.Use.DEVICE);
    }
    if (made != null) {
      try (MemoryStack stack = stackPush()) {
        vkCmdFillBuffer(
            batches.with(new SubmitBudget.Copy(bytes), 0).next(stack), made.handle(), 0, bytes, 0);
      }
    }
    return made;
  }

  @Override
  protected void freeWindow(Buffer buffer) {
    batches.free((Allocator.Allocated) buffer);
  }

  @Override
  protected void writeWindow(Buffer buffer, long offset, MemorySegment from) {
    for (long done = 0; done < from.byteSize(); done += Batch.UPLOAD_BYTES) {
      long bytes = Math.min(from.byteSize() - done, Batch.UPLOAD_BYTES);
      Batch batch = batches.with(new SubmitBudget.Copy(bytes), bytes);
      copy(
          batch,
          batch.upload,
          batch.put(from.asSlice(done, bytes), bytes, card.argumentAlignment),
          buffer,
          offset + done,
          bytes);
    }
  }

  @Override
  protected void readWindow(Buffer buffer, long offset, MemorySegment to) {
    Allocator.Allocated through =
        download != null ? download : allocator.require(Batch.UPLOAD_BYTES, Allocator.Use.DOWNLOAD);
    download = through;
    for (long done = 0; done < to.byteSize(); done += through.bytes()) {
      long bytes = Math.min(to.byteSize() - done, through.bytes());
      Batch batch = batches.with(new SubmitBudget.Copy(bytes), 0);
      copy(batch, buffer, offset + done, through, 0, bytes);
      try (MemoryStack stack = stackPush()) {
        batch.barrier(stack, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
      }
      batches.finish();
      MemorySegment.copy(through.mapped(), 0, to, done, bytes);
    }
    instance.requireValid();
  }

  @Override
  protected void copyWindow(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    copy(batches.with(new SubmitBudget.Copy(bytes), 0), from, fromOffset, to, toOffset, bytes);
  }

  private static void copy(
      Batch batch, Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    try (MemoryStack stack = stackPush()) {
      vkCmdCopyBuffer(
          batch.next(stack),
          handle(from),
          handle(to),
          VkBufferCopy.calloc(1, stack).srcOffset(fromOffset).dstOffset(toOffset).size(bytes));
    }
  }

  @Override
  protected Loaded load(String glsl, List<Boolean> textures) {
    Pipelines.Pipeline pipeline = pipelines.of(glsl, textures);
    return new Loaded(
        (arguments, windows, groups, work) -> {
          Batch batch = batches.with(work, Shader.argumentBytes(arguments.length));
          dispatch(batch, pipeline, bind(batch, pipeline, textures, arguments, windows), groups);
        },
        () -> {
          batches.finish();
          pipelines.release(pipeline);
        });
  }

  /** Makes the descriptor set of a dispatch. */
  private long bind(
      Batch batch,
      Pipelines.Pipeline pipeline,
      List<Boolean> textures,
      long[] arguments,
      Buffer[] windows) {
    try (MemoryStack stack = stackPush()) {
      long set = batch.descriptorSet(stack, pipeline.layouts().set());
      var writes = VkWriteDescriptorSet.calloc(windows.length + 1, stack);
      for (int number = 0; number <= windows.length; number++) {
        VkWriteDescriptorSet write =
            writes
                .get(number)
                .sType$Default()
                .dstSet(set)
                .dstBinding(number)
                .descriptorType(Pipelines.descriptorType(textures, number))
                .descriptorCount(1);
        var range = VkDescriptorBufferInfo.malloc(1, stack);
        if (number == windows.length) {
          int bytes = Shader.argumentBytes(arguments.length);
          int offset = batch.put(MemorySegment.ofArray(arguments), bytes, card.argumentAlignment);
          write.pBufferInfo(range.buffer(batch.upload.handle()).offset(offset).range(bytes));
        } else if (textures.get(number)) {
          write.pTexelBufferView(
              stack.longs(allocator.texture((Allocator.Allocated) windows[number])));
        } else {
          write.pBufferInfo(
              range.buffer(handle(windows[number])).offset(0).range(windows[number].bytes()));
        }
      }
      vkUpdateDescriptorSets(device, writes, null);
      return set;
    }
  }

  private void dispatch(Batch batch, Pipelines.Pipeline pipeline, long set, Groups groups) {
    try (MemoryStack stack = stackPush()) {
      VkCommandBuffer commands = batch.next(stack);
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
      vkCmdBindDescriptorSets(
          commands,
          VK_PIPELINE_BIND_POINT_COMPUTE,
          pipeline.layouts().pipeline(),
          0,
          stack.longs(set),
          null);
      switch (groups) {
        case Direct(int count) -> vkCmdDispatch(commands, count, 1, 1);
        case Indirect(Buffer buffer, long offset) ->
            vkCmdDispatchIndirect(commands, handle(buffer), offset);
      }
    }
    batches.feed();
  }

  @Override
  public void close() {
    // On a lost device this returns at once, and all else can still be destroyed.
    vkDeviceWaitIdle(device);
    batches.close();
    pipelines.close();
    allocator.close();
    vkDestroyDevice(device, null);
    instance.close();
  }
}
