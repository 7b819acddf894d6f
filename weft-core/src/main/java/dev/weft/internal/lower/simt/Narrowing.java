package dev.weft.internal.lower.simt;

import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Replaces the memory accesses that a device lacks with those that it has. Afterwards each atomic
 * is an integer's add, bitwise operation, load, store or compare-and-set, or an add that the device
 * claims; and without pointers, every other access is of one 32-bit integer.
 *
 * <pre>store i8 v at p  =>  atomicAnd(p &amp; -4, ~zeros(v)); atomicOr(p &amp; -4, ones(v))</pre>
 */
final class Narrowing extends Rewriter {
  /**
   * NVIDIA's atomic add takes denormal floats for zeros. Beside a term this large they are lost
   * anyway.
   */
  private static final double SWAMPS_DENORMALS = 0x1p-100;

  private final Abilities abilities;

  /** One for each region that is being built. */
  private final List<Compensation> compensations = new ArrayList<>();

  private Narrowing(Abilities abilities) {
    super(new Builder());
    this.abilities = abilities;
  }

  static Function run(Function kernel, Abilities abilities) {
    return new Narrowing(abilities).copy(kernel);
  }

  @Override
  public List<Value> inline(Region region) {
    compensations.add(
        new Compensation(
            b,
            flushes(),
            (words, at, term) -> {
              var _ = atomic(words, at, Op.Binary.ADD, term);
            }));
    List<Value> yields = super.inline(region);
    compensations.removeLast().settle();
    return yields;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    boolean unseeing =
        op instanceof Op.Pure
            || op instanceof Op.AddTo
            || (op instanceof Op.Load load && load.order() == Op.Order.STABLE);
    if (flushes() && !unseeing) {
      // It could read a float that still lacks a denormal, or end the thread.
      compensations.getLast().settle();
    }
    if (op == Op.Binary.BINNED) {
      return List.of(binned(get(instruction.operand(0)), get(instruction.operand(1))));
    } else if (!(op instanceof Op.Memory || op instanceof Op.Packed)) {
      return super.rewrite(instruction);
    }
    List<Value> operands = get(instruction.operands());
    var words = new Words(b, operands.get(0));
    List<Value> rest = operands.subList(2, operands.size());
    Value at = b.add(operands.get(1), op instanceof Op.Memory memory ? memory.displacement() : 0);
    List<Value> results = new ArrayList<>();
    switch (op) {
      case Op.LoadBits load ->
          results.add(
              b.cast(load.scalar(), new PackedWords(words, at, load.width()).load(load.order())));
      case Op.StoreBits store ->
          new PackedWords(words, at, store.width()).store(widen(rest.getFirst()));
      case Op.Load load -> {
        for (int v = 0; v < load.count(); v++) {
          results.add(load(words, b.add(at, (long) v * load.scalar().bytes()), load));
        }
      }
      case Op.Store store ->
          each(at, rest, (position, value) -> store(words, position, value, store.order()));
      case Op.AddTo add when add.how() == Op.Binary.BINNED ->
          addBins(words, at, rest.subList(1, rest.size()));
      case Op.AddTo add ->
          each(
              at,
              rest.subList(1, rest.size()),
              (position, value) -> add(words, position, add.how(), value));
      case Op.Atomic atomic -> results.add(atomic(words, at, atomic.how(), rest.getFirst()));
      case Op.CompareAndSet _ ->
          results.add(compareAndSet(words, at, b.bits(rest.get(0)), b.bits(rest.get(1))));
      case Op.Prefetch _ -> {}
      default -> throw new IllegalStateException(op + " is not for a grid");
    }
    return results;
  }

  /** Whether the atomic add of floats loses denormals that the device's other arithmetic keeps. */
  private boolean flushes() {
    return abilities.pointers() && abilities.floatAdd();
  }

  private Value binned(Value sum, Value more) {
    return Routines.inline(b, BinnedSums.class, "merge", sum, more);
  }

  /**
   * Those that are not zero share one loop, since an update's code is long where it needs a lock.
   */
  private void addBins(Words words, Value at, List<Value> bins) {
    Value all = Value.i32(0);
    for (int n = 0; n < bins.size(); n++) {
      all = b.or(all, b.select(b.nonZero(bins.get(n)), Value.i32(1 << n), Value.i32(0)));
    }
    Value due = all;
    b.when(
        b.nonZero(due),
        () -> {
          Loop loop = b.loop();
          Value left = loop.carry(due);
          Value next = b.unary(Op.Unary.TRAILING_ZEROS, left);
          Value bin = bins.getFirst();
          for (int n = 1; n < bins.size(); n++) {
            bin = b.select(b.equal(next, Value.i32(n)), bins.get(n), bin);
          }
          Value term = bin;
          var _ =
              update(
                  words,
                  b.add(at, b.mul(b.index(next), Long.BYTES)),
                  Scalar.I64,
                  old -> binned(old, term));
          Value rest = b.and(left, b.add(left, -1));
          loop.next(left, rest);
          loop.end(b.nonZero(rest));
        });
  }

  private void add(Words words, Value at, Op.Binary how, Value value) {
    boolean single = value.scalar() == Scalar.F32;
    Value old = single && flushes() ? words.atomic(how, at, value) : atomic(words, at, how, value);
    if (single) {
      compensations.getLast().note(words, at, old, value);
    }
  }

  private void each(Value at, List<Value> values, BiConsumer<Value, Value> action) {
    for (int v = 0; v < values.size(); v++) {
      action.accept(b.add(at, (long) v * values.get(v).scalar().bytes()), values.get(v));
    }
  }

  private Value widen(Value value) {
    return b.convert(Op.Conversion.UNSIGNED, Scalar.I64, b.bits(value));
  }

  private Value narrow(Value wide, Scalar scalar) {
    return b.convert(Op.Conversion.BITS, scalar, b.cast(scalar.asInteger(), wide));
  }

  private boolean hasAtomics(Scalar scalar) {
    return scalar.bits() == 32 || (scalar.bits() == 64 && abilities.longAtomics());
  }

  private Value load(Words words, Value at, Op.Load load) {
    Scalar scalar = load.scalar();
    boolean atomic = load.order() == Op.Order.ATOMIC;
    if (atomic ? hasAtomics(scalar) : abilities.pointers() || scalar.bits() == 32) {
      Value bits =
          b.value(
              new Op.Load(scalar.asInteger(), 1, 0, load.order(), load.space()), words.base(), at);
      return b.convert(Op.Conversion.BITS, scalar, bits);
    } else if (scalar.bits() == 64) {
      if (atomic) {
        return update(words, at, scalar, old -> old);
      }
      Value high = b.mul(widen(words.load(b.add(at, 4), load.order())), 1L << 32);
      return narrow(b.or(widen(words.load(at, load.order())), high), scalar);
    }
    return narrow(PackedWords.of(words, at, scalar).load(load.order()), scalar);
  }

  private void store(Words words, Value at, Value value, Op.Order order) {
    Scalar scalar = value.scalar();
    boolean atomic = order == Op.Order.ATOMIC;
    if (atomic
        ? scalar.bits() == 32 || (hasAtomics(scalar) && abilities.pointers())
        : abilities.pointers() || scalar.bits() == 32) {
      b.effect(new Op.Store(0, order, Op.ANY_SPACE, -1), words.base(), at, b.bits(value));
    } else if (atomic) {
      var _ = update(words, at, scalar, _ -> value);
    } else if (scalar.bits() == 64) {
      words.store(at, b.cast(Scalar.I32, b.bits(value)));
      words.store(b.add(at, 4), b.cast(Scalar.I32, b.shiftRight(b.bits(value), 32)));
    } else {
      PackedWords.of(words, at, scalar).store(widen(value));
    }
  }

  private Value atomic(Words words, Value at, Op.Binary how, Value value) {
    Scalar scalar = value.scalar();
    boolean extreme = how == Op.Binary.MIN || how == Op.Binary.MAX;
    boolean direct =
        scalar == Scalar.F32
            ? abilities.floatAdd()
            : scalar == Scalar.F64 ? abilities.doubleAdd() : hasAtomics(scalar);
    Supplier<Value> emulated = () -> update(words, at, scalar, old -> b.binary(how, old, value));
    if (extreme || !direct) {
      return emulated.get();
    }
    Value tiny =
        scalar == Scalar.F32 && flushes()
            ? b.less(b.unary(Op.Unary.ABS, value), Value.floating(value.type(), SWAMPS_DENORMALS))
            : Value.FALSE;
    return b.pick(tiny, emulated, () -> words.atomic(how, at, value));
  }

  private Value compareAndSet(Words words, Value at, Value expected, Value value) {
    if (hasAtomics(value.scalar())) {
      return words.compareAndSet(at, expected, value);
    }
    return b.equal(
        update(words, at, value.scalar(), old -> b.select(b.equal(old, expected), value, old)),
        expected);
  }

  private Value update(Words words, Value at, Scalar scalar, UnaryOperator<Value> change) {
    if (hasAtomics(scalar)) {
      Value old =
          Updates.swapping(
              words,
              at,
              scalar.asInteger(),
              seen -> b.bits(change.apply(b.convert(Op.Conversion.BITS, scalar, seen))));
      return b.convert(Op.Conversion.BITS, scalar, old);
    }
    return narrow(
        PackedWords.of(words, at, scalar)
            .update(scalar.bits() < 32, old -> widen(change.apply(narrow(old, scalar)))),
        scalar);
  }
}
