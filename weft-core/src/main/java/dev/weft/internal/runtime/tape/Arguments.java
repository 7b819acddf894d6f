package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.ArrayCopies.Argument;
import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.autodiff.Derived;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one launch captured, for running it and its derived programs. Its binding's words are never
 * handed to a device, so they stay as they were.
 *
 * @param faults is told of each fault as its exception is made
 */
record Arguments(Binding binding, List<Site> sites, Consumer<Throwable> faults) {
  /**
   * How a program is run.
   *
   * @param prints whether this is the run that the user should hear from
   */
  record Manner(
      List<Argument> arrays, @Nullable Combiner reduction, boolean query, boolean prints) {}

  long[] words(LazyProgram code) {
    return Arrays.copyOf(binding.words(), code.derived.words());
  }

  @Nullable Object run(
      LazyProgram code,
      long[] words,
      long iterations,
      Manner manner,
      Function<Derived.Use, Tree> trees) {
    List<Storage> bound = code.bind(words, trees);
    return code.run(
        new Invocation(
            words,
            bound,
            manner.arrays,
            code.derived.program().entries() != null ? 0 : iterations,
            manner.reduction,
            new Messages(
                new AbstractList<>() {
                  @Override
                  public Site get(int number) {
                    return site(number, manner.prints);
                  }

                  @Override
                  public int size() {
                    return 2 * sites.size() + 2;
                  }
                },
                binding,
                manner.query)));
  }

  /** The numbers are those of {@link dev.weft.internal.transform.autodiff.Sites}. */
  private Site site(int number, boolean prints) {
    int count = sites.size();
    if (number >= 2 * count) {
      String message =
          number == 2 * count
              ? "The tape is out of memory: put its steps in tape.steps, or record fewer"
              : "A kernel did not do the same when the tape ran it again, so it has a race";
      return fault(Site.Purpose.THROW, (_, _) -> new IllegalStateException(message), List.of());
    }
    Site site = sites.get(number % count);
    if (number >= count) {
      String message =
          Faults.located(
              "One iteration changes a cell that another uses, so this launch has no one result to"
                  + " take a gradient of; write to a second field, or use add, or a Cell's min or max",
              site.trace().toArray(new StackTraceElement[0]));
      return fault(Site.Purpose.THROW, (_, _) -> new IllegalStateException(message), site.trace());
    }
    return switch (site.purpose()) {
      case THROW, RETHROW -> fault(site.purpose(), site.recipe(), site.trace());
      case RETURN, OBSERVE -> site;
      case PRINT_OUT, PRINT_ERROR ->
          prints ? site : new Site(site.purpose(), (_, _) -> "", site.trace());
    };
  }

  private Site fault(Site.Purpose purpose, Site.Recipe recipe, List<StackTraceElement> trace) {
    return new Site(
        purpose,
        (details, captured) -> {
          var fault = (Throwable) Objects.requireNonNull(recipe.build(details, captured));
          faults.accept(fault);
          return fault;
        },
        trace);
  }
}
