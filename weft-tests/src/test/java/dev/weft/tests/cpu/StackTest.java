package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.DMat4;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A kernel's frame must not depend on how much stack its caller has. */
class StackTest {
  /** So many matrices, all of which are needed on each turn of a loop. */
  private record Chain(DMat4 head, Chain tail) {
    static Chain of(int length, Field<Double> seeds, int i) {
      DMat4 head = DMat4.IDENTITY.mul(seeds.get(i + length));
      return new Chain(head, length == 1 ? null : of(length - 1, seeds, i));
    }

    Chain shifted(DMat4 before) {
      return new Chain(head.add(before.transpose()), tail == null ? null : tail.shifted(head));
    }

    DMat4 sum() {
      return tail == null ? head : head.add(tail.sum());
    }
  }

  private static void launch(Field<Double> seeds, Field<DMat4> out) {
    out.forEach(
        i -> {
          Chain chain = Chain.of(28, seeds, i);
          for (int turn = 0; turn < (i & 3); turn++) {
            chain = chain.shifted(chain.head());
          }
          out.set(i, chain.sum());
        });
  }

  private static Object results(String name) {
    try (Device device = Device.open(name)) {
      Field<Double> seeds = device.field(Double.class, 128);
      Field<DMat4> out = device.field(DMat4.class, 64);
      launch(seeds, out);
      seeds.fill(1.0);
      CompletableFuture.runAsync(
              () -> launch(seeds, out), task -> Thread.ofPlatform().stackSize(160_000).start(task))
          .join();
      return out.toList();
    }
  }

  @Test
  void aKernelWithManyLiveVectorsRunsFromASmallStack() {
    assertThat(results("cpu:threads=1,lanes=16")).isEqualTo(results("jvm"));
  }
}
