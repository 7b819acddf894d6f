package dev.weft.tests.mpi;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static dev.weft.Axes.K;
import static dev.weft.tests.mpi.Sharing.sameAsJvm;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.KernelCompileException;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.Tape;
import dev.weft.io.Checkpoint;
import dev.weft.math.Maths;
import dev.weft.math.Vec3;
import dev.weft.tests.fuzz.BatchFuzzTest;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Launches that several processes share give what one would. */
@InJob
class ResultCases {
  private static final String EAGER = "split=eager";

  private static int scrambled(int number, int size) {
    return Math.floorMod((number * 0x9E3779B1) >> 7, size);
  }

  @Test
  void stencilsCrossEveryKindOfTree() {
    List<Function<Node, Field<Integer>>> layouts =
        List.of(
            root -> root.dense(IJ, 24, 9).place(Quant.signed(11)),
            root -> root.pointer(IJ, 3).bitmasked(IJ, 8, 3).place(Integer.class),
            root -> root.hash(J, 3).pointer(IJ, 6, 1).dense(IJ, 4, 3).place(Integer.class));
    for (Function<Node, Field<Integer>> layout : layouts) {
      sameAsJvm(
          EAGER,
          device -> {
            Field<Integer> a = layout.apply(device.root());
            Field<Integer> b = layout.apply(device.root());
            IntStream.range(0, 20).forEach(n -> a.set(scrambled(n, 24), scrambled(-n, 9), n));
            spread(a, b);
            spread(b, a);
            return List.of(a.toList(), a.activeIndices(), b.activeCount());
          });
    }
  }

  private static void spread(Field<Integer> from, Field<Integer> to) {
    from.forEach(
        (i, j) -> to.set(i, j, from.get((i + 23) % 24, j) + from.getClamped(i + 1, j + 1)));
  }

  @Test
  void changesReachTheirHomes() {
    sameAsJvm(
        EAGER,
        device -> {
          int n = 500;
          Field<Long> moved = device.field(Long.class, n);
          Field<Integer> least = device.field(Integer.class, 7);
          Node cells = device.root().pointer(I, 25).bitmasked(I, 40);
          Field<Integer> hits = cells.place(Integer.class);
          Field<Integer> peaks = device.root().bitmasked(I, 1000).place(Integer.class);
          Field<Integer> lists = device.root().dense(I, 11).dynamic(J, 100).place(Integer.class);
          device.forEach(
              n,
              i -> {
                moved.set(i * 7 % n, (long) i << 33);
                least.at(i % 7).min(-scrambled(i, n));
                hits.add(scrambled(i, 1000), i % 2);
                peaks.at(scrambled(i, 1000)).max(0);
                lists.append(scrambled(i, 11), i);
              });
          device.forEach(100, i -> cells.deactivate(scrambled(i, 1000)));
          List<Integer> appended = lists.activeValues().stream().sorted().toList();
          return List.of(
              moved.toList(),
              least.toList(),
              hits.activeIndices(),
              hits.toList(),
              peaks.activeCount(),
              appended,
              lists.activeIndices());
        });
  }

  @Test
  void anExtremeFollowsItsIterationsOtherChanges() {
    sameAsJvm(
        EAGER,
        device -> {
          int n = 60;
          Field<Integer> mirror = device.field(Integer.class, n);
          Field<Integer> reset = device.field(Integer.class, n);
          Field<Integer> clamped = device.field(Integer.class, n);
          Field<Integer> renewed = device.root().bitmasked(I, n).place(Integer.class);
          mirror.forEach(
              i -> {
                mirror.set(i, n - 1 - i);
                reset.set(i, 900);
                clamped.set(i, 10);
                renewed.set(i, 900);
              });
          mirror.forEach(
              i -> {
                int k = mirror.get(i);
                reset.set(k, 0);
                reset.at(k).max(500 + i);
                clamped.add(k, 100);
                clamped.set(k, Math.min(clamped.get(k), 50));
                renewed.parent().deactivate(k);
                renewed.at(k).max(3);
              });
          return List.of(reset.toList(), clamped.toList(), renewed.activeValues());
        });
  }

  @Test
  void aSerialLaunchFetchesOnlyWhatItsDataLeadsTo() {
    try (Device device = Device.open("mpi:gather=100k")) {
      Field<Integer> next = device.field(Integer.class, 1024, 256);
      next.forEach((i, j) -> next.set(i, j, (i + 700 + j) % 1024));
      assertThat(device.serial(() -> next.get(next.get(1000, 5), 7))).isEqualTo(364);
      assertThatThrownBy(() -> device.serial(() -> next.max((i, j) -> next.get(i, j))))
          .hasMessageContaining("Use forEach or a reduction");
    }
  }

  @Test
  void readsFollowSeveralIndirections() {
    sameAsJvm(
        EAGER,
        device -> {
          int n = 9000;
          Field<Integer> next = device.field(Integer.class, n);
          Field<Integer> out = device.field(Integer.class, n);
          next.copyFrom(IntStream.range(0, n).map(i -> (i + 40 + scrambled(i, 9)) % n).toArray());
          out.forEach(i -> out.set(i, next.get(next.get(next.get(i)))));
          return List.of(out.toList());
        });
  }

  @Test
  void exactAddsAndRandomNumbersHaveOneProcesssBits() {
    sameAsJvm(
        "exact=on,threads=3,adds=atomic",
        device -> {
          Field<Float> dense = device.field(Float.class, 300, 300);
          Field<Double> sparse = device.root().pointer(I, 8).dense(I, 4).place(Double.class);
          device.forEach(
              20_000,
              i -> {
                float term = Maths.randomFloat() * (i % 1000) - 200;
                dense.add(scrambled(i, 300), i % 2, term);
                sparse.add(scrambled(i, 20), term / 3.0);
              });
          return List.of(dense.toList(), sparse.toList(), sparse.activeCount());
        });
  }

  @Test
  void aNegativeZeroKeepsItsSignOnlyIfAllItsTermsAreNegativeZeros() {
    float[] firsts = {0f, -0f, -0f, 0f, 1, -2, 1};
    float[] seconds = {0f, -0f, 0f, -0f, -1, 2, 2};
    for (String options : List.of("", ",adds=atomic", ",threads=2,adds=copies", ",exact=on")) {
      sameAsJvm(
          EAGER + options,
          device -> {
            int n = 90;
            Field<Float> small = device.field(Float.class, n);
            Field<Double> tiled = device.field(Double.class, n, 800);
            Field<Vec3> sparse = device.root().pointer(I, 15).dense(I, 6).place(Vec3.class);
            small.fill(-0f);
            tiled.fill(-0.0);
            device.forEach(n, i -> sparse.set(i, new Vec3(-0f, -0f, -0f)));
            // Each of 70 cells has a term from either half of the loop, and the others have none.
            device.forEach(
                140,
                i -> {
                  int cell = i % 70 * 37 % n;
                  float term = i < 70 ? firsts[i % 7] : seconds[i % 7];
                  small.add(cell, term);
                  tiled.add(cell, 3, (double) term);
                  sparse.add(cell, new Vec3(term, -0f, -term));
                });
            return List.of(
                small.toList(), tiled.slice(1, 3).toList(), tiled.get(0, 4), sparse.toList());
          });
    }
  }

  @Test
  void aTreeThatWasClearedMayHoldANegativeZeroAgain() {
    sameAsJvm(
        EAGER,
        device -> {
          Node blocks = device.root().pointer(I, 15);
          Field<Float> x = blocks.dense(I, 6).place(Float.class);
          List<Object> seen = new ArrayList<>();
          for (int way = 0; way < 3; way++) {
            blocks.deactivateAll();
            if (way == 1) {
              x.set(37, -0f);
            } else if (way == 2) {
              device.forEach(90, i -> x.set(i, -0f));
            }
            device.forEach(140, i -> x.add(i % 70 * 37 % 90, i < 70 ? 1f : -1f));
            seen.add(x.toList());
          }
          return seen;
        });
  }

  @Test
  void anExactSumDoesNotDependOnTheSplit() {
    try (Device device = Device.open("mpi:exact=on")) {
      assertThat(device.range(3000).sum(i -> i == 0 ? 0x1p60 : i == 2999 ? -0x1p60 : 0.25))
          .isEqualTo(2998 * 0.25);
    }
  }

  @Test
  void arraysAndWrappedMemoryAreWholeOnEveryProcess() {
    sameAsJvm(
        EAGER,
        device -> {
          try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(JAVA_INT, 50);
            Field<Integer> wrapped = device.wrap(memory, Integer.class, 50);
            short[] array = new short[50];
            wrapped.forEach(
                i -> {
                  wrapped.set(i, i * i);
                  array[49 - i] = (short) i;
                });
            return List.of(memory.toArray(JAVA_INT), array);
          }
        });
  }

  @Test
  void thereMayBeMoreProcessesThanRows() {
    sameAsJvm(
        EAGER,
        device -> {
          List<Object> results = new ArrayList<>();
          for (int rows = 0; rows < 3; rows++) {
            Field<Integer> x = device.field(Integer.class, rows, 2);
            x.forEach((i, j) -> x.set(i, j, 10 * i + j));
            results.add(List.of(x.toList(), x.sum((i, j) -> x.getClamped(i + 1, j))));
          }
          return results;
        });
  }

  @Test
  void everyProcessThrowsAFault() {
    try (Device device = Device.open("mpi:" + EAGER)) {
      Field<Integer> x = device.field(Integer.class, 90).named("x");
      assertThatThrownBy(() -> x.forEach(i -> x.set(i + 1, 1)))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("(90)")
          .hasMessageContaining("ResultCases.java");
      Field<Integer> lists =
          device.root().dense(I, 3).dynamic(K, 40).place(Integer.class).named("lists");
      assertThatThrownBy(() -> x.forEach(i -> lists.append(0, i)))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("lists")
          .hasMessageContaining("ResultCases.java");
      assertThat(lists.length(0)).isEqualTo(40);
    }
  }

  @Test
  void aSharedCounterRunsOnOneProcessOrIsRefused() {
    for (String gather : List.of("1m", "1k")) {
      try (Device device = Device.open("mpi:gather=" + gather)) {
        Field<Integer> out = device.field(Integer.class, 900);
        Field<Integer> next = device.field(Integer.class);
        Runnable launch = () -> out.forEach(i -> out.set(next.at().getAndAdd(1), i));
        if (gather.equals("1k")) {
          assertThatThrownBy(launch::run)
              .isInstanceOf(KernelCompileException.class)
              .hasMessageMatching(
                  "(?s)ResultCases.java:\\d+: .* uses the old value of a cell .* raise the option gather.*");
          assertThat(next.get()).isZero();
        } else {
          launch.run();
          assertThat(out.toInts()).containsExactlyInAnyOrder(IntStream.range(0, 900).toArray());
          assertThat(device.profile().toString()).contains("(on one process)");
        }
      }
    }
  }

  @Test
  void gradientsCrossProcesses() {
    try (Device device = Device.open("mpi:" + EAGER)) {
      Field<Float> x = device.field(Float.class, 30);
      Field<Float> loss = device.field(Float.class);
      x.copyFrom(IntStream.range(0, 30).mapToObj(i -> (float) i).toList());
      try (Tape tape = device.tape()) {
        tape.watch(x);
        device.forEach(29, i -> loss.add(x.get(i) * x.get(i + 1)));
        tape.backward(loss);
        assertThat(tape.gradient(x).toList())
            .isEqualTo(
                IntStream.range(0, 30)
                    .mapToObj(i -> i == 0 ? 1f : i == 29 ? 28f : 2f * i)
                    .toList());
      }
    }
  }

  @Test
  void aCheckpointIsTheFileThatOneProcessWrites() throws IOException {
    try (Device device = Device.open("mpi:" + EAGER);
        Device jvm = Device.open("jvm")) {
      Path own = Files.createTempFile("weft", ".npz");
      Path shared =
          Path.of(new String(device.processes().fromFirst((own + ".npz").getBytes(UTF_8)), UTF_8));
      Checkpoint.save(own, state(jvm));
      Checkpoint.save(shared, state(device));
      assertThat(shared).hasSameBinaryContentAs(own);
      try (Checkpoint loaded = Checkpoint.load(device, shared)) {
        state(jvm)
            .forEach(
                (name, field) ->
                    assertThat(loaded.field(name, Integer.class).activeValues())
                        .isEqualTo(field.activeValues()));
      }
      assertThatThrownBy(() -> Checkpoint.save(shared.resolve("below"), state(device)))
          .isInstanceOf(NoSuchFileException.class);
      Files.delete(own);
      Checkpoint.save(own, state(device));
      assertThat(own).hasSameBinaryContentAs(shared);
      Files.delete(own);
      device.processes().onFirst(() -> Files.delete(shared));
    }
  }

  private static Map<String, Field<Integer>> state(Device device) {
    Field<Integer> sparse = device.root().pointer(I, 9).dense(I, 4).place(Integer.class);
    Field<Integer> lists = device.root().dense(I, 5).dynamic(J, 50).place(Integer.class);
    for (int n = 0; n < 40; n++) {
      sparse.set(n % 5 * 8, n);
      lists.append(n % 3 * 2, n);
    }
    // The order of Map.of differs from one process to the next.
    return new TreeMap<>(Map.of("sparse", sparse, "lists", lists));
  }

  @Test
  void randomSequencesAreTheSameInABatch() {
    try (Device device = Device.open("mpi:batches=eager," + EAGER)) {
      BatchFuzzTest.compare(device, 1);
    }
  }

  /** The rows that a process computes for itself are many pages, and most of what it holds. */
  @Test
  void deepHalosOutliveTheFreeingOfStaleRows() {
    List<Integer> hashes = new ArrayList<>();
    for (String name : List.of("cpu", "mpi:" + EAGER)) {
      try (Device device = Device.open(name)) {
        Field<Integer> a = device.field(Integer.class, 12, 40_000);
        Field<Integer> b = device.field(Integer.class, 12, 40_000);
        a.forEach((i, j) -> a.set(i, j, i * j));
        device.batch(
            () ->
                IntStream.range(0, 20)
                    .forEach(n -> spread(n % 2 == 0 ? a : b, n % 2 == 0 ? b : a, -1)));
        hashes.add(Arrays.hashCode(a.toInts()));
      }
    }
    assertThat(hashes.getLast()).isEqualTo(hashes.getFirst());
  }

  private static void spread(Field<Integer> from, Field<Integer> to, int step) {
    to.forEach(
        (i, j) -> to.set(i, j, from.getClamped(i + step, j) * 3 + from.getClamped(i - step, j)));
  }

  @Test
  void codeForOneProcessCannotUseTheDevice() {
    try (Device device = Device.open("mpi:" + EAGER)) {
      Field<Integer> x = device.field(Integer.class, 90);
      assertThatThrownBy(() -> device.processes().onFirst(() -> x.get(89)))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("The code in onFirst or onEach reached the host's use of a cell");
      assertThat(x.get(89)).isZero();
    }
  }
}
