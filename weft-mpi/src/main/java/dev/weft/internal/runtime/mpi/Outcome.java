package dev.weft.internal.runtime.mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.weft.internal.front.capture.ArrayChanges;
import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.storage.layout.Combiner;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What one process's share of a launch has come to: its reports, how it stopped, its part of a
 * reduction, and its changes to captured arrays. Every process then acts on those of all.
 */
final class Outcome {
  /** The message with which a kernel stopped, on its way out of the device below. */
  private static final class Stop extends RuntimeException {
    final long[] message;

    Stop(long[] message) {
      super(null, null, false, false);
      this.message = message;
    }
  }

  private final Messages messages;
  private final @Nullable Combiner reduction;
  private final List<long[]> reports = new ArrayList<>();
  private long @Nullable [] stop;
  private @Nullable Throwable failure;
  private double total;

  /** The process that has stopped. */
  private int culprit;

  /** The words of an exact total, or none. */
  long[] binned = {};

  Outcome(Messages messages, @Nullable Combiner reduction) {
    this.messages = messages;
    this.reduction = reduction;
    total = reduction == null ? 0 : reduction.identity();
  }

  /** Messages for the device below, which only record what they are told. */
  Messages recording(Binding below, boolean query) {
    Map<Integer, Site> added = new HashMap<>();
    messages.added().forEach((number, site) -> added.put(number, recording(number, site)));
    List<Site> sites =
        new AbstractList<>() {
          @Override
          public Site get(int number) {
            return recording(number, messages.sites().get(number));
          }

          @Override
          public int size() {
            return messages.sites().size();
          }
        };
    return new Messages(sites, below, query, added);
  }

  private Site recording(int number, Site site) {
    boolean stops =
        switch (site.purpose()) {
          case THROW, RETHROW, RETURN -> true;
          case PRINT_OUT, PRINT_ERROR, OBSERVE -> false;
        };
    return new Site(
        stops ? Site.Purpose.RETHROW : Site.Purpose.OBSERVE,
        (details, _) -> {
          long[] message =
              LongStream.concat(LongStream.of(number + 1L), Arrays.stream(details)).toArray();
          if (!stops) {
            reports.add(message);
          }
          return stops ? new Stop(message) : null;
        },
        List.of());
  }

  /** Runs a part of the launch, and keeps the first thing that stops any part. */
  void attempt(Runnable part) {
    try {
      part.run();
    } catch (RuntimeException | Error e) {
      if (!hasStopped()) {
        stop = e instanceof Stop stopped ? stopped.message : null;
        failure = e instanceof Stop ? null : e;
      }
    }
  }

  boolean hasStopped() {
    return stop != null || failure != null;
  }

  void fold(@Nullable Object part) {
    if (reduction != null && part instanceof Double value) {
      total = reduction.apply(total, value);
    }
  }

  /** Ends a launch that was sure to have nothing to tell the others. */
  void concludeAlone(World world) {
    if (failure != null) {
      throw world.failAlone(failure);
    }
  }

  /** Meets the others, and gives what then ends the launch alike on every process. */
  Supplier<@Nullable Object> share(World world, @Nullable ArrayChanges arrays) {
    byte[] own = encode(arrays == null ? new byte[0] : arrays.find());
    World.Answers answers = world.meet(own.length, Double.doubleToRawLongBits(total));
    List<byte[]> shared = world.share(own, answers.flags());
    var all = new Outcome(messages, reduction);
    for (int p = 0; p < world.size; p++) {
      all.fold(Double.longBitsToDouble(answers.values()[p]));
      if (shared.get(p).length > 0) {
        all.culprit = all.hasStopped() ? all.culprit : p;
        all.add(ByteBuffer.wrap(shared.get(p)), p == world.rank ? failure : null, arrays);
      }
    }
    return () -> all.conclude(world.rank);
  }

  private byte[] encode(byte[] changes) {
    if (!hasStopped() && reports.isEmpty() && binned.length == 0 && changes.length == 0) {
      return changes;
    }
    List<byte[]> parts = new ArrayList<>();
    parts.add(changes);
    parts.add(failure == null ? new byte[0] : Failures.encode(failure));
    parts.add(bytes(stop == null ? new long[0] : stop));
    parts.add(bytes(binned));
    reports.forEach(report -> parts.add(bytes(report)));
    var out =
        ByteBuffer.allocate(
            Math.toIntExact(parts.stream().mapToLong(part -> Integer.BYTES + part.length).sum()));
    parts.forEach(part -> out.putInt(part.length).put(part));
    return out.array();
  }

  private static byte[] bytes(long[] words) {
    return MemorySegment.ofArray(words).toArray(JAVA_BYTE);
  }

  private static byte[] part(ByteBuffer in) {
    byte[] part = new byte[in.getInt()];
    in.get(part);
    return part;
  }

  private static long[] words(ByteBuffer in) {
    return MemorySegment.ofArray(part(in)).toArray(JAVA_LONG_UNALIGNED);
  }

  /** Takes in another outcome, whose failure may be at hand. */
  private void add(ByteBuffer in, @Nullable Throwable known, @Nullable ArrayChanges arrays) {
    byte[] changes = part(in);
    if (arrays != null) {
      arrays.apply(changes);
    }
    byte[] failed = part(in);
    long[] stopped = words(in);
    if (!hasStopped()) {
      failure = failed.length == 0 ? null : known != null ? known : Failures.decode(failed);
      stop = stopped.length == 0 ? null : stopped;
    }
    long[] sum = words(in);
    binned = Arrays.copyOf(binned, Math.max(binned.length, sum.length));
    for (int word = 0; word < sum.length; word++) {
      binned[word] = BinnedSums.merge(binned[word], sum[word]);
    }
    while (in.hasRemaining()) {
      reports.add(words(in));
    }
  }

  private @Nullable Object conclude(int rank) {
    if (!reports.isEmpty()) {
      messages.binding().device().lock().postpone(() -> print(rank == 0));
    }
    if (failure != null) {
      throw Messages.<RuntimeException>asThrown(failure);
    } else if (stop != null) {
      try {
        return messages.conclude(stop);
      } catch (IllegalStateException fault) {
        if (culprit != rank) {
          fault.addSuppressed(
              new IllegalStateException(
                  "Process "
                      + culprit
                      + " met this; any count of bytes is that of process "
                      + rank));
        }
        throw fault;
      }
    } else if (binned.length > 0) {
      fold(BinnedSums.value(binned[0], binned[1], binned[2], binned[3]));
    }
    return reduction == null ? null : total;
  }

  /** The standard output of the other processes goes nowhere, but their errors can be seen. */
  private void print(boolean isFirst) {
    for (long[] report : reports) {
      if (isFirst || messages.site(report).purpose() != Site.Purpose.PRINT_ERROR) {
        messages.print(report);
      }
    }
  }
}
