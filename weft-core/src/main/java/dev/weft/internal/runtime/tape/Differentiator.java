package dev.weft.internal.runtime.tape;

import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.internal.front.capture.KernelCache;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.transform.autodiff.Bulk;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;

/** Opens a device's tapes, and keeps the programs that one has made for the next. */
public final class Differentiator {
  final HostDevice device;
  private final Backend backend;
  private final int capacity;
  private final KernelCache<HintedKernel> kernels;
  private final SequencedMap<List<Object>, List<LazyProgram>> bulk =
      new LinkedHashMap<>(16, 0.75f, true);
  private long compilations;

  /** Takes how many kernels to keep. A tape holds on to those that it has recorded. */
  public Differentiator(HostDevice device, Backend backend, int capacity) {
    this.device = device;
    this.backend = backend;
    this.capacity = capacity;
    kernels =
        new KernelCache<>(device, capacity, this::lift, kernel -> kernel.lifted.plan(), _ -> {});
  }

  /** Forgets every kernel, for a device that is closing. */
  public void forget() {
    kernels.forget();
    bulk.clear();
  }

  public Tape tape() {
    return device.locked(() -> new HostTape(this, start(true, new Store(this))));
  }

  public Tangents tangents() {
    return device.locked(() -> new HostTangents(start(false, new Store(this))));
  }

  /** How many of the user's kernels have been lifted for differentiation. */
  public long compilations() {
    return compilations;
  }

  /** A tape may begin inside tangents, and either may follow a tape that has been run backward. */
  Recording start(boolean reverse, Store store) {
    Recording last = (Recording) device.recorder();
    boolean done = last != null && last.hasEnded() && last.ruling == null;
    Recording outer = last != null && done ? last.outer() : last;
    if (outer != null && (outer.reverse || !reverse)) {
      throw new IllegalStateException(
          "This device is taking derivatives already: close its tape or its tangents first."
              + " For second derivatives, open the tangents and then the tape");
    }
    if (last != null && done) {
      last.supersede();
    }
    var recording = new Recording(this, reverse, store, outer);
    device.record(recording);
    return recording;
  }

  KernelCache.Found<HintedKernel> find(Launch launch) {
    return kernels.find(launch);
  }

  private HintedKernel lift(Launch launch) {
    var kernel = new HintedKernel(device, backend, launch);
    compilations += launch.counted() ? 1 : 0;
    return kernel;
  }

  List<LazyProgram> bulk(Bulk kind, TreeLayout layout, BitSet parts) {
    if (bulk.size() > 2 * capacity) {
      bulk.pollFirstEntry();
    }
    return bulk.computeIfAbsent(
        List.of(kind, layout.signature(), parts.clone()),
        _ -> {
          String name = "tape " + kind.name().toLowerCase(Locale.ROOT);
          return kind.programs(layout, parts).stream()
              .map(program -> new LazyProgram(backend, program, name, false))
              .toList();
        });
  }
}
