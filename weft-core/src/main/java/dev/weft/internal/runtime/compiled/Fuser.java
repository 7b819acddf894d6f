package dev.weft.internal.runtime.compiled;

import dev.weft.Profile;
import dev.weft.internal.ir.Program;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.KernelFusion;
import dev.weft.internal.transform.KernelFusion.FieldRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the dead launches out of a sequence, and puts fused kernels in place of its chains. */
final class Fuser {
  private static final int MOST_SEQUENCES = 64;
  private static final int MOST_KERNELS = 128;

  /** After a compilation, it lets this many times as long pass before the next. */
  private static final int REST = 2;

  /** What to do with the sequences that have one key. */
  private record Recipe(
      Shortening shortening, boolean isIdle, List<Link> links, BatchLog.Tally dropped) {}

  /** A chain, and what names its kernel. */
  private record Link(List<Integer> launches, Key key, BatchLog.Tally fused) {}

  private record Key(List<KernelFusion.Part> parts, Set<FieldRef> unread) {}

  private final CompiledDevice device;
  private final BatchLog log;
  private final Recent<List<Object>, Recipe> recipes = new Recent<>(MOST_SEQUENCES, _ -> {});
  private final List<LoadedProgram> evicted = new ArrayList<>();
  private final Recent<Key, FusedKernel> kernels = new Recent<>(MOST_KERNELS, this::evict);
  private long rested = System.nanoTime();

  Fuser(CompiledDevice device, BatchLog log) {
    this.device = device;
    this.log = log;
  }

  private void evict(FusedKernel kernel) {
    if (kernel.code() instanceof LoadedProgram code) {
      evicted.add(code);
    }
  }

  /** Frees the kernels that have gone, once no sequence has them. */
  void freeEvicted() {
    while (!evicted.isEmpty()) {
      evicted.removeLast().executable().free();
    }
  }

  /** Launches that do the same as some. */
  LaunchSequence shorten(LaunchSequence sequence) {
    Recipe recipe = recipes.get(sequence.key(), () -> recipe(sequence));
    if (recipe.isIdle) {
      return sequence;
    }
    List<HeldLaunch> all = sequence.launches();
    recipe.dropped.add(recipe.shortening.dropped.size());
    recipe.shortening.dropped.forEach(number -> all.get(number).ran(0));
    List<HeldLaunch> shorter = new ArrayList<>();
    for (Link link : recipe.links) {
      List<HeldLaunch> chain = link.launches.stream().map(all::get).toList();
      HeldLaunch fused = chain.size() > 1 ? fuse(chain, link.key) : null;
      if (fused == null) {
        shorter.addAll(chain);
      } else {
        shorter.add(fused);
        link.fused.add(chain.size());
        chain.forEach(launch -> launch.ran(0));
      }
    }
    return sequence.with(shorter);
  }

  private Recipe recipe(LaunchSequence sequence) {
    var shortening = new Shortening(sequence);
    List<HeldLaunch> dropped = shortening.dropped.stream().map(sequence.launches()::get).toList();
    return new Recipe(
        shortening,
        shortening.isIdle(),
        shortening.isIdle()
            ? List.of()
            : shortening.chains.stream().map(chain -> link(sequence, chain)).toList(),
        log.tally(Profile.Treatment.DROPPED, LaunchSequence.names(dropped), ""));
  }

  private Link link(LaunchSequence sequence, Shortening.Chain found) {
    List<HeldLaunch> chain = found.launches().stream().map(sequence.launches()::get).toList();
    List<Storage> trees = FusedKernel.trees(chain);
    List<KernelFusion.Part> parts = new ArrayList<>();
    for (HeldLaunch launch : chain) {
      Program program = launch.code().batchability().forwarded.program();
      parts.add(
          new KernelFusion.Part(
              program,
              launch.invocation().trees().stream().map(trees::indexOf).toList(),
              program.origins().stream()
                  .map(word -> (int) launch.invocation().words()[word])
                  .toList()));
    }
    Set<FieldRef> unread =
        found.unread().stream()
            .map(
                field ->
                    new FieldRef(
                        trees.indexOf(sequence.trees().get(field.tree())),
                        field.node(),
                        field.position()))
            .collect(Collectors.toSet());
    String note = unread.isEmpty() ? "" : BatchLog.unstored(unread.size());
    return new Link(
        found.launches(),
        new Key(parts, unread),
        log.tally(Profile.Treatment.FUSED, LaunchSequence.names(chain), note));
  }

  /** Null if the chain has no kernel yet, or if that kernel's launch cannot wait. */
  private @Nullable HeldLaunch fuse(List<HeldLaunch> chain, Key key) {
    FusedKernel kernel = kernels.get(key, () -> new FusedKernel(chain, key.parts, key.unread));
    boolean compiles = kernel.code() == null && (device.modes().eager() || isDue(kernel));
    long start = compiles ? System.nanoTime() : 0;
    if (compiles) {
      kernel.compile(device);
    }
    LoadedProgram code = kernel.code();
    HeldLaunch fused =
        (code != null
                && code.admit(kernel.invocation(chain)) instanceof HeldLaunch held
                && held.footprint().obstacle() == null)
            ? held
            : null;
    if (compiles) {
      rested = System.nanoTime() + REST * (System.nanoTime() - start);
    }
    return fused;
  }

  private boolean isDue(FusedKernel kernel) {
    return device.isInStep()
        ? kernel.isFrequent()
        : (kernel.isDue() && System.nanoTime() - rested >= 0);
  }

  Stream<Profile.Entry> profile() {
    return kernels
        .values()
        .map(FusedKernel::code)
        .filter(Objects::nonNull)
        .map(LoadedProgram::profile);
  }
}
