package dev.weft.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Random walks of trees against {@code jvm}. The properties {@code weft.fuzz.seed} and {@code
 * weft.fuzz.count} change the run.
 */
class WalkFuzzTest {
  @Test
  void lanesThatWalkTogetherAgreeWithJvm() throws Exception {
    long first = Long.getLong("weft.fuzz.seed", 0);
    Map<String, String> sources = new TreeMap<>();
    for (long seed = first; seed < first + Integer.getInteger("weft.fuzz.count", 24); seed++) {
      sources.put(WalkPrograms.className(seed), WalkPrograms.source(seed));
    }
    try (var javac = new Javac();
        Device jvm = Device.open("jvm");
        Device cpu = Device.open("cpu:cache=off,variants=walks,lanes=8")) {
      ClassLoader classes = javac.compile(sources);
      for (String name : sources.keySet()) {
        Method run = classes.loadClass(name).getMethod("run", Device.class);
        assertThat(run.invoke(null, cpu))
            .withFailMessage(sources.get(name).replace("%", "%%"))
            .isEqualTo(run.invoke(null, jvm));
      }
    }
  }
}
