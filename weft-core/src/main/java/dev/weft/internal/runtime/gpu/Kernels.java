package dev.weft.internal.runtime.gpu;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.lower.simt.GridPipeline;
import dev.weft.internal.lower.simt.Listing;
import dev.weft.internal.lower.simt.Tiling;
import dev.weft.internal.lower.simt.Upkeep;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.tree.Raw;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Compiles a device's kernels, and keeps those that are Weft's own. */
final class Kernels {
  /** A kernel with its code. */
  record Loaded(GridKernel kernel, Gpu.Code code) {}

  private record Stage(String signature, int node, int depth) {}

  /** Each sparse layout has kernels of its own, so they too need a bound. */
  private static final int MOST_OWN = 256;

  private final Gpu gpu;
  private final ControlBuffer mailbox;
  private final Queue queue;
  private final boolean shares;
  private final @Nullable Path dumps;
  private final SequencedMap<Object, Loaded> own = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Scalar, Boolean> fused = new EnumMap<>(Scalar.class);

  Kernels(Gpu gpu, ControlBuffer mailbox, Queue queue, boolean shares, @Nullable Path dumps) {
    this.shares = shares;
    this.gpu = gpu;
    this.mailbox = mailbox;
    this.queue = queue;
    this.dumps = dumps;
  }

  Dump dump(String name) {
    return new Dump(dumps, name);
  }

  GridPipeline pipeline(Dump dump) {
    return new GridPipeline(gpu.abilities(), this::fuses, shares, dump);
  }

  Loaded load(GridKernel kernel, Dump dump) {
    return new Loaded(kernel, gpu.compile(kernel, dump));
  }

  private Loaded own(Object key, String name, Function<GridPipeline, GridKernel> build) {
    return own.computeIfAbsent(
        key,
        _ -> {
          Dump dump = dump(name);
          return load(build.apply(pipeline(dump)), dump);
        });
  }

  /** Frees those of Weft's own that have gone unused longest, while nothing is queued. */
  void trim() {
    while (own.size() > MOST_OWN) {
      own.pollFirstEntry().getValue().code().free();
    }
  }

  Loaded of(Upkeep upkeep) {
    return own(upkeep, "weft-upkeep", pipeline -> pipeline.run(upkeep));
  }

  /** The kernel of a stage, for a tree whose arguments are the first. */
  Loaded of(Listing stage, TreeRef tree, Tiling next) {
    var key = new Stage(tree.layout().signature(), stage.traversal().node().id(), stage.to());
    return own(key, "weft-listing", pipeline -> pipeline.run(stage, tree, next));
  }

  /** No API says whether a multiply-add is rounded once, so one is tried that tells. */
  private boolean fuses(Scalar scalar) {
    return fused.computeIfAbsent(
        scalar,
        _ ->
            LargeStack.onCaller(
                () -> {
                  boolean single = scalar == Scalar.F32;
                  double small = single ? 0x1p-12 : 0x1p-27;
                  Type type = Type.of(scalar);
                  queue.drain();
                  new Call(
                          own(scalar, "weft-fma", pipeline -> pipeline.multiplyAdd(scalar)),
                          gpu,
                          mailbox,
                          1)
                      .give(Given.FIRST, Value.floating(type, 1 + small).bits())
                      .give(Given.SECOND, Value.floating(type, -1 - 2 * small).bits())
                      .dispatch(new Gpu.Direct(1));
                  mailbox.fetch();
                  return Raw.load(mailbox.totals(), 0, scalar)
                      == Value.floating(type, small * small).bits();
                }));
  }
}
