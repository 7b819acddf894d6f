package dev.weft.internal.back.glsl;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns accesses at addresses into accesses to the elements of bound buffers. Within one window an
 * address fits 32 bits, and so is computed in them.
 *
 * <pre>load(base + i64(i) * 8 + 4)  =>  buffer[(i32(base) &gt;&gt;&gt; 2) + i * 2 + 1]</pre>
 */
final class BufferIndexing extends Rewriter {
  private final GridKernel kernel;
  private final Bindings bindings;
  private final boolean texels;
  private final IndexAnalysis indices = new IndexAnalysis();
  private final Map<Value, Value> narrowed = new HashMap<>();

  private BufferIndexing(GridKernel kernel, Bindings bindings) {
    super(new Builder());
    this.kernel = kernel;
    this.bindings = bindings;
    texels = bindings.textures().contains(true);
  }

  static Function run(GridKernel kernel, Bindings bindings) {
    return new BufferIndexing(kernel, bindings).copy(kernel.function());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof Op.Memory access)) {
      return super.rewrite(instruction);
    }
    int home = bindings.homes().get(kernel.bufferOf(instruction.operand(0)));
    Value address =
        b.add(
            b.add(get(instruction.operand(0)), get(instruction.operand(1))), access.displacement());
    return inWindow(instruction, home, address, 0, bindings.windows().get(home));
  }

  private List<Value> inWindow(Instruction access, int home, Value address, int first, int end) {
    if (end - first > 1) {
      int middle = (first + end) / 2;
      return b.choose(
          b.less(address, Value.i64(middle * bindings.windowBytes())),
          () -> inWindow(access, home, address, first, middle),
          () -> inWindow(access, home, address, middle, end));
    }
    Bindings.View view = Bindings.View.of(access, texels);
    int buffer = bindings.all().indexOf(new Bindings.Binding(home, first, view));
    Value index = element(address, view.scalar.bytes());
    if (bindings.windows().get(home) > 1) {
      // Only the low 32 bits of the address are right, and they hold its place in the window.
      index = b.and(index, Value.i32((int) (bindings.windowBytes() / view.scalar.bytes() - 1)));
    }
    List<Value> values = get(access.operands().subList(2, access.operands().size()));
    return switch (access.op()) {
      case Op.Load load when view.scalar == Scalar.I32 ->
          List.of(b.value(new GridOp.BoundLoad(buffer, load.order() == Op.Order.ATOMIC), index));
      case Op.Load _ ->
          List.of(b.value(new GridOp.BoundAtomic(buffer, Op.Binary.ADD), index, Value.i64(0)));
      case Op.Store store ->
          b.emit(
              new GridOp.BoundStore(buffer, store.order() == Op.Order.ATOMIC),
              List.of(index, values.getFirst()));
      case Op.Atomic atomic ->
          List.of(b.value(new GridOp.BoundAtomic(buffer, atomic.how()), index, values.getFirst()));
      case Op.CompareAndSet _ ->
          List.of(
              b.equal(
                  b.value(new GridOp.BoundSwap(buffer), index, values.get(0), values.get(1)),
                  values.get(0)));
      default -> throw new IllegalStateException(access.op() + " was not narrowed");
    };
  }

  /** Divides term by term where that is exact, so that constants stay apart for the driver. */
  private Value element(Value address, int bytes) {
    Polynomial sum = indices.polynomial(address);
    Polynomial rest = sum.withoutMultiplesOf(bytes);
    Value whole = sum.minus(rest).dividedBy(bytes).build(b, Type.I32, this::narrow);
    Value divided =
        b.binary(
            Op.Binary.SHIFT_RIGHT,
            rest.build(b, Type.I32, this::narrow),
            Value.i32(Integer.numberOfTrailingZeros(bytes)));
    return b.add(whole, divided);
  }

  /** The low half of an i64. */
  private Value narrow(Value wide) {
    Value known = narrowed.get(wide);
    if (known == null || !Builder.isVisible(known)) {
      known =
          switch (wide.op()) {
            case Op.Binary op
                when op == Op.Binary.ADD
                    || op == Op.Binary.SUB
                    || op == Op.Binary.MUL
                    || op == Op.Binary.AND
                    || op == Op.Binary.OR ->
                b.binary(op, narrow(wide.operand(0)), narrow(wide.operand(1)));
            case Op.Ternary.SELECT ->
                b.select(wide.operand(0), narrow(wide.operand(1)), narrow(wide.operand(2)));
            case Op.Argument(int number, _) -> b.argument(number, Scalar.I32);
            case null, default -> b.cast(Scalar.I32, wide);
          };
      narrowed.put(wide, known);
    }
    return known;
  }
}
