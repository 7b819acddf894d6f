package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.KernelCache;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.transform.autodiff.Log;
import dev.weft.internal.transform.autodiff.Primal;
import dev.weft.internal.transform.autodiff.TreeSummary;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    HintedKernel.Prepared prepared =
        kernel.prepared(recording.isConstant(), binding.words().length);
    Primal source = prepared.source;
    HostDomain domain = launch.domain();
    long iterations =
        domain == null
            ? 1
            : Log.hasFixedRows(kernel.lifted.program().space())
                ? domain.cellCount()
                : Launched.SPARSE;

    Map<Integer, Touch> touched = new LinkedHashMap<>();
    List<BitSet> varying = new ArrayList<>();
    for (int tree = 0; tree < binding.trees().size(); tree++) {
      var used = new BitSet();
      if (source.uses(tree)) {
        Track track = recording.track(binding.owner(binding.trees().get(tree)));
        TreeSummary effects = source.effects(tree);
        boolean total =
            effects.reads().isEmpty() && covered(track, effects, iterations).equals(track.all);
        touched.put(tree, new Touch(track, effects.writes(), total));
        used.or(effects.reads());
        used.or(effects.writes());
        used.and(track.varying);
      }
      varying.add(used);
    }
    HintedKernel.Variant variant = prepared.variant(varying);
    HintedKernel.Plan plan = variant.trivial ? null : plan(variant, source, touched, iterations);
    var arguments = new Arguments(binding, kernel.lifted.sites(), recording::fail);
    var launched =
        new Launched(
            kernel,
            recording.isReplayed() && variant.repeatable ? prepared.replayed : prepared.primal,
            arguments,
            touched,
            iterations,
            plan,
            variant.repeatable);
    if (plan != null || recording.isReplayed()) {
      launched.frozen = arrays.freeze(kernel.lifted.plan().arrays(binding));
    }
    recording.submit(launched);
    touched.forEach(
        (tree, touch) -> {
          Track track = touch.track();
          Custom block = recording.blockOfReads();
          if (block != null) {
            binding
                .fields(track.tree)
                .forEach(field -> block.noteRead(track, field, source.seen(tree)));
          }
          track.varying.andNot(covered(track, source.effects(tree), iterations));
          track.varying.or(variant.feeds.get(tree));
        });
    return launched.result;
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
