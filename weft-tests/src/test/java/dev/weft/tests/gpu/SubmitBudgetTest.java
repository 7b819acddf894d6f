package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.internal.runtime.shader.ShaderGpu;
import dev.weft.internal.runtime.shader.SubmitBudget;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SubmitBudgetTest {
  private static final long MILLISECOND = 1_000_000;
  private static final int MOST_COMMANDS = 128;

  /** A command, and how long a model of a device takes over it. */
  private record Timed(SubmitBudget.Work work, long nanos) {}

  private long now;
  private final SubmitBudget budget = new SubmitBudget(() -> now);

  private static Timed dispatch(String shader, long nanos) {
    return new Timed(new SubmitBudget.Dispatch(shader, 1, List.of()), nanos);
  }

  /** Runs commands in the submits that the budget allows, and gives the time of each of those. */
  private List<Long> submit(List<Timed> commands) {
    List<Long> times = new ArrayList<>();
    for (Deque<Timed> left = new ArrayDeque<>(commands); !left.isEmpty(); ) {
      SubmitBudget.Account account = budget.new Account();
      long taken = 0;
      for (int n = 0;
          n < MOST_COMMANDS && !left.isEmpty() && account.admits(left.getFirst().work());
          n++) {
        account.add(left.getFirst().work());
        taken += left.removeFirst().nanos();
      }
      account.start();
      now += taken;
      account.finish();
      times.add(taken);
    }
    return times;
  }

  @Test
  void longDispatchesGoAloneAndShortOnesTogether() {
    assertThat(submit(Collections.nCopies(200, dispatch("long", 100 * MILLISECOND)))).hasSize(200);
    assertThat(submit(Collections.nCopies(1 + 2 * MOST_COMMANDS, dispatch("short", 5_000))))
        .hasSize(3);
    assertThat(
            submit(
                Collections.nCopies(10, new Timed(new SubmitBudget.Copy(1L << 30), MILLISECOND))))
        .hasSize(10);
  }

  @Test
  void noMixOfSteadyKernelsPassesTheBudget() {
    var random = new SplittableRandom(1);
    List<Timed> kernels =
        IntStream.range(0, 12).mapToObj(k -> dispatch("k" + k, 5_000L << k)).toList();
    List<Long> times = submit(random.ints(5000, 0, kernels.size()).mapToObj(kernels::get).toList());
    assertThat(times).hasSizeLessThan(1000).allMatch(time -> time <= SubmitBudget.NANOS);
  }

  @Test
  void aKernelThatSlowsDownIsCaughtAfterOneSubmitAndOneThatSpeedsUpIsForgiven() {
    var _ = submit(Collections.nCopies(10, dispatch("kernel", MILLISECOND)));
    List<Long> slow = submit(Collections.nCopies(100, dispatch("kernel", 50 * MILLISECOND)));
    assertThat(slow.subList(1, slow.size())).containsOnly(50 * MILLISECOND);
    assertThat(submit(Collections.nCopies(100, dispatch("kernel", 5_000)))).hasSize(2);
  }

  @OnGpus
  void aLaunchWhoseLoopHasANewBoundGoesAlone(DeviceName name) {
    assumeFalse(name.isCuda(), "CUDA times each kernel by itself");
    try (Device device = name.open()) {
      SubmitBudget submitted = ((ShaderGpu) ((GpuDevice) device).gpu()).budget();
      Field<Integer> x = device.field(Integer.class, 4096);
      IntConsumer launch =
          turns ->
              x.forEach(
                  i -> {
                    int hash = i;
                    for (int turn = 0; turn < turns; turn++) {
                      hash = 31 * hash + turn;
                    }
                    x.set(i, hash);
                  });
      launch.accept(999);
      device.sync();
      long before = submitted.submits();
      IntStream.range(1000, 1050).forEach(launch);
      device.sync();
      assertThat(submitted.submits() - before).isGreaterThanOrEqualTo(50);
    }
  }
}
