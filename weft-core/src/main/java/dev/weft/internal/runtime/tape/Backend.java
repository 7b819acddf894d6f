package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.Program;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.tree.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a tape needs of a device's compiler. */
public interface Backend {
  /** The name is for dumps and the profile. */
  Compiled compile(Program program, String name);

  /**
   * Whether a launch's scattered floats have the same sums in every run, even if they are not
   * exact.
   */
  boolean repeatsAdds();

  /** A program that can be run. */
  interface Compiled {
    /** Returns a {@code Double} for a reduction, the result of a query, or null. */
    @Nullable Object run(Call call);
  }

  /**
   * One run.
   *
   * @param cells how many cells the loop's shape has; unused if its traversal has entries
   * @param query whether it ends with a message that holds its result
   */
  record Call(
      @SuppressWarnings("ArrayRecordComponent") long[] words,
      List<Storage> trees,
      List<ArrayCopies.Argument> arrays,
      long cells,
      @Nullable Combiner reduction,
      List<Site> sites,
      Binding binding,
      boolean query) {}
}
