package dev.weft.internal.tape;

import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.internal.capture.Binding;
import dev.weft.internal.derive.Bulk;
import dev.weft.internal.layout.TreeLayout;
import dev.weft.internal.model.HostDevice;
import dev.weft.internal.model.Launch;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Opens a device's tapes, and keeps the programs that one has made for the next. */
public final class Differentiator {
  final HostDevice device;
  private final Backend backend;
  private final Map<Class<?>, List<HintedKernel>> kernels = new HashMap<>();
  private final Map<List<Object>, List<Code>> bulk = new HashMap<>();
  private long compilations;

  /** A launch's kernel, and what it captured. */
  record Found(HintedKernel kernel, Binding binding) {}

  public Differentiator(HostDevice device, Backend backend) {
    this.device = device;
    this.backend = backend;
  }

  public Tape tape() {
    return device.locked(() -> new HostTape(start(true)));
  }

  public Tangents tangents() {
    return device.locked(() -> new HostTangents(start(false)));
  }

  /** How many of the user's kernels have been lifted for differentiation. */
  public long compilations() {
    return compilations;
  }

  private Recording start(boolean reverse) {
    if (device.recorder() != null) {
      throw new IllegalStateException(
          "This device is taking derivatives already: close its tape or its tangents first");
    }
    var recording = new Recording(this, reverse);
    device.record(recording);
    return recording;
  }

  Found find(Launch launch) {
    List<HintedKernel> candidates =
        kernels.computeIfAbsent(launch.kernel().getClass(), _ -> new ArrayList<>());
    for (HintedKernel kernel : candidates) {
      Binding binding = kernel.bind(device, launch);
      if (binding != null) {
        return new Found(kernel, binding);
      }
    }
    var kernel = new HintedKernel(device, backend, launch);
    candidates.add(kernel);
    compilations += launch.counted() ? 1 : 0;
    Binding binding = kernel.bind(device, launch);
    if (binding == null) {
      throw new ConcurrentModificationException(
          "What a kernel captured changed while it was compiled");
    }
    return new Found(kernel, binding);
  }

  List<Code> bulk(Bulk kind, TreeLayout layout, BitSet parts) {
    return bulk.computeIfAbsent(
        List.of(kind, layout.signature(), parts.clone()),
        _ -> {
          String name = "tape " + kind.name().toLowerCase(Locale.ROOT);
          return kind.programs(layout, parts).stream()
              .map(program -> new Code(backend, program, name))
              .toList();
        });
  }
}
