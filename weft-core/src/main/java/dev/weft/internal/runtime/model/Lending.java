package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.tree.NativeStorage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Gives the user a field's own memory. */
final class Lending {
  private Lending() {}

  static MemorySegment lend(HostField<?> field, Arena arena) {
    Objects.requireNonNull(arena);
    field.enter();
    try {
      if (!(field.tree().storage() instanceof NativeStorage storage)) {
        throw refusal(field, "it lies on a GPU; copy it, or wrap memory of the host's");
      }
      Transfer.Run run = Transfer.runOf(field, false);
      if (run == null) {
        throw refusal(
            field,
            "its values do not lie in row-major order without gaps; place a type without padding"
                + " alone in a dense child of the root, or wrap memory of your own");
      }
      // A tape decides how to keep a tree's earlier values when it first meets the tree.
      if (storage.wrapped() == null && field.device().recorder() instanceof Recorder recorder) {
        recorder.stopGuarding();
      }
      if (field.isRecorded() && storage.wrapped() == null) {
        throw new IllegalStateException(
            Faults.here(
                field.name()
                    + " cannot be lent while derivatives are being taken: lend it before"));
      }
      field.device().settle();
      field.device().coherence().replicate(storage);
      return storage.lend(run.position(), run.bytes(), arena);
    } finally {
      field.leave();
    }
  }

  private static UnsupportedOperationException refusal(HostField<?> field, String reason) {
    return new UnsupportedOperationException(
        Faults.here(field.name() + " cannot lend its memory: " + reason));
  }
}
