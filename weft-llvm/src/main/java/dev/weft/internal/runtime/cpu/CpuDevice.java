package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.compiled.LaunchSequence;
import dev.weft.internal.runtime.model.Modes;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import org.jspecify.annotations.Nullable;

/** The device whose kernels run on the host's own cores. */
final class CpuDevice extends CompiledDevice {
  private final Compiler compiler;
  private final Runner runner;
  private final TileRunner tiles;

  CpuDevice(Options options) {
    int threads = options.count("threads", 1024, Runtime.getRuntime().availableProcessors());
    var checked = new Compiler(options);
    var pinner = new HeapPinner(options);
    super(options.bytes("memory", 0), mostKernels(options), Modes.of(options));
    compiler = checked;
    runner = new Runner(threads, compiler, pinner, ledger());
    tiles = new TileRunner(runner, batchLog(), modes().eager());
    compiler.start();
  }

  @Override
  public String name() {
    return "cpu";
  }

  @Override
  protected Executable compile(Program program, String name) {
    Program allowed = program.with(compiler.forcing.cheapest());
    return new CpuKernel(allowed, name, runner, lock());
  }

  @Override
  protected @Nullable Storage allocate(TreeLayout layout, int[] topSizes) {
    return (isBatching() && SlidingField.suits(layout))
        ? NativeStorage.reserve(layout, topSizes, ledger())
        : super.allocate(layout, topSizes);
  }

  @Override
  protected boolean queuesLaunches() {
    return false;
  }

  @Override
  protected @Nullable Object runTogether(LaunchSequence sequence, Thread owner) {
    return tiles.run(sequence);
  }

  @Override
  protected void releaseBackEnd() {
    tiles.close();
    runner.close();
    compiler.close();
  }
}
