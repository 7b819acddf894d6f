package dev.weft.internal.runtime.gpu;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Copies of trees, from which a launch that runs short of room is undone. */
final class Backup {
  private final Gpu gpu;
  private final Map<GpuStorage, Gpu.Buffer> copies = new HashMap<>();

  private Backup(Gpu gpu) {
    this.gpu = gpu;
  }

  /** Copies trees as they are now, or returns null if there is no room. */
  static @Nullable Backup of(Gpu gpu, List<GpuStorage> trees) {
    var backup = new Backup(gpu);
    for (GpuStorage tree : trees) {
      Gpu.Buffer copy = gpu.allocate(tree.bytes());
      if (copy == null) {
        backup.free();
        return null;
      }
      backup.copies.put(tree, copy);
      gpu.copy(tree.buffer(), 0, copy, 0, tree.bytes());
    }
    return backup;
  }

  /** Puts the trees back, which must not have grown since. */
  void restore() {
    copies.forEach((tree, copy) -> gpu.copy(copy, 0, tree.buffer(), 0, tree.bytes()));
  }

  long bytes() {
    return copies.keySet().stream().mapToLong(GpuStorage::bytes).sum();
  }

  void free() {
    copies.values().forEach(gpu::free);
  }
}
