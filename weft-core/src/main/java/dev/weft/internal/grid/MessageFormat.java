package dev.weft.internal.grid;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * How a kernel's messages lie in the {@link Control} buffer. Each is the same number of 32-bit
 * words: one more than a site's number, and then one word for each detail, or two where any site's
 * is wide.
 */
public record MessageFormat(List<Boolean> wide) {
  static MessageFormat of(Function kernel) {
    List<Boolean> wide = new ArrayList<>();
    kernel
        .body()
        .forEachNested(
            instruction -> {
              List<Value> details = details(instruction);
              for (int d = 0; d < details.size(); d++) {
                if (d == wide.size()) {
                  wide.add(false);
                }
                wide.set(d, wide.get(d) || details.get(d).scalar().bits() == 64);
              }
            });
    return new MessageFormat(List.copyOf(wide));
  }

  static List<Value> details(Instruction instruction) {
    List<Value> operands = instruction.operands();
    return switch (instruction.op()) {
      case Op.Check _ -> operands.subList(1, operands.size());
      case Op.Report _ -> operands;
      default -> List.of();
    };
  }

  public int words() {
    return 1 + wide.size() + Collections.frequency(wide, true);
  }

  /** The leading words of a message; the rest do not matter. */
  List<Value> encode(Builder b, int site, List<Value> details) {
    List<Value> words = new ArrayList<>(List.of(Value.i32(site + 1)));
    for (int d = 0; d < details.size(); d++) {
      Scalar scalar = details.get(d).scalar();
      Value bits = b.convert(Op.Conversion.BITS, scalar.asInteger(), details.get(d));
      Op.Conversion how = scalar == Scalar.BOOL ? Op.Conversion.UNSIGNED : Op.Conversion.SIGNED;
      words.add(b.convert(how, Scalar.I32, bits));
      if (wide.get(d)) {
        words.add(b.cast(Scalar.I32, b.shiftRight(b.convert(how, Scalar.I64, bits), 32)));
      }
    }
    return words;
  }

  /** The message that starts at a word, with each detail sign-extended. */
  public long[] decode(int[] words, int at) {
    long[] message = new long[1 + wide.size()];
    message[0] = words[at++];
    for (int d = 0; d < wide.size(); d++) {
      int low = words[at++];
      message[d + 1] = wide.get(d) ? Integer.toUnsignedLong(low) | (long) words[at++] << 32 : low;
    }
    return message;
  }
}
