package dev.weft.internal.runtime.tape;

import dev.weft.Field;
import dev.weft.Tape;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.model.Twins;
import dev.weft.math.Index;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The tape of a compiled device. It holds the lock only between the calls of the user's code. */
final class HostTape implements Tape {
  private final Recording recording;
  private final HostDevice device;
  private final Map<Track, BitSet> watched = new HashMap<>();
  private final List<Cancellation.Watched> watchedFields = new ArrayList<>();
  private final Map<Track, Tree> gradients = new HashMap<>();

  /** The gradients of the backward pass that is running. */
  private Map<Track, Tree> found = Map.of();

  private final Set<Tree> handedOut = new HashSet<>();
  private boolean ended;
  private boolean finished;

  HostTape(Recording recording) {
    this.recording = recording;
    device = recording.device;
  }

  private void whileRecording(Runnable action) {
    var _ =
        device.locked(
            () -> {
              recording.requireWhole();
              if (ended) {
                throw Recording.refusal("The tape has been run backward: open another");
              }
              action.run();
              return true;
            });
  }

  @Override
  public Tape watch(Field<?>... fields) {
    try {
      whileRecording(
          () -> List.of(fields).forEach(field -> watch(recording.differentiable(field))));
    } catch (RuntimeException e) {
      // In device.tape().watch(x), nobody else has the tape to close it.
      if (recording.clock() == 0) {
        close();
      }
      throw e;
    }
    return this;
  }

  private void watch(HostField<?> field) {
    field.requireOpen();
    Track track = recording.track(field.tree());
    BitSet known = watched.computeIfAbsent(track, _ -> new BitSet());
    if (known.intersects(track.parts(field))) {
      throw new IllegalArgumentException(field + " is watched already");
    }
    BitSet parts = recording.watch(field);
    known.or(parts);
    watchedFields.add(new Cancellation.Watched(track, parts));
    recording.perform(
        new Operations.Point(derivatives -> derivatives.copy(track, parts, gradientTree(track))));
  }

  private Tree gradientTree(Track track) {
    return found.computeIfAbsent(track, _ -> recording.store.allocate(track.layout, track.sizes));
  }

  @Override
  public void steps(int count, IntConsumer step) {
    if (count < 0) {
      throw new IllegalArgumentException("The count of steps cannot be negative, but is " + count);
    }
    Objects.requireNonNull(step, "step");
    if (recording.isConstant()) {
      IntStream.range(0, count).forEach(step);
      return;
    }
    int length = (int) Math.ceil(Math.sqrt(count));
    for (long first = 0; first < count; first += length) {
      whileRecording(recording::openSegment);
      try {
        IntStream.range((int) first, (int) Math.min(first + length, count)).forEach(step);
      } finally {
        device.exclusively(recording::closeSegment);
      }
    }
  }

  @Override
  public void constant(Runnable code) {
    recording.constant(code);
  }

  @Override
  public <T> T constant(Supplier<T> code) {
    return recording.constant(code);
  }

  @Override
  public void custom(Runnable forward, Consumer<Rule> backward) {
    Objects.requireNonNull(forward, "forward");
    Objects.requireNonNull(backward, "backward");
    if (recording.isConstant()) {
      forward.run();
      return;
    }
    whileRecording(() -> {});
    Custom block = device.locked(() -> new Custom(recording, backward));
    try {
      recording.custom(block, forward);
      whileRecording(block::end);
    } catch (RuntimeException | Error e) {
      device.exclusively(() -> recording.fail(e));
      throw e;
    }
  }

  @Override
  public void backward(Field<?> loss) {
    HostField<?> field = recording.differentiable(loss);
    if (field.cellCount() != 1 || (loss.type() != Float.class && loss.type() != Double.class)) {
      throw new IllegalArgumentException(
          "A loss is one Float or Double, unlike "
              + loss
              + ": add it up in a kernel, or give backward weights");
    }
    seedOne(field);
  }

  private <T> void seedOne(HostField<T> loss) {
    T one = loss.type().cast(loss.type() == Float.class ? (Object) 1f : (Object) 1.0);
    Index cell = loss.indexOf(new int[loss.rank()]);
    backward(loss, adjoint -> adjoint.set(cell, one));
  }

  @Override
  public <T> void backward(Field<T> output, Field<T> weights) {
    HostField<T> field = recording.differentiable(output);
    HostTangents.requireLike(field, weights, "weights");
    backward(field, (Field<T> adjoint) -> adjoint.copyFrom(weights));
  }

  private <T> void backward(HostField<T> output, Consumer<Field<T>> seed) {
    whileRecording(
        () -> {
          output.requireOpen();
          if (watched.isEmpty()) {
            throw Recording.refusal("The tape watches no field: call watch before the launches");
          } else if (recording.isReplayed() || recording.block.isBound()) {
            throw Recording.refusal("backward cannot be called inside steps or custom");
          }
          Track track = recording.track(output.tree());
          ended = true;
          recording.detach();
          try {
            run(track, output, seed);
          } catch (RuntimeException | Error e) {
            recording.fail(e);
            throw e;
          } finally {
            recording.release();
          }
        });
  }

  private <T> void run(Track track, HostField<T> output, Consumer<Field<T>> seed) {
    device.sync();
    DerivativeTrees derivatives = recording.derivatives;
    Runnable seeding =
        track.varying.intersects(track.parts(output))
            ? () -> seed.accept(Twins.field(derivatives.of(track), output))
            : () -> {};
    recording.settle();
    // A NaN may yet be found to stand for a number, so it is looked into only afterwards.
    Map<Track, Tree> first = device.unchecked(() -> resolved(seeding));
    if (device.checks() && !Cancellation.spoilt(recording.store, watchedFields, first).isEmpty()) {
      var _ = pass(seeding, Float.POSITIVE_INFINITY);
    }
    device.sync();
    recording.requireWhole();
    gradients.putAll(first);
    gradients.values().forEach(recording.store::disown);
    finished = true;
  }

  private Map<Track, Tree> resolved(Runnable seeding) {
    Map<Track, Tree> first = pass(seeding, Float.POSITIVE_INFINITY);
    if (recording.derivatives.steep) {
      Cancellation.resolve(recording.store, watchedFields, first, slope -> pass(seeding, slope));
    }
    return first;
  }

  /** Runs every derivative, last first, and returns the gradients. It can be done again. */
  private Map<Track, Tree> pass(Runnable seeding, float steepness) {
    DerivativeTrees derivatives = recording.derivatives;
    derivatives.dropAll();
    derivatives.steepness = steepness;
    found = new HashMap<>();
    seeding.run();
    List.copyOf(recording.pending).reversed().forEach(step -> step.apply(derivatives));
    return found;
  }

  @Override
  public <T> Field<T> gradient(Field<T> field) {
    HostField<T> own = recording.differentiable(field);
    return device.locked(
        () -> {
          recording.requireWhole();
          if (!finished) {
            throw Recording.refusal("There are no gradients until backward has returned");
          }
          Track track = recording.known(own.tree());
          BitSet known = watched.getOrDefault(track, new BitSet());
          if (track == null || !Track.common(known, track.floats(own)).equals(track.floats(own))) {
            throw new IllegalArgumentException(
                field + " was not watched, so the tape has no gradient by it");
          }
          Tree tree = Objects.requireNonNull(gradients.get(track));
          Twins.reveal(tree);
          handedOut.add(tree);
          return Twins.field(tree, own).named("the gradient by " + own.name());
        });
  }

  @Override
  public void close() {
    device.exclusively(
        () -> {
          recording.close();
          gradients.values().stream()
              .filter(tree -> !handedOut.contains(tree))
              .forEach(Twins::free);
          gradients.clear();
        });
  }
}
