package dev.weft.internal.compile;

import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Printer;
import dev.weft.internal.ir.Verifier;
import org.jspecify.annotations.Nullable;

/** What follows each pass that made new code: removing dead code, dumping and verifying. */
public final class Stages {
  private final Dump dump;
  private @Nullable Function latest;

  public Stages(Dump dump) {
    this.dump = dump;
  }

  /** Returns the function. */
  @SuppressWarnings("ReferenceEquality")
  public Function finish(String stage, Function function) {
    if (function != latest) {
      latest = DeadCode.remove(function);
      dump.write(stage + ".ir", () -> Printer.print(function));
      var _ = Verifier.verify(function);
    }
    return function;
  }
}
