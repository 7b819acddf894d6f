package dev.weft.internal.runtime.tape;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Operations that keep nothing for their derivatives but the states that they start from. */
final class Segment implements Operation {
  private final List<Operation> operations = new ArrayList<>();

  /** How each tree is first used, and all that is written to it. */
  private final Map<Track, Touch> touched = new LinkedHashMap<>();

  /** The checkpoint, in the user's world. */
  private final Map<Track, Version> start = new LinkedHashMap<>();

  /** Notes a use that is about to happen, and takes the checkpoint's part in it from a world. */
  void note(Touch touch, @Nullable TapeTrees checkpointed) {
    Track track = touch.track();
    if (checkpointed != null && !touch.total() && !touched.containsKey(track)) {
      start.put(track, checkpointed.need(track, track.all));
    }
    touched
        .computeIfAbsent(track, _ -> new Touch(track, new BitSet(), touch.total()))
        .writes()
        .or(touch.writes());
  }

  void add(Operation operation) {
    operations.add(operation);
  }

  /** The derivative of a segment that has run in the user's world. */
  Pending pending() {
    return derivatives -> reverse(start, derivatives);
  }

  @Override
  public List<Touch> touches() {
    return List.copyOf(touched.values());
  }

  @Override
  public boolean hasDerivative() {
    return operations.stream().anyMatch(Operation::hasDerivative);
  }

  @Override
  public void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted) {
    if (pending != null) {
      Map<Track, Version> checkpoint = new LinkedHashMap<>();
      for (Touch touch : touched.values()) {
        if (!touch.total()) {
          checkpoint.put(touch.track(), world.need(touch.track(), touch.track().all));
        }
      }
      pending.add(derivatives -> reverse(checkpoint, derivatives));
    }
    if (wanted) {
      operations.forEach(operation -> operation.run(world, null, true));
    }
  }

  private void reverse(Map<Track, Version> checkpoint, DerivativeTrees derivatives) {
    var world = new TapeTrees(derivatives.store, false);
    checkpoint.forEach(world::adopt);
    BitSet wanted = wanted();
    List<Pending> pending = new ArrayList<>();
    for (int o = 0; o < operations.size(); o++) {
      Operation operation = operations.get(o);
      if (wanted.get(o) || operation.hasDerivative()) {
        operation.run(world, pending, wanted.get(o));
      }
    }
    pending.reversed().forEach(step -> step.apply(derivatives));
    world.release();
  }

  /** The operations whose results a later derivative may read, which those that draw never are. */
  private BitSet wanted() {
    var wanted = new BitSet();
    Set<Track> live = new LinkedHashSet<>();
    for (int o = operations.size() - 1; o >= 0; o--) {
      List<Touch> touches = operations.get(o).touches();
      wanted.set(
          o, touches.stream().anyMatch(t -> !t.writes().isEmpty() && live.contains(t.track())));
      if (wanted.get(o) || operations.get(o).hasDerivative()) {
        for (Touch touch : touches) {
          if (touch.total()) {
            live.remove(touch.track());
          } else {
            live.add(touch.track());
          }
        }
      }
    }
    return wanted;
  }
}
