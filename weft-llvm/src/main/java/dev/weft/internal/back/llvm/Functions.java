package dev.weft.internal.back.llvm;

import dev.weft.internal.storage.tree.Libc;
import java.lang.foreign.SymbolLookup;

/** The functions of LLVM's C API, by name. Their arguments and results are integers or pointers. */
interface Functions {
  boolean has(String function);

  long call(String function, long... arguments);

  /** Those that a library exports under their own names. */
  record Exported(SymbolLookup library) implements Functions {
    @Override
    public boolean has(String function) {
      return library.find(function).isPresent();
    }

    @Override
    public long call(String function, long... arguments) {
      return Libc.call(library.findOrThrow(function), arguments);
    }
  }
}
