package dev.weft.internal.grid;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.opt.Offsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * How a kernel's messages lie in the {@link Control} buffer. Each takes the same number of 32-bit
 * words: one more than the number of the instruction that sent it, and then its details. Those that
 * follow from the launch's arguments are left out, and the host works them out.
 */
public final class MessageFormat {
  private record Sender(int site, List<Value> details) {}

  private final Offsets offsets = new Offsets();
  private final List<Sender> senders = new ArrayList<>();
  private int words = 1;

  public int words() {
    return words;
  }

  /** The words that a message with these details needs. */
  int wordsOf(List<Value> details) {
    return 1
        + details.stream()
            .filter(detail -> !offsets.isInvariant(detail))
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
      if (!offsets.isInvariant(detail)) {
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
    Map<Value, Value> known = new HashMap<>();
    for (int d = 1; d < message.length; d++) {
      Value detail = sender.details().get(d - 1);
      if (offsets.isInvariant(detail)) {
        message[d] = evaluate(detail, arguments, known).bits();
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

  private static Value evaluate(Value value, long[] arguments, Map<Value, Value> known) {
    Instruction definition = value.definition();
    if (definition == null) {
      return Value.constant(value.type(), value.bits());
    } else if (definition.op() instanceof Op.Argument argument) {
      return Value.constant(value.type(), arguments[argument.number()]);
    } else if (!known.containsKey(value)) {
      List<Value> operands =
          definition.operands().stream()
              .map(operand -> evaluate(operand, arguments, known))
              .toList();
      known.put(value, new Builder().emit(definition.op(), operands).getFirst());
    }
    return Objects.requireNonNull(known.get(value));
  }
}
