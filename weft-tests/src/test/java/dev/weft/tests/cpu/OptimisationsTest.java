package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.IJK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Profile;
import dev.weft.Profile.AddStrategy;
import dev.weft.Quant;
import dev.weft.math.Maths;
import dev.weft.math.Vec3;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** That each optimisation happens; a right answer does not show it. */
class OptimisationsTest {
  @TempDir Path dump;
  private Device device;

  @BeforeEach
  void open() {
    device = Device.open("cpu:threads=4,lanes=8,dump=" + dump);
  }

  @AfterEach
  void close() {
    device.close();
  }

  private Profile.Entry only() {
    assertThat(device.profile().kernels()).hasSize(1);
    return device.profile().kernels().getFirst();
  }

  private static int count(String text, String part) {
    return text.split(Pattern.quote(part), -1).length - 1;
  }

  /** The names of the offsets of the vector loads that have some attribute. */
  private List<String> offsets(String attribute) throws IOException {
    return Pattern.compile("VectorLoad\\[.*" + attribute + ".*] %\\d+, (%\\d+)")
        .matcher(Dumps.stage(dump, "vectorised.ir"))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  @Test
  void aGuardedStencilHasNoChecksOrGathersInItsInterior() throws IOException {
    Field<Float> a = device.field(Float.class, 50, 50);
    Field<Float> b = device.field(Float.class, 50, 50);
    int n = a.size(0);
    a.forEach(
        (i, j) -> {
          if (i > 0 && j > 0 && i < n - 1 && j < n - 1) {
            b.set(i, j, a.get(i - 1, j) + a.get(i + 1, j) + a.get(i, j - 1) + a.get(i, j + 1));
          }
        });
    assertThat(only())
        .extracting(Profile.Entry::lanes, Profile.Entry::checks, Profile.Entry::gathers)
        .containsExactly(8, 0, 0);
    String split = Dumps.stage(dump, "split.ir");
    assertThat(split.substring(split.indexOf("unmasked_for"), split.indexOf("parallel_for")))
        .doesNotContain(" if ");
    // Every row is reached by its own base, and one offset serves them all.
    assertThat(offsets("stride=4").subList(0, 4)).containsOnly(offsets("stride=4").getFirst());
  }

  @Test
  void clampsAndWrapsAreContiguousInTheInterior() {
    Field<Float> a = device.field(Float.class, 200);
    Field<Float> b = device.field(Float.class, 200);
    int n = a.size(0);
    b.forEach(
        i ->
            b.set(
                i,
                a.getClamped(i - 2)
                    + a.getOr(i + 3, 0f)
                    + a.get((i + 1) % n)
                    + a.get(Math.floorMod(i - 1, n))
                    + a.get((i + 5) & 127)));
    assertThat(only())
        .extracting(Profile.Entry::checks, Profile.Entry::gathers)
        .containsExactly(0, 0);
  }

  @Test
  void recordsInARowAreNotGathered() {
    Field<Vec3> planar = device.field(Vec3.class, 100);
    Field<Vec3> interleaved = device.root().dense(I, 100).place(Vec3.class);
    planar.forEach(i -> interleaved.set(i, interleaved.get(i).add(planar.get(i))));
    assertThat(only().gathers()).isZero();
  }

  /** Three floats move as one short vector, which is masked where masks are cheap. */
  private void assertEachLaneMovesARecord(String access) throws IOException {
    String record = access + " <[34] x float>|call .*@llvm.masked." + access + ".v4f32";
    String code = Dumps.stage(dump, "emitted.ll");
    assertThat(Pattern.compile(record).matcher(code).results()).hasSizeGreaterThanOrEqualTo(8);
    assertThat(code).doesNotContain("masked.gather", "masked.scatter");
  }

  @ParameterizedTest
  @ValueSource(strings = {"host", "avx2"})
  void aGatheredRecordIsLoadedWhole(String isa) throws IOException {
    try (Device cpu = Device.open("cpu:lanes=8,isa=" + isa + ",dump=" + dump)) {
      Field<Vec3> from = cpu.root().dense(I, 100).place(Vec3.class);
      Field<Vec3> to = cpu.field(Vec3.class, 100);
      to.forEach(i -> to.set(i, from.get(i * i % 100)));
      assertThat(cpu.profile().kernels()).extracting(Profile.Entry::gathers).containsExactly(1);
    }
    assertEachLaneMovesARecord("load");
  }

  @ParameterizedTest
  @ValueSource(strings = {"host", "avx2"})
  void aScatteredRecordIsStoredWhole(String isa) throws IOException {
    try (Device cpu = Device.open("cpu:lanes=8,isa=" + isa + ",dump=" + dump)) {
      Field<Vec3> to = cpu.root().dense(I, 101).place(Vec3.class);
      to.forEach(i -> to.set(i * 7 % 101, new Vec3(i, -i, 1)));
      assertThat(to.get(14)).isEqualTo(new Vec3(2, -2, 1));
    }
    assertEachLaneMovesARecord("store");
  }

  @Test
  void cellsNearEachOtherAreGatheredWithOneVectorOfOffsets() throws IOException {
    Field<Float> grid = device.field(Float.class, 40, 40);
    Field<Float> out = device.field(Float.class, 100);
    out.forEach(
        p -> {
          int i = p * p % 30;
          int j = p * 7 % 30;
          out.set(p, grid.get(i, j) + grid.get(i + 1, j) + grid.get(i + 2, j + 1));
        });
    List<String> offsets = offsets("stride=0");
    assertThat(offsets).hasSize(3 * new HashSet<>(offsets).size()).isNotEmpty();
  }

  @Test
  void withoutMaskRegistersGathersHaveNoBranchesAndMasksStayWide() throws IOException {
    try (Device plain = Device.open("cpu:isa=avx2,lanes=8,dump=" + dump)) {
      Field<Integer> next = plain.field(Integer.class, 100);
      Field<Integer> out = plain.field(Integer.class, 100);
      out.forEach(
          i -> {
            for (int at = i; at != 0; at = next.get(at)) {
              out.set(i * 7 % 100, at);
            }
          });
      assertThat(out.get(21)).isEqualTo(3);
    }
    assertThat(Dumps.stage(dump, "emitted.ll"))
        .doesNotContain("masked.gather", "masked.scatter", "phi <8 x i1>")
        .contains("phi <8 x i32>");
  }

  @Test
  void aLoopFollowsTheOrderOfItsFields() {
    Field<Float> columns = device.root().dense(Axes.J, 90).dense(I, 90).place(Float.class);
    Field<Float> rows = device.field(Float.class, 90, 90);
    columns.forEach((i, j) -> columns.set(i, j, rows.getClamped(j + 1, i - 1)));
    device.forEach(90, 90, (x, y) -> rows.set(y, x, columns.get((x + 1) % 90, y)));
    assertThat(device.profile().kernels()).extracting(Profile.Entry::gathers).containsExactly(0, 0);
  }

  @Test
  void writesThatFillPackedBytesArePlainStores() throws IOException {
    Node cells = device.root().dense(I, 100);
    Field<Integer> low = cells.place(Quant.signed(21));
    Field<Integer> high = cells.place(Quant.unsigned(11));
    cells.forEach(
        i -> {
          high.set(i, low.get(i) + i);
          low.set(i, low.get(i) - i);
        });
    assertThat(only().gathers()).isZero();
    assertThat(Dumps.stage(dump, "vectorised.ir")).doesNotContain("Bits.");
    assertThat(List.of(low.get(99), high.get(99))).containsExactly(-99, 99);
  }

  /** On {@code cuda}, such a load would stand for the later one. */
  @Test
  void aWordThatHoldsAWrittenValueIsNotTakenForConstant() throws IOException {
    Node cells = device.root().dense(I, 100);
    Field<Integer> read = cells.place(Quant.unsigned(16));
    Field<Integer> written = cells.place(Quant.unsigned(16));
    cells.forEach(i -> written.set(i, read.get(i) + 1));
    assertThat(Dumps.stage(dump, "lowered.ir")).contains("order=PLAIN").doesNotContain("STABLE");
  }

  @Test
  void aCellsAddThatNothingLooksAtIsAFieldsAdd() {
    Field<Integer> unseen = device.field(Integer.class);
    Field<Integer> seen = device.field(Integer.class);
    Field<Integer> out = device.field(Integer.class, 1000);
    out.forEach(
        i -> {
          unseen.at().add(i);
          seen.at().add(1);
          out.set(i, seen.at().get());
        });
    assertThat(only().adds()).containsExactly(AddStrategy.REGISTER);
    assertThat(only().perLane()).isOne();
    assertThat(unseen.get()).isEqualTo(499_500);
    assertThat(out.toList()).contains(1000).doesNotContain(0);
  }

  @Test
  void lanesShareAnAtomicOrAnAppendAndLookBeforeAnExtreme() throws IOException {
    Field<Integer> counter = device.field(Integer.class);
    Field<Integer> most = device.field(Integer.class, 10);
    Field<Integer> list = device.root().dynamic(I, 100).place(Integer.class);
    device.forEach(100, i -> most.at(list.append(counter.at().getAndAdd(1)) % 10).max(i));
    String code = Dumps.stage(dump, "vectorised.ir");
    assertThat(count(code, "i64 = bit_count")).isEqualTo(2 * count(code, "Atomic[how=ADD"));
    assertThat(code)
        .contains("VectorLoad[scalar=I32, count=1, displacement=0, stride=0", "Prefetch");
  }

  @Test
  void theFaceOfANeighbouringBlockIsPrefetchedBeforeTheBlocksLoop() throws IOException {
    Node blocks = device.root().pointer(IJK, 4);
    Field<Float> a = blocks.dense(IJK, 8).place(Float.class);
    Field<Float> b = blocks.dense(IJK, 8).place(Float.class);
    a.set(8, 9, 10, 3f);
    a.set(7, 9, 10, 0f);
    a.forEach((i, j, k) -> b.set(i, j, k, a.get(i + 1, j, k)));
    assertThat(b.get(7, 9, 10)).isEqualTo(3f);
    String code = Dumps.stage(dump, "lowered.ir");
    // A plane of 8 by 8 floats has four lines.
    assertThat(count(code.substring(0, code.indexOf("unmasked_for")), "Prefetch")).isEqualTo(4);
  }

  @Test
  void neighboursInBlocksAreNotGatheredEvenInAnotherTree() throws IOException {
    Node blocks = device.root().pointer(IJK, 4);
    Field<Float> a = blocks.dense(IJK, 8).place(Float.class);
    Field<Float> b = blocks.dense(IJK, 8).place(Float.class);
    a.set(9, 9, 9, 1f);
    a.forEach(
        (i, j, k) -> b.set(i, j, k, a.get(i - 1, j, k) + a.get(i, j + 1, k) + a.get(i, j, k + 1)));
    assertThat(only())
        .extracting(Profile.Entry::gathers, Profile.Entry::perLane)
        .containsExactly(0, 0);
    assertThat(Dumps.stage(dump, "lowered.ir")).doesNotContain("activate");
    Field<Float> apart = device.root().pointer(IJK, 4).dense(IJK, 8).place(Float.class);
    a.forEach((i, j, k) -> b.set(i, j, k, apart.get(i, j, k)));
    assertThat(
            count(
                Dumps.stage(dump, "vectorised.ir"),
                "VectorLoad[scalar=F32, count=1, displacement=0, stride=4"))
        .isEqualTo(3 * 2 + 1);
  }

  @Test
  void theCellsAroundAParticleShareTheirBlocksLookups() {
    Field<Float> grid = device.root().pointer(IJ, 8).dense(IJ, 4).place(Float.class);
    Field<Float> out = device.field(Float.class, 100);
    out.forEach(
        p -> {
          float sum = 0;
          for (int i = 0; i < 3; i++) {
            for (int j = 0; j < 3; j++) {
              sum += grid.get(p * p % 30 + i, p * 7 % 30 + j);
            }
          }
          out.set(p, sum);
        });
    assertThat(only().gathers()).isEqualTo(9 + 4);
  }

  @Test
  void aLoopOverAListFindsItsFirstSegmentBeforehand() throws IOException {
    Field<Integer> lists = device.root().dense(I, 100).dynamic(Axes.J, 99).place(Integer.class);
    Field<Integer> sums = device.field(Integer.class, 100);
    sums.forEach(
        i -> {
          for (int slot = 0; slot < lists.length(i); slot++) {
            sums.add(i, lists.get(i, slot));
          }
        });
    String lowered = Dumps.stage(dump, "lowered.ir");
    assertThat(lowered.indexOf("Load[scalar=I64")).isBetween(0, lowered.indexOf(" loop "));
  }

  @Test
  void packedValuesInARowMoveAWordAtATime() throws IOException {
    Field<Integer> a = device.root().dense(IJ, 100).place(Quant.unsigned(2));
    Field<Integer> b = device.root().dense(IJ, 100).place(Quant.unsigned(2));
    a.forEach((i, j) -> b.set(i, j, a.get(i, j) ^ a.getOr(i, j + 1, 0)));
    assertThat(only())
        .extracting(Profile.Entry::gathers, Profile.Entry::perLane)
        .containsExactly(0, 0);
    assertThat(Dumps.stage(dump, "vectorised.ir"))
        .contains("Bits.replace")
        .doesNotContain("Bits.update");
  }

  void aShortLoopThatCanEndEarlyIsUnrolled() throws IOException {
    int[] cells = new Random(1).ints(1000, 0, 4).toArray();
    Field<Integer> a = device.field(Integer.class, 1000);
    Field<Integer> runs = device.field(Integer.class, 990);
    a.copyFrom(cells);
    runs.forEach(
        i -> {
          int c = 9;
          for (; c > 0; c -= 2) {
            if (a.get(i + c) == 0) break;
          }
          runs.set(i, c);
        });
    assertThat(runs.toInts())
        .isEqualTo(
            IntStream.range(0, 990)
                .map(
                    i ->
                        IntStream.of(9, 7, 5, 3, 1)
                            .filter(c -> cells[i + c] == 0)
                            .findFirst()
                            .orElse(-1))
                .toArray());
    assertThat(Dumps.stage(dump, "unrolled.ir")).doesNotContain("loop");
  }

  @Test
  void aFieldWithAShortLastAxisGetsCodeForThatLength() throws IOException {
    try (Device eager = Device.open("cpu:variants=rows,cache=off,dump=" + dump)) {
      Field<Float> wide = eager.field(Float.class, 500, 9).withOrigin(0, -4);
      wide.fill(-1f);
      eager.forEach(
          500,
          i -> {
            for (int q = -4; q < 4; q++) wide.set(i, q, 8f * i + q);
          });
      assertThat(wide.toFloats())
          .startsWith(-4, -3, -2, -1, 0, 1, 2, 3, -1, 4, 5)
          .endsWith(3995, -1);
      assertThat(Dumps.stage(dump, "vectorised.ir")).contains("stride=36");
      assertThat(Dumps.stage(dump, "coalesced.ir")).containsPattern("Store.*(, %[0-9]+){5}");
    }
  }

  @Test
  void codeForOriginsOfZeroGivesWayWhenOneMoves() {
    Field<Integer> cells = device.field(Integer.class, 40);
    for (int origin : new int[] {0, -5, 0, 9}) {
      Field<Integer> moved = cells.withOrigin(origin);
      moved.forEach(i -> moved.set(i, i));
      assertThat(cells.toInts()).isEqualTo(IntStream.range(origin, origin + 40).toArray());
    }
    assertThat(device.stats().compilations()).isEqualTo(1);
  }

  @Test
  void anAddToTheIterationsOwnCellIsPlain() {
    Field<Float> x = device.field(Float.class, 100, 3);
    device.forEach(
        100,
        i -> {
          for (int k = 0; k < 3; k++) {
            x.add(i, k, 1f);
          }
        });
    assertThat(only().adds()).containsExactly(AddStrategy.PLAIN);
  }

  @Test
  void anAddToOneCellStaysInARegister() {
    Field<Double> total = device.field(Double.class);
    device.forEach(100_000, i -> total.add((double) i));
    assertThat(only().adds()).containsExactly(AddStrategy.REGISTER);
    assertThat(total.get()).isEqualTo(4_999_950_000.0);
  }

  @Test
  void scatteredAddsGoToCopiesOfASparseTreeAndAreFused() throws IOException {
    Node grid = device.root().pointer(I, 16).dense(I, 16);
    Field<Vec3> momentum = grid.place(Vec3.class);
    Field<Float> mass = grid.place(Float.class);
    device.forEach(
        1 << 18,
        p -> {
          momentum.add(p * 7 % 128, Vec3.ONE);
          mass.add(p * 7 % 128, 1f);
        });
    assertThat(only().adds()).containsExactly(AddStrategy.COPIES);
    assertThat(Dumps.stage(dump, "lowered.ir")).contains("AddTo[count=4");
    assertThat(mass.activeValues()).hasSize(128).containsOnly(2048f);
  }

  @Test
  void anAddThatTheKernelAlsoReadsIsAtomic() {
    Field<Integer> x = device.field(Integer.class, 8);
    Field<Integer> y = device.field(Integer.class, 1000);
    y.forEach(
        i -> {
          x.add(i % 8, 1);
          y.set(i, x.get(i % 8));
        });
    assertThat(only().adds()).containsExactly(AddStrategy.ATOMIC);
  }

  @Test
  void aCellIsReadOnceAndOnlyForWhatIsUsed() throws IOException {
    Field<Vec3> x = device.field(Vec3.class, 100);
    Field<Float> y = device.field(Float.class, 100);
    x.forEach(
        i -> {
          y.set(i, x.get(i).y());
          y.set(i, y.get(i) + x.get(i).y());
        });
    String forwarded = Dumps.stage(dump, "forwarded.ir");
    assertThat(count(forwarded, "Read[")).isOne();
    assertThat(forwarded).contains("slots=[F32@4]");
  }

  @Test
  void aSharedDivisorBecomesAMultiplication() throws IOException {
    Field<Integer> x = device.field(Integer.class, 100);
    int divisor = x.size(0) / 14;
    x.forEach(i -> x.set(i, i * i / divisor));
    assertThat(Dumps.stage(dump, "emitted.ll"))
        .contains("fmul <8 x double>")
        .doesNotContain("sdiv", "fdiv <8");
  }

  @Test
  @EnabledOnOs(architectures = "amd64", disabledReason = "It names x86 instructions")
  void sineInADivergentLoopIsVectorCodeWithoutCalls() throws IOException {
    Field<Float> x = device.field(Float.class, 100);
    x.forEach(
        i -> {
          float t = i;
          while (t < 200) {
            t += 2 + Maths.sin(t) * Maths.exp(-t);
          }
          x.set(i, t);
        });
    assertThat(Dumps.stage(dump, "assembly.s")).contains("mulps").doesNotContain("call", "mulss");
  }

  @Test
  void aLoopThatWaitsOnItselfGetsTwoVectors() {
    try (Device host = Device.open("cpu")) {
      Field<Integer> x = host.field(Integer.class, 100);
      x.forEach(i -> x.set(i, i));
      int lanes = host.profile().kernels().getFirst().lanes();
      x.forEach(
          i -> {
            int steps = 0;
            for (float z = i; z > 1; z = z * 0.9f) {
              steps++;
            }
            x.set(i, steps);
          });
      assertThat(host.profile().kernels())
          .extracting(Profile.Entry::lanes)
          .containsExactlyInAnyOrder(lanes, 2 * lanes);
    }
  }

  @Test
  void extremesThatAreOnlyComparedNeedNoCareForZeros() throws IOException {
    Field<Vec3> x = device.field(Vec3.class, 100);
    Field<Float> y = device.field(Float.class, 100);
    x.forEach(i -> y.set(i, x.get(i).maxComponent() < y.get(i) ? x.get(i).minComponent() : 0));
    String compared = Dumps.stage(dump, "min-max.ir");
    assertThat(count(compared, "f32 = max")).isZero();
    assertThat(count(compared, "f32 = min")).isEqualTo(2);
  }

  @Test
  void aClampAmongComparedExtremesIsCheapAndKeepsJavasAnswers() throws IOException {
    float[] odd = {Float.NaN, -0f, 0f, -1, 1, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY};
    IntUnaryOperator tests =
        i -> {
          float x = odd[i % 7], y = odd[i / 7 % 7], z = odd[i / 49];
          return (Math.max(Math.min(x, y), 0) > z ? 1 : 0)
              + (Math.min(Math.max(x, y), -0f) <= z ? 2 : 0)
              + (Math.min(Math.max(x, z), 1) != y ? 4 : 0);
        };
    Field<Integer> out = device.field(Integer.class, 343);
    out.forEach(i -> out.set(i, tests.applyAsInt(i)));
    assertThat(out.toInts()).isEqualTo(IntStream.range(0, 343).map(tests).toArray());
    assertThat(Dumps.stage(dump, "min-max.ir")).doesNotContainPattern("less_equal %\\d+, 0.0f");
  }

  @Test
  void lanesThatWalkRowsOfTheirOwnStartWithoutVectors() {
    try (Device host = Device.open("cpu")) {
      Field<Integer> starts = host.field(Integer.class, 9);
      Field<Integer> x = host.field(Integer.class, 8);
      x.forEach(
          i -> {
            for (int e = starts.get(i); e < starts.get(i + 1); e++) {
              x.add(i, starts.get(e));
            }
          });
      assertThat(host.profile().kernels().getFirst().lanes()).isOne();
      x.forEach(
          i -> {
            for (int e = 0; e < starts.get(i); e++) {
              x.add(i, starts.get(e));
            }
          });
      assertThat(host.profile().kernels()).filteredOn(kernel -> kernel.lanes() > 1).hasSize(1);
    }
  }

  @Test
  @EnabledOnOs(architectures = "amd64", disabledReason = "It names x86 instructions")
  void aLongKernelsArithmeticStaysBesideItsLoads() throws IOException {
    Field<Float> x = device.field(Float.class, 1024);
    Field<Float> y = device.field(Float.class, 8);
    y.forEach(i -> y.set(i, gathers(x, 0, i * i, 8)));
    String assembly = Dumps.stage(dump, "assembly.s");
    // Each check starts a block, so sums that had sunk to the store would all be in one.
    assertThat(Stream.of(assembly.split("\n\\s+j")).filter(block -> block.contains("addps")))
        .hasSizeGreaterThan(200);
  }

  /** Adds {@code 2^depth} checked gathers to a sum, one after another. */
  private static float gathers(Field<Float> x, float sum, int i, int depth) {
    return depth == 0
        ? sum + x.get(i)
        : gathers(x, gathers(x, sum, i, depth - 1), i + (1 << (depth - 1)), depth - 1);
  }
}
