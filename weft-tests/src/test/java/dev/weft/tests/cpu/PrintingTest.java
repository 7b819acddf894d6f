package dev.weft.tests.cpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Printing runs the user's own code in the middle of a launch. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PrintingTest {
  private static final class Label {
    private final Supplier<Object> text;

    Label(Supplier<Object> text) {
      this.text = text;
    }

    @Override
    public String toString() {
      return String.valueOf(text.get());
    }
  }

  /** The lines that an action prints, while its thread holds the stream's lock. */
  private static List<String> printed(Runnable action) {
    var bytes = new ByteArrayOutputStream();
    var stream = new PrintStream(bytes, true, UTF_8);
    PrintStream original = System.out;
    System.setOut(stream);
    try {
      synchronized (stream) {
        action.run();
      }
    } finally {
      System.setOut(original);
    }
    return bytes.toString(UTF_8).lines().toList();
  }

  @Test
  void helpersPrintWhatNeedsTheLaunchingThreadsLocks() {
    try (Device device = Device.open("cpu:threads=4")) {
      Field<Integer> value = device.field(Integer.class);
      value.set(7);
      var label = new Label(() -> value.get());
      List<String> lines =
          printed(() -> device.forEach(50_000, i -> System.out.println(label + " " + i)));
      assertThat(lines.stream().distinct().filter(line -> line.startsWith("7 ")).count())
          .isEqualTo(lines.size())
          .isEqualTo(50_000);
    }
  }

  @Test
  void aLaunchFromAPrintedObjectIsRefused() {
    try (Device device = Device.open("cpu")) {
      Field<Integer> x = device.field(Integer.class, 100);
      var label = new Label(() -> x.sum(i -> x.get(i)));
      assertThatThrownBy(() -> printed(() -> x.forEach(i -> System.out.println("sum " + label))))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("cannot launch another");
      assertThat(label).hasToString("0.0");
    }
  }
}
