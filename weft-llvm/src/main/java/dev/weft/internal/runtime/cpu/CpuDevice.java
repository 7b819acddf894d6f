package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.model.Modes;
import dev.weft.internal.runtime.model.Options;

/** The device whose kernels run on the host's own cores. */
final class CpuDevice extends CompiledDevice {
  private final Compiler compiler;
  private final Runner runner;

  CpuDevice(Options options) {
    int threads = options.count("threads", 1024, Runtime.getRuntime().availableProcessors());
    var checked = new Compiler(options);
    var pinner = new HeapPinner(options);
    super(options.bytes("memory", 0), mostKernels(options), Modes.of(options));
    compiler = checked;
    runner = new Runner(threads, compiler, pinner);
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
  protected void releaseBackEnd() {
    runner.close();
    compiler.close();
  }
}
