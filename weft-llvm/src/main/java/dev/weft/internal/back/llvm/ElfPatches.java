package dev.weft.internal.back.llvm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The changes that LLVM's library for Linux needs, made once as it is unpacked. */
final class ElfPatches {
  // Offsets in the headers of a 64-bit file, and the types of section that matter here.
  private static final int SECTIONS = 0x28;
  private static final int SECTION_BYTES = 0x3A;
  private static final int SECTION_COUNT = 0x3C;
  private static final int TYPE = 4;
  private static final int START = 0x18;
  private static final int SIZE = 0x20;
  private static final int STRINGS = 0x28;
  private static final int DYNAMIC_SYMBOLS = 11;
  private static final int NEEDED_VERSIONS = 0x6FFFFFFE;

  // A symbol, and two of its bindings.
  private static final int SYMBOL_BYTES = 24;
  private static final int INFO = 4;
  private static final int UNIQUE = 10;
  private static final int WEAK = 2;

  // Each needed file has a list of versions. Both kinds of entry end with the distance to the next.
  private static final int FIRST_VERSION = 8;
  private static final int HASH = 0;
  private static final int NAME = 8;
  private static final int NEXT = 12;

  private ElfPatches() {}

  static void apply(Path library) throws IOException {
    try (FileChannel file =
            FileChannel.open(library, StandardOpenOption.READ, StandardOpenOption.WRITE);
        Arena arena = Arena.ofConfined()) {
      MemorySegment elf = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size(), arena);
      for (int number = 0; number < elf.get(JAVA_CHAR, SECTION_COUNT); number++) {
        MemorySegment header = header(elf, number);
        if (header.get(JAVA_INT, TYPE) == DYNAMIC_SYMBOLS) {
          weakenUniqueSymbols(contents(elf, header));
        } else if (header.get(JAVA_INT, TYPE) == NEEDED_VERSIONS) {
          acceptGcc11(
              contents(elf, header), contents(elf, header(elf, header.get(JAVA_INT, STRINGS))));
        }
      }
    }
  }

  private static MemorySegment header(MemorySegment elf, long number) {
    return elf.asSlice(elf.get(JAVA_LONG, SECTIONS) + number * elf.get(JAVA_CHAR, SECTION_BYTES));
  }

  private static MemorySegment contents(MemorySegment elf, MemorySegment header) {
    return elf.asSlice(header.get(JAVA_LONG, START), header.get(JAVA_LONG, SIZE));
  }

  /**
   * The dynamic linker binds a unique symbol across the whole process, so those of Weft's LLVM
   * would leak into the other LLVM that Mesa loads, and crash it.
   */
  private static void weakenUniqueSymbols(MemorySegment symbols) {
    for (long at = INFO; at < symbols.byteSize(); at += SYMBOL_BYTES) {
      int info = Byte.toUnsignedInt(symbols.get(JAVA_BYTE, at));
      if (info >> 4 == UNIQUE) {
        symbols.set(JAVA_BYTE, at, (byte) (WEAK << 4 | (info & 15)));
      }
    }
  }

  /**
   * RHEL 9 and its kin have GCC 11's libstdc++. The library needs one symbol of GCC 12's, {@code
   * condition_variable::wait}, whose older version differs only in that a thread cannot be
   * cancelled inside it. Every libstdc++ has that one, so it is asked for instead.
   */
  private static void acceptGcc11(MemorySegment needs, MemorySegment strings) {
    Map<String, MemorySegment> versions = new HashMap<>();
    for (MemorySegment file : list(needs)) {
      for (MemorySegment version : list(file.asSlice(file.get(JAVA_INT, FIRST_VERSION)))) {
        versions.put(strings.getString(version.get(JAVA_INT, NAME)), version);
      }
    }
    MemorySegment newer = versions.get("GLIBCXX_3.4.30");
    MemorySegment older = versions.get("GLIBCXX_3.4.11");
    if (newer != null && older != null) {
      newer.set(JAVA_INT, HASH, older.get(JAVA_INT, HASH));
      newer.set(JAVA_INT, NAME, older.get(JAVA_INT, NAME));
    }
  }

  private static List<MemorySegment> list(MemorySegment first) {
    List<MemorySegment> entries = new ArrayList<>(List.of(first));
    while (entries.getLast().get(JAVA_INT, NEXT) != 0) {
      entries.add(entries.getLast().asSlice(entries.getLast().get(JAVA_INT, NEXT)));
    }
    return entries;
  }
}
