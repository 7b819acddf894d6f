package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.KernelCache;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.transform.autodiff.Log;
import dev.weft.internal.transform.autodiff.Primal;
import dev.weft.internal.transform.autodiff.TreeSummary;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Works out what each launch of a recording is: what it touches, saves, and makes vary. */
final class Launches {
  /** A launch's reads are journalled if a copy of their tree would be this many times larger. */
  private static final int SAMPLING_GAIN = 8;

  /** A smaller tree is always copied, which takes no other kernel. */
  private static final int LEAST_SAMPLED_BYTES = 4096;

  private final Differentiator differentiator;
  private final Recording recording;
  private final ArrayStates arrays = new ArrayStates();

  Launches(Differentiator differentiator, Recording recording) {
    this.differentiator = differentiator;
    this.recording = recording;
  }

  @Nullable Object run(Launch launch, long randomKey) {
    KernelCache.Found<HintedKernel> found = differentiator.find(launch);
    HintedKernel kernel = found.kernel();
    Binding binding = found.binding();
    binding.words()[Abi.RANDOM_KEY] = randomKey;
    HostDomain domain = launch.domain();
    long iterations =
        domain == null
            ? 1
            : Log.hasFixedRows(kernel.lifted.program().space())
                ? domain.cellCount()
                : Launched.SPARSE;

    var arguments = new Arguments(binding, kernel.lifted.sites(), recording::fail);
    IntFunction<Tree> trees = tree -> binding.owner(binding.trees().get(tree));
    Carrier carrier = recording.store.carrier;
    var call = new Call(kernel, arguments, trees, iterations, recording.isConstant());
    Launched launched = call.launched(carrier == null);
    if (carrier != null) {
      launched.constantOutside = carrier.tangents.isConstant();
      // What the tangents refuse must be refused before the tape has done anything.
      var _ =
          carrier.tangents.launches
          .new Call(kernel, arguments, trees, iterations, launched.constantOutside);
    }
    if (launched.plan != null || recording.isReplayed() || carrier != null) {
      launched.frozen = arrays.freeze(kernel.lifted.plan().arrays(binding));
    }
    call.submit(launched);
    return launched.result;
  }

  /** Takes the tangents of a launch that a tape makes on some trees. See {@link Launched#maker}. */
  @Nullable Tree follow(
      Launched taped,
      Map<Integer, Tree> trees,
      Function<HintedKernel.@Nullable Plan, @Nullable Tree> maker) {
    var call =
        new Call(
            taped.kernel,
            taped.arguments,
            tree -> Objects.requireNonNull(trees.get(tree)),
            taped.iterations,
            taped.constantOutside);
    Launched launched = call.launched(false);
    var journal = new AtomicReference<@Nullable Tree>();
    launched.frozen = taped.frozen;
    launched.maker =
        plan -> {
          journal.set(maker.apply(plan));
          return journal.get();
        };
    call.submit(launched);
    return journal.get();
  }

  /** A launch as this recording sees it. Making one throws if it has no derivative. */
  private final class Call {
    private final HintedKernel kernel;
    private final Arguments arguments;
    private final long iterations;
    private final HintedKernel.Prepared prepared;
    private final HintedKernel.Variant variant;
    private final Map<Integer, Touch> touched = new LinkedHashMap<>();

    Call(
        HintedKernel kernel,
        Arguments arguments,
        IntFunction<Tree> trees,
        long iterations,
        boolean constant) {
      this.kernel = kernel;
      this.arguments = arguments;
      this.iterations = iterations;
      Binding binding = arguments.binding();
      prepared = kernel.prepared(constant, recording.twice, binding.words().length);
      List<BitSet> varying = new ArrayList<>();
      for (int tree = 0; tree < binding.trees().size(); tree++) {
        var used = new BitSet();
        if (prepared.source.uses(tree)) {
          Track track = recording.track(trees.apply(tree));
          TreeSummary effects = prepared.source.effects(tree);
          boolean total =
              effects.reads().isEmpty() && covered(track, effects, iterations).equals(track.all);
          touched.put(tree, new Touch(track, effects.writes(), total));
          used.or(effects.reads());
          used.or(effects.writes());
          used.and(track.varying);
        }
        varying.add(used);
      }
      variant = prepared.variant(varying);
    }

    /** Reads that are journalled lose their tangents, so second derivatives do not sample. */
    Launched launched(boolean samples) {
      HintedKernel.Plan plan =
          variant.trivial
              ? null
              : samples
                  ? plan(variant, prepared.source, touched, iterations)
                  : variant.plan(recording.reverse, new BitSet());
      return new Launched(
          kernel,
          recording.isReplayed() && variant.repeatable ? prepared.replayed : prepared.primal,
          arguments,
          touched,
          iterations,
          plan,
          variant.repeatable);
    }

    void submit(Launched launched) {
      recording.submit(launched);
      Primal source = prepared.source;
      Custom block = recording.blockOfReads();
      touched.forEach(
          (tree, touch) -> {
            Track track = touch.track();
            if (block != null) {
              arguments
                  .binding()
                  .fields(track.tree)
                  .forEach(field -> block.noteRead(track, field, source.seen(tree)));
            }
            track.varying.andNot(covered(track, source.effects(tree), iterations));
            track.varying.or(variant.feeds.get(tree));
            recording.markWrite(track, touch.writes());
          });
    }
  }

  /** The parts of a tree in which a launch leaves no old value. */
  private static BitSet covered(Track track, TreeSummary effects, long iterations) {
    var covered = new BitSet();
    for (TreeSummary.Cover cover : effects.covers()) {
      NodeLayout node = track.layout.nodes().get(cover.node());
      if (cover.looped() || track.tree.storage().capacity(node) == (double) iterations) {
        covered.or(cover.parts());
      }
    }
    return covered;
  }

  /**
   * A field with an axis for time is read and written a slice at a time, and copying it for each
   * would take memory that grows as the square of the steps. Such a launch keeps what it reads.
   */
  private HintedKernel.Plan plan(
      HintedKernel.Variant variant, Primal source, Map<Integer, Touch> touched, long iterations) {
    HintedKernel.Plan plain = variant.plan(recording.reverse, new BitSet());
    var sampled = new BitSet();
    touched.forEach(
        (tree, touch) -> {
          int words = source.effects(tree).wordsRead();
          long bytes = touch.track().tree.storage().topBytes();
          boolean changes = touch.track().written > 0 || !touch.writes().isEmpty();
          boolean small =
              words > 0 && iterations >= 0 && 4.0 * words * iterations * SAMPLING_GAIN < bytes;
          BitSet needed = plain.before.get(tree);
          sampled.set(
              tree,
              changes
                  && small
                  && bytes >= LEAST_SAMPLED_BYTES
                  && needed != null
                  && !needed.isEmpty());
        });
    return sampled.isEmpty() ? plain : variant.plan(recording.reverse, sampled);
  }
}
