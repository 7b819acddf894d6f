package dev.weft.internal.runtime.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;

class TrialTest {
  /** Runs a trial in which each chunk also costs what its number says. */
  private static String winner(double inUse, double challenger, IntToDoubleFunction overhead) {
    Trial<String> trial = Trial.between("old", "new");
    for (int chunk = 0; !trial.isOver(); chunk++) {
      String next = trial.next();
      trial.record(next, (next.equals("old") ? inUse : challenger) + overhead.applyAsDouble(chunk));
    }
    return trial.winner();
  }

  @Test
  void aClearlyQuickerChallengerWins() {
    assertThat(winner(10, 8, chunk -> chunk % 3)).isEqualTo("new");
    assertThat(winner(10, 9.5, _ -> 0)).isEqualTo("old");
  }

  @Test
  void aSlowerOneDoesNotWinBecausePausesMissedIt() {
    assertThat(winner(1, 3, chunk -> chunk % 7 > 4 ? 500 : 20)).isEqualTo("old");
  }
}
