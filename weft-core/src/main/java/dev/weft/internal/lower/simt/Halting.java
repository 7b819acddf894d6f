package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes a kernel talk to the host through the {@link Control} buffer. Afterwards it does nothing on
 * a halted device, it has no reports, and a check has no details and only leaves its attempt.
 *
 * <p>A check that fails keeps its message in variables, and one piece of code at the end sends it.
 */
public final class Halting extends Rewriter {
  /** The third power of three, counting from one, at which the loop of {@link #withCanary} ends. */
  public static final int CANARY_LIMIT = 9;

  private static final int FIRST_VARIABLE = 1 << 20;

  private final MessageFormat format;
  private final Words control;
  private final List<Variables.Variable> message = new ArrayList<>();

  private Halting(MessageFormat format) {
    super(new Builder());
    this.format = format;
    control = Words.control(b);
  }

  static Function run(Function kernel, MessageFormat format) {
    var pass = new Halting(format);
    Builder b = pass.b;
    // Only this dispatch can change the word now, so all of a group's threads go the same way.
    Value halt = pass.control.load(Value.i64(Control.HALT), Op.Order.PLAIN);
    b.when(
        b.or(b.not(b.nonZero(halt)), b.equal(halt, Given.SERIAL.i32(b))),
        () -> pass.body(kernel.body()));
    return b.finish(kernel.name(), List.of());
  }

  /** Builds the halting of the device, without a message. */
  static void halt(Builder b) {
    Words.control(b).store(Value.i64(Control.HALT), Given.SERIAL.i32(b));
  }

  /**
   * Adds a last loop of three iterations, whose result no compiler can foresee. A driver that
   * allows a thread only so many iterations in all, and then leaves every loop after one, gives
   * itself away there.
   */
  static Function withCanary(Function kernel) {
    if (!kernel.body().contains(instruction -> instruction.op() == Op.Control.LOOP)) {
      return kernel;
    }
    var b = new Builder();
    var _ = new Rewriter(b).inline(kernel.body());
    Value limit = Given.CANARY_LIMIT.i32(b);
    Loop loop = b.loop();
    Value power = loop.carry(Value.i32(1));
    loop.next(power, b.mul(power, 3));
    loop.end(b.less(power, limit));
    b.when(
        b.not(b.equal(loop.export(power), limit)),
        () -> {
          Words.control(b).store(Value.i64(Control.CUT), Value.i32(1));
          halt(b);
        });
    return b.finish(kernel.name(), List.of());
  }

  private static List<Value> details(Instruction instruction) {
    List<Value> operands = instruction.operands();
    return switch (instruction.op()) {
      case Op.Check _ -> operands.subList(1, operands.size());
      case Op.Report _ -> operands;
      default -> List.of();
    };
  }

  private void body(Region body) {
    var variables = new Variables(b, FIRST_VARIABLE);
    body.forEachNested(
        instruction -> {
          int words = format.wordsOf(details(instruction));
          format.allow(words);
          while (instruction.op() instanceof Op.Check(int site)
              && site != Probing.SILENT
              && message.size() < words) {
            message.add(variables.create(Value.i32(0)));
          }
        });
    var _ = inline(body);
    if (!message.isEmpty()) {
      Value sender = message.getFirst().get();
      b.when(
          b.nonZero(sender),
          () ->
              b.when(
                  control.compareAndSet(Value.i64(Control.MESSAGE), Value.i32(0), sender),
                  () -> {
                    halt(b);
                    send(
                        Value.i64(Control.MESSAGE + 4),
                        message.stream().skip(1).map(Variables.Variable::get).toList());
                  }));
    }
  }

  private void send(Value position, List<Value> words) {
    for (int w = 0; w < words.size(); w++) {
      control.store(b.add(position, 4L * w), words.get(w));
    }
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (instruction.op() instanceof Op.Check(int site) && site != Probing.SILENT) {
      Value ok = b.unproven(get(instruction.operand(0)));
      b.when(
          b.not(ok),
          () -> {
            List<Value> words = format.encode(b, site, get(details(instruction)));
            for (int w = 0; w < words.size(); w++) {
              message.get(w).set(words.get(w));
            }
          });
      return b.emit(instruction.op(), List.of(ok));
    } else if (instruction.op() instanceof Op.Report(int site)) {
      Value number = control.atomic(Op.Binary.ADD, Value.i64(Control.REPORTS), Value.i32(1));
      Value fits = b.within(number, Given.LOG_ROOM.i32(b));
      Value position =
          b.add(b.mul(b.index(b.add(number, 1)), 4L * format.words()), Control.MESSAGE);
      b.when(fits, () -> send(position, format.encode(b, site, get(instruction.operands()))));
      b.when(b.not(fits), () -> halt(b));
      return List.of();
    }
    return instruction.op() == Op.Signal.POLL ? List.of() : super.rewrite(instruction);
  }
}
