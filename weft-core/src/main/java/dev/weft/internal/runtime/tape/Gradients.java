package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.model.Twins;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What one call of {@code backward} finds. It makes as many backward passes as that takes. */
final class Gradients {
  private final Recording recording;
  private final DerivativeTrees derivatives;
  private final Runnable seeding;

  /** The gradients by the watched fields. */
  private final Map<Track, Tree> watched;

  /** Those by the other fields that have been asked about. */
  private final Map<Cancellation.Watched, Tree> intermediate = new LinkedHashMap<>();

  /** Takes what puts the weights in the adjoints, at the start of each pass. */
  Gradients(Recording recording, List<Cancellation.Watched> fields, Runnable seeding) {
    this.recording = recording;
    this.seeding = seeding;
    derivatives = recording.derivatives;
    watched = find(fields, Map.of());
  }

  /** Whether neither the tape nor the root has been closed. */
  boolean areOpen() {
    return watched.values().stream().allMatch(Twins::isOpen);
  }

  Tree byWatched(Track track) {
    return track.in(watched);
  }

  /** The gradient by some parts that are not watched, as they were after their last writes. */
  Tree byIntermediate(Track track, BitSet parts) {
    var field = new Cancellation.Watched(track, parts);
    if (!intermediate.containsKey(field)) {
      recording.requireWhole();
      Map<Track, Tree> found = find(List.of(field), Map.of(track, parts));
      intermediate.put(field, found.remove(track));
      found.values().forEach(recording.store::giveBack);
    }
    return Objects.requireNonNull(intermediate.get(field));
  }

  private Map<Track, Tree> find(List<Cancellation.Watched> fields, Map<Track, BitSet> asked) {
    HostDevice device = recording.device;
    derivatives.asked = asked;
    recording.detach();
    try {
      // A NaN may yet be found to stand for a number, so it is looked into only afterwards.
      Map<Track, Tree> first = device.unchecked(() -> resolved(fields));
      if (device.checks() && !Cancellation.spoilt(recording.store, fields, first).isEmpty()) {
        var _ = pass(Float.POSITIVE_INFINITY);
      }
      device.sync();
      recording.requireWhole();
      return first;
    } catch (RuntimeException | Error e) {
      recording.fail(e);
      throw e;
    } finally {
      recording.attach();
    }
  }

  private Map<Track, Tree> resolved(List<Cancellation.Watched> fields) {
    Map<Track, Tree> first = pass(Float.POSITIVE_INFINITY);
    if (derivatives.steep) {
      Cancellation.resolve(recording.store, fields, first, this::pass);
    }
    return first;
  }

  /** Runs every derivative, last first, and returns the gradients. */
  private Map<Track, Tree> pass(float steepness) {
    derivatives.dropAll();
    derivatives.steepness = steepness;
    derivatives.found = new LinkedHashMap<>();
    seeding.run();
    List.copyOf(recording.pending).reversed().forEach(step -> step.apply(derivatives));
    return derivatives.found;
  }

  void giveBack() {
    watched.values().forEach(recording.store::giveBack);
    intermediate.values().forEach(recording.store::giveBack);
  }
}
