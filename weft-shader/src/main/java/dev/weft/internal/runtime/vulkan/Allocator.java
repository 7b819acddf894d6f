package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.system.MemoryStack.stackPush;
import static org.lwjgl.util.vma.Vma.VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT;
import static org.lwjgl.util.vma.Vma.VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT;
import static org.lwjgl.util.vma.Vma.VMA_ALLOCATION_CREATE_MAPPED_BIT;
import static org.lwjgl.util.vma.Vma.VMA_MEMORY_USAGE_AUTO;
import static org.lwjgl.util.vma.Vma.vmaCreateAllocator;
import static org.lwjgl.util.vma.Vma.vmaCreateBuffer;
import static org.lwjgl.util.vma.Vma.vmaDestroyAllocator;
import static org.lwjgl.util.vma.Vma.vmaDestroyBuffer;
import static org.lwjgl.vulkan.VK10.VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
import static org.lwjgl.vulkan.VK10.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
import static org.lwjgl.vulkan.VK10.VK_BUFFER_USAGE_TRANSFER_DST_BIT;
import static org.lwjgl.vulkan.VK10.VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
import static org.lwjgl.vulkan.VK10.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
import static org.lwjgl.vulkan.VK10.VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
import static org.lwjgl.vulkan.VK10.VK_FORMAT_R32_SINT;
import static org.lwjgl.vulkan.VK10.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
import static org.lwjgl.vulkan.VK10.vkCreateBufferView;
import static org.lwjgl.vulkan.VK10.vkDestroyBufferView;
import static org.lwjgl.vulkan.VK11.VK_API_VERSION_1_1;

import dev.weft.internal.runtime.gpu.Gpu;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.util.vma.VmaAllocationCreateInfo;
import org.lwjgl.util.vma.VmaAllocationInfo;
import org.lwjgl.util.vma.VmaAllocatorCreateInfo;
import org.lwjgl.util.vma.VmaVulkanFunctions;
import org.lwjgl.vulkan.VkBufferCreateInfo;
import org.lwjgl.vulkan.VkBufferViewCreateInfo;
import org.lwjgl.vulkan.VkDevice;

/** Makes buffers, through the Vulkan Memory Allocator. */
final class Allocator implements AutoCloseable {
  /** Who uses a buffer's memory. */
  enum Use {
    DEVICE(0),
    UPLOAD(
        VMA_ALLOCATION_CREATE_MAPPED_BIT | VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT),
    DOWNLOAD(VMA_ALLOCATION_CREATE_MAPPED_BIT | VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT);

    final int flags;

    Use(int flags) {
      this.flags = flags;
    }
  }

  /**
   * A buffer.
   *
   * @param mapped its memory if the host can reach that, and otherwise empty
   */
  record Allocated(long handle, long allocation, long bytes, MemorySegment mapped)
      implements Gpu.Buffer {
    @Override
    public long address() {
      return 0;
    }
  }

  private static final long BLOCK_BYTES = 64 << 20;

  private final long handle;
  private final VkDevice device;
  private final IdentityHashMap<Allocated, Long> textures = new IdentityHashMap<>();
  private final Set<Allocated> live = Collections.newSetFromMap(new IdentityHashMap<>());

  Allocator(Instance instance, PhysicalDevice card, VkDevice device) {
    this.device = device;
    try (MemoryStack stack = stackPush()) {
      var info =
          VmaAllocatorCreateInfo.calloc(stack)
              .instance(instance.handle)
              .physicalDevice(card.handle)
              .device(device)
              .vulkanApiVersion(VK_API_VERSION_1_1)
              .preferredLargeHeapBlockSize(BLOCK_BYTES)
              .pVulkanFunctions(VmaVulkanFunctions.calloc(stack).set(instance.handle, device));
      PointerBuffer out = stack.mallocPointer(1);
      Results.check(vmaCreateAllocator(info, out), "make an allocator");
      handle = out.get(0);
    }
  }

  /** A buffer with any contents, or null if there is no room. */
  @Nullable Allocated allocate(long bytes, Use use) {

    try (MemoryStack stack = stackPush()) {
      int usage =
          VK_BUFFER_USAGE_TRANSFER_SRC_BIT
              | VK_BUFFER_USAGE_TRANSFER_DST_BIT
              | (use == Use.DEVICE
                  ? VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
                      | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT
                      | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT
                  : VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
      var wanted =
          VmaAllocationCreateInfo.calloc(stack)
              .usage(VMA_MEMORY_USAGE_AUTO)
              .flags(use.flags)
              .requiredFlags(use == Use.DEVICE ? 0 : VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
      LongBuffer buffer = stack.mallocLong(1);
      PointerBuffer allocation = stack.mallocPointer(1);
      var got = VmaAllocationInfo.calloc(stack);
      int result =
          vmaCreateBuffer(
              handle,
              VkBufferCreateInfo.calloc(stack).sType$Default().size(bytes).usage(usage),
              wanted,
              buffer,
              allocation,
              got);
      if (Results.isOutOfMemory(result)) {
        return null;
      }
      Results.check(result, "allocate a buffer");
      var made =
          new Allocated(
              buffer.get(0),
              allocation.get(0),
              bytes,
              MemorySegment.ofAddress(got.pMappedData())
                  .reinterpret(use == Use.DEVICE ? 0 : bytes));
      live.add(made);
      return made;
    }
  }

  /** A buffer that the device cannot do without. */
  Allocated require(long bytes, Use use) {
    Allocated made = allocate(bytes, use);
    if (made == null) {
      throw new IllegalStateException(
          "Out of device memory for the buffers through which Vulkan copies");
    }
    return made;
  }

  /** A view of a buffer as a texture of ints, which lasts as long as the buffer. */
  long texture(Allocated buffer) {
    return textures.computeIfAbsent(
        buffer,
        _ -> {
          try (MemoryStack stack = stackPush()) {
            var info =
                VkBufferViewCreateInfo.calloc(stack)
                    .sType$Default()
                    .buffer(buffer.handle())
                    .format(VK_FORMAT_R32_SINT)
                    .range(buffer.bytes());
            LongBuffer out = stack.mallocLong(1);
            Results.check(
                vkCreateBufferView(device, info, null, out), "view a buffer as a texture");
            return out.get(0);
          }
        });
  }

  void free(Allocated buffer) {
    Long texture = textures.remove(buffer);
    if (texture != null) {
      vkDestroyBufferView(device, texture, null);
    }
    live.remove(buffer);
    vmaDestroyBuffer(handle, buffer.handle(), buffer.allocation());
  }

  @Override
  public void close() {
    List.copyOf(live).forEach(this::free);
    vmaDestroyAllocator(handle);
  }
}
