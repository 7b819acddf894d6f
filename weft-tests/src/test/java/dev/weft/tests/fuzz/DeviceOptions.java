package dev.weft.tests.fuzz;

import dev.weft.tests.DeviceName;
import java.util.Set;

/** Draws the options that force a device's choices, so that every path meets every construct. */
final class DeviceOptions {
  private DeviceOptions() {}

  /** The device that a seed's program runs on. A name that has options is taken as it is. */
  static String draw(String name, long seed) {
    if (!Set.of("cpu", "mpi", "cuda", "cudasim", "vulkan", "opengl").contains(name)) {
      return name;
    }
    var dice = new Dice(~seed, Set.of());
    // Random programs would push the user's own kernels out of the cache.
    DeviceName device = new DeviceName(name).with("cache=off");
    device = seed % 7 == 3 ? device.with("exact=on") : device;
    if (name.equals("mpi")) {
      // Random programs have little data, which would otherwise be whole on every process.
      device = device.with("split=" + dice.pick("tuned", "eager", "eager"));
    }
    if (dice.chance(15)) {
      return device.text();
    }
    device =
        device.with(
            "adds="
                + dice.pick("plain", "plain", "register", "copies", "copies", "table", "atomic"));
    if (device.isGpu()) {
      return device
          .with("shared=" + dice.pick("on", "on", "off"))
          .with("growth=" + dice.pick("probed", "probed", "undone"))
          .text();
    }
    int lanes = dice.pick(0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 4, 4, 8, 8, 16, 32, dice.pick(16, 64));
    // An atomic add is code for each lane, and 64 of them in unrolled loops take LLVM a minute.
    lanes = device.text().contains("adds=atomic") ? Math.min(lanes, 16) : lanes;
    return (lanes == 0 ? device : device.with("lanes=" + lanes))
        .with("isa=" + dice.pick("host", "avx2"))
        .with("arrays=" + dice.pick("pinned", "pinned", "copied"))
        .with("threads=" + dice.pick(1, 2, 3, 5))
        .with(
            "variants=" + dice.pick("tuned", "first", "rows", "rows", "refilled", "patches", "all"))
        .text();
  }
}
