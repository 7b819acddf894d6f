package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.Control;
import dev.weft.internal.lower.simt.MessageFormat;
import dev.weft.internal.lower.simt.Totals;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The host's side of the {@link Control} buffer. */
final class ControlBuffer {
  /** One read brings this much of the messages along, which is all that most launches have. */
  private static final int FIRST_WORDS = 65;

  private static final int FIRST_BYTES = Control.TOTALS + (28 << 10);

  private final Gpu gpu;
  private final Workspace control;
  private final MemorySegment seen =
      MemorySegment.ofArray(new long[(Control.MESSAGE + 4 * FIRST_WORDS - Control.TOTALS) / 8]);

  ControlBuffer(Gpu gpu) {
    this.gpu = gpu;
    control = new Workspace(gpu, "a kernel's messages");
    control.resize(FIRST_BYTES);
  }

  Gpu.Buffer buffer() {
    return control.buffer();
  }

  /** Waits for the device, and takes in what it has to say. */
  void fetch() {
    gpu.read(buffer(), Control.TOTALS, seen);
  }

  /** A word of what was last fetched. */
  int word(int position) {
    return seen.get(ValueLayout.JAVA_INT, position - Control.TOTALS);
  }

  MemorySegment totals() {
    return seen;
  }

  /**
   * The first messages: the one that a kernel stopped with, whose site may be zero, and its
   * reports.
   */
  List<long[]> messages(MessageFormat format, int count, long[] arguments) {
    int[] words = new int[Math.multiplyExact(count, format.words())];
    if (words.length <= FIRST_WORDS) {
      Arrays.setAll(words, w -> word(Control.MESSAGE + 4 * w));
    } else {
      gpu.read(buffer(), Control.MESSAGE, MemorySegment.ofArray(words));
    }
    return IntStream.range(0, count)
        .mapToObj(m -> format.decode(words, m * format.words(), arguments))
        .toList();
  }

  /** Lets the device go on, with no messages. */
  void reset() {
    gpu.write(
        buffer(),
        Control.HALT,
        MemorySegment.ofArray(new int[(Control.MESSAGE - Control.HALT) / 4 + 1]));
  }

  void startReduction() {
    gpu.write(buffer(), Control.TOTALS, Totals.empty());
  }

  /**
   * How many reports fit; fewer than none if not even the message that a kernel stops with does.
   */
  long room(MessageFormat format) {
    return (control.bytes() - Control.MESSAGE) / (4L * format.words()) - 1;
  }

  /** Makes room for so many reports, while nothing is queued. */
  void grow(MessageFormat format, long reports) {
    long words = (reports + 1) * format.words();
    if (words > 1 << 28) {
      throw new IllegalStateException(
          String.format(
              Locale.ROOT, "A launch on a GPU cannot print %,d times: print less", reports));
    }
    control.resize(Control.MESSAGE + 4 * words);
  }
}
