package dev.weft.internal.storage.layout;

/**
 * Where one stored scalar of a field lies in its cell. Slots have identity: two accesses to one
 * tree can touch the same memory only through the same slot.
 */
public final class Slot {
  private final Scalar scalar;
  private final long offset;
  private final int packedBits;

  private final long planeOffset;
  private final int planeBytes;

  Slot(Scalar scalar, long offset, int packedBits) {
    this(scalar, offset, packedBits, 0, 0);
  }

  Slot(Scalar scalar, long offset, int packedBits, long planeOffset, int planeBytes) {
    this.planeOffset = planeOffset;
    this.planeBytes = planeBytes;
    this.scalar = scalar;
    this.offset = offset;
    this.packedBits = packedBits;
  }

  /** The same place in a twin of its tree. */
  Slot twin() {
    return new Slot(scalar, offset, packedBits, planeOffset, planeBytes);
  }

  /** The type that it is read as. A packed slot is read as its bits, zero-extended. */
  public Scalar scalar() {
    return scalar;
  }

  /** From the start of the cell: in bits if it is packed, and otherwise in bytes. */
  public long offset() {
    return offset;
  }

  /** In a planar node, the offset of the first slot in this one's plane; otherwise zero. */
  public long planeOffset() {
    return planeOffset;
  }

  /** In a planar node, the bytes that each cell has in this slot's plane. */
  public int planeBytes() {
    return planeBytes;
  }

  public boolean isPacked() {
    return packedBits != 0;
  }

  public int packedBits() {
    return packedBits;
  }

  @Override
  public String toString() {
    return isPacked()
        ? packedBits + "b@" + offset
        : scalar + "@" + offset + (planeBytes == 0 ? "" : "/" + planeBytes);
  }
}
