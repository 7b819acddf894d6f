package dev.weft.internal.runtime.gpu;

import dev.weft.Profile;
import dev.weft.internal.analysis.Obstacle;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.simt.GridPipeline;
import dev.weft.internal.lower.simt.GridProgram;
import dev.weft.internal.lower.simt.Preparations;
import dev.weft.internal.lower.simt.Role;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.layout.Traversal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A program's kernels on a GPU. */
final class GpuKernel implements Executable {
  /** One of them. */
  record Part(GridPipeline.Compiled compiled, Kernels.Loaded loaded) {}

  final DeviceParts context;
  final String name;
  final Preparations preparations;
  final Role role;
  final GridProgram program;
  final KernelVariants variants;
  final @Nullable Part probe;

  /** The trees that lie on the device, and those that lie in the user's memory. */
  final List<TreeRef> resident;

  final List<TreeRef> wrapped;
  final Program.Space space;
  final List<Integer> order;
  final @Nullable Traversal traversal;
  private final GpuDevice device;

  /** What its last launch had to copy to the device. */
  long copiedBytes;

  /** And what it kept a {@link Backup} of. */
  long backedUpBytes;

  GpuKernel(GpuDevice device, DeviceParts context, Program lifted, String name) {
    this.device = device;
    this.context = context;
    this.name = name;
    Dump dump = context.kernels().dump(name);
    GridPipeline pipeline = context.kernels().pipeline(dump);
    program = pipeline.prepare(lifted);
    variants = new KernelVariants(program, context.kernels(), pipeline, dump);
    probe =
        pipeline.probe(program) instanceof GridPipeline.Compiled compiled
            ? new Part(compiled, context.kernels().load(compiled.kernel(), dump))
            : null;
    preparations = program.preparations();
    role = program.role();
    resident = preparations.trees().stream().filter(tree -> !tree.isWrapped()).toList();
    wrapped = preparations.trees().stream().filter(TreeRef::isWrapped).toList();
    space = lifted.space();
    order = program.order();
    traversal = lifted.entries();
  }

  @Override
  public @Nullable Object run(Invocation invocation) {
    context.queue().admit();
    return new GpuLaunch(this, invocation).run(device);
  }

  @Override
  public @Nullable Obstacle obstacle(Invocation invocation) {
    long bytes = 0;
    for (TreeRef tree : resident) {
      bytes += ((GpuStorage) invocation.trees().get(tree.id())).bytes();
    }
    return bytes > context.gpu().surelyBound() ? Obstacle.LARGE : null;
  }

  @Override
  public void free() {
    // A step that is queued may have to be submitted again.
    context.queue().drain();
    variants.free();
    if (probe != null) {
      probe.loaded().code().free();
    }
    context.kernels().trim();
  }

  @Override
  public Profile.Entry profile(String name, long launches, Duration time, Duration compileTime) {
    if (!(variants.latest() instanceof Part(GridPipeline.Compiled compiled, _))) {
      return Executable.notCompiled(name, launches, time, compileTime);
    }
    Profile.Growth growth =
        probe != null
            ? Profile.Growth.PROBED
            : role == Role.ALLOCATING ? Profile.Growth.UNDONE : Profile.Growth.NONE;
    return new Profile.Entry(
        name,
        launches,
        time.minus(variants.compileTime()),
        compileTime.plus(variants.compileTime()),
        compiled.kernel().group(),
        compiled.checks(),
        0,
        0,
        List.copyOf(compiled.adds()),
        compiled.staged(),
        growth,
        copiedBytes + backedUpBytes);
  }
}
