package dev.weft.internal.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An unpacked library is made again exactly when it is damaged. */
class CheckedFileTest {
  private final byte[] whole = new byte[300_000];
  private int writes;
  @TempDir Path folder;

  CheckedFileTest() {
    new Random(1).nextBytes(whole);
  }

  private Path ensure() throws IOException {
    Path file = folder.resolve("library");
    CheckedFile.ensure(
        file,
        part -> {
          writes++;
          Files.write(part, whole);
        });
    assertThat(Files.readAllBytes(file)).isEqualTo(whole);
    return file;
  }

  private byte[] zeroed(int from, int to) {
    byte[] damaged = whole.clone();
    Arrays.fill(damaged, from, to, (byte) 0);
    return damaged;
  }

  @Test
  void aWholeFileIsKeptEvenIfItHasBeenCopied() throws IOException {
    Path file = ensure();
    ensure();
    Files.move(Files.copy(file, folder.resolve("copy")), file, StandardCopyOption.REPLACE_EXISTING);
    ensure();
    assertThat(writes).isOne();
  }

  @Test
  void damageIsFoundThoughTheSizeAndTheDateAreRight() throws Exception {
    Path file = ensure();
    for (byte[] damaged :
        new byte[][] {zeroed(200_000, 300_000), zeroed(4096, 8192), Arrays.copyOf(whole, 9), {}}) {
      FileTime date = Files.getLastModifiedTime(file);
      // File times go in ticks of some milliseconds.
      Thread.sleep(20);
      Files.setLastModifiedTime(Files.write(file, damaged), date);
      ensure();
    }
    assertThat(writes).isEqualTo(5);
  }

  @Test
  void aFileWithoutAGoodSealIsNotTrusted() throws IOException {
    Files.write(folder.resolve("library"), zeroed(200_000, 300_000));
    ensure();
    Files.write(folder.resolve("library.seal"), new byte[50]);
    ensure();
    assertThat(writes).isEqualTo(2);
  }

  @Test
  void onlyOldDraftsAreDeleted() throws IOException {
    Path old = Files.createFile(folder.resolve("library.1.1.part"));
    Path fresh = Files.createFile(folder.resolve("library.2.2.part"));
    Files.setLastModifiedTime(old, FileTime.fromMillis(0));
    ensure();
    assertThat(old).doesNotExist();
    assertThat(fresh).exists();
  }
}
