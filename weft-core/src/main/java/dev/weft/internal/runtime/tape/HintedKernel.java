package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.lift.Lifter;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.transform.autodiff.Derivation;
import dev.weft.internal.transform.autodiff.Derived;
import dev.weft.internal.transform.autodiff.Primal;
import dev.weft.internal.transform.autodiff.Refusal;
import dev.weft.internal.transform.autodiff.Sites;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One compilation of a lambda for differentiation, with the programs that are derived from it. */
final class HintedKernel {
  final Lifter.Lifted lifted;
  final Launch.Form form;
  final @Nullable Combiner reduction;
  private final Backend backend;
  private final Map<List<Boolean>, Prepared> prepared = new HashMap<>();

  HintedKernel(HostDevice device, Backend backend, Launch launch) {
    this.backend = backend;
    form = launch.form();
    reduction = launch.reduction();
    lifted = Lifter.liftWithHints(device, launch);
  }

  /**
   * The kernel as it is launched inside {@code constant}, or outside, for first derivatives or
   * second.
   */
  Prepared prepared(boolean constant, boolean twice, int words) {
    return prepared.computeIfAbsent(
        List.of(constant, twice), _ -> new Prepared(constant, twice, words));
  }

  /** A compiled {@link Derivation.Dual}. */
  record Dual(LazyProgram code, List<BitSet> feeds) {}

  private LazyProgram code(Derived derived, String suffix) {
    return new LazyProgram(backend, derived, lifted.name() + suffix, false);
  }

  private RuntimeException exception(Refusal refusal) {
    if (!refusal.leak()) {
      return lifted.refuse(refusal.site(), refusal.reason());
    }
    List<StackTraceElement> frames =
        new ArrayList<>(
            refusal.site() < 0 ? List.of() : lifted.sites().get(refusal.site()).trace());
    frames.addAll(List.of(new Throwable().getStackTrace()));
    return new IllegalStateException(
        Faults.located(refusal.reason(), frames.toArray(new StackTraceElement[0])));
  }

  final class Prepared {
    final Primal source;
    final LazyProgram primal;

    /** The same, for a launch that must give the same bits when it is run again. */
    final LazyProgram replayed;

    private final Map<List<BitSet>, Variant> variants = new HashMap<>();

    /** The plans of all its variants, in the order that they were made. */
    private final List<Plan> all = new ArrayList<>();

    private final boolean twice;

    private Prepared(boolean constant, boolean twice, int words) {
      this.twice = twice;
      List<Site> sites = lifted.sites();
      Set<Integer> results =
          IntStream.range(0, sites.size())
              .filter(site -> sites.get(site).purpose() == Site.Purpose.RETURN)
              .boxed()
              .collect(Collectors.toUnmodifiableSet());
      var numbers = new Sites(sites.size(), results);
      source = LargeStack.run(() -> new Primal(lifted.program(), words, numbers, constant, twice));
      primal = code(LargeStack.run(source::primal), "");
      replayed =
          backend.repeatsAdds() || !source.sharesFloatAdds()
              ? primal
              : new LazyProgram(backend, primal.derived, lifted.name(), true);
    }

    /** The kernel's derivative where these parts of its trees vary. It throws if there is none. */
    Variant variant(List<BitSet> varying) {
      Variant variant =
          variants.computeIfAbsent(varying, _ -> LargeStack.run(() -> new Variant(this, varying)));
      Refusal refusal = variant.derivation.refusal();
      if (refusal != null) {
        throw exception(refusal);
      }
      return variant;
    }
  }

  final class Variant {
    final boolean trivial;
    final boolean repeatable;
    final List<BitSet> feeds;
    private final Prepared owner;
    private final List<BitSet> varying;
    private final Derivation derivation;
    private final Map<List<Object>, Plan> plans = new HashMap<>();

    private Variant(Prepared owner, List<BitSet> varying) {
      this.owner = owner;
      this.varying = varying;
      derivation = new Derivation(owner.source, varying);
      trivial = derivation.isTrivial();
      repeatable = derivation.isRepeatable();
      feeds = IntStream.range(0, varying.size()).mapToObj(derivation::feeds).toList();
    }

    /** See {@link Derivation#programs}. */
    Plan plan(boolean reverse, BitSet sampled) {
      return plans.computeIfAbsent(
          List.of(reverse, sampled),
          _ -> {
            owner.all.add(new Plan(this, reverse, sampled));
            return owner.all.getLast();
          });
    }
  }

  /** The programs of a derivative. */
  final class Plan {
    final Derivation.Programs programs;
    final boolean reverse;
    final @Nullable LazyProgram journalling;
    final List<LazyProgram> audits;
    final @Nullable LazyProgram depth;
    final LazyProgram derivative;
    final boolean steep;

    /** The parts that they read of each of the kernel's trees, before and after the launch. */
    final Map<Integer, BitSet> before = new HashMap<>();

    final Map<Integer, BitSet> after = new HashMap<>();

    /** How deep a journal has been enough so far. */
    int journalDepth;

    private final Variant variant;
    private final BitSet sampled;
    private final Map<List<BitSet>, Dual> duals = new HashMap<>();

    private Plan(Variant variant, boolean reverse, BitSet sampled) {
      this.variant = variant;
      this.sampled = sampled;
      programs = LargeStack.run(() -> variant.derivation.programs(reverse, sampled));
      this.reverse = reverse;
      Derivation.Journalling journal = programs.journalling();
      journalling = journal == null ? null : code(journal.program(), " with a journal");
      journalDepth = journal == null ? 0 : journal.words() + (journal.grows() ? 4 : 0);
      audits = programs.audits().stream().map(audit -> reader(audit, " audit")).toList();
      Derived sizing = programs.depth();
      depth = sizing == null ? null : reader(sizing, " stack depth");
      derivative = reader(programs.derivative(), reverse ? " adjoint" : " tangent");
      steep = programs.isSteep();
    }

    /**
     * This plan or, to save compiling it, one for which more varies. In a simulation's first steps
     * less does, and the backward pass comes to them last. The further adjoints that it finds are
     * by values that depend on nothing, so they go nowhere.
     */
    Plan orCompiled() {
      return derivative.isCompiled()
          ? this
          : variant.owner.all.stream().filter(this::isServedBy).findFirst().orElse(this);
    }

    /** Whether it is for second derivatives. */
    boolean isTwice() {
      return variant.owner.twice;
    }

    /** Its adjoint, with tangents where these parts of the adjoint's trees have them. */
    Dual dual(List<BitSet> varying) {
      return duals.computeIfAbsent(
          varying,
          _ -> {
            Derivation.Dual dual =
                LargeStack.run(() -> Derivation.dual(derivative.derived, varying));
            return new Dual(code(dual.program(), " adjoint with tangents"), dual.feeds());
          });
    }

    private boolean isServedBy(Plan other) {
      List<BitSet> needed = variant.varying;
      return other.derivative.isCompiled()
          && other.reverse == reverse
          && other.sampled.equals(sampled)
          && IntStream.range(0, needed.size())
              .allMatch(
                  t ->
                      Track.common(needed.get(t), other.variant.varying.get(t))
                          .equals(needed.get(t)));
    }

    private LazyProgram reader(Derived derived, String suffix) {
      for (Derived.Use use : derived.uses()) {
        if (use.role() == Derived.Role.VALUE || use.role() == Derived.Role.AFTER) {
          (use.role() == Derived.Role.VALUE ? before : after)
              .computeIfAbsent(use.tree(), _ -> new BitSet())
              .or(use.reads());
        }
      }
      return code(derived, suffix);
    }
  }
}
