package dev.weft.internal.front.capture;

import dev.weft.internal.storage.layout.Boxes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One read of captured state. It holds nothing of the launch that it was recorded in. */
@FunctionalInterface
interface Step {
  /** Fills in part of a binding, and says whether the kernel still fits. */
  boolean apply(Binding binding);

  /** Puts the bits of a number that an object has into an argument. */
  record Bits(int owner, Readers.Reader reader, int argument) implements Step {
    @Override
    public boolean apply(Binding b) {
      b.words[argument] = Boxes.bits(Objects.requireNonNull(reader.read(b.objects[owner])));
      return true;
    }
  }

  /**
   * Puts an object that another has into a slot.
   *
   * @param type the class that it must have, or null if it must be null
   * @param exactly what it must equal, if the kernel is compiled for that
   */
  record Reference(
      int owner, Readers.Reader reader, int slot, @Nullable Class<?> type, @Nullable Object exactly)
      implements Step {
    @Override
    public boolean apply(Binding b) {
      Object value = reader.read(b.objects[owner]);
      b.objects[slot] = value;
      return value == null
          ? type == null
          : value.getClass() == type && (exactly == null || exactly.equals(value));
    }
  }
}
