package dev.weft.internal.runtime.mpi;

import dev.weft.Device;
import dev.weft.Processes;
import dev.weft.internal.runtime.model.HostDevice;
import java.util.Objects;

/** The processes of the job, as one device's user sees them. */
final class JobProcesses implements Processes {
  private final HostDevice device;
  private final Forest forest;
  private final World world;
  private final Traffic before;

  JobProcesses(HostDevice device, Forest forest) {
    this.device = device;
    this.forest = forest;
    world = forest.world;
    before = world.traffic();
  }

  @Override
  public int count() {
    return world.size;
  }

  @Override
  public int index() {
    return world.rank;
  }

  @Override
  public <E extends Exception> void onFirst(Device.Task<E> task) throws E {
    Objects.requireNonNull(task);
    device.aside(
        () -> world.step("onFirst", 0, () -> world.attempt(world.rank == 0 ? task : () -> {})));
  }

  @Override
  public long fromFirst(long value) {
    return device.locked(() -> world.step("fromFirst", 0, () -> world.meet(0, value).values()[0]));
  }

  @Override
  public byte[] fromFirst(byte[] bytes) {
    byte[] own = world.rank == 0 ? bytes : new byte[0];
    return device.locked(() -> world.step("fromFirst", 1, () -> world.share(own).getFirst()));
  }

  @Override
  public void balance() {
    device.aside(
        () -> world.step("balance", 0, () -> forest.sparseTrees().forEach(forest::balance)));
  }

  @Override
  public Traffic traffic() {
    return device.locked(() -> world.traffic().since(before));
  }
}
