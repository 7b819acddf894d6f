package dev.weft.internal.analysis;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Phase} as a launch of its own, so that whatever is known of launches can be asked of it.
 * The values that its group has computed become further arguments, and the arrays that its
 * iterations share become captured arrays that overlap no others, whose offsets count elements.
 *
 * <pre>phase t in n { tile[t + reach] = .. }  =>  launch (t) { store arg(16), t + arg(17), .. }
 * </pre>
 */
public final class OutlinedPhase {
  private final Phase phase;
  private final int firstArgument;
  private final List<Value> inputs = new ArrayList<>();
  private final List<FieldOp.Local> arrays;
  private final Program program;

  /** Outlines one of a program's phases. */
  public OutlinedPhase(Program whole, Phase phase) {
    this.phase = phase;
    arrays = phase.op().outer();
    firstArgument = firstFreeArgument(whole);
    var b = new Builder();
    Value index = b.parameter(Type.I32);
    var pass = new Outlining(b);
    pass.take(whole.iteration().body().parameters().getFirst());
    Set<Region> inside = new HashSet<>(Set.of(phase.loop().body()));
    phase.loop().body().forEachNested(each -> inside.addAll(each.regions()));
    for (Value used : phase.loop().body().used()) {
      if (!inside.contains(used.region())) {
        pass.take(used);
      }
    }
    int size = sizeArgument(pass.get(phase.count()));
    phase.copyIteration(pass, index);
    program =
        new Program(
            DeadCode.remove(b.finish("phase", List.of())),
            new Program.Box(List.of(size)),
            whole.localBytes(),
            whole.cheapest(),
            whole.arrays(),
            List.of(),
            whole.exact());
  }

  private int sizeArgument(Value count) {
    if (count.isConstant()) {
      return ~(int) Math.max(count.bits(), 0);
    }
    return count.op() instanceof Op.Argument argument ? argument.number() : input(phase.count());
  }

  private static int firstFreeArgument(Program whole) {
    return 1
        + whole.iteration().body().instructions().stream()
            .mapToInt(each -> each.op() instanceof Op.Argument argument ? argument.number() : 0)
            .reduce(Abi.CAPTURED, Math::max);
  }

  public Program program() {
    return program;
  }

  /** Builds the index of the group, in a copy of the program. */
  public Value group(Builder b) {
    return b.argument(firstInput(), Scalar.I32);
  }

  /** The group's values that have become arguments, by the number of each. */
  SortedMap<Integer, Value> inputs() {
    SortedMap<Integer, Value> numbered = new TreeMap<>();
    inputs.forEach(input -> numbered.put(firstInput() + numbered.size(), input));
    return numbered;
  }

  /** The program's arguments, given the launch's and the bits of each input. */
  long[] words(long[] launch, ToLongFunction<Value> bits) {
    long[] words = Arrays.copyOf(launch, firstInput() + inputs.size());
    inputs()
        .forEach(
            (number, input) ->
                words[number] = bits.applyAsLong(input) ^ (input.scalar() == Scalar.I64 ? -1 : 0));
    return words;
  }

  /** The number of the first argument that is not the launch's own. */
  int firstArgument() {
    return firstArgument;
  }

  private int firstInput() {
    return firstArgument + arrays.size();
  }

  private int input(Value value) {
    inputs.add(value);
    return firstInput() + inputs.size() - 1;
  }

  /** The shared array that an instruction of the program accesses, if any. */
  public FieldOp.@Nullable Local array(Instruction access) {
    return access.op() instanceof Op.Memory
            && access.operand(0).op() instanceof Op.Argument(int number, _)
            && number >= firstArgument
            && number < firstInput()
        ? arrays.get(number - firstArgument)
        : null;
  }

  private final class Outlining extends Rewriter {
    private final Set<Value> taken = new HashSet<>();

    Outlining(Builder b) {
      super(b);
    }

    /** Arithmetic is done again, so that {@code first} and {@code first + 1} stay related. */
    void take(Value value) {
      Instruction definition = value.definition();
      if (value.region() == null || !taken.add(value)) {
        return;
      }
      boolean isRow =
          value.op() instanceof Op.Load load
              && load.order() == Op.Order.STABLE
              && load.scalar() == Scalar.I64;
      if (definition != null && (definition.op() instanceof Op.Pure || isRow)) {
        definition.operands().forEach(this::take);
        var _ = copy(definition);
      } else {
        bind(value, disguised(b, b.argument(input(value), value.scalar())));
      }
    }

    @Override
    protected List<Value> rewrite(Instruction instruction) {
      FieldOp.Local array = FieldOp.Local.of(instruction.op());
      int number = array == null ? -1 : arrays.indexOf(array.unshared());
      if (array == null || number < 0) {
        return super.rewrite(instruction);
      }
      String space = Op.LOCAL_SPACE + number;
      List<Value> operands = get(instruction.operands());
      operands.set(0, b.index(operands.getFirst()));
      operands.addFirst(b.argument(firstArgument + number, Scalar.I64));
      return b.emit(
          switch (instruction.op()) {
            case FieldOp.LocalLoad _ -> new Op.Load(array.scalar(), 1, 0, Op.Order.PLAIN, space);
            case FieldOp.LocalUpdate update -> new Op.Atomic(update.how(), 0);
            case FieldOp.LocalSwap _ -> new Op.CompareAndSet(0);
            default -> new Op.Store(0, Op.Order.PLAIN, space, -1);
          },
          operands);
    }
  }

  /**
   * Different arguments stand for different arrays, but an i64 input may be the address of any. So
   * its argument holds its complement.
   */
  private static Value disguised(Builder b, Value value) {
    return value.scalar() == Scalar.I64 ? b.not(value) : value;
  }

  /**
   * Builds the phase again, from a changed copy of the program's iteration. Its arrays are marked
   * as shared.
   *
   * @param copies what stands for each of the group's values
   */
  public void inline(Builder b, UnaryOperator<Value> copies, Function iteration) {
    var pass =
        new Rewriter(b) {
          @Override
          protected List<Value> rewrite(Instruction instruction) {
            if (instruction.op() instanceof Op.Argument(int number, _) && number >= firstArgument) {
              return List.of(
                  number < firstInput()
                      ? Value.i64(0)
                      : disguised(b, copies.apply(inputs.get(number - firstInput()))));
            }
            FieldOp.Local array = array(instruction);
            return array == null
                ? super.rewrite(instruction)
                : local(b, instruction.op(), array.sharing(), get(instruction.operands()));
          }
        };
    Phase.build(
        b,
        phase.op(),
        copies.apply(phase.count()),
        index -> {
          pass.bind(iteration.body().parameters().getFirst(), index);
          var _ = pass.inline(iteration.body());
        });
  }

  private static List<Value> local(Builder b, Op op, FieldOp.Local array, List<Value> given) {
    List<Value> operands = new ArrayList<>(given.subList(1, given.size()));
    operands.set(0, b.cast(Scalar.I32, Access.subscript(operands.getFirst())));
    return switch (op) {
      case Op.Load _ -> b.emit(new FieldOp.LocalLoad(array), operands);
      case Op.Store _ -> b.emit(new FieldOp.LocalStore(array), operands);
      case Op.Atomic atomic -> b.emit(new FieldOp.LocalUpdate(array, atomic.how()), operands);
      case Op.CompareAndSet _ -> b.emit(new FieldOp.LocalSwap(array), operands);
      case Op.AddTo add -> {
        var _ =
            b.value(
                new FieldOp.LocalUpdate(array, add.how()), operands.getFirst(), operands.getLast());
        yield List.of();
      }
      default -> throw new IllegalStateException(op + " is no access to a local array");
    };
  }
}
