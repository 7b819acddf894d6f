import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class HeatTest {
  @Test
  void theKernelRunsInAnInstrumentedClass() throws Exception {
    var printed = new ByteArrayOutputStream();
    PrintStream out = System.out;
    System.setOut(new PrintStream(printed, true));
    try {
      // The class of a compact source file cannot be named in code.
      Class<?> heat = Class.forName("Heat");
      heat.getDeclaredMethod("main").invoke(heat.getDeclaredConstructor().newInstance());
    } finally {
      System.setOut(out);
    }
    assertEquals("100.0", printed.toString().strip());
  }
}
