package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.CapturedMemory;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** The methods of captured buffers and memory segments, and of the views that a kernel takes. */
final class Memories {
  /** The kinds of buffer, and what each holds. */
  private static final Map<Class<?>, Class<?>> ELEMENTS =
      Map.of(
          ByteBuffer.class,
          byte.class,
          CharBuffer.class,
          char.class,
          ShortBuffer.class,
          short.class,
          IntBuffer.class,
          int.class,
          LongBuffer.class,
          long.class,
          FloatBuffer.class,
          float.class,
          DoubleBuffer.class,
          double.class);

  private final Context cx;
  private final Builder b;
  private final Call call;
  private final Kind.Memory kind;

  /** Where the view starts in the captured memory, and its size up to its limit, in bytes. */
  private final Value start;

  private final Value size;

  private Memories(Context cx, Call call, Val.Struct view) {
    this.cx = cx;
    this.b = cx.b;
    this.call = call;
    kind = (Kind.Memory) view.kind();
    start = view.value(0);
    size = view.value(1);
  }

  static boolean isMemory(Class<?> type) {
    return Buffer.class.isAssignableFrom(type) || MemorySegment.class.isAssignableFrom(type);
  }

  static Val call(Context cx, Call call) {
    var view =
        new Memories(
            cx,
            call,
            call.argument(0) instanceof Val.Host host
                ? whole(cx, host)
                : (Val.Struct) call.argument(0));
    return call.name().equals("isReadOnly")
        ? Hosts.primitive(view.isReadOnly())
        : Buffer.class.isAssignableFrom(view.kind.type()) ? view.onBuffer() : view.onSegment();
  }

  private static Val.Struct whole(Context cx, Val.Host host) {
    Value size =
        Hosts.derived(
            cx, host, "bytes", Scalar.I64, owner -> CapturedMemory.segment(owner).byteSize());
    return Val.Struct.of(new Kind.Memory(host.type(), host), List.of(Value.i64(0), size));
  }

  private boolean isReadOnly() {
    return Hosts.pinned(
            cx,
            kind.owner(),
            "read-only",
            owner -> CapturedMemory.segment(owner).isReadOnly() ? 1 : 0)
        != 0;
  }

  private static Class<?> elementOf(Class<?> buffer) {
    return ELEMENTS.entrySet().stream()
        .filter(each -> each.getKey().isAssignableFrom(buffer))
        .findAny()
        .orElseThrow()
        .getValue();
  }

  private static ByteOrder orderOf(Object buffer) {
    return switch (buffer) {
      case ByteBuffer each -> each.order();
      case CharBuffer each -> each.order();
      case ShortBuffer each -> each.order();
      case IntBuffer each -> each.order();
      case LongBuffer each -> each.order();
      case FloatBuffer each -> each.order();
      default -> ((DoubleBuffer) buffer).order();
    };
  }

  private Val onBuffer() {
    String name = call.name();
    int width = Scalar.storing(elementOf(kind.type())).bytes();
    Value limit = b.cast(Scalar.I32, b.shiftRight(size, Integer.numberOfTrailingZeros(width)));
    boolean captured = call.argument(0) instanceof Val.Host;
    Value position =
        captured
            ? Hosts.derived(
                cx, kind.owner(), "position", Scalar.I32, owner -> ((Buffer) owner).position())
            : Value.i32(0);
    boolean puts = name.startsWith("put");
    if ((puts || name.startsWith("get"))
        && call.rest().size() == (puts ? 2 : 1)
        && call.rest().stream().allMatch(Val.Num.class::isInstance)) {
      Class<?> type = puts ? call.parameter(1) : Calls.erased(call.signature().returnType());
      cx.check(Value.of(!puts || !isReadOnly()), _ -> new ReadOnlyBufferException(), "");
      Value index = call.argument(1).value();
      Value places =
          b.binary(
              Op.Binary.MAX, b.add(limit, 1 - Scalar.storing(type).bytes() / width), Value.i32(0));
      cx.check(
          b.within(index, places),
          List.of(index, limit),
          IndexOutOfBoundsException::new,
          (details, _) ->
              "Index " + details[0] + " is outside a buffer whose limit is " + details[1]);
      boolean swapped =
          Hosts.pinned(
                  cx,
                  kind.owner(),
                  "order",
                  owner -> orderOf(owner) == ByteOrder.nativeOrder() ? 0 : 1)
              != 0;
      Value offset = b.add(start, b.mul(b.index(index), width));
      Val result = access(type, offset, Math.min(alignmentOf(start), width), swapped, puts);
      return puts ? call.argument(0) : result;
    } else if (name.matches("as(Char|Short|Int|Long|Float|Double)Buffer")) {
      Class<?> type = call.jdkType().returnType();
      Value skipped = b.index(position);
      return Val.Struct.of(
          new Kind.Memory(type, kind.owner()),
          List.of(
              b.add(start, skipped),
              b.and(b.sub(size, skipped), Value.i64(-Scalar.storing(elementOf(type)).bytes()))));
    }
    return switch (call.rest().isEmpty() ? name : "") {
      case "limit" -> new Val.Num(limit);
      case "position" -> new Val.Num(position);
      case "remaining" -> new Val.Num(b.sub(limit, position));
      case "hasRemaining" -> cx.flag(b.less(position, limit));
      case "capacity" ->
          new Val.Num(
              captured
                  ? Hosts.derived(
                      cx,
                      kind.owner(),
                      "capacity",
                      Scalar.I32,
                      owner -> ((Buffer) owner).capacity())
                  : limit);
      default ->
          throw cx.refuse(
              "a kernel cannot call this "
                  + name
                  + " of a buffer, whose position all iterations would share; get and put single values at an index, and do the rest before the launch");
    };
  }

  private Val onSegment() {
    return switch (call.name()) {
      case "byteSize" -> new Val.Num(size);
      case "get", "set", "getAtIndex", "setAtIndex" ->
          cx.onObject(call.argument(1), "use the layout", this::byLayout);
      case "asSlice" -> {
        if (call.rest().size() > 2 || !call.rest().stream().allMatch(Val.Num.class::isInstance)) {
          throw unsupported();
        }
        Value offset = call.argument(1).value();
        Value bytes = call.rest().size() == 2 ? call.argument(2).value() : b.sub(size, offset);
        checkRange(
            b.and(b.within(offset, b.add(size, 1)), b.within(bytes, b.add(b.sub(size, offset), 1))),
            offset,
            bytes);
        yield Val.Struct.of(kind, List.of(b.add(start, offset), bytes));
      }
      default -> throw unsupported();
    };
  }

  private RuntimeException unsupported() {
    return cx.refuse(
        "a kernel cannot call this "
            + call.name()
            + " of a segment; get and set numbers by a ValueLayout, or take a slice by offset and size, and do the rest before the launch");
  }

  private void checkRange(Value inside, Value offset, Value bytes) {
    cx.check(
        inside,
        List.of(offset, bytes, size),
        IndexOutOfBoundsException::new,
        (details, _) ->
            details[1]
                + " bytes at offset "
                + details[0]
                + " are outside a segment of "
                + details[2]);
  }

  private Val byLayout(Val given) {
    if (!(given instanceof Val.Host layout
        && layout.sample() instanceof ValueLayout sample
        && sample.carrier().isPrimitive())) {
      throw unsupported();
    }
    boolean sets = call.name().startsWith("set");
    int width = (int) sample.byteSize();
    long alignment =
        Hosts.pinned(cx, layout, "alignment", each -> ((ValueLayout) each).byteAlignment());
    boolean indexed = call.name().endsWith("Index");
    cx.check(
        Value.of(!sets || !isReadOnly()),
        IllegalArgumentException::new,
        "Attempt to write a read-only segment");
    cx.check(
        Value.of(!indexed || alignment <= width),
        IllegalArgumentException::new,
        "Layout alignment greater than its size");
    Value at = call.argument(2).value();
    Value offset = indexed ? b.mul(at, width) : at;
    Value places =
        indexed
            ? b.shiftRight(size, Integer.numberOfTrailingZeros(width))
            : b.binary(Op.Binary.MAX, b.add(size, 1 - width), Value.i64(0));
    checkRange(b.within(at, places), offset, Value.i64(width));
    // The widening says that the index is not negative, which lets a loop's accesses be adjacent.
    Value position =
        b.add(
            start,
            indexed && at.op() instanceof Op.Convert && at.operand(0).scalar() == Scalar.I32
                ? b.mul(b.index(at.operand(0)), width)
                : offset);
    long phase =
        alignment == 1
            ? 0
            : Hosts.pinned(
                cx,
                kind.owner(),
                "phase " + alignment,
                owner -> phase(CapturedMemory.segment(owner), alignment));
    cx.check(
        phase < 0
            ? Value.FALSE
            : phase == 0 && alignmentOf(position) >= alignment
                ? Value.TRUE
                : b.equal(b.and(b.add(position, phase), Value.i64(alignment - 1)), Value.i64(0)),
        List.of(offset),
        IllegalArgumentException::new,
        (details, _) ->
            "Offset " + details[0] + " of the segment is not aligned to " + alignment + " bytes");
    boolean swapped =
        Hosts.pinned(
                cx,
                layout,
                "order",
                each -> ((ValueLayout) each).order() == ByteOrder.nativeOrder() ? 0 : 1)
            != 0;
    return access(sample.carrier(), position, phase == 0 ? alignment : 1, swapped, sets);
  }

  /**
   * How far a segment starts past a multiple of an alignment, or -1 if its array has no such
   * places.
   */
  private static long phase(MemorySegment segment, long alignment) {
    long first = Math.min(-segment.address() & (alignment - 1), segment.byteSize());
    return segment.isNative() || segment.asSlice(first).maxByteAlignment() >= alignment
        ? segment.address() & (alignment - 1)
        : -1;
  }

  /** A power of two, up to eight, that an integer is sure to be a multiple of. */
  private static long alignmentOf(Value value) {
    if (value.isConstant()) {
      return Long.lowestOneBit(value.bits() | Long.BYTES);
    } else if (value.isA(Op.Binary.ADD) || value.isA(Op.Binary.SUB)) {
      return Math.min(alignmentOf(value.operand(0)), alignmentOf(value.operand(1)));
    } else if (value.isA(Op.Ternary.SELECT)) {
      return Math.min(alignmentOf(value.operand(1)), alignmentOf(value.operand(2)));
    } else if (value.isA(Op.Binary.MUL)) {
      return Math.min(alignmentOf(value.operand(0)) * alignmentOf(value.operand(1)), Long.BYTES);
    } else if (value.isA(Op.Binary.SHIFT_LEFT) && value.operand(1).isConstant()) {
      return Long.lowestOneBit(
          1L << (value.operand(1).bits() & (value.scalar().bits() - 1)) | Long.BYTES);
    }
    return value.op() instanceof Op.Convert && !value.operand(0).scalar().isFloat()
        ? alignmentOf(value.operand(0))
        : 1;
  }

  /** Reads a primitive at a checked offset, or writes the call's last argument there. */
  private Val access(Class<?> type, Value offset, long alignment, boolean swapped, boolean writes) {
    Val.Host owner = kind.owner();
    cx.check(
        b.nonZero(
            Hosts.derived(
                cx,
                owner,
                "thread",
                Scalar.I32,
                each ->
                    CapturedMemory.segment(each).isAccessibleBy(Thread.currentThread()) ? 1 : 0)),
        WrongThreadException::new,
        "The memory is confined to another thread");
    cx.check(
        b.nonZero(
            Hosts.derived(
                cx,
                owner,
                "alive",
                Scalar.I32,
                each -> CapturedMemory.segment(each).scope().isAlive() ? 1 : 0)),
        IllegalStateException::new,
        "The memory's arena is closed");
    if (writes && cx.lessons.forTape) {
      throw cx.refuse(
          "under a tape, a kernel cannot write to a buffer or a segment; wrap the memory as a field");
    }
    Scalar scalar = Scalar.storing(type);
    Scalar unit = unit(scalar, Math.max(alignment, alignmentOf(offset)));
    int block = cx.captures().memory().block(owner.slot(), unit, cx.lessons.forTape);
    Value base = b.argument(cx.captures().copyOf(block), Scalar.I64);
    String space = "memory of " + unit;
    cx.locateAs((at, _) -> "byte " + at[0] + " of a captured buffer or segment");
    int count = scalar.bytes() / unit.bytes();
    Value first = unitIndex(offset, unit.bytes());
    IntFunction<Value> place = u -> b.mul(b.index(b.add(first, u)), unit.bytes());
    if (writes) {
      cx.captures().noteWritten(block);
      Value value = call.arguments().getLast().value();
      Value bits = swapped ? reversed(b.bits(value), scalar) : value;
      int site = cx.site(Site.Purpose.THROW, (_, _) -> null);
      for (int u = 0; u < count; u++) {
        Value part = count == 1 ? bits : b.shiftRight(b.bits(bits), u * unit.bits());
        b.effect(
            new Op.Store(0, Op.Order.PLAIN, space, site),
            base,
            place.apply(u),
            as(unit, part.scalar().isFloat() ? part : b.cast(unit.asInteger(), part)));
      }
      return Val.Struct.NOTHING;
    }
    var load = new Op.Load(unit, 1, 0, Op.Order.PLAIN, space);
    Scalar wide = Scalar.computing(type).asInteger();
    Value bits = b.value(load, base, place.apply(0));
    for (int u = 1; u < count; u++) {
      Value part = b.convert(Op.Conversion.UNSIGNED, wide, b.value(load, base, place.apply(u)));
      bits =
          b.or(
              b.convert(Op.Conversion.UNSIGNED, wide, bits),
              b.binary(Op.Binary.SHIFT_LEFT, part, part.like((long) u * unit.bits())));
    }
    bits = swapped ? reversed(b.cast(wide, b.bits(bits)), scalar) : bits;
    return new Val.Num(
        Leaves.widen(
            b,
            as(scalar, bits.scalar().isFloat() ? bits : b.cast(scalar.asInteger(), bits)),
            type));
  }

  /** An offset over the size of a unit that divides it. A launch has checked that this fits. */
  private Value unitIndex(Value offset, int bytes) {
    if (offset.isA(Op.Binary.MUL)
        && offset.operand(1).isConstant()
        && offset.operand(1).bits() % bytes == 0) {
      return b.mul(unitIndex(offset.operand(0), 1), offset.operand(1).bits() / bytes);
    } else if (bytes == 1
        && offset.op() instanceof Op.Convert
        && offset.operand(0).scalar() == Scalar.I32) {
      return offset.operand(0);
    } else if (offset.op() instanceof Op.Convert(var how, _) && how == Op.Conversion.INDEX) {
      return b.shiftRight(offset.operand(0), Integer.numberOfTrailingZeros(bytes));
    }
    return b.cast(Scalar.I32, b.shiftRight(offset, Integer.numberOfTrailingZeros(bytes)));
  }

  /** The memory's unit, after lifting has started again if this access needs a smaller one. */
  private Scalar unit(Scalar scalar, long alignment) {
    Scalar wanted =
        alignment >= scalar.bytes()
            ? scalar
            : alignment == 1 ? Scalar.I8 : alignment == 2 ? Scalar.I16 : Scalar.I32;
    Scalar unit = cx.lessons.units.computeIfAbsent(kind.owner().sample(), _ -> wanted);
    if (unit.bytes() > wanted.bytes() || (unit.isFloat() && unit.bytes() < scalar.bytes())) {
      cx.lessons.units.put(
          kind.owner().sample(), (unit.bytes() > wanted.bytes() ? wanted : unit).asInteger());
      throw new Unwind(Unwind.Reason.RESTART);
    }
    return unit;
  }

  private Value as(Scalar scalar, Value value) {
    return value.scalar() == scalar ? value : b.convert(Op.Conversion.BITS, scalar, value);
  }

  /** Turns round the low bytes of an integer, as many as a scalar has. */
  private Value reversed(Value bits, Scalar scalar) {
    Class<?> box =
        scalar.bytes() == Long.BYTES
            ? Long.class
            : scalar.bytes() == Integer.BYTES ? Integer.class : Short.class;
    return scalar == Scalar.I8
        ? bits
        : Calls.helper(cx, box, "reverseBytes", new Val.Num(bits)).value();
  }
}
