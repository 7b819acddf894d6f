package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Evaluator;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;

/**
 * How a kernel's messages lie in the {@link Control} buffer. Each takes the same number of 32-bit
 * words: one more than the number of the instruction that sent it, and then its details. Those that
 * follow from the launch's arguments are left out, and the host works them out.
 */
public final class MessageFormat {
  private record Sender(int site, List<Value> details) {}

  private final IndexAnalysis indices = new IndexAnalysis();
  private final List<Sender> senders = new ArrayList<>();
  private int words = 1;

  public int words() {
    return words;
  }

  /** The words that a message with these details needs. */
  int wordsOf(List<Value> details) {
    return 1
        + details.stream()
            .filter(detail -> !indices.isInvariant(detail))
            .mapToInt(detail -> detail.scalar().bits() == 64 ? 2 : 1)
            .sum();
  }

  /** Makes every message at least so long. */
  void allow(int least) {
    words = Math.max(words, least);
  }

  /** The words of a message from a new place in the kernel that is being built. */
  List<Value> encode(Builder b, int site, List<Value> details) {
    senders.add(new Sender(site, details));
    List<Value> encoded = new ArrayList<>(List.of(Value.i32(senders.size())));
    for (Value detail : details) {
      if (!indices.isInvariant(detail)) {
        Value bits = b.bits(detail);
        encoded.add(
            b.convert(
                detail.scalar() == Scalar.BOOL ? Op.Conversion.UNSIGNED : Op.Conversion.SIGNED,
                Scalar.I32,
                bits));
        if (bits.scalar() == Scalar.I64) {
          encoded.add(b.cast(Scalar.I32, b.shiftRight(bits, 32)));
        }
      }
    }
    return encoded;
  }

  /**
   * The message that starts at a word: one more than its site's number, and then each detail,
   * sign-extended. It is a lone zero if there is none.
   */
  public long[] decode(int[] sent, int at, long[] arguments) {
    if (sent[at] == 0) {
      return new long[1];
    }
    Sender sender = senders.get(sent[at++] - 1);
    long[] message = new long[1 + sender.details().size()];
    message[0] = sender.site() + 1L;
    var known = new Evaluator(arguments);
    for (int d = 1; d < message.length; d++) {
      Value detail = sender.details().get(d - 1);
      if (indices.isInvariant(detail)) {
        message[d] = known.bits(detail);
      } else {
        int low = sent[at++];
        message[d] =
            detail.scalar().bits() == 64
                ? Integer.toUnsignedLong(low) | (long) sent[at++] << 32
                : low;
      }
    }
    return message;
  }
}
