package dev.weft.tests.io;

import static dev.weft.Axes.IJK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.condition.OS.WINDOWS;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.Checkpoint;
import dev.weft.io.Draft;
import dev.weft.io.Npy;
import dev.weft.io.Ply;
import dev.weft.io.Vtk;
import dev.weft.math.Vec3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/** What every format does with the file that it replaces. */
class SavingTest {
  @TempDir Path folder;
  @AutoClose final Device device = Device.open("jvm");

  static final class StallingSave {
    public static void main(String[] arguments) throws IOException {
      try (Draft draft = Draft.of(Path.of(arguments[0]))) {
        Files.writeString(draft.path(), "half");
        IO.println(draft.path());
        var _ = IO.readln();
      }
    }
  }

  @Test
  void aKilledSaveLeavesTheEarlierFileWholeAndTheNextDeletesItsDraft() throws Exception {
    Path path = Files.writeString(folder.resolve("state.npy"), "earlier");
    Path other = folder.resolve("other.npy");
    Field<Float> field = device.field(Float.class, 3);
    try (Draft own = Draft.of(other)) {
      Npy.save(other, field);
      Process process = Programs.java(StallingSave.class, path);
      try {
        Path theirs = Path.of(process.inputReader().readLine());
        Npy.save(other, field);
        assertThat(theirs).as("a live draft of another process").hasContent("half");
        assertThat(own.path()).as("a live draft that both processes have seen").exists();
      } finally {
        process.destroyForcibly().waitFor();
      }
    }
    assertThat(path).hasContent("earlier");
    Files.createFile(folder.resolve(".weft-" + UUID.randomUUID() + ".tmp"));
    Files.createFile(folder.resolve(".weft-notes.tmp"));
    Npy.save(other, field);
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("state.npy", "other.npy", ".weft-notes.tmp");
  }

  @Test
  void aFailedSaveLeavesTheEarlierFileAndNothingElse() throws IOException {
    Path path = Files.writeString(folder.resolve("file"), "earlier");
    Field<Vec3> closed = device.field(Vec3.class, 4);
    Ply points = Ply.of(closed);
    Vtk grid = Vtk.of("v", closed);
    closed.close();
    List<ThrowingCallable> saves =
        List.of(
            () -> Npy.save(path, closed),
            () -> Checkpoint.save(path, Map.of("v", closed)),
            () -> points.save(path),
            () -> grid.save(path));
    for (ThrowingCallable save : saves) {
      assertThatThrownBy(save)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("closed");
      assertThat(path).hasContent("earlier");
      assertThat(folder.toFile().list()).containsExactly("file");
    }
  }

  @Test
  void anImpossibleTargetIsNamedAtOnce() {
    Field<Float> small = device.field(Float.class);
    Field<Float> vast = device.root().hash(IJK, 1 << 20).place(Float.class);
    assertThatThrownBy(() -> Npy.save(folder.resolve("no/a.npy"), small))
        .hasMessageEndingWith("a.npy: its folder does not exist");
    assertThatThrownBy(() -> Npy.save(folder, small)).hasMessageEndingWith("not a regular file");
    assertThatThrownBy(() -> Npy.save(folder.resolve("vast.npy"), vast))
        .hasMessageContaining("at least 4,611,686,018,427,387,904 bytes, but the disk has");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  @DisabledOnOs(WINDOWS)
  void aSaveKeepsLinksAndPermissions() throws IOException {
    Path real = Files.writeString(folder.resolve("real.npy"), "earlier");
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
    Path link = Files.createSymbolicLink(folder.resolve("link.npy"), real);
    Npy.save(link, device.field(Float.class, 3));
    assertThat(link).isSymbolicLink();
    assertThat(Npy.load(device, real, Float.class).shape()).containsExactly(3);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
        .isEqualTo("rw-r-----");
  }
}
