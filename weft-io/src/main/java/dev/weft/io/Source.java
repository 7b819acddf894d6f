package dev.weft.io;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Bytes that can be read more than once: an open file, a member of an open archive, or memory. */
interface Source {
  /** Reads on from a position. It ends with the file that it came from. */
  interface Input extends ReadableByteChannel {
    /** Fills the segment, or throws {@link EOFException}. */
    void read(MemorySegment target) throws IOException;

    @Override
    default int read(ByteBuffer target) throws IOException {
      int count = target.remaining();
      read(MemorySegment.ofBuffer(target));
      target.position(target.limit());
      return count;
    }

    @Override
    default boolean isOpen() {
      return true;
    }

    @Override
    default void close() {}
  }

  long size() throws IOException;

  Input from(long position) throws IOException;

  /** Throws if the bytes are not those that were written, where there is a checksum to tell. */
  default void verify() throws IOException {}

  /** Throws unless there is a file with something in it, so that all readers say the same. */
  static Path requireFile(Path path) throws IOException {
    if (!Files.exists(path)) {
      throw new NoSuchFileException(path.toString(), null, "no such file");
    }
    if (!Files.isRegularFile(path)) {
      throw new FileFormatException("it is not a regular file");
    }
    if (Files.size(path) == 0) {
      throw new FileFormatException("it is empty");
    }
    return path;
  }

  static Source of(MemorySegment bytes) {
    return new Source() {
      @Override
      public long size() {
        return bytes.byteSize();
      }

      @Override
      public Input from(long start) {
        long[] position = {start};
        return target -> {
          target.copyFrom(bytes.asSlice(position[0], target.byteSize()));
          position[0] += target.byteSize();
        };
      }
    };
  }

  static Source of(FileChannel file) {
    return new Source() {
      @Override
      public long size() throws IOException {
        return file.size();
      }

      @Override
      public Input from(long start) {
        long[] position = {start};
        return target -> {
          ByteBuffer buffer = target.asByteBuffer();
          while (buffer.hasRemaining()) {
            if (file.read(buffer, position[0] + buffer.position()) < 0) {
              throw new EOFException();
            }
          }
          position[0] += target.byteSize();
        };
      }
    };
  }
}
