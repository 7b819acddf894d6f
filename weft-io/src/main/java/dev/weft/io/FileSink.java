package dev.weft.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * The file that a save writes. Where a device spans processes, each goes through the whole save and
 * only one has the file. It then keeps a failure for the end, so that it stays in step.
 */
final class FileSink implements WritableByteChannel {
  private final boolean defersFailure;
  private @Nullable FileChannel file;
  private @Nullable IOException failure;
  private long position;
  private long size;
  private boolean open = true;

  FileSink(boolean defersFailure) {
    this.defersFailure = defersFailure;
  }

  void open(Path path) throws IOException {
    file = FileChannel.open(path, StandardOpenOption.WRITE);
  }

  private interface Operation {
    void on(FileChannel file) throws IOException;
  }

  private void attempt(Operation operation) throws IOException {
    try {
      if (file != null && failure == null) {
        operation.on(file);
      }
    } catch (IOException e) {
      failure = e;
      if (!defersFailure) {
        throw e;
      }
    }
  }

  @Override
  public int write(ByteBuffer bytes) throws IOException {
    int count = bytes.remaining();
    attempt(
        to -> {
          while (bytes.hasRemaining()) {
            to.write(bytes, position + count - bytes.remaining());
          }
        });
    bytes.position(bytes.limit());
    position += count;
    size = Math.max(size, position);
    return count;
  }

  FileSink position(long moved) {
    position = moved;
    return this;
  }

  long size() {
    return size;
  }

  /** Waits until all has reached the disk. */
  void force() throws IOException {
    attempt(to -> to.force(true));
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() throws IOException {
    open = false;
    FileChannel own = file;
    try (own) {
      attempt(FileChannel::close);
    }
  }

  /** Closes it, and throws what it has kept. */
  void finish() throws IOException {
    close();
    if (failure != null) {
      throw failure;
    }
  }
}
