package dev.weft.internal.back.llvm;

import dev.weft.internal.back.llvm.Code.Term;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries vectors of conditions between blocks as vectors of ints, on machines without mask
 * registers. LLVM would pack them into bytes or shorts at the end of each block, and unpack them
 * for each use.
 */
final class WideMasks {
  /** A mask as LLVM's own conditions, with the block and the place where it was made. */
  private record Narrow(Term term, String block, StringBuilder after) {}

  private final Code code;
  private final Map<Value, Narrow> narrow = new HashMap<>();
  private final Map<Value, Term> wide = new HashMap<>();
  private boolean used;

  WideMasks(Code code) {
    this.code = code;
  }

  /** Turns them on if lanes leave a loop at different times. Elsewhere they only take more room. */
  void consider(Region body) {
    used =
        !code.module.target.masksAreCheap()
            && body.contains(
                loop ->
                    loop.op() == Op.Control.LOOP
                        && loop.operands().stream().anyMatch(WideMasks::isMask));
  }

  private static boolean isMask(Value value) {
    return value.scalar() == Scalar.BOOL && value.type().lanes() >= 4;
  }

  boolean covers(Value value) {
    return used && isMask(value);
  }

  /** The mask that an instruction gives, if it can be computed as ints. */
  @Nullable Term compute(Instruction instruction, PureOps arithmetic) {
    Op op = instruction.op();
    Value first = instruction.operand(0);
    if (op == Op.Binary.AND || op == Op.Binary.OR || op == Op.Binary.XOR) {
      Type ints = first.type().with(Scalar.I32);
      return arithmetic.combine((Op.Binary) op, ints, wide(first), wide(instruction.operand(1)));
    } else if (op == Op.Unary.NOT) {
      return code.binary("xor", wide(first), wide(first.like(1)));
    }
    return op instanceof Op.Splat(int lanes)
        ? fence(
            instruction.result().type(),
            arithmetic.splat(code.cast("sext", code.of(first), "i32"), lanes))
        : null;
  }

  /** Takes a mask in either form. */
  void bind(Value mask, Term term) {
    if (term.type().equals(Module.type(mask.type()))) {
      narrow.put(mask, new Narrow(term, code.block(), code.gap()));
    } else {
      wide.put(mask, term);
    }
  }

  /** A mask that has been bound, as conditions. */
  Term narrow(Value mask) {
    Narrow made = narrow.get(mask);
    Type ints = mask.type().with(Scalar.I32);
    return made != null && made.block().equals(code.block())
        ? made.term()
        : code.compare("icmp slt", ints, wide(mask), code.of(Value.constant(ints, 0)));
  }

  /** Any mask, as ints. */
  Term wide(Value mask) {
    if (mask.region() == null) {
      return code.of(Value.constant(mask.type().with(Scalar.I32), -mask.bits()));
    }
    return wide.computeIfAbsent(
        mask,
        _ -> {
          Narrow made = Objects.requireNonNull(narrow.get(mask));
          String ints = Module.type(mask.type().with(Scalar.I32));
          return code.into(
              made.after(), () -> fence(mask.type(), code.cast("sext", made.term(), ints)));
        });
  }

  /** Keeps LLVM from seeing the conditions behind some ints. */
  private Term fence(Type type, Term ints) {
    Type floats = type.with(Scalar.F32);
    Term bits = code.cast("bitcast", ints, Module.type(floats));
    return code.cast(
        "bitcast",
        code.call(bits.type(), "llvm.arithmetic.fence." + Module.suffix(floats), bits),
        ints.type());
  }
}
