package dev.weft.internal.runtime.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContentionTest {
  private final Contention contention = new Contention();

  @Test
  void oneThreadMustBeClearlyQuicker() {
    contention.ran(4, 1000, 100);
    assertThat(contention.favoursOneThread()).isFalse();
    contention.ran(1, 950, 100);
    assertThat(contention.favoursOneThread()).isFalse();
    contention.ran(1, 1000, 200);
    assertThat(contention.favoursOneThread()).isTrue();
    contention.ran(4, 400, 100);
    assertThat(contention.favoursOneThread()).isFalse();
  }

  @Test
  void trialsGrowRarerButNeverEnd() {
    List<Integer> tried = new ArrayList<>();
    for (int launch = 0; launch < 1000; launch++) {
      if (contention.isDue(100)) {
        tried.add(launch);
        contention.postpone();
      }
      contention.ran(2, 1000, 100);
    }
    assertThat(tried).containsExactly(0, 1, 5, 21, 85, 341, 597, 853);
  }
}
