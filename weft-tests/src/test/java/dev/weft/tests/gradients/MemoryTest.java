package dev.weft.tests.gradients;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static dev.weft.tests.gradients.ControlFlowTest.ran;
import static dev.weft.tests.gradients.Differences.backward;
import static dev.weft.tests.gradients.Differences.both;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** Overwriting, aliases, sparse nodes, lists, atomics and the host's own writes. */
class MemoryTest {
  @OnCompiledDevices
  void anIterationReadsWhatItWrote(Device device) {
    both(
        device,
        (run, x, _) -> {
          Field<Double> alias = x.withOrigin(1);
          run.device()
              .forEach(
                  4,
                  row -> {
                    for (int i = 5 * row + 1; i < 5 * row + x.size(0) / 4; i++) {
                      x.set(i, x.get(i) * alias.get(i));
                      x.add(5 * row, 0.1 * x.get(i));
                    }
                  });
          run.score(x);
        });
  }

  @OnCompiledDevices
  void redBlackSweepsPassTheirAuditAndOwnCellsNeedNone(Device device) {
    backward(
        device,
        (run, x, _) -> {
          x.forEach(i -> x.set(i, x.get(i) * x.get(i)));
          run.score(x);
        });
    assertThat(ran(device, "audit")).isFalse();
    both(
        device,
        (run, x, _) -> {
          run.steps(
              4,
              t ->
                  x.forEach(
                      i -> {
                        if ((i + t) % 2 == 0) {
                          x.set(i, x.get(i) + 0.3 * x.getOr(i - 1, 0.0) * x.getOr(i + 1, 1.0));
                        }
                      }));
          run.score(x);
        });
    assertThat(ran(device, "audit")).isTrue();
  }

  @OnCompiledDevices
  void sparseGridsAreRefilledAndThinned(Device device) {
    for (boolean hashed : List.of(false, true)) {
      Differences.Program program =
          (run, x, loss) -> {
            Node root = run.device().root();
            Node top = hashed ? root.hash(I, 1000) : root.pointer(I, 16);
            Node cells = top.bitmasked(I, 4);
            Field<Double> grid = cells.place(Double.class);
            run.steps(
                5,
                t -> {
                  if (t % 2 == 0) {
                    top.deactivateAll();
                  }
                  x.forEach(
                      p -> {
                        double at = x.get(p) * 16;
                        grid.add((int) at, 1 - (at - (int) at));
                        grid.add((int) at + 1, at - (int) at);
                      });
                  grid.forEach(
                      c -> {
                        double v = grid.get(c);
                        for (int turn = 0; turn < c % 3; turn++) {
                          v *= 0.5 + 0.1 * v;
                        }
                        grid.set(c, v);
                        if (c % 5 == t) {
                          cells.deactivate(c);
                        }
                      });
                  x.forEach(p -> x.add(p, 0.01 * grid.get((int) (x.get(p) * 16))));
                });
            run.device().serial(() -> loss.add(grid.sum(c -> grid.get(c) * grid.get(c))));
            run.score(x);
          };
      if (hashed) {
        backward(device, program);
      } else {
        both(device, program);
      }
    }
  }

  @OnCompiledDevices
  void aBlockReadsItsCellsAndListAndThenDropsThem(Device device) {
    backward(
        device,
        (run, x, loss) -> {
          Node blocks = run.device().root().bitmasked(I, 5);
          Field<Double> cells = blocks.dense(I, 4).place(Double.class);
          Field<Double> lists = blocks.dynamic(J, 9).place(Double.class);
          run.steps(
              3,
              t -> {
                x.forEach(i -> cells.add(i, x.get(i)));
                blocks.forEach(
                    b -> {
                      lists.append(b, cells.get(4 * b + t) * cells.get(4 * b + 3));
                      loss.add(lists.get(b, 0) * lists.length(b));
                      if (b == t) {
                        blocks.deactivate(b);
                      }
                    });
              });
          run.score(cells);
        });
  }

  @OnCompiledDevices
  void queriesEmptyLoopsAndOtherDevicesTakePart(Device device) {
    backward(
        device,
        (run, x, loss) -> {
          Field<Double> y = run.device().root().bitmasked(I, 20).place(Double.class);
          Kernel.Body1 grow =
              i -> {
                double v = y.get(i) + x.get(i);
                while (v < 9) {
                  v *= 1 + x.get(i);
                }
                y.set(i, v);
              };
          y.forEach(grow);
          y.copyFrom(x);
          try (Device other = Device.open("jvm")) {
            Field<Double> theirs = other.root().bitmasked(I, 20).place(Double.class);
            theirs.set(3, 2.0);
            y.copyFrom(theirs);
          }
          y.forEach(grow);
          int chosen =
              run.device()
                  .serial(
                      () -> {
                        loss.add(y.get(3) * x.get(4));
                        return x.get(0) > 0.3 ? 5 : 6;
                      });
          x.set(chosen, 0.0);
          run.score(x);
        });
  }

  @OnCompiledDevices
  void listsAreFilledInAnyOrderAndKeptAcrossSteps(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      both(
          device,
          (run, x, loss) -> {
            Field<Double> bins =
                run.device().root().dense(I, 3).dynamic(J, 4096).place(Double.class);
            run.steps(
                5,
                t -> {
                  bins.clearList(t % 3);
                  run.device()
                      .forEach(
                          100,
                          n -> {
                            for (int copy = 0; copy < n % 9; copy++) {
                              bins.append((n + copy) % 3, x.get(n % 20) * (copy + 1));
                            }
                          });
                  bins.forEach((bin, k) -> bins.set(bin, k, bins.get(bin, k) * x.get(bin)));
                  x.forEach(
                      i -> {
                        for (int k = 0; k < bins.length(i % 3); k++) {
                          loss.add(1e-3 * bins.get(i % 3, k) * bins.get(i % 3, k) * x.get(i));
                        }
                      });
                });
          });
    }
  }

  @OnCompiledDevices
  void slotsFromAnAtomicCounterAreRemembered(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      both(
          device,
          (run, x, loss) -> {
            Field<Double> from = run.device().root().bitmasked(I, 64).place(Double.class);
            Field<Double> packed = run.scratch();
            Field<Integer> count = run.device().field(Integer.class);
            x.forEach(i -> from.set(3 * i, x.get(i)));
            from.forEach(
                i -> {
                  if (from.get(i) > 0.6) {
                    packed.set(count.at().getAndAdd(1), from.get(i) * i);
                  }
                });
            run.device().forEach(count.get(), k -> loss.at().add(packed.get(k) * packed.get(k)));
          });
    }
  }

  @OnCompiledDevices
  void theWinnerOfAnAtomicMinOrMaxGetsTheGradientOnce(Device device) {
    both(
        device,
        (run, x, _) -> {
          Field<Double> least = run.scratch(), most = run.scratch();
          least.copyFrom(x);
          run.device()
              .forEach(
                  40,
                  n -> {
                    least.at(n % 20 % 7).min(x.get(n % 20) * 1.5);
                    least.at(19).min(0.01);
                    most.at(n % 4).max(x.get(n % 20) * x.get(0));
                  });
          run.score(least);
          run.score(most);
        });
  }

  @OnCompiledDevices
  void theHostsWritesCutWhatTheyReplace(Device device) {
    both(
        device,
        (run, x, _) -> {
          Field<Double> y = run.scratch();
          run.steps(
              5,
              t -> {
                x.forEach(i -> y.set(i, y.get(i) * 0.5 + x.get(i)));
                y.set(t, 0.25);
                x.add(t + 1, 0.125);
                x.at(t + 2).min(0.7);
                if (t == 2) {
                  run.score(y);
                  y.copyFrom(Differences.INPUT);
                }
                x.forEach(i -> x.set(i, x.get(i) + 0.1 * y.get(i) * y.get(i)));
              });
          run.score(x);
        });
  }

  @OnCompiledDevices
  void fieldsComeAndGoInsideSteps(Device device) {
    both(
        device,
        (run, x, _) -> {
          run.steps(
              3,
              _ ->
                  run.steps(
                      4,
                      _ -> {
                        try (Field<Double> next = run.scratch()) {
                          x.forEach(i -> next.add((i + 1) % 20, 1 / (1 + x.get(i))));
                          x.forEach(i -> x.set(i, x.get(i) * next.get(i) + 0.4));
                        }
                      }));
          try (Field<Double> last = run.scratch()) {
            last.copyFrom(x);
            run.score(last);
          }
        });
  }

  @OnCompiledDevices
  void sortingMovesDerivativesWithTheValues(Device device) {
    backward(
        device,
        (run, x, _) -> {
          Algorithms.sort(x);
          run.score(x);
        });
  }

  @OnCompiledDevices
  void packedAndWrappedFieldsAreSavedLikeAnyOther(Device device) {
    try (Arena arena = Arena.ofShared()) {
      backward(
          device,
          (run, x, _) -> {
            MemorySegment memory = arena.allocate(ValueLayout.JAVA_DOUBLE, 20);
            Field<Double> outside = run.device().wrap(memory, Double.class, 20);
            Field<Integer> small = run.device().root().dense(I, 20).place(Quant.unsigned(3));
            run.steps(
                5,
                t -> {
                  run.device().sync();
                  memory.setAtIndex(ValueLayout.JAVA_DOUBLE, t, 0.1 * t);
                  x.forEach(
                      i -> {
                        x.set(i, x.get(i) * (0.7 + 0.1 * small.get(i) + outside.get(i)));
                        small.set(i, small.get(i) + i);
                      });
                });
            run.score(x);
          });
    }
  }
}
