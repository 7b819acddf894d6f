package dev.weft.io;

import static dev.weft.io.FileFormatException.count;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The start of a .npy file, in any of the versions 1 to 3.
 *
 * @param start the position of the first element
 */
record NpyHeader(Row row, boolean structured, boolean fortran, List<Long> shape, long start) {
  private static final byte[] MAGIC = "\u0093NUMPY".getBytes(ISO_8859_1);
  private static final int MAX_LENGTH = 1 << 20;
  private static final int ALIGNMENT = 64;

  /** Reads a header, and checks that as many bytes follow as it says. */
  static NpyHeader read(Source source) throws IOException {
    Source.Input input = source.from(0);
    byte[] magic = take(input, (int) Math.min(MAGIC.length, source.size()));
    if (!Arrays.equals(magic, 0, magic.length, MAGIC, 0, magic.length)) {
      throw new FileFormatException(notAnArray(magic));
    }
    byte[] version = take(input, 2);
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
      throw new FileFormatException(
          "it is in version %s.%s of NumPy's format, and Weft reads 1.0 to 3.0"
              .formatted(version[0] & 255, version[1] & 255));
    }
    int width = version[0] == 1 ? 2 : 4;
    long length = little(Arrays.copyOf(take(input, width), 8)).getLong();
    if (length > MAX_LENGTH) {
      throw new FileFormatException("its header of " + count(length) + " bytes is too large");
    }
    String text = new String(take(input, (int) length), version[0] == 3 ? UTF_8 : ISO_8859_1);
    Map<?, ?> entries = Literals.parse(text, "the header");
    var header =
        new NpyHeader(
            Dtype.parse(entries.get("descr")),
            entries.get("descr") instanceof List,
            Literals.as(Boolean.class, entries.get("fortran_order"), "the header's fortran_order"),
            shape(entries.get("shape")),
            MAGIC.length + 2L + width + length);
    header.requireLength(source.size() - header.start);
    return header;
  }

  private static String notAnArray(byte[] magic) {
    if (magic.length > 1 && magic[0] == 'P' && magic[1] == 'K') {
      return "it is a .npz archive, so name one of its arrays; Npy.names lists them";
    }
    return magic[0] == (byte) 0x80
        ? "it is a Python pickle, which Weft never reads; write it with numpy.save"
        : "it is not a .npy file";
  }

  private void requireLength(long present) throws FileFormatException {
    long needed = product(List.of(product(shape), (long) row.bytes()));
    if (needed != present) {
      throw new FileFormatException(
          "it is %s: shape %s takes %s bytes, but %s follow the header"
              .formatted(
                  needed > present ? "truncated" : "too long",
                  new Literals.Tuple(shape),
                  needed == Long.MAX_VALUE ? "more than 2^63" : count(needed),
                  count(present)));
    }
  }

  static List<Long> shape(@Nullable Object literal) throws FileFormatException {
    List<Long> shape = Literals.listOf(Long.class, literal, "a shape in the header");
    if (shape.size() > 64 || shape.stream().anyMatch(size -> size < 0)) {
      throw new FileFormatException("a shape cannot be " + FileFormatException.quote(shape));
    }
    return shape;
  }

  static List<Long> longs(int... sizes) {
    return Arrays.stream(sizes).asLongStream().boxed().toList();
  }

  /** The product of some sizes, or the largest long if it would be more. */
  static long product(List<Long> sizes) {
    return sizes.stream()
        .reduce(1L, (a, b) -> b != 0 && a > Long.MAX_VALUE / b ? Long.MAX_VALUE : a * b);
  }

  /** The header of a row-major array of elements, in the oldest version that can express it. */
  static byte[] write(FileElement element, List<Long> shape) {
    List<Long> whole = new ArrayList<>(shape);
    whole.addAll(element.axes());
    String text =
        "{'descr': %s, 'fortran_order': False, 'shape': %s, }"
            .formatted(
                Literals.write(element.descr()).replace('"', '\''), new Literals.Tuple(whole));
    byte[] encoded = text.getBytes(UTF_8);
    int version = encoded.length > text.length() ? 3 : encoded.length > 65_535 - ALIGNMENT ? 2 : 1;
    int prefix = MAGIC.length + 2 + (version == 1 ? 2 : 4);
    byte[] header = new byte[Math.ceilDiv(prefix + encoded.length + 1, ALIGNMENT) * ALIGNMENT];
    Arrays.fill(header, (byte) ' ');
    little(header)
        .put(MAGIC)
        .putShort((short) version)
        .putInt(header.length - prefix)
        .put(prefix, encoded)
        .put(header.length - 1, (byte) '\n');
    return header;
  }

  private static ByteBuffer little(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static byte[] take(Source.Input input, int length) throws IOException {
    byte[] bytes = new byte[length];
    input.read(MemorySegment.ofArray(bytes));
    return bytes;
  }
}
