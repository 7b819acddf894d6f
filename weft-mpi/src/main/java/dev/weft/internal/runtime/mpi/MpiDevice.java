package dev.weft.internal.runtime.mpi;

import dev.weft.Processes;
import dev.weft.Profile;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.compiled.HeldLaunch;
import dev.weft.internal.runtime.compiled.LaunchSequence;
import dev.weft.internal.runtime.model.Coherence;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The device whose fields and launches are shared among the processes of a job. */
final class MpiDevice extends CompiledDevice {
  private final Forest forest;
  private final PostOffice post;
  private final HostAccess access;
  private final JobProcesses processes;

  // Its parts only keep the reference.
  @SuppressWarnings("this-escape")
  MpiDevice(World world, CompiledDevice below, Thresholds thresholds) {
    super(below);
    forest = new Forest(world, below.new Engine(), thresholds);
    post = new PostOffice(world, forest.engine);
    access = new HostAccess(forest, post);
    processes =
        new JobProcesses(world, () -> aside(() -> world.step("balance", 0, forest::balanceAll)));
  }

  @Override
  public String name() {
    return "mpi";
  }

  @Override
  public Processes processes() {
    return processes;
  }

  @Override
  protected Coherence coherence() {
    return access;
  }

  @Override
  protected @Nullable Storage allocate(TreeLayout layout, int[] topSizes) {
    return forest.allocate(layout, topSizes);
  }

  @Override
  protected Executable compile(Program program, String name) {
    return new SplitKernel(program, name, forest, post);
  }

  /** So a batch holds launches by their sizes alone, and never by a clock. */
  @Override
  protected boolean queuesLaunches() {
    return true;
  }

  @Override
  protected @Nullable Object runTogether(LaunchSequence sequence, Thread owner) {
    // Held launches have been taken for done, so an interrupt must not stop them.
    boolean interrupted = Thread.interrupted();
    try {
      DeepHalos.run(sequence, forest);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    List<HeldLaunch> launches = sequence.launches();
    batchLog()
        .tally(Profile.Treatment.CHAINED, LaunchSequence.names(launches), "")
        .add(launches.size());
    return null;
  }

  @Override
  protected boolean repeatsAdds() {
    return forest.engine.repeatsAdds();
  }

  @Override
  protected void settleAll() {
    if (!forest.world.hasEnded()) {
      forest.world.step("the closing of the device", 0, () -> forest.world.meet(0, 0));
    }
  }

  @Override
  protected void releaseBackEnd() {
    post.free();
    forest.copyBuffer.close();
    forest.engine.close();
  }
}
