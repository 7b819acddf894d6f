package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile.AddStrategy;
import dev.weft.math.Vec3;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The copies in which threads gather their adds change nothing that a program can see. */
class PrivateCopiesTest {
  /** A multiple of every machine's page size. */
  private static final int PAGE = 1 << 16;

  private static final int NO_ACCESS = 0;
  private static final int READ_WRITE = 3;

  record Body(int id, Vec3 force) {}

  private static void protect(MemorySegment pages, int access) throws Throwable {
    Linker linker = Linker.nativeLinker();
    var mprotect =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("mprotect"),
            FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));
    assertThat((int) mprotect.invokeExact(pages, pages.byteSize(), access)).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 1000})
  void aSmallLaunchIsSummedApartToo(int terms) {
    try (Device device = Device.open("cpu")) {
      Field<Float> sums = device.field(Float.class, 3);
      sums.fill(1e8f);
      device.forEach(terms, i -> sums.add(i / terms, 1f));
      assertThat(sums.get(0)).isEqualTo(1e8f + terms);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aMergeReadsNothingPastWrappedMemory() throws Throwable {
    try (Arena arena = Arena.ofConfined();
        Device device = Device.open("cpu:threads=3")) {
      MemorySegment memory = arena.allocate(2 * PAGE, PAGE);
      protect(memory.asSlice(PAGE), NO_ACCESS);
      try {
        int count = PAGE / 16;
        Field<Vec3> forces =
            device.wrap(memory.asSlice(0, PAGE), Body.class, count).member(Body::force);
        device.forEach(64 * count, i -> forces.add(7 * i % count, new Vec3(1, 2, 3)));
        assertThat(device.profile().kernels().getFirst().adds()).contains(AddStrategy.COPIES);
        assertThat(forces.toList()).containsOnly(new Vec3(64, 128, 192));
      } finally {
        protect(memory.asSlice(PAGE), READ_WRITE);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"6m", "12m", "24m"})
  void sparseCopiesDoNotExhaustMemoryThatTheTreeFitsIn(String limit) {
    try (Device device = Device.open("cpu:threads=7,memory=" + limit)) {
      Field<Float> x = device.root().pointer(I, 1024).dense(I, 1024).place(Float.class);
      for (int launch = 0; launch < 3; launch++) {
        device.forEach(1 << 22, i -> x.add((i * 1031) & 0xFFFFF, 1f));
      }
      assertThat(x.sum(i -> x.get(i))).isEqualTo(3 << 22);
    }
  }

  @Test
  void keptCopiesLeaveRoomForAnotherTreeToGrow() {
    try (Device device = Device.open("cpu:threads=7,memory=9m")) {
      Field<Float> x = device.field(Float.class, 1 << 18);
      Field<Float> y = device.root().pointer(I, 1024).dense(I, 1024).place(Float.class);
      device.forEach(1 << 22, i -> x.add((i * 1031) & 0x3FFFF, 1f));
      device.forEach(1 << 20, i -> y.set(i, 1f));
      assertThat(x.sum(i -> x.get(i)) + y.sum(i -> y.get(i))).isEqualTo(5 << 20);
    }
  }

  private static List<AddStrategy> adds(Device device) {
    return device.profile().kernels().stream().flatMap(kernel -> kernel.adds().stream()).toList();
  }

  @Test
  void fewFloatsOnALargeFieldGoToTables() {
    try (Device device = Device.open("cpu:threads=4")) {
      Field<Float> x = device.field(Float.class, 1 << 22);

      device.forEach(20_000, i -> x.add((i * i) & 0x3F_FFFF, 1f));
      assertThat(adds(device)).containsExactly(AddStrategy.TABLE);
      assertThat(device.stats().bytesInUse()).isLessThan(17L << 20);
      assertThat(x.sum(i -> x.get(i))).isEqualTo(20_000);
    }
  }

  @Test
  void manyThreadsCopyOnlyTheTilesThatTheyTouch() {
    try (Device device = Device.open("cpu:threads=64")) {
      Field<Float> grid = device.field(Float.class, 128, 128, 128);
      device.forEach(
          1 << 22, p -> grid.add(p >> 15, ((p * p) >> 9) & 127, ((p * 77) >> 3) & 127, 1f));
      assertThat(adds(device)).containsExactly(AddStrategy.COPIES);
      // Whole copies would take a gigabyte.
      assertThat(device.stats().bytesInUse()).isLessThan(300L << 20);
      assertThat(grid.sum((i, j, k) -> grid.get(i, j, k))).isEqualTo(1 << 22);
    }
  }

  @Test
  void aSparseCopyThatOutgrowsItsWorthGivesWayToATable() {
    try (Device device = Device.open("cpu:threads=2")) {
      Field<Float> x = device.root().pointer(I, 1 << 12).dense(I, 1 << 11).place(Float.class);
      device.forEach(40_000, i -> x.add((i * 0x9E3779B1) >>> 9, 1f));
      assertThat(adds(device)).containsExactly(AddStrategy.TABLE);
      assertThat(x.sum(i -> x.get(i))).isEqualTo(40_000);
    }
  }
}
