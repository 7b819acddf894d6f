package dev.weft.internal.runtime.tape;

import dev.weft.Field;
import dev.weft.Tangents;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.model.Twins;
import java.util.Arrays;
import java.util.function.Supplier;

/** The forward mode of a compiled device. */
final class HostTangents implements Tangents {
  private final Recording recording;
  private final HostDevice device;

  HostTangents(Recording recording) {
    this.recording = recording;
    device = recording.device;
  }

  /** Checks that one field can be copied to another's derivative. */
  static void requireLike(HostField<?> field, Field<?> other, String role) {
    if (field.type() != other.type() || !Arrays.equals(field.shape(), other.shape())) {
      throw new IllegalArgumentException(
          "The " + role + " must have the type and shape of " + field + ", unlike " + other);
    }
    if (other instanceof HostField<?> whole) {
      whole.requireOpen();
    }
  }

  @Override
  public <T> Tangents watch(Field<T> field, Field<T> direction) {
    if (device.locked(recording::hasInner)) {
      throw Recording.refusal("Tangents cannot watch a field while a tape is open: watch it first");
    }
    try {
      return device.locked(
          () -> {
            recording.requireWhole();
            HostField<T> own = recording.differentiable(field);
            requireLike(own, direction, "direction");
            var _ = recording.watch(own);
            Tree tangents = recording.derivatives.of(recording.track(own.tree()));
            recording.unseen(() -> Twins.field(tangents, own).copyFrom(direction));
            return this;
          });
    } catch (RuntimeException e) {
      // In device.tangents().watch(x, d), nobody else has this to close it.
      if (recording.clock() == 0) {
        close();
      }
      throw e;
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
  public <T> Field<T> tangent(Field<T> field) {
    HostField<T> own = recording.differentiable(field);
    return device.locked(
        () -> {
          device.sync();
          recording.requireWhole();
          own.requireOpen();
          Track track = recording.track(own.tree());
          return recording
              .store
              .handOut(track, recording.derivatives.find(track), own)
              .named("the tangent of " + own.name());
        });
  }

  @Override
  public void close() {
    device.exclusively(recording::close);
  }
}
