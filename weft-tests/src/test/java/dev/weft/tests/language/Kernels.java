package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.KernelCompileException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Ways to run a piece of Java as a kernel and judge what happens. */
public final class Kernels {
  /** No multiple of any vector width. */
  static final int COUNT = 1003;

  /** A function of the loop index. */
  public interface Formula extends Serializable {
    long at(int i);
  }

  private Kernels() {}

  public static void sameAsJava(Device device, Formula formula) {
    try (Field<Long> out = device.field(Long.class, COUNT)) {
      out.forEach(i -> out.set(i, formula.at(i)));
      assertThat(out.toLongs())
          .isEqualTo(IntStream.range(0, COUNT).mapToLong(formula::at).toArray());
    }
  }

  /** Code that notes what it does in an array. */
  interface Scene extends Serializable {
    void play(int n, int[] log);
  }

  /** Requires the same log and the same exception as in Java, for each number below a count. */
  static void playsAsJava(Device device, int count, Scene scene) {
    for (int n = 0; n < count; n++) {
      int given = n;
      int[] expected = new int[8];
      int[] actual = new int[8];
      Throwable thrown = catchThrowable(() -> scene.play(given, expected));
      Throwable fault =
          catchThrowable(
              () -> {
                device.serial(() -> scene.play(given, actual));
                device.sync();
              });
      assertThat(family(fault)).as("the fault for %d", n).isEqualTo(family(thrown));
      assertThat(actual).as("the log for %d", n).isEqualTo(expected);
    }
  }

  private static String family(Throwable fault) {
    return fault == null
        ? "none"
        : fault.getClass().getName()
            + " because of "
            + family(fault.getCause())
            + Arrays.stream(fault.getSuppressed()).map(Kernels::family).toList();
  }

  /** Requires a refusal that names a line and gives a remedy, before anything has run. */
  static String refused(Device device, String words, Kernel.Body1 body) {
    Field<Integer> witness = device.field(Integer.class, 4);
    Throwable refusal =
        catchThrowable(
            () ->
                witness.forEach(
                    i -> {
                      witness.set(i, 1);
                      body.run(i);
                    }));
    assertThat(refusal).isInstanceOf(KernelCompileException.class).hasMessageContaining(words);
    assertThat(refusal.getMessage())
        .containsPattern("^\\w+\\.java:\\d+: .+; .+\n    in ")
        .doesNotContain("Weft failed");
    assertThat(witness.toInts()).containsOnly(0);
    return refusal.getMessage();
  }

  /** Requires a loop of eight iterations to throw exactly this class. */
  static Throwable faults(Device device, Class<? extends Throwable> type, Kernel.Body1 body) {
    Throwable fault =
        catchThrowable(
            () -> {
              device.forEach(8, body);
              device.sync();
            });
    assertThat(fault).isExactlyInstanceOf(type);
    return fault;
  }

  /** The place of the line after the caller's, as messages give it. */
  static String nextLine() {
    StackTraceElement caller = new Throwable().getStackTrace()[1];
    return caller.getFileName() + ":" + (caller.getLineNumber() + 1);
  }

  /** What an action writes to {@code System.out}, and then to {@code System.err}. */
  public static List<String> printed(Runnable action) {
    PrintStream out = System.out;
    PrintStream err = System.err;
    var outBytes = new ByteArrayOutputStream();
    var errBytes = new ByteArrayOutputStream();
    System.setOut(new PrintStream(outBytes, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(errBytes, true, StandardCharsets.UTF_8));
    try {
      action.run();
    } finally {
      System.setOut(out);
      System.setErr(err);
    }
    return List.of(
        outBytes.toString(StandardCharsets.UTF_8), errBytes.toString(StandardCharsets.UTF_8));
  }
}
