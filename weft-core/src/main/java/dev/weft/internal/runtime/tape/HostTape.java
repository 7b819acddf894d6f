package dev.weft.internal.runtime.tape;

import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Tape;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.model.Twins;
import dev.weft.internal.transform.autodiff.Bulk;
import dev.weft.math.Index;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tape of a compiled device. It holds the lock only between the calls of the user's code. */
final class HostTape implements Tape {
  private final Differentiator differentiator;
  private final HostDevice device;
  private final Map<Track, BitSet> watched = new LinkedHashMap<>();
  private final List<Cancellation.Watched> watchedParts = new ArrayList<>();
  private final List<HostField<?>> watchedFields = new ArrayList<>();
  private volatile Recording recording;
  private @Nullable Gradients gradients;

  /** A copy of the last weights, which their owner may change before a further pass. */
  private @Nullable Tree weightsKept;

  /** What {@link #backwardSumByIndex} adds its terms to. */
  private @Nullable Field<Double> total;

  HostTape(Differentiator differentiator, Recording recording) {
    this.differentiator = differentiator;
    this.recording = recording;
    device = recording.device;
  }

  private void whileRecording(Runnable action) {
    var _ =
        device.locked(
            () -> {
              recording.requireWhole();
              if (recording.hasEnded()) {
                throw Recording.refusal(
                    "The tape has been run backward: restart it, or open another");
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
    watchedParts.add(new Cancellation.Watched(track, parts));
    watchedFields.add(field);
    // If nothing came before, a backward pass has no more use for the tree's derivatives.
    boolean isFinal = recording.clock() == 0 && parts.equals(track.all);
    recording.perform(
        new Operations.Point(
            derivatives -> {
              if (derivatives.asked.isEmpty() && isFinal) {
                derivatives.keepWhole(track);
              } else if (derivatives.asked.isEmpty()) {
                derivatives.keep(track, parts);
              }
            }));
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
    backward(loss, track -> () -> Twins.view(recording.derivatives.of(track), loss).set(cell, one));
  }

  @Override
  public <T> void backward(Field<T> output, Field<T> weights) {
    HostField<T> field = recording.differentiable(output);
    HostTangents.requireLike(field, weights, "weights");
    backward(
        field,
        track -> {
          Tree kept = recording.store.zeros(track.layout, track.sizes);
          weightsKept = kept;
          Twins.view(kept, field).copyFrom(weights);
          return () ->
              recording.store.run(
                  Bulk.COPY, kept, recording.derivatives.of(track), track.floats(field));
        });
  }

  @Override
  public double backwardSumByIndex(Domain domain, Kernel.TermN term) {
    Objects.requireNonNull(term, "term");
    if (!device.equals(domain.device())) {
      throw new IllegalArgumentException(Faults.otherDevice(domain.toString()));
    }
    whileRecording(this::requireBackward);
    Field<Double> sum = total == null ? device.field(Double.class).named("the sum") : total;
    total = sum;
    sum.fill(0.0);
    domain.forEachIndex(index -> sum.add(term.at(index)));
    backward(sum);
    return recording.outer() instanceof Recording tangents
        ? tangents.constant(() -> sum.get())
        : sum.get();
  }

  private void requireBackward() {
    recording.requireWhole();
    if (watched.isEmpty()) {
      throw Recording.refusal("The tape watches no field: call watch before the launches");
    }
    requireOutsideBlocks("backward");
  }

  private void requireOutsideBlocks(String call) {
    if (recording.isReplayed() || recording.block.isBound() || recording.ruling != null) {
      throw Recording.refusal(call + " cannot be called inside steps or custom");
    }
  }

  /** Takes what prepares the weights, and returns what puts them in the output's adjoints. */
  private void backward(HostField<?> output, Function<Track, Runnable> seed) {
    var _ =
        device.locked(
            () -> {
              requireBackward();
              output.requireOpen();
              Track track = recording.track(output.tree());
              if (track.outdated.intersects(track.floats(output))) {
                throw Recording.refusal(
                    output.name()
                        + " has been written since the first backward ended the recording: restart the tape");
              }
              forgetGradients();
              recording.settle();
              recording.detach();
              try {
                device.sync();
                Runnable seeding =
                    track.results.intersects(track.parts(output)) ? seed.apply(track) : () -> {};
                gradients = new Gradients(recording, watchedParts, seeding);
              } catch (RuntimeException | Error e) {
                recording.fail(e);
                recording.store.freeAll();
                throw e;
              }
              return true;
            });
  }

  private void forgetGradients() {
    if (gradients != null) {
      gradients.giveBack();
    }
    if (weightsKept != null) {
      recording.store.giveBack(weightsKept);
    }
    gradients = null;
    weightsKept = null;
  }

  /** The tape's own tree that holds the gradient by a field. */
  private Tree gradientTree(HostField<?> field) {
    // What fails after backward has returned does not spoil its gradients.
    if (gradients == null || !gradients.areOpen()) {
      recording.requireWhole();
      throw Recording.refusal("There are no gradients until backward has returned");
    }
    Track track = recording.known(field.tree());
    if (track != null) {
      BitSet parts = track.floats(field);
      BitSet known = watched.getOrDefault(track, new BitSet());
      if (Track.common(known, parts).equals(parts)) {
        return gradients.byWatched(track);
      } else if (!known.intersects(parts) && Track.common(track.results, parts).equals(parts)) {
        return gradients.byIntermediate(track, parts);
      }
    }
    throw new IllegalArgumentException(
        field
            + " was not watched, and not all of it was computed from what was, so the tape has no gradient by it");
  }

  @Override
  public <T> Field<T> gradient(Field<T> field) {
    HostField<T> own = recording.differentiable(field);
    return device.locked(
        () -> {
          Tree found = gradientTree(own);
          Track track = Objects.requireNonNull(recording.known(own.tree()));
          return recording.store.handOut(track, found, own).named("the gradient by " + own.name());
        });
  }

  @Override
  public <T> void gradient(Field<T> field, Field<T> into) {
    HostField<T> own = recording.differentiable(field);
    HostTangents.requireLike(own, recording.own(into), "field for the gradient");
    var _ =
        device.locked(
            () -> {
              into.copyFrom(Twins.view(gradientTree(own), own));
              return true;
            });
  }

  @Override
  public void restart() {
    var _ =
        device.locked(
            () -> {
              if (gradients == null || !gradients.areOpen()) {
                recording.requireWhole();
              }
              requireOutsideBlocks("restart");
              List<HostField<?>> fields = List.copyOf(watchedFields);
              fields.forEach(HostField::requireOpen);
              Store store = recording.store;
              recording.detach();
              store.reclaim();
              recording.supersede();
              gradients = null;
              weightsKept = null;
              watched.clear();
              List.of(watchedParts, watchedFields).forEach(List::clear);
              recording = differentiator.start(true, store);
              fields.forEach(this::watch);
              return true;
            });
  }

  @Override
  public void close() {
    device.exclusively(
        () -> {
          recording.close();
          if (total != null) {
            total.close();
          }
        });
  }
}
