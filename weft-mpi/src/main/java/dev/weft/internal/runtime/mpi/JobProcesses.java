package dev.weft.internal.runtime.mpi;

import dev.weft.Device;
import dev.weft.Processes;
import java.util.Objects;

/** The processes of the job, as users see them. */
final class JobProcesses implements Processes {
  private final World world;
  private final Runnable balance;
  private final Traffic before;

  JobProcesses(World world, Runnable balance) {
    this.world = world;
    this.balance = balance;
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
  public <E extends Exception> void onEach(Device.Task<E> task) throws E {
    Objects.requireNonNull(task);
    world.step(
        "host code that may differ",
        0,
        () -> {
          var _ = world.meet(0, 0);
          world.attempt(task);
        });
  }

  @Override
  public long[] fromAll(long value) {
    return world.step("the sharing of a value", 0, () -> world.meet(0, value).values());
  }

  @Override
  public byte[] fromFirst(byte[] bytes) {
    byte[] own = world.rank == 0 ? bytes : new byte[0];
    return world.step("fromFirst", 1, () -> world.share(own).getFirst());
  }

  @Override
  public void balance() {
    balance.run();
  }

  @Override
  public Traffic traffic() {
    return world.traffic().since(before);
  }
}
