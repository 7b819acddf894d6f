package dev.weft.tests.layout;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Quant;
import dev.weft.Tape;
import dev.weft.io.Npy;
import dev.weft.math.Index;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Fields over read-only memory, and fields that lend theirs. */
class SharedMemoryTest {
  private static final int N = 1000;

  record Particle(Vec3 position, double mass) {}

  @TempDir Path folder;

  private final Arena mappings = Arena.ofShared();

  /** Windows does not delete a file that is mapped. */
  @AfterEach
  void unmap() {
    mappings.close();
  }

  /** A write to this would kill the process. */
  private MemorySegment mapped() throws IOException {
    MemorySegment numbers = MemorySegment.ofArray(new float[N]);
    IntStream.range(0, N).forEach(i -> numbers.setAtIndex(JAVA_FLOAT, i, (float) i));
    Path path = Files.write(folder.resolve("weights"), numbers.toArray(ValueLayout.JAVA_BYTE));
    try (FileChannel file = FileChannel.open(path)) {
      return file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), mappings);
    }
  }

  private static void increment(Field<Float> field, int from) {
    field.forEach(
        i -> {
          if (i >= from) {
            field.set(i, field.get(i) + 1);
          }
        });
  }

  private static void assertRefused(Field<Float> field, Runnable write) {
    assertThatThrownBy(
            () -> {
              write.run();
              field.device().sync();
            })
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageStartingWith("weights wraps read-only memory, at SharedMemoryTest.java:");
    assertThat(field.sum(i -> field.get(i))).isEqualTo(N * (N - 1) / 2.0);
  }

  @OnEveryDevice
  void everyWriteToReadOnlyMemoryThrows(Device device) throws IOException {
    Field<Float> weights = device.wrap(mapped(), Float.class, N).named("weights");
    Field<Float> writable = device.wrap(Arena.ofAuto().allocate(4L * N, 4), Float.class, N);
    // The kernel that is compiled for this must not serve for the other.
    increment(writable, 0);
    List<Runnable> writes =
        List.of(
            () -> increment(weights, N - 1),
            () -> weights.forEach(i -> weights.add(i % 3, 1f)),
            () -> weights.forEach(i -> weights.at(0).max(9f)),
            () -> device.serial(() -> weights.at(0).compareAndSet(0f, 1f)),
            () -> weights.set(0, 1f),
            () -> weights.add(0, 1f),
            () -> weights.at(0).compareAndSet(0f, 1f),
            () -> weights.copyFrom(new float[N]),
            () -> weights.copyFrom(writable.toList()),
            () -> weights.copyCell(Index.of(0), writable, Index.of(0)),
            () -> weights.copyFrom(writable),
            () -> weights.fill(1f));
    for (Runnable write : writes) {
      assertRefused(weights, write);
      assertRefused(weights, () -> device.batch(write));
    }
    increment(weights, N);
    writable.copyFrom(weights);
    assertThat(writable.get(7)).isEqualTo(7);
  }

  @OnEveryDevice
  void filesComeFromReadOnlyMemoryButDoNotGoIntoIt(Device device) throws IOException {
    Field<Float> weights = device.wrap(mapped(), Float.class, N);
    Path path = folder.resolve("weights.npy");
    Npy.save(path, weights);
    assertThat(Npy.load(device, path, Float.class).toFloats()).isEqualTo(weights.toFloats());
    assertThatThrownBy(() -> Npy.load(path, weights))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("read-only");
  }

  @OnCompiledDevices
  void readOnlyWeightsHaveAGradient(Device device) throws IOException {
    Field<Float> weights = device.wrap(mapped(), Float.class, N);
    Field<Float> loss = device.field(Float.class);
    try (Tape tape = device.tape().watch(weights)) {
      tape.steps(3, _ -> weights.forEach(i -> loss.add(weights.get(i) * weights.get(i))));
      tape.backward(loss);
      assertThat(tape.gradient(weights).get(7)).isEqualTo(42);
    }
  }

  private static Device onTheHost(DeviceName name) {
    assumeFalse(name.isGpu(), "a GPU's fields are not in the host's memory");
    return name.open();
  }

  @OnEveryDevice
  void aLoanAndItsFieldSeeEachOther(DeviceName name) {
    try (Device device = onTheHost(name);
        Arena arena = Arena.ofConfined()) {
      Field<Float> field = device.field(Float.class, N);
      increment(field, 0);
      device.batch(
          () -> {
            increment(field, 0);
            MemorySegment memory = field.lend(arena);
            assertThat(memory.byteSize()).isEqualTo(4L * N);
            assertThat(memory.getAtIndex(JAVA_FLOAT, N - 1)).isEqualTo(2);
            memory.setAtIndex(JAVA_FLOAT, 5, 40);
            increment(field, 0);
            assertThat(memory.getAtIndex(JAVA_FLOAT, 5)).isEqualTo(41);
          });
    }
  }

  @OnEveryDevice
  void aWrapOfALoanIsAnAlias(DeviceName name) {
    try (Device device = onTheHost(name)) {
      Field<Particle> particles = device.field(Particle.class, N);
      Field<Vec3> own = particles.member(Particle::position);
      Field<Vec3> alias = device.wrap(own.lend(Arena.ofAuto()), Vec3.class, N);
      own.forEach(
          i -> {
            own.set(i, Vec3.ONE);
            alias.set(i, alias.get(i).mul(i));
            particles.set(i, new Particle(own.get(i), own.get(i).x()));
          });
      assertThat(particles.get(9)).isEqualTo(new Particle(Vec3.ONE.mul(9), 9));

      Field<Vec3> head = device.wrap(own.lend(Arena.ofAuto()), Vec3.class, N - 1);
      head.copyFrom(device.wrap(own.lend(Arena.ofAuto()).asSlice(12), Vec3.class, N - 1));
      assertThat(own.get(9)).isEqualTo(Vec3.ONE.mul(10));
    }
  }

  @OnEveryDevice
  void aLoanOutlivesItsFieldAndEndsWithItsArena(DeviceName name) {
    MemorySegment memory;
    try (Arena arena = Arena.ofConfined()) {
      try (Device device = onTheHost(name)) {
        // So large that the C library would give it back to the system.
        Field<Float> field = device.field(Float.class, 1 << 24);
        field.set(7, 3f);
        memory = field.lend(arena);
        field.close();
        assertThat(device.stats().bytesInUse()).isZero();
      }
      assertThat(memory.getAtIndex(JAVA_FLOAT, 7)).isEqualTo(3);
    }
    assertThatThrownBy(() -> memory.get(JAVA_FLOAT, 0)).isInstanceOf(IllegalStateException.class);
  }

  @OnEveryDevice
  void whatIsNotRowMajorOnTheHostIsNotLent(DeviceName name) {
    try (Device device = name.open()) {
      List<Field<?>> fields =
          List.of(
              device.field(Particle.class, N),
              device.field(Vec3.class, N).member(Vec3::y),
              device.root().dense(Axes.IJ, 4).dense(Axes.IJ, 4).place(Float.class),
              device.root().bitmasked(Axes.I, N).place(Float.class),
              device.root().dense(Axes.I, N).place(Quant.half()));
      for (Field<?> field : fields) {
        assertThatThrownBy(() -> field.lend(Arena.ofAuto()))
            .isInstanceOf(UnsupportedOperationException.class)
            .hasMessageContaining(
                "cannot lend its memory: " + (name.isGpu() ? "it lies on a GPU" : "its values"));
      }
      MemorySegment own = Arena.ofAuto().allocate(40, 4);
      assertThat(device.wrap(own, Float.class, 10).lend(Arena.ofAuto())).isEqualTo(own);
    }
  }

  @OnCompiledDevices
  void aTapeKeepsWhatABorrowerOverwrites(DeviceName name) {
    try (Device device = onTheHost(name)) {
      Field<Float> x = device.field(Float.class, N);
      Field<Float> scale = device.field(Float.class, N);
      Field<Float> loss = device.field(Float.class);
      MemorySegment memory = scale.lend(Arena.ofAuto());
      scale.fill(3f);
      try (Tape tape = device.tape().watch(x)) {
        x.forEach(i -> loss.add(x.get(i) * scale.get(i)));
        memory.fill((byte) 0);
        assertThatThrownBy(() -> x.lend(Arena.ofAuto())).hasMessageContaining("lend it before");
        tape.backward(loss);
        assertThat(tape.gradient(x).get(7)).isEqualTo(3);
      }
    }
  }
}
