package dev.weft.internal.runtime.mpi;

import com.sun.management.OperatingSystemMXBean;
import dev.weft.Device;
import dev.weft.DeviceProvider;
import dev.weft.Processes;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.model.Options;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Offers the {@code mpi} device. */
public final class MpiProvider implements DeviceProvider {
  private static final Set<String> OWN = Set.of("device", "gather", "split");

  @Override
  public String name() {
    return "mpi";
  }

  @Override
  public Optional<Processes> processes() {
    String chosen = Objects.requireNonNullElse(System.getenv("WEFT_DEVICE"), "").strip();
    return (World.isJoined() || chosen.equals("mpi") || chosen.startsWith("mpi:"))
        ? Optional.of(new JobProcesses(World.join(), () -> {}))
        : Optional.empty();
  }

  /** Options that it does not know are those of the device below. */
  @Override
  public Device open(Map<String, String> given) {
    Map<String, String> own = new HashMap<>(given);
    own.keySet().retainAll(OWN);
    var options = new Options(own, OWN);
    String name = options.text("device", "cpu");
    Thresholds thresholds = Thresholds.of(options);
    if (name.equals("mpi")) {
      throw new IllegalArgumentException(
          "Option device names what each process uses, such as cpu or cuda, and not mpi");
    }
    World world = World.join();
    Map<String, String> rest = new LinkedHashMap<>(given);
    rest.keySet().removeAll(OWN);
    shareMachine(name, rest, world);
    String description =
        name
            + rest.entrySet().stream()
                .map(Object::toString)
                .collect(Collectors.joining(",", rest.isEmpty() ? "" : ":", ""));
    List<Device> opened = new ArrayList<>();
    try {
      world.step(
          "the opening of " + name,
          hash(given),
          () -> world.attempt(() -> opened.add(Device.open(description))));
    } catch (RuntimeException e) {
      opened.forEach(Device::close);
      throw (e instanceof IllegalArgumentException
              && !given.keySet().stream().allMatch(OWN::contains))
          ? new IllegalArgumentException(
              e.getMessage() + ". The mpi device itself has " + new TreeSet<>(OWN), e)
          : e;
    }
    // A device that compiles nothing has no boxes, so every process runs the whole program on it.
    return opened.getFirst() instanceof CompiledDevice below
        ? new MpiDevice(world, below, thresholds)
        : opened.getFirst();
  }

  /** Of the options that must be the same on every process. */
  private static long hash(Map<String, String> options) {
    return Stream.of("exact", "check", "batches", "kernels", "gather", "split")
        .map(options::get)
        .toList()
        .hashCode();
  }

  /**
   * The processes on one machine share its memory, and its cores unless the launcher has given each
   * its own.
   */
  private static void shareMachine(String name, Map<String, String> options, World world) {
    if (name.equals("cpu") && world.neighbours > 1) {
      long memory =
          ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
              / 8
              * 7;
      options.putIfAbsent("memory", Math.max((memory / world.neighbours) >> 20, 1) + "m");
      options.putIfAbsent(
          "threads",
          String.valueOf(Math.max(Runtime.getRuntime().availableProcessors() / world.sharers, 1)));
    }
  }
}
