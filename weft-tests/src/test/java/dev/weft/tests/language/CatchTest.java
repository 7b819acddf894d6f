package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.playsAsJava;
import static dev.weft.tests.language.Kernels.refused;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.tests.OnCompiledDevices;

class CatchTest {
  static final class Rejected extends Exception {
    private static final long serialVersionUID = 1L;

    Rejected(int n) {
      super("number " + n);
    }
  }

  static int vet(int n) throws Rejected {
    if (n % 3 == 2) {
      throw new Rejected(n);
    }
    return 60 / (n % 4);
  }

  @OnCompiledDevices
  void theFirstHandlerThatFitsTakesAFault(Device device) {
    int[] table = {3, 1, 4, 1, 5};
    sameAsJava(
        device,
        i -> {
          long hash = 0;
          for (int n = i % 9; n < 9; n++) {
            try {
              hash += vet(n + i) * (long) table[n];
            } catch (Rejected | NullPointerException e) {
              hash += e instanceof Rejected ? 1000 : 2000;
              continue;
            } catch (ArithmeticException e) {
              hash -= 7;
            } catch (RuntimeException e) {
              break;
            } finally {
              hash *= 3;
            }
            hash++;
          }
          return hash;
        });
  }

  @OnCompiledDevices
  void whatNoHandlerTakesOrIsThrownAgainEndsTheIteration(Device device) {
    playsAsJava(
        device,
        6,
        (n, log) -> {
          try {
            log[0] = 1;
            log[1] = vet(n);
            log[n + 5] = 2;
          } catch (Rejected e) {
            log[2] = 1;
            throw new IllegalStateException(e);
          } catch (IndexOutOfBoundsException e) {
            log[3] = 1;
            throw e;
          }
        });
  }

  @OnCompiledDevices
  void aCaughtExceptionCanGoIntoAMessageButNotBeExamined(Device device) {
    Throwable fault =
        faults(
            device,
            IllegalArgumentException.class,
            i -> {
              try {
                vet(i == 5 ? i : 1);
              } catch (Rejected e) {
                throw new IllegalArgumentException("at " + i + ": " + e.getMessage(), e);
              }
            });
    assertThat(fault).hasMessage("at 5: number 5").hasCauseExactlyInstanceOf(Rejected.class);
    refused(
        device,
        "cannot call getCause on an exception",
        i -> {
          try {
            vet(i);
          } catch (Rejected e) {
            IO.println(e.getCause());
          }
        });
  }
}
