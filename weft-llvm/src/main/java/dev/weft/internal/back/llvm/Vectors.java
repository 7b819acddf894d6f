package dev.weft.internal.back.llvm;

import dev.weft.internal.back.llvm.Code.Term;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Writes one vector load or store, in the cheapest way that its addresses allow: whole vectors that
 * are shuffled if records are interleaved, {@link LaneAccesses}, or gathers and scatters.
 */
final class Vectors {
  /** The furthest apart, in scalars, that lanes may lie for whole vectors to be worth shuffling. */
  private static final int WIDEST_STRIDE = 4;

  private static final int ALIGNED_BYTES = 32;

  private final Code code;
  private final PureOps arithmetic;
  private final Term base;
  private final Value offset;
  private final long stride;
  private final Value mask;
  private final Scalar scalar;
  private final int lanes;
  private final int size;
  private final boolean masksAreCheap;

  Vectors(
      Code code,
      PureOps arithmetic,
      Term base,
      Value offset,
      long stride,
      Value mask,
      Scalar scalar) {
    this.code = code;
    this.arithmetic = arithmetic;
    this.base = base;
    this.offset = offset;
    this.stride = stride;
    this.mask = mask;
    this.scalar = scalar;
    lanes = mask.type().lanes();
    size = scalar.bytes();
    masksAreCheap = code.module.target.masksAreCheap();
  }

  /** How many scalars apart the lanes lie, if whole vectors can cover them; otherwise zero. */
  private int step(int count) {
    boolean near =
        !offset.type().isVector()
            && stride % size == 0
            && stride / size >= count
            && stride / size <= WIDEST_STRIDE;
    return near ? (int) (stride / size) : 0;
  }

  /**
   * Lanes a known distance apart that are masked are rare, so short code counts for more than
   * quick.
   */
  private boolean gathers() {
    return offset.type().isVector()
        ? code.module.target.hasQuickGathers()
        : masksAreCheap && !mask.is(1);
  }

  List<Term> load(int count) {
    int step = step(count);
    if (step > 0) {
      return loadNear(count, step);
    } else if (!gathers() || LaneAccesses.movesRecords(scalar, count, lanes)) {
      return eachLane(false).load(count);
    }
    Type type = new Type(scalar, lanes);
    String gather = "llvm.masked.gather." + Module.suffix(type) + ".v" + lanes + "p0";
    Term zero = code.of(Value.constant(type, 0));
    return IntStream.range(0, count)
        .mapToObj(
            v -> code.call(zero.type(), gather, addresses(v), Code.i32(1), code.of(mask), zero))
        .toList();
  }

  void store(List<Term> values, boolean streams) {
    int step = step(values.size());
    if (streams
        && mask.is(1)
        && step == values.size()
        && (lanes * stride) % ALIGNED_BYTES == 0
        && code.module.target.isX86()) {
      stream(interleave(code, values, lanes, step));
      return;
    } else if (step > 0 && (masksAreCheap || step == values.size())) {
      storeNear(values, step);
      return;
    } else if (!gathers() || LaneAccesses.movesRecords(scalar, values.size(), lanes)) {
      eachLane(true).store(values);
      return;
    }
    String scatter =
        "llvm.masked.scatter." + Module.suffix(new Type(scalar, lanes)) + ".v" + lanes + "p0";
    for (int v = 0; v < values.size(); v++) {
      var _ =
          code.call("void", scatter, values.get(v), addresses(v), Code.i32(size), code.of(mask));
    }
  }

  /** Only a store to an aligned address can pass the caches by. */
  private void stream(Term all) {
    Term address = code.advance(base, code.of(offset));
    int alignment =
        Math.min(Integer.lowestOneBit(Math.toIntExact(lanes * stride)), 2 * ALIGNED_BYTES);
    Term rest = code.binary("and", code.cast("ptrtoint", address, "i64"), Code.i64(alignment - 1));
    String aligned = code.label();
    String other = code.label();
    String done = code.label();
    code.branch(code.compare("icmp eq", Type.I64, rest, Code.i64(0)), aligned, other, "");
    code.start(aligned);
    code.line("store ", all, ", ", address, ", align ", alignment, Module.STREAMING);
    code.jump(done);
    code.start(other);
    // LLVM would otherwise make one plain store of the two.
    code.line("store volatile ", all, ", ", address, ", align 1");
    code.jump(done);
    code.start(done);
  }

  /** Whether each lane's record can move as one i64, for which the mask need not be spread. */
  private boolean isPair(int count, int step) {
    return count == 2 && step == 2 && size == 4;
  }

  private Term loadMasked(Type type, Term address, Term on) {
    Term zero = code.of(Value.constant(type, 0));
    return code.call(
        zero.type(),
        "llvm.masked.load." + Module.suffix(type) + ".p0",
        address,
        Code.i32(1),
        on,
        zero);
  }

  private List<Term> loadNear(int count, int step) {
    Type wide = new Type(scalar, lanes * step);
    Term address = code.advance(base, code.of(offset));
    Term all;
    if (mask.is(1) && count == step) {
      all = code.load(Module.type(wide), address, 1);
    } else if (isPair(count, step)) {
      Term pairs = loadMasked(new Type(Scalar.I64, lanes), address, code.of(mask));
      all = code.cast("bitcast", pairs, Module.type(wide));
    } else {
      // The gaps between lanes can be read, but what follows the last may not exist.
      IntPredicate wanted =
          element -> element % step < count || (mask.is(1) && element < (lanes - 1) * step);
      all = loadMasked(wide, address, spread(step, wanted));
    }
    return step == 1
        ? List.of(all)
        : IntStream.range(0, count)
            .mapToObj(v -> code.shuffle(all, all, lanes, lane -> lane * step + v))
            .toList();
  }

  private void storeNear(List<Term> values, int step) {
    Term all = interleave(code, values, lanes, step);
    Term address = code.advance(base, code.of(offset));
    if (mask.is(1) && values.size() == step) {
      code.store(all, address, 1);
    } else if (masksAreCheap) {
      storeMasked(all, address, values.size(), step);
    } else {
      // Some processors take as long for one masked store as for twenty plain ones.
      String whole = code.label();
      String part = code.label();
      String done = code.label();
      Term bits = arithmetic.maskBits(code.of(mask), lanes);
      code.branch(
          code.compare("icmp eq", Type.I64, bits, Code.i64(-1L >>> -lanes)), whole, part, "");
      code.start(whole);
      code.store(all, address, 1);
      code.jump(done);
      code.start(part);
      storeMasked(all, address, values.size(), step);
      code.jump(done);
      code.start(done);
    }
  }

  private void storeMasked(Term all, Term address, int count, int step) {
    boolean pairs = isPair(count, step);
    Type type = pairs ? new Type(Scalar.I64, lanes) : new Type(scalar, lanes * step);
    var _ =
        code.call(
            "void",
            "llvm.masked.store." + Module.suffix(type) + ".p0",
            code.cast("bitcast", all, Module.type(type)),
            address,
            Code.i32(1),
            pairs ? code.of(mask) : spread(step, element -> element % step < count));
  }

  /**
   * One vector with the lanes' records {@code step} apart. What lies between them is unspecified.
   */
  static Term interleave(Code code, List<Term> values, int lanes, int step) {
    if (step == 1) {
      return values.getFirst();
    }
    int last = values.size() - 1;
    Term low =
        code.shuffle(values.get(0), values.get(Math.min(1, last)), 2 * lanes, element -> element);
    Term high =
        code.shuffle(
            values.get(Math.min(2, last)), values.get(last), 2 * lanes, element -> element);
    return code.shuffle(
        low,
        high,
        lanes * step,
        element -> Math.min(element % step, last) * lanes + element / step);
  }

  /** The mask with each lane repeated, and off wherever an element is not wanted. */
  private Term spread(int step, IntPredicate wanted) {
    Term off = code.of(mask.like(0));
    return step == 1
        ? code.of(mask)
        : code.shuffle(
            code.of(mask),
            off,
            lanes * step,
            element -> wanted.test(element) ? element / step : lanes);
  }

  private Term offsets() {
    if (offset.type().isVector()) {
      return code.of(offset);
    }
    String steps =
        IntStream.range(0, lanes)
            .mapToObj(lane -> "i64 " + lane * stride)
            .collect(java.util.stream.Collectors.joining(", ", "<", ">"));
    return new Term(Module.vector(Scalar.I64, lanes), steps);
  }

  private Term start() {
    return offset.type().isVector() ? base : code.advance(base, code.of(offset));
  }

  private Term addresses(int scalarNumber) {
    Term start = code.advance(start(), Code.i64((long) scalarNumber * size));
    // With the scale in the address's type, LLVM can use a gather whose indices are 32 bits wide.
    if (offset.type().isVector()
        && offset.isA(Op.Binary.MUL)
        && offset.operand(1).isConstant()
        && offset.operand(1).bits() > 0) {
      return code.assign(
          "<" + lanes + " x ptr>",
          "getelementptr [",
          offset.operand(1).bits(),
          " x i8], ",
          start,
          ", ",
          code.of(offset.operand(0)));
    }
    return code.advance(start, offsets());
  }

  private LaneAccesses eachLane(boolean stores) {
    Value index =
        offset.isA(Op.Binary.MUL) && offset.operand(1).isConstant() ? offset.operand(0) : offset;
    if (mask.is(1)
        && offset.type().isVector()
        && index.op() instanceof Op.Convert(var how, _)
        && how == Op.Conversion.INDEX
        && index.operand(0).scalar() == Scalar.I32) {
      return new LaneAccesses(
          code,
          inPairs(index.operand(0), index.equals(offset) ? 1 : offset.operand(1).bits()),
          lanes,
          scalar);
    }
    Term start = start();
    Term offsets =
        mask.is(1)
            ? offsets()
            : code.select(
                code.of(mask), offsets(), arithmetic.splat(toSpare(start, stores), lanes));
    return new LaneAccesses(
        code,
        lane -> code.advance(start, code.assign("i64", "extractelement ", offsets, ", i32 ", lane)),
        lanes,
        scalar);
  }

  /** A masked lane uses some spare bytes. */
  private Term toSpare(Term start, boolean stores) {
    return code.binary(
        "sub",
        code.cast("ptrtoint", code.spare(stores), "i64"),
        code.cast("ptrtoint", start, "i64"));
  }

  /** The addresses of lanes with i32 indices, which leave their register two at a time. */
  private IntFunction<Term> inPairs(Value index, long scale) {
    Term pairs = code.cast("bitcast", code.of(index), "<" + lanes / 2 + " x i64>");
    return lane -> {
      Term pair = code.assign("i64", "extractelement ", pairs, ", i32 ", lane / 2);
      Term own =
          code.binary(
              "ashr", lane % 2 == 0 ? code.binary("shl", pair, Code.i64(32)) : pair, Code.i64(32));
      return code.advance(base, code.binary("mul", own, Code.i64(scale)));
    };
  }
}
