package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.Halting;
import dev.weft.internal.lower.simt.Ranges;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Gathers the arguments and buffers of a kernel, and dispatches it. */
final class Call {
  private final Kernels.Loaded loaded;
  private final int mostGroups;
  private final long[] arguments;
  private final Gpu.Buffer[] buffers;

  Call(Kernels.Loaded loaded, Gpu gpu, ControlBuffer mailbox, int serial) {
    this.loaded = loaded;
    mostGroups = gpu.abilities().groups();
    arguments = new long[loaded.kernel().arguments().size()];
    buffers = new Gpu.Buffer[loaded.kernel().buffers().size()];
    bind(Given.CONTROL.number(), mailbox.buffer(), 0)
        .give(Given.SERIAL, serial)
        .give(Given.CANARY_LIMIT, Halting.CANARY_LIMIT);
  }

  /** Takes the arguments that the kernel captured. It comes before anything that replaces one. */
  Call captured(long[] words) {
    List<Integer> numbers = loaded.kernel().arguments();
    for (int a = numbers.size() - 1; a >= 0 && numbers.get(a) >= 0; a--) {
      arguments[a] = words[numbers.get(a)];
    }
    return this;
  }

  Call give(Given which, long value) {
    return give(which.number(), value);
  }

  /** Gives an argument, if the kernel uses it. */
  Call give(int number, long value) {
    int slot = Collections.binarySearch(loaded.kernel().arguments(), number);
    if (slot >= 0) {
      arguments[slot] = value;
    }
    return this;
  }

  /** Gives a base, at an offset in a buffer. */
  Call bind(int number, Gpu.Buffer buffer, long offset) {
    int slot = Collections.binarySearch(loaded.kernel().buffers(), number);
    if (slot >= 0) {
      buffers[slot] = buffer;
    }
    return give(number, buffer.address() + offset);
  }

  void dispatch(Gpu.Groups groups) {
    loaded.code().dispatch(arguments.clone(), Arrays.asList(buffers), groups);
  }

  /** Dispatches it over a box, with one iteration to a thread. */
  void over(int... sizes) {
    over(sizes, 0, Long.MAX_VALUE, loaded.kernel().group(), mostGroups);
  }

  /**
   * Dispatches it over those cells of a box whose numbers lie from one up to another, in as many
   * parts as a limit on the groups makes necessary. Each group covers a tile of so many.
   */
  void over(int[] sizes, long from, long to, int tile, int groups) {
    long cells = Math.min(Arrays.stream(sizes).asLongStream().reduce(1, Math::multiplyExact), to);
    long most = Math.min(Math.min(groups, mostGroups), Ranges.MOST / tile) * (long) tile;
    for (long begin = from; begin < cells; begin += most) {
      long count = Math.min(cells - begin, most);
      Ranges.describe(sizes, begin, this::give);
      give(Given.COUNT, count).dispatch(new Gpu.Direct((int) Math.ceilDiv(count, tile)));
    }
  }
}
