package dev.weft.internal.runtime.tape;

import dev.weft.Field;
import dev.weft.Tape;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.model.Twins;
import dev.weft.internal.transform.autodiff.Bulk;
import dev.weft.internal.transform.autodiff.Parts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A block with a rule of the user's. Its launches are recorded as constant, so their adjoints zero
 * the cells that they overwrote. Going backwards, the tape sets aside the gradients by its outputs,
 * runs those adjoints, and then adds what the rule gives.
 */
final class Custom implements Tape.Rule {
  private final Recording recording;
  private final Store store;
  private final Consumer<Tape.Rule> rule;
  private final Set<Track> touched = new LinkedHashSet<>();
  private final Map<Track, BitSet> written = new LinkedHashMap<>();
  private final Map<Track, Version> before = new LinkedHashMap<>();
  private final Map<Track, Version> after = new LinkedHashMap<>();

  /** The fields that the block read, with those of the parts read that depend on a watched one. */
  private final Map<HostField<?>, BitSet> inputs = new LinkedHashMap<>();

  /** Holds the line of the user's call. */
  private final Throwable origin = new Throwable();

  /** Whether the block used anything that varies. */
  private boolean fed;

  /** The number of the last operation before the block. */
  private final long start;

  // These are for the backward pass.
  private final Map<Track, Tree> gradientsAfter = new LinkedHashMap<>();
  private final Map<Track, Tree> gradientsBefore = new LinkedHashMap<>();
  private final Map<Track, BitSet> answered = new LinkedHashMap<>();
  private final Set<Track> rewritten = new LinkedHashSet<>();
  private final List<Tree> lent = new ArrayList<>();

  Custom(Recording recording, Consumer<Tape.Rule> rule) {
    this.recording = recording;
    this.rule = rule;
    store = recording.store;
    start = recording.clock();
    recording.perform(new Operations.Point(this::applyRule));
  }

  /** Takes note of something that the block is about to do. */
  void note(Touch touch) {
    Track track = touch.track();
    if (touched.add(track) && !touch.total()) {
      recording.perform(new Operations.Saving(track, version -> before.put(track, version)));
    }
    fed |= !touch.total() && !track.varying.isEmpty();
    if (!touch.writes().isEmpty()) {
      written.computeIfAbsent(track, _ -> new BitSet()).or(touch.writes());
    }
  }

  /** Takes note that the block reads some parts of a tree, through a field or past it. */
  void noteRead(Track track, HostField<?> field, BitSet reads) {
    BitSet parts = Track.common(Track.common(reads, track.varying), track.parts(field));
    if (!parts.isEmpty()) {
      inputs.computeIfAbsent(field, _ -> new BitSet()).or(parts);
    }
  }

  void end() {
    if (written.isEmpty() && !inputs.isEmpty()) {
      throw Recording.refusal(
          "A custom block read "
              + inputs.keySet().iterator().next()
              + ", which depends on a watched field, and wrote no field, so its rule would never be"
              + " called: put its result in a field, or use constant");
    }
    written.keySet().removeIf(track -> track.freed || !fed);
    written.forEach(
        (track, parts) -> {
          if (parts.intersects(Parts.packedFloats(track.layout))) {
            throw Recording.refusal(
                "A custom block wrote to a Quant field, which cannot hold a gradient: use Float");
          }
          track.varying.or(Track.common(parts, Parts.floats(track.layout)));
          recording.perform(new Operations.Saving(track, version -> after.put(track, version)));
        });
    recording.perform(new Operations.Point(this::setAside));
    written.forEach(recording::markWrite);
  }

  private void setAside(DerivativeTrees derivatives) {
    for (Track track : written.keySet()) {
      Tree gradient = derivatives.find(track);
      if (gradient != null) {
        gradientsAfter.put(track, store.copyOf(track, gradient));
      }
    }
  }

  private void applyRule(DerivativeTrees derivatives) {
    if (gradientsAfter.isEmpty()) {
      return;
    }
    recording.ruling = this;
    recording.attach();
    try {
      rule.accept(this);
    } finally {
      recording.ruling = null;
      recording.detach();
    }
    recording.requireWhole();
    requireAnswers();
    gradientsBefore.forEach(
        (track, tree) ->
            store.run(Bulk.ADD, tree, derivatives.of(track), Parts.floats(track.layout)));
    gradientsAfter.values().forEach(store::giveBack);
    lent.forEach(store::free);
    // The tape may make another backward pass.
    List.of(gradientsAfter, gradientsBefore, answered).forEach(Map::clear);
    lent.clear();
  }

  /** An input that the rule did not mention would get zero, and most likely by mistake. */
  private void requireAnswers() {
    List<String> missing = new ArrayList<>();
    inputs.forEach(
        (field, parts) -> {
          BitSet given = answered.getOrDefault(recording.track(field.tree()), new BitSet());
          if (!Track.common(parts, given).equals(parts)) {
            missing.add((parts.intersects(given) ? "a part of " : "") + field);
          }
        });
    if (!missing.isEmpty()) {
      throw new IllegalStateException(
          Faults.located(
              "A custom rule gives no gradient by "
                  + String.join(" or ", missing.stream().distinct().toList())
                  + ", which its block read and which depends on a watched field: fill"
                  + " rule.gradientBefore(field), or call rule.zeroGradient(field) if it is zero",
              origin.getStackTrace()));
    }
  }

  /** The rule may use the user's fields only where they hold what it would expect. */
  void admit(Touch touch) {
    Track track = touch.track();
    boolean own = rewritten.contains(track) || lent.contains(track.tree);
    if (track.written > start && !own && touch.writes().isEmpty()) {
      throw Recording.refusal(
          "A custom rule reads a field that has been written since its block began, and so holds"
              + " later values; read rule.before(field) or rule.after(field)");
    }
    if (!touch.writes().isEmpty()) {
      rewritten.add(track);
    }
  }

  private Track track(Field<?> field) {
    if (!equals(recording.ruling)) {
      throw Recording.refusal("A rule can be used only while the tape is calling it");
    }
    return recording.track(recording.own(field).tree());
  }

  private Tree lend(Track track) {
    Tree tree = store.allocate(track.layout, track.sizes);
    lent.add(tree);
    return tree;
  }

  /** Zeros in the cells that were active in a version, so that a loop over them misses none. */
  private Tree lendLike(Track track, Map<Track, Version> versions) {
    Tree tree = lend(track);
    Version version = versions.get(track);
    if (version != null && track.all.get(Parts.ACTIVITY)) {
      var activity = new BitSet();
      activity.set(Parts.ACTIVITY);
      var _ = store.run(Bulk.COPY, version.tree, tree, activity);
    }
    return tree;
  }

  /** A view, so that closing it frees nothing. */
  private static <T> Field<T> view(Tree tree, Field<T> like) {
    int[] origin = new int[like.rank()];
    Arrays.setAll(origin, like::origin);
    return Twins.field(tree, (HostField<T>) like).withOrigin(origin);
  }

  private <T> Field<T> saved(Map<Track, Version> versions, Field<T> field, String verb) {
    Track track = track(field);
    Version version = versions.get(track);
    if (version == null) {
      throw new IllegalArgumentException("The custom block did not " + verb + " " + field);
    }
    Tree copy = lend(track);
    var _ = store.run(Bulk.COPY, version.tree, copy, track.all);
    return view(copy, field);
  }

  @Override
  public <T> Field<T> before(Field<T> field) {
    return saved(before, field, "read");
  }

  @Override
  public <T> Field<T> after(Field<T> field) {
    return saved(after, field, "write");
  }

  @Override
  public <T> Field<T> gradientAfter(Field<T> field) {
    Track track = track(recording.differentiable(field));
    if (!written.containsKey(track)) {
      throw new IllegalArgumentException("The custom block did not write " + field);
    }
    Tree copy = lendLike(track, after);
    Tree gradient = gradientsAfter.get(track);
    if (gradient != null) {
      var _ = store.run(Bulk.COPY, gradient, copy, track.all);
    }
    return view(copy, field);
  }

  @Override
  public <T> Field<T> gradientBefore(Field<T> field) {
    return view(
        gradientsBefore.computeIfAbsent(answer(field), track -> lendLike(track, before)), field);
  }

  @Override
  public void zeroGradient(Field<?>... fields) {
    for (Field<?> field : fields) {
      var _ = answer(field);
    }
  }

  private Track answer(Field<?> field) {
    HostField<?> own = recording.differentiable(field);
    Track track = track(own);
    answered.computeIfAbsent(track, _ -> new BitSet()).or(track.parts(own));
    return track;
  }
}
