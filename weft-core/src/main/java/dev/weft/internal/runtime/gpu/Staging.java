package dev.weft.internal.runtime.gpu;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.front.capture.CopyBuffer;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.Preparations;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.layout.Struct;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.Storage;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * The host memory that a launch uses, gathered for one copy to the device: its captured arrays, and
 * what its trees wrap. Memory that overlaps on the host overlaps there too.
 */
final class Staging {
  /** Some of the host's memory, and where it lies in the image. */
  private record Piece(MemorySegment memory, long offset, boolean written) {}

  private final DeviceParts context;
  private final List<Piece> pieces = new ArrayList<>();
  private final CopyBuffer buffer = new CopyBuffer();
  private final ArrayCopies arrays = new ArrayCopies(buffer, null);
  private long bytes;
  private long image;

  private Staging(DeviceParts context) {
    this.context = context;
  }

  /** Gathers a launch's memory, and puts its addresses on the device among the arguments. */
  static Staging of(
      DeviceParts context,
      Invocation invocation,
      List<TreeRef> wrapped,
      Preparations preparations) {
    Workspace room = context.staging();
    while (true) {
      var staging = new Staging(context);
      try {
        long address = room.bytes() == 0 ? 0 : room.buffer().address();
        staging.placeArrays(invocation, address);
        staging.placeTrees(invocation, wrapped, preparations, address);
        if (staging.size() <= room.bytes()) {
          staging.gather();
          return staging;
        }
        // Launches that are queued have the old buffer's addresses.
        context.queue().settleOwn();
        room.resize(staging.size() + staging.size() / 4);
      } catch (RuntimeException e) {
        staging.free();
        throw e;
      }
      staging.free();
    }
  }

  /** A few bytes past the end can be read. */
  long size() {
    return Struct.align(bytes, 8) + 16;
  }

  private void placeArrays(Invocation invocation, long address) {
    Map<Long, Integer> placed = new HashMap<>();
    arrays.copyIn(
        invocation.arrays(),
        invocation.words(),
        (copy, written) -> {
          int number =
              placed.computeIfAbsent(
                  copy.address(),
                  _ -> {
                    pieces.add(new Piece(copy, bytes, false));
                    // An array is known by its address, so even an empty one needs its own.
                    bytes += Struct.align(Math.max(copy.byteSize(), 1), 8);
                    return pieces.size() - 1;
                  });
          Piece piece = pieces.get(number);
          pieces.set(number, new Piece(copy, piece.offset(), piece.written() || written));
          return address + piece.offset();
        });
  }

  private void placeTrees(
      Invocation invocation, List<TreeRef> wrapped, Preparations preparations, long address) {
    Function<TreeRef, Storage> storage = tree -> invocation.trees().get(tree.id());
    long end = Long.MIN_VALUE;
    long shift = 0;
    for (TreeRef tree :
        wrapped.stream()
            .sorted(Comparator.comparingLong(tree -> storage.apply(tree).base()))
            .toList()) {
      MemorySegment memory = storage.apply(tree).view(0, storage.apply(tree).topBytes(), false);
      if (memory.address() >= end) {
        shift = Struct.align(bytes, 8) - (memory.address() & -8);
      }
      end = Math.max(end, memory.address() + memory.byteSize());
      bytes = end + shift;
      pieces.add(new Piece(memory, memory.address() + shift, preparations.writes(tree)));
      invocation.words()[tree.firstArgument() + TreeRef.BASE] = address + memory.address() + shift;
    }
  }

  private void gather() {
    image = Libc.calloc(1, size());
    if (image == 0) {
      throw new IllegalStateException(
          String.format(
              Locale.ROOT,
              "Out of host memory for a copy of %,d bytes that a launch uses",
              size()));
    }
    pieces.forEach(
        piece ->
            MemorySegment.copy(
                piece.memory(), 0, Raw.ALL, image + piece.offset(), piece.memory().byteSize()));
  }

  long copiedBytes() {
    return bytes;
  }

  boolean isWritten() {
    return pieces.stream().anyMatch(Piece::written);
  }

  /**
   * Copies the image to the device, where a later launch may have replaced it, and gives it to a
   * kernel.
   */
  void bind(Call call) {
    context.gpu().write(context.staging().buffer(), 0, Raw.ALL.asSlice(image, size()));
    call.bind(Given.STAGING.number(), context.staging().buffer(), 0);
  }

  /** Brings back what the launch may have written. */
  void copyOut() {
    context.gpu().read(context.staging().buffer(), 0, Raw.ALL.asSlice(image, size()));
    pieces.stream()
        .filter(Piece::written)
        .forEach(
            piece ->
                piece
                    .memory()
                    .copyFrom(Raw.ALL.asSlice(image + piece.offset(), piece.memory().byteSize())));
    arrays.copyOut();
  }

  void free() {
    buffer.close();
    arrays.close();
    Libc.free(image);
  }
}
