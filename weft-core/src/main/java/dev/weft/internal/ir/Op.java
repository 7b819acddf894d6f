package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Scalar;

/**
 * What an instruction does. Arithmetic is Java's: integers wrap, floats round to nearest and are
 * never fused. It works lane by lane on vectors, and never traps.
 */
public sealed interface Op
    permits Op.Pure, Op.Control, Op.Memory, Op.Packed, Op.Effectful, FieldOp, GridOp {
  /**
   * The space of a tree's own memory. Nothing is assumed of it, but that a few bytes past any cell
   * can be read.
   */
  String ANY_SPACE = "";

  /** The space of memory that a tree wraps. */
  String USER_SPACE = "wrapped";

  /** The space of local arrays, which no other thread has. */
  String LOCAL_SPACE = "local";

  /** An operation whose result depends on its operands alone. It may run early, or needlessly. */
  sealed interface Pure extends Op {}

  /** {@code (a) -> a's type}. */
  enum Unary implements Pure {
    NEGATE,
    /** Of the bits of an integer or a condition. */
    NOT,
    ABS,
    SQRT,
    FLOOR,
    CEIL,
    /** To the nearest whole number, ties to even. */
    RINT,
    BIT_COUNT,
    /** The width, for zero; as is the next. */
    LEADING_ZEROS,
    TRAILING_ZEROS
  }

  /** {@code (a, b) -> their type}. */
  enum Binary implements Pure {
    ADD,
    /** An {@code ADD} of floats to a running total, whose terms may be added in any fixed order. */
    SUM,
    /** Of i64s: {@link dev.weft.internal.intrinsic.BinnedSums#merge}. */
    BINNED,
    SUB,
    MUL,
    /** Signed, towards zero. An integer divisor of zero gives an unspecified result. */
    DIV,
    /** Of integers, with the sign of the dividend. */
    REM,
    UNSIGNED_DIV,
    UNSIGNED_REM,
    AND,
    OR,
    XOR,
    /** Shifts take their distance modulo the width. */
    SHIFT_LEFT,
    SHIFT_RIGHT,
    UNSIGNED_SHIFT_RIGHT,
    /** As {@link Math#min}: signed; NaN wins; negative zero is below zero. */
    MIN,
    MAX;

    public static Binary of(Combiner combiner) {
      return switch (combiner) {
        case ADD -> ADD;
        case MIN -> MIN;
        case MAX -> MAX;
      };
    }
  }

  /** {@code (a, b) -> bool}. With a NaN, only {@code NOT_EQUAL} holds. */
  enum Compare implements Pure {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_EQUAL,
    UNSIGNED_LESS,
    UNSIGNED_LESS_EQUAL
  }

  /** Operations on three operands. */
  enum Ternary implements Pure {
    /** {@code (condition, a, b)}. A scalar condition may choose between vectors. */
    SELECT,
    /** {@code a * b + c}, rounded once. */
    FMA
  }

  /** How a {@link Convert} reads its operand. */
  enum Conversion {
    /** As a Java cast: floats saturate, and NaN becomes zero. */
    SIGNED,
    /** Widens an integer with zeros. */
    UNSIGNED,
    /** Keeps the bits. */
    BITS,
    /** Widens an integer that is not negative wherever the result matters. */
    INDEX
  }

  /** {@code (a) -> to}. */
  record Convert(Conversion how, Scalar to) implements Pure {
    @Override
    public boolean equals(Object other) {
      return other instanceof Convert that && how == that.how && to == that.to;
    }

    @Override
    public int hashCode() {
      return 8 * how.ordinal() + to.ordinal();
    }
  }

  /** {@code () -> scalar}: one of the launch's 64-bit argument words, cut to a type. */
  record Argument(int number, Scalar scalar) implements Pure {
    @Override
    public boolean equals(Object other) {
      return other instanceof Argument that && number == that.number && scalar == that.scalar;
    }

    @Override
    public int hashCode() {
      return 8 * number + scalar.ordinal();
    }
  }

  /** {@code (scalar) -> vector} of copies. */
  record Splat(int lanes) implements Pure {}

  /** {@code () -> vector} of 0, 1, 2 and so on. */
  record Iota(Type type) implements Pure {}

  /** {@code (i64) -> conditions}, with lane {@code n} from bit {@code n}. */
  record BitsMask(int lanes) implements Pure {}

  /** Operations across the lanes of a vector. */
  enum Lanes implements Pure {
    /** {@code (conditions) -> i64}, with bit {@code n} from lane {@code n}. */
    MASK_BITS,
    /** {@code (vector) -> scalar}: the sum of the lanes, in a fixed order. */
    SUM,
    /** {@code (vector) -> vector}: for each lane, the sum of it and those before it. */
    RUNNING_SUM,
    /** {@code (vector) -> scalar}: the least of the lanes. */
    MIN,
    /** {@code (vector, vector of i32 lanes) -> vector}. Lanes count modulo their number. */
    PERMUTE,
    /** {@code (a, b) -> vector}: of each four lanes, {@code a0 b0 a1 b1}. */
    ZIP_LOW,
    /** The same with {@code a2 b2 a3 b3}. */
    ZIP_HIGH,
    /** {@code (vector, i32 lane) -> scalar}. */
    EXTRACT,
    /** {@code (vector, i32 lane, scalar) -> vector}. */
    INSERT
  }

  /** Operations that hold regions. */
  enum Control implements Op {
    /** {@code (condition)}: runs one of two regions, and gives what that one yields. */
    IF,
    /**
     * {@code (initial values)}: runs its region at least once. The region takes the current values,
     * and yields a condition to go round again, the next values, and the loop's results.
     */
    LOOP,
    /**
     * {@code (i32 from, i32 to)}: runs its region, in any order or at once, for each number from
     * {@code from}, which is not negative, up to {@code to}. The region takes that number, and the
     * lane that it runs in, which no iteration that runs at the same time shares. With a third
     * operand, it does so for that many rows, and the region also takes the row.
     */
    PARALLEL_FOR,
    /** A {@link #PARALLEL_FOR} over a multiple of the lanes, so that it needs no mask. */
    UNMASKED_FOR,
    /** Runs its region, which a failed {@link Check} or {@link Signal#POLL} leaves at once. */
    FAULT_SCOPE
  }

  /** How a memory access is ordered against other threads. */
  enum Order {
    PLAIN,
    /** A load of memory that nothing changes during the launch. Equal ones are merged. */
    STABLE,
    /** A store that an atomic load sees only after all that was written before it. */
    RELEASE,
    /** Indivisible for each scalar, and sequentially consistent. */
    ATOMIC
  }

  /**
   * Accesses at {@code base + offset + displacement}, the first two being the leading i64 operands.
   * Those of several scalars take them side by side.
   */
  sealed interface Memory extends Op {
    long displacement();
  }

  /**
   * {@code (base, offset) -> count scalars}.
   *
   * @param space accesses in different spaces never overlap
   */
  record Load(Scalar scalar, int count, long displacement, Order order, String space)
      implements Memory {}

  /**
   * {@code (base, offset, values...)}.
   *
   * @param site where the user's code has it, or -1
   */
  record Store(long displacement, Order order, String space, int site) implements Memory {}

  /** {@code (base, offset, value) -> the old value}, atomically: ADD, MIN, MAX, AND, OR or XOR. */
  record Atomic(Binary how, long displacement) implements Memory {}

  /** {@code (base, offset, expected, value) -> whether the bits were as expected}, atomically. */
  record CompareAndSet(long displacement) implements Memory {}

  /**
   * {@code (base, offset, i32 mode, values...)}: adds to memory in one of the {@link AddMode}s.
   * Offsets and values may be vectors, and then a mask comes last; lanes may share an address.
   *
   * @param how ADD or BINNED; or, until vectorisation, SUM for a float for each lane, at an address
   *     that lanes share, which are summed across them pairwise and then added to doubles
   */
  record AddTo(int count, long displacement, Binary how) implements Memory {}

  /** {@code (base, offset)}: a hint that a cache line, which need not exist, will soon be used. */
  record Prefetch(long displacement) implements Memory {}

  /** The mode operand of {@link AddTo}, as an ordinal. */
  enum AddMode {
    /** Other threads use the same memory. */
    SHARED,
    /** No other thread does. */
    OWNED,
    /**
     * As {@code OWNED}, but floats are stored with their sign flipped, so that zeroed memory stands
     * for negative zero, the one number that changes nothing when it is added.
     */
    PRIVATE_COPY
  }

  /**
   * {@code (base, offset, mask) -> count vectors}. With a scalar offset, lane {@code n} lies {@code
   * n * stride} bytes further on; otherwise each lane has its own. A masked lane reads no memory,
   * and its result is unspecified.
   */
  record VectorLoad(Scalar scalar, int count, long displacement, long stride, Order order)
      implements Memory {}

  /**
   * {@code (base, address) -> count vectors}: a {@link VectorLoad} of all lanes, whose offsets are
   * {@code scale} times the signed {@code indices} that lie at the address.
   */
  record IndirectLoad(Scalar scalar, int count, long displacement, Type indices, long scale)
      implements Memory {}

  /**
   * {@code (base, offset, mask, vectors...)}, addressed as a {@link VectorLoad}, lowest lane first.
   *
   * @param streams whether it may pass the caches by
   */
  record VectorStore(long displacement, long stride, boolean streams) implements Memory {}

  /**
   * Accesses to {@code width} bits, whose operands start with a base and a distance from it in
   * bits. They last until vectorisation has seen whether lanes share words.
   */
  sealed interface Packed extends Op {
    int width();
  }

  /** {@code (base, bit) -> the bits, zero-extended}. */
  record LoadBits(Scalar scalar, int width, Order order) implements Packed {}

  /** {@code (base, bit, bits)}. It disturbs no other bits, whatever other threads do. */
  record StoreBits(int width) implements Packed {}

  /** The remaining operations, which run exactly where they stand. */
  sealed interface Effectful extends Op {}

  /** {@code (ok, details...)}: unless {@code ok}, reports a site's details and stops the thread. */
  record Check(int site) implements Effectful {}

  /** {@code (details...)}: hands a site's details to the host, and goes on. */
  record Report(int site) implements Effectful {}

  /** Effects without attributes. */
  enum Signal implements Effectful {
    /** {@code ()}: stops the thread if the launch has been stopped. */
    POLL,
    /** {@code ()}: the thread is waiting for a lock. */
    SPIN,
    /** {@code ()}: a hint that its region runs rarely. */
    COLD,
    /** {@code (address, bytes)}: zeroes memory. */
    ZERO
  }

  /** {@code (arguments...) -> what the routine yields}. */
  record Call(Function routine, Sharing sharing) implements Effectful {
    public boolean idempotent() {
      return sharing == Sharing.IDEMPOTENT;
    }
  }

  /** How one {@link Call} can stand for several with the same arguments. */
  enum Sharing {
    NONE,
    /** They would all give the same, and change nothing more. */
    IDEMPOTENT,
    /**
     * Its last argument is a count of one. With a larger count it gives the first of that many
     * consecutive i32s, or changes nothing and gives a negative one.
     */
    COUNTED
  }

  /** {@code (i64 arguments...) -> i64}, or nothing: a function of the C library. */
  record CallC(String name, boolean returns) implements Effectful {}

  /** {@code (i64 address, i64 arguments...) -> i64}: the C function at an address. */
  record CallIndirect() implements Effectful {}

  /**
   * {@code (integer) -> the least} that it is in any of the iterations that reach this together. Of
   * a condition, it is whether that holds in all.
   */
  record LeastOfLanes() implements Effectful {}

  /**
   * {@code (condition) -> i32}: in how many of the iterations that reach this together it holds.
   */
  record CountOfLanes() implements Effectful {}

  /** A running total that lives in a register. It starts at its operation's identity. */
  record Accumulator(int id, Type type, Binary how) {
    /** The value that changes nothing when it is folded in. */
    public Value identity() {
      if (type.scalar().isFloat()) {
        return Value.floating(
            type,
            how == Binary.MIN
                ? Double.POSITIVE_INFINITY
                : how == Binary.MAX ? Double.NEGATIVE_INFINITY : -0.0);
      }
      long largest = -1L >>> (65 - type.scalar().bits());
      return Value.constant(
          type,
          how == Binary.MIN ? largest : how == Binary.MAX ? ~largest : how == Binary.AND ? -1 : 0);
    }
  }

  /** {@code (value)}: folds a value into an accumulator, lane by lane. */
  record Accumulate(Accumulator into) implements Effectful {}

  /**
   * {@code (integer) -> the sum} of those before it in a parallel for, which it keeps in an
   * accumulator of one lane.
   */
  record Scan(Accumulator into) implements Effectful {}

  /**
   * {@code () -> scalar}: folds the lanes of an accumulator together, in a fixed order, and starts
   * it again.
   */
  record Total(Accumulator of) implements Effectful {}

  default boolean isParallelFor() {
    return this == Control.PARALLEL_FOR || this == Control.UNMASKED_FOR;
  }

  /** Whether leaving the instruction out changes nothing but its results. */
  default boolean isRemovable() {
    return switch (this) {
      case Pure _, VectorLoad _, IndirectLoad _, LoadBits _ -> true;
      case Load load -> load.order() != Order.ATOMIC;
      case FieldOp field -> field.isQuery();
      case GridOp.Where _, GridOp.SharedLoad _, GridOp.BoundLoad _ -> true;
      case Control _, Memory _, StoreBits _, Effectful _, GridOp _ -> false;
    };
  }
}
