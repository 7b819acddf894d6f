package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.autodiff.Derived;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A derived program, which is compiled when it first runs. */
final class LazyProgram {
  final Derived derived;
  private final Backend backend;
  private final String name;
  private final boolean exact;

  /** By which of its trees are wrapped: the user's may be, and copies of them are not. */
  private final Map<BitSet, Backend.Compiled> compiled = new HashMap<>();

  LazyProgram(Backend backend, Derived derived, String name, boolean exact) {
    this.exact = exact;
    this.backend = backend;
    this.derived = derived;
    this.name = name;
  }

  /** Finds the program's trees, and puts them among some arguments. */
  List<Storage> bind(long[] words, Function<Derived.Use, Tree> trees) {
    List<Storage> bound = new ArrayList<>(derived.uses().size());
    for (Derived.Use use : derived.uses()) {
      Storage storage = trees.apply(use).storage();
      use.ref().fill(words, storage.base(), storage.topSizes());
      bound.add(storage);
    }
    return bound;
  }

  boolean isCompiled() {
    return !compiled.isEmpty();
  }

  @Nullable Object run(Invocation call) {
    var wrapped = new BitSet();
    for (int t = 0; t < call.trees().size(); t++) {
      wrapped.set(t, call.trees().get(t).wrapped() != null);
    }
    return compiled
        .computeIfAbsent(wrapped, _ -> compile(LargeStack.run(() -> derived.wrapping(wrapped))))
        .run(call);
  }

  private Backend.Compiled compile(Program program) {
    return backend.compile(exact ? program.exactly() : program, name);
  }
}
