package dev.weft.internal.layout;

/**
 * Where one stored scalar of a field lies in its cell. Slots have identity: two accesses to one
 * tree can touch the same memory only through the same slot.
 */
public final class Slot {
  private final Scalar scalar;
  private final long offset;
  private final int packedBits;

  Slot(Scalar scalar, long offset, int packedBits) {
    this.scalar = scalar;
    this.offset = offset;
    this.packedBits = packedBits;
  }

  /** The type that it is read as. A packed slot is read as its bits, zero-extended. */
  public Scalar scalar() {
    return scalar;
  }

  /** From the start of the cell: in bits if it is packed, and otherwise in bytes. */
  public long offset() {
    return offset;
  }

  public boolean isPacked() {
    return packedBits != 0;
  }

  public int packedBits() {
    return packedBits;
  }

  @Override
  public String toString() {
    return isPacked() ? packedBits + "b@" + offset : scalar + "@" + offset;
  }
}
