package dev.weft.tests.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.FileFormatException;
import dev.weft.io.Npy;
import dev.weft.math.Vec3;
import dev.weft.tests.io.Samples.Particle;
import dev.weft.tests.io.Samples.Phase;
import dev.weft.tests.io.Samples.Tag;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NpyBadInputTest {
  @TempDir Path folder;

  /** Small, so that any large allocation would fail with another message. */
  @AutoClose final Device device = Device.open("jvm:memory=8m");

  private void assertRefused(String name, Class<?> type, String cause) {
    Path path = folder.resolve(name);
    assertThatThrownBy(() -> Npy.load(device, path, type))
        .isInstanceOf(FileFormatException.class)
        .hasMessageStartingWith(path + ": ")
        .hasMessageContaining(cause);
    assertThat(device.stats().bytesInUse()).isZero();
  }

  @Test
  void filesFromNumpyThatDoNotFitNameTheCause() throws Exception {
    Programs.python(
        folder,
        """
        import pickle
        np.save("objects.npy", np.array([{}, []], object))
        np.save("nested.npy", np.zeros(2, [("a", "f4"), ("b", "O")]))
        pickle.dump(np.zeros(3), open("pickle.npy", "wb"))
        np.save("complex.npy", np.zeros(2, complex))
        np.save("text.npy", np.array(["a"]))
        np.save("dates.npy", np.zeros(1, "M8[s]"))
        np.save("doubles.npy", np.zeros((5, 2)))
        np.save("ints.npy", np.array([1, 2**40]))
        np.save("unsigned.npy", np.array([2**63], "u8"))
        np.save("bools.npy", np.array([0, 2], "u1").view("?"))
        np.save("deep.npy", np.zeros([1] * 9, "f4"))
        np.save("wide.npy", np.zeros((0, 2**31), "f4"))
        tag = [("alive", "?"), ("weight", "f8"), ("letter", "u2")]
        np.save("fewer.npy", np.zeros(1, tag[:2]))
        np.save("more.npy", np.zeros(1, [*tag, ("age", "i4")]))
        np.savez("archive.npz", a=np.zeros(1))
        """);
    assertRefused("objects.npy", Float.class, "it holds pickled Python objects");
    assertRefused("nested.npy", Tag.class, "'b' holds pickled Python objects");
    assertRefused("pickle.npy", Float.class, "it is a Python pickle");
    assertRefused("complex.npy", Double.class, "complex numbers");
    assertRefused("text.npy", Integer.class, "strings");
    assertRefused("dates.npy", Long.class, "dates or times");
    assertRefused("doubles.npy", Float.class, "holds float64, which could lose bits as float32");
    assertRefused("doubles.npy", Long.class, "holds float64, which could lose bits as int64");
    assertRefused("doubles.npy", Vec3.class, "(5, 2), but an array of Vec3 must end in (3,)");
    assertRefused("doubles.npy", Tag.class, "plain float64, but Tag needs a structured array");
    assertRefused("ints.npy", Double.class, "holds int64, which could lose bits as float64");
    assertRefused("ints.npy", Integer.class, "holds 1099511627776, which is outside int32");
    assertRefused("ints.npy", Phase.class, "outside the enum's ordinals (0 to 2)");
    assertRefused("unsigned.npy", Long.class, "holds 9223372036854775808");
    assertRefused("bools.npy", Boolean.class, "holds 2, which is outside bool (0 to 1)");
    assertRefused("deep.npy", Float.class, "at most 8 axes");
    assertRefused("wide.npy", Float.class, "(0, 2147483648) is too large for a field");
    assertRefused("fewer.npy", Tag.class, "lacks the member 'letter' of Tag");
    assertRefused("fewer.npy", Float.class, "it holds records of '[alive, weight]', not Float");
    assertRefused("more.npy", Tag.class, "its member 'age' is not in Tag");
    assertRefused("archive.npz", Double.class, "it is a .npz archive, so name one of its arrays");
    assertThatThrownBy(() -> Npy.load(device, folder.resolve("archive.npz"), "b", Double.class))
        .hasMessageEndingWith("array 'b': there is no such array among 'a'");
    assertThatThrownBy(() -> Npy.names(folder.resolve("ints.npy")))
        .hasMessageEndingWith("it is not a .npz archive");
  }

  private void assertHeaderRefused(String descr, String shape, String cause) throws IOException {
    String text = "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}";
    String length = "" + (char) (text.length() & 255) + (char) (text.length() >> 8);
    assertBytesRefused("\u0093NUMPY\1\0" + length + text + "1234", cause);
  }

  private void assertBytesRefused(String bytes, String cause) throws IOException {
    Files.writeString(folder.resolve("bad.npy"), bytes, ISO_8859_1);
    assertRefused("bad.npy", Float.class, cause);
  }

  @Test
  void aHeaderCannotCauseALargeAllocation() throws IOException {
    assertHeaderRefused(
        "'<f4'",
        "(1000000000,)",
        "truncated: shape (1000000000,) takes 4,000,000,000 bytes, but 4 follow the header");
    assertHeaderRefused("'<f4'", "(4294967296, 4294967296)", "more than 2^63 bytes");
    assertHeaderRefused("'<f4'", "(99999999999999999999,)", "a number that is too large");
    assertHeaderRefused("'<f4'", "(-1,)", "a shape cannot be '[-1]'");
    assertHeaderRefused("'<f4'", "(0,)", "too long");
    assertHeaderRefused("'<f4'", "(1 1)", "the header is malformed at '1)}'");
    assertHeaderRefused("[('a', '<f4', (1000000000000,))]", "(1,)", "element type is too large");
    assertHeaderRefused("[('a', [], (1000000000000,))]", "(1,)", "element type is too large");
    assertHeaderRefused("[".repeat(30_000), "(1,)", "nested too deeply");
    assertBytesRefused("\u0093NUMPY\2\0\377\377\377\377", "header of 4,294,967,295 bytes");
    assertBytesRefused("\u0093NUMPY\4\0..", "version 4.0");
    assertBytesRefused("x,y\n1,2\n", "it is not a .npy file");
    assertBytesRefused("", "it is empty");
    assertRefused("", Float.class, "it is not a regular file");
    assertThatThrownBy(() -> Npy.load(device, folder.resolve("absent.npy"), Float.class))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void anArrayLargerThanTheDeviceIsRefusedByIt() throws IOException {
    Path path = folder.resolve("large.npy");
    try (Device roomy = Device.open("cpu")) {
      Npy.save(path, roomy.field(Float.class, 3 << 20));
    }
    assertThatThrownBy(() -> Npy.load(device, path, Float.class))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("memory");
  }

  @Test
  void aBadValueAtTheVeryEndLeavesTheFieldUnchanged() throws IOException {
    Path path = folder.resolve("late.npy");
    int count = 600_000;
    try (Device quick = Device.open("cpu")) {
      Field<Integer> saved = quick.field(Integer.class, count);
      saved.fill(1);
      saved.set(count - 1, 3);
      Npy.save(path, saved);
      Field<Phase> target = quick.field(Phase.class, count);
      assertThatThrownBy(() -> Npy.load(path, target)).hasMessageContaining("holds 3");
      assertThat(target.max(i -> target.get(i).ordinal())).isZero();
      assertThatThrownBy(() -> Npy.load(path, quick.field(Integer.class, 2, 3)))
          .hasMessageEndingWith("its shape is (600000,), but the field needs (2, 3)");
    }
  }

  @Test
  void everyTruncationAndAnyDamageIsRefusedCleanlyOrHarmless() throws IOException {
    Path path = folder.resolve("particles.npy");
    List<Particle> before = List.of(Particle.number(1), Particle.number(2));
    Field<Particle> field = device.field(Particle.class, 2);
    Npy.save(path, field);
    byte[] whole = Files.readAllBytes(path);
    field.copyFrom(before);
    for (int length = 1; length < whole.length; length++) {
      Files.write(path, Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> Npy.load(path, field))
          .isInstanceOf(FileFormatException.class)
          .hasMessageContaining("truncated");
    }
    var random = new Random(8);
    int refused = 0;
    for (int trial = 0; trial < 1000; trial++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(whole.length)] = (byte) "([{',:)]}0139<|V\\\377".charAt(trial % 18);
      Files.write(path, damaged);
      try {
        Npy.load(path, field);
        field.copyFrom(before);
      } catch (FileFormatException e) {
        refused++;
        assertThat(field.toList()).isEqualTo(before);
      }
    }
    assertThat(refused).isGreaterThan(500);
  }
}
