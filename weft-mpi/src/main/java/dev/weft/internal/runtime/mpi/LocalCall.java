package dev.weft.internal.runtime.mpi;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.spmd.Signature;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.tree.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The arguments and trees of the programs that one process runs for a launch. */
final class LocalCall {
  final long[] words;

  private final CompiledDevice.Engine engine;
  private final List<ArrayCopies.Argument> arrays;
  private final @Nullable Storage[] trees;
  private final Messages messages;

  LocalCall(
      CompiledDevice.Engine engine, Invocation launch, Signature signature, Messages messages) {
    this.engine = engine;
    this.messages = messages;
    arrays = launch.arrays();
    words = Arrays.copyOf(launch.words(), signature.words());
    trees = launch.trees().toArray(new Storage[signature.trees()]);
  }

  void bind(TreeRef ref, Storage tree) {
    ref.fill(words, tree.base(), tree.topSizes());
    trees[ref.id()] = tree;
  }

  Storage tree(TreeRef ref) {
    return Objects.requireNonNull(trees[ref.id()]);
  }

  /** Runs one of the user's programs, once every tree is bound. */
  @Nullable Object run(Executable code, long cells, @Nullable Combiner reduction) {
    return engine.run(
        code, new Invocation(words.clone(), bound(), arrays, cells, reduction, messages));
  }

  /** Runs one of Weft's own, which uses no arrays. */
  void run(Executable code, long cells) {
    var _ =
        engine.run(code, new Invocation(words.clone(), bound(), List.of(), cells, null, messages));
  }

  private List<Storage> bound() {
    return Arrays.stream(trees).map(Objects::requireNonNull).toList();
  }
}
