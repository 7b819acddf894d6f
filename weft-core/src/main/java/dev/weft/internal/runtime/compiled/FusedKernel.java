package dev.weft.internal.runtime.compiled;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.KernelFusion;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The kernel for a chain of launches. It is compiled once the chain has kept coming for as long as
 * its own kernels took to compile, so a program that ends soon after has lost little.
 */
final class FusedKernel {
  private static final int FEWEST_MEETINGS = 3;
  private static final int MANY_MEETINGS = 16;

  private final List<KernelFusion.Part> parts;
  private final Set<KernelFusion.FieldRef> unread;
  private final List<String> names;
  private final long due;
  private int meetings;
  private List<KernelFusion.Origin> arguments = List.of();
  private @Nullable LoadedProgram code;

  FusedKernel(
      List<HeldLaunch> chain, List<KernelFusion.Part> parts, Set<KernelFusion.FieldRef> unread) {
    this.parts = parts;
    this.unread = unread;
    names = LaunchSequence.names(chain);
    due =
        System.nanoTime()
            + chain.stream()
                .map(HeldLaunch::code)
                .distinct()
                .mapToLong(each -> each.profile().compileTime().toNanos())
                .sum();
  }

  /** Counts a meeting with the chain, and says whether it is time to compile. */
  boolean isDue() {
    return ++meetings >= FEWEST_MEETINGS && System.nanoTime() - due >= 0;
  }

  /** The same without a clock. */
  boolean isFrequent() {
    return ++meetings >= MANY_MEETINGS;
  }

  @Nullable LoadedProgram code() {
    return code;
  }

  void compile(CompiledDevice device) {
    long start = System.nanoTime();
    KernelFusion.Result fused = LargeStack.apart(() -> KernelFusion.run(parts, unread));
    arguments = fused.arguments();
    code = device.load(fused.program(), String.join(" + ", names), start);
  }

  /** The one launch that stands for a chain, whose trees are numbered as in the parts. */
  Invocation invocation(List<HeldLaunch> chain) {
    long[] words = new long[Abi.CAPTURED + arguments.size()];
    List<ArrayCopies.Argument> arrays = new ArrayList<>();
    for (int word = Abi.CAPTURED; word < words.length; word++) {
      KernelFusion.Origin origin = arguments.get(word - Abi.CAPTURED);
      Invocation part = chain.get(origin.part()).invocation();
      words[word] = part.words()[origin.argument()];
      for (ArrayCopies.Argument array : part.arrays()) {
        if (array.word() == origin.argument()) {
          arrays.add(new ArrayCopies.Argument(array.array(), word, false));
        }
      }
    }
    Invocation first = chain.getFirst().invocation();
    return new Invocation(words, trees(chain), arrays, first.cells(), null, first.messages());
  }

  /** The trees of a chain, by their numbers in its fused kernel. */
  static List<Storage> trees(List<HeldLaunch> chain) {
    List<Storage> trees = new ArrayList<>();
    for (HeldLaunch launch : chain) {
      for (Storage tree : launch.invocation().trees()) {
        if (!trees.contains(tree)) {
          trees.add(tree);
        }
      }
    }
    return trees;
  }
}
