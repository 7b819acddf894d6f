package dev.weft.internal.back.llvm;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Makes the unique symbols of an ELF library weak. The dynamic linker binds a unique symbol across
 * the whole process, so those of Weft's LLVM would leak into the other LLVM that Mesa loads, and
 * crash it.
 */
final class UniqueSymbols {
  // Offsets in the headers and symbols of a 64-bit file, and the values that matter here.
  private static final int SECTIONS = 0x28;
  private static final int SECTION_BYTES = 0x3A;
  private static final int SECTION_COUNT = 0x3C;
  private static final int TYPE = 4;
  private static final int START = 0x18;
  private static final int SIZE = 0x20;
  private static final int DYNAMIC_SYMBOLS = 11;
  private static final int SYMBOL_BYTES = 24;
  private static final int INFO = 4;
  private static final int UNIQUE = 10;
  private static final int WEAK = 2;

  private UniqueSymbols() {}

  static void weaken(Path library) throws IOException {
    try (FileChannel file =
            FileChannel.open(library, StandardOpenOption.READ, StandardOpenOption.WRITE);
        Arena arena = Arena.ofConfined()) {
      MemorySegment elf = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size(), arena);
      for (int number = 0; number < elf.get(ValueLayout.JAVA_CHAR, SECTION_COUNT); number++) {
        long section =
            elf.get(ValueLayout.JAVA_LONG, SECTIONS)
                + (long) number * elf.get(ValueLayout.JAVA_CHAR, SECTION_BYTES);
        if (elf.get(ValueLayout.JAVA_INT, section + TYPE) == DYNAMIC_SYMBOLS) {
          weaken(
              elf.asSlice(
                  elf.get(ValueLayout.JAVA_LONG, section + START),
                  elf.get(ValueLayout.JAVA_LONG, section + SIZE)));
        }
      }
    }
  }

  private static void weaken(MemorySegment symbols) {
    for (long at = INFO; at < symbols.byteSize(); at += SYMBOL_BYTES) {
      int info = Byte.toUnsignedInt(symbols.get(ValueLayout.JAVA_BYTE, at));
      if (info >> 4 == UNIQUE) {
        symbols.set(ValueLayout.JAVA_BYTE, at, (byte) (WEAK << 4 | (info & 15)));
      }
    }
  }
}
