package dev.weft.internal.runtime.model;

import dev.weft.Quant;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Element;
import dev.weft.internal.storage.layout.FloatCodec;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Cursor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Moves a field's values between Java objects, leaves and the slots of a cell. */
final class Values {
  private final Element element;
  private final Schema schema;
  private final List<Slot> slots;
  private final List<Class<?>> leafTypes;
  private final @Nullable FloatCodec codec;
  private final boolean signed;
  private final int perSlot;
  private final long[] masks;

  Values(Element element) {
    this.element = element;
    schema = element.type().schema();
    slots = element.slots();
    leafTypes = schema.leaves();
    Quant.Format format = element.type().packing();
    codec = element.type().codec();
    masks = element.type().backgroundLeaves();
    signed = format instanceof Quant.Integral integral && integral.signed();
    perSlot = element.type().leavesPerSlot();
  }

  Element element() {
    return element;
  }

  long[] flatten(@Nullable Object value) {
    long[] leaves = new long[leafTypes.size()];
    try {
      schema.flatten(value, leaves, 0);
    } catch (NullPointerException e) {
      throw new NullPointerException(Faults.here(String.valueOf(e.getMessage())));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(Faults.here(String.valueOf(e.getMessage())), e);
    }
    return leaves;
  }

  Object build(long[] leaves) {
    return Objects.requireNonNull(schema.build(leaves, 0));
  }

  Object get(Cursor cell) {
    return build(read(cell));
  }

  long[] read(Cursor cell) {
    return read(cell, new long[leafTypes.size()]);
  }

  /** Fills {@code leaves}, and returns it. */
  long[] read(Cursor cell, long[] leaves) {
    for (int s = 0; s < slots.size(); s++) {
      long bits = cell.read(slots.get(s));
      for (int v = 0; v < perSlot; v++) {
        leaves[s * perSlot + v] =
            codec != null
                ? Float.floatToRawIntBits(codec.decode(bits, v))
                : extend(bits, slots.get(s)) ^ masks[s];
      }
    }
    return leaves;
  }

  private long extend(long bits, Slot slot) {
    int unused = 64 - slot.packedBits();
    return signed ? bits << unused >> unused : slot.isPacked() ? (int) bits : bits;
  }

  void write(Cursor cell, long[] leaves) {
    for (int s = 0; s < slots.size(); s++) {
      Slot slot = slots.get(s);
      cell.write(
          slot,
          codec instanceof FloatCodec.Share share
              ? share.replace(cell.read(slot), floats(leaves, s))
              : encode(leaves, s));
    }
  }

  /** Whether storing these leaves would store nothing but zero bits. */
  boolean isZero(long[] leaves) {
    for (int s = 0; s < slots.size(); s++) {
      if (encode(leaves, s) != 0) {
        return false;
      }
    }
    return true;
  }

  private long encode(long[] leaves, int s) {
    if (codec != null) {
      return codec.encode(floats(leaves, s));
    }
    Slot slot = slots.get(s);
    return slot.isPacked()
        ? leaves[s] & (-1L >>> -slot.packedBits())
        : slot.scalar().normalise(leaves[s]) ^ masks[s];
  }

  private float[] floats(long[] leaves, int s) {
    float[] floats = new float[perSlot];
    for (int v = 0; v < perSlot; v++) {
      floats[v] = Float.intBitsToFloat((int) leaves[s * perSlot + v]);
    }
    return floats;
  }

  /** Folds leaves into a cell, and returns those that it had. */
  long[] combine(Cursor cell, long[] leaves, Combiner how) {
    long[] old = read(cell, new long[leaves.length]);
    for (int s = 0; s < slots.size(); s++) {
      Slot slot = slots.get(s);
      long bits;
      if (codec == null) {
        boolean wraps = slot.isPacked() || leafTypes.get(s) != char.class;
        long operand = slot.isPacked() ? extend(encode(leaves, s), slot) : leaves[s];
        bits =
            combine(Schema.storage(leafTypes.get(s)), wraps ? old[s] : (char) old[s], operand, how)
                ^ masks[s];
      } else if (how == Combiner.ADD) {
        bits = codec.add(cell.read(slot), floats(leaves, s));
      } else {
        bits = codec.extreme(cell.read(slot), floats(leaves, s), how == Combiner.MIN);
      }
      cell.write(slot, bits);
    }
    return old;
  }

  private static long combine(Scalar scalar, long a, long b, Combiner how) {
    // A sum of two floats that is rounded to double and then to float is correctly rounded.
    return switch (scalar) {
      case F32 ->
          Float.floatToRawIntBits(
              (float) how.apply(Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b)));
      case F64 ->
          Double.doubleToRawLongBits(
              how.apply(Double.longBitsToDouble(a), Double.longBitsToDouble(b)));
      case BOOL, I8, I16, I32, I64 -> how.apply(a, b);
    };
  }

  boolean compareAndSet(Cursor cell, long[] expected, long[] leaves) {
    boolean equal = cell.read(slots.getFirst()) == encode(expected, 0);
    if (equal) {
      write(cell, leaves);
    }
    return equal;
  }
}
