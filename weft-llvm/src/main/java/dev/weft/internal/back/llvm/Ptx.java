package dev.weft.internal.back.llvm;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import java.util.function.Supplier;

/** Compiles kernels to PTX, which NVIDIA's driver takes to the machine code of any later card. */
public final class Ptx {
  public static final Abilities ABILITIES =
      new Abilities(
          true, true, true, true, true, 32, false, 1 << 22, Abilities.Pace.HARDWARE, 48 << 10);

  /** The oldest cards whose threads make progress by themselves, which locks need. */
  public static final int OLDEST_CARD = 70;

  /** PTX 6.4 allows 4 KiB of parameters, and PTX 8.1 this many words. */
  private static final int MOST_ARGUMENTS = 4095;

  private static final int FEW_ARGUMENTS = 512;

  private Ptx() {}

  /** The text of a kernel, whose entry is {@link Module#KERNEL}. */
  public static byte[] compile(GridKernel kernel, DiskCache cache, Dump dump) {
    int arguments = kernel.arguments().size();
    if (arguments > MOST_ARGUMENTS) {
      throw kernel.tooManyArguments(MOST_ARGUMENTS);
    }
    var target =
        new Target(
            "nvptx64-nvidia-cuda",
            "sm_" + OLDEST_CARD,
            arguments > FEW_ARGUMENTS ? "+ptx81" : "+ptx64");
    String text = Module.emit(kernel, target);
    dump.write("emitted.ll", () -> text);
    Supplier<byte[]> compile =
        () -> LargeStack.apart(() -> ObjectCompiler.compile(Llvm.get(), target, text, dump));
    return dump.isOn()
        ? compile.get()
        : cache.get(DiskCache.key(ObjectCompiler.settings(target), text), compile);
  }
}
