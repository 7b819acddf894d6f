package dev.weft.internal.front.capture;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The elements of captured arrays that a launch changes, as bytes that another process can apply to
 * its own arrays.
 */
public final class ArrayChanges implements AutoCloseable {
  private final ArrayCopies copies;

  /** Notes what the arrays that a launch may write hold before it. */
  public ArrayChanges(List<ArrayCopies.Argument> arrays, int words, CopyBuffer buffer) {
    copies = new ArrayCopies(buffer, null);
    try {
      copies.copyIn(
          arrays.stream().filter(ArrayCopies.Argument::written).toList(),
          new long[words],
          (_, _) -> 0);
    } catch (RuntimeException | Error e) {
      copies.close();
      throw e;
    }
  }

  /** What has changed since. */
  public byte[] find() {
    var out = new ByteArrayOutputStream();
    for (int number = 0; number < copies.changing.size(); number++) {
      ArrayCopy copy = copies.changing.get(number);
      int which = number;
      copy.reload();
      copy.forEachChange(
          (first, count) -> {
            out.writeBytes(
                ByteBuffer.allocate(12).putInt(which).putInt(first).putInt(count).array());
            out.writeBytes(copy.elements(first, count).toArray(JAVA_BYTE));
          });
    }
    return out.toByteArray();
  }

  /** Makes the changes that any process has found. */
  public void apply(byte[] changes) {
    for (var in = ByteBuffer.wrap(changes); in.hasRemaining(); ) {
      ArrayCopy copy = copies.changing.get(in.getInt());
      int first = in.getInt();
      int count = in.getInt();
      MemorySegment elements = copy.elements(first, count);
      MemorySegment.copy(changes, in.position(), elements, JAVA_BYTE, 0, (int) elements.byteSize());
      in.position(in.position() + (int) elements.byteSize());
      copy.copyBack(first, count);
    }
  }

  @Override
  public void close() {
    copies.close();
  }
}
