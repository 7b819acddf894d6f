package dev.weft.internal.tape;

import dev.weft.internal.derive.Derived;
import dev.weft.internal.memory.Storage;
import dev.weft.internal.model.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A derived program, which is compiled when it first runs. */
final class Code {
  final Derived derived;
  private final Backend backend;
  private final String name;
  private Backend.@Nullable Compiled compiled;

  Code(Backend backend, Derived derived, String name) {
    this.backend = backend;
    this.derived = derived;
    this.name = name;
  }

  /** Finds the program's trees, and puts them among some arguments. */
  List<Storage> bind(long[] words, Function<Derived.Use, Tree> trees) {
    List<Storage> bound = new ArrayList<>(derived.uses().size());
    for (Derived.Use use : derived.uses()) {
      Storage storage = trees.apply(use).storage();
      use.ref().fill(words, storage.base(), storage::topSize);
      bound.add(storage);
    }
    return bound;
  }

  @Nullable Object run(Backend.Call call) {
    if (compiled == null) {
      compiled = backend.compile(derived.program(), name);
    }
    return compiled.run(call);
  }
}
