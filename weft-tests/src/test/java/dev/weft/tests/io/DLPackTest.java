package dev.weft.tests.io;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.DLPack;
import dev.weft.math.Vec2;
import dev.weft.tests.OnEveryDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What NumPy and PyTorch never do. {@code .ci/hosts/test_tensors.py} tests against them. */
class DLPackTest {
  record Mixed(float x, int id) {}

  record Spring(Vec2 ends, float rest) {}

  @AutoClose final Device host = Device.open("jvm");

  @OnEveryDevice
  void anyDeviceWrapsATensor(Device device) {
    Field<Spring> springs = host.field(Spring.class, 5);
    try (Arena arena = Arena.ofShared()) {
      Field<Float> table = DLPack.wrap(device, DLPack.export(springs), Float.class, arena);
      assertThat(table.shape()).containsExactly(5, 3);
      table.forEach((i, j) -> table.set(i, j, 10f * i + j));
      device.sync();
    }
    assertThat(springs.get(4)).isEqualTo(new Spring(new Vec2(40, 41), 42));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 2, 'The tensor is of DLPack 2, not of 1'",
    "40, 2, 'The tensor is on a device of DLPack''s type 2: move it to the CPU'",
    "52, 0x11004, 'The tensor holds bfloat16, but Float needs float32'",
    "52, 0x42002, 'The tensor holds float32x4, but Float needs float32'"
  })
  void aTensorOfAnotherKindIsRefusedAndDeleted(long offset, int value, String message) {
    // Its deleter is the one of Weft's own tensors, which overwrites the first word.
    MemorySegment own =
        MemorySegment.ofAddress(DLPack.export(host.field(Float.class, 4))).reinterpret(80);
    MemorySegment tensor = Arena.ofAuto().allocate(80, 8).copyFrom(own);
    tensor.set(JAVA_INT, offset, value);
    long version = tensor.get(JAVA_LONG, 0);
    assertThatThrownBy(() -> DLPack.wrap(host, tensor.address(), Float.class, Arena.ofAuto()))
        .hasMessage(message);
    assertThat(tensor.get(JAVA_LONG, 0)).isNotEqualTo(version);
    delete(own.address());
  }

  private void delete(long tensor) {
    try (Arena arena = Arena.ofConfined()) {
      DLPack.wrap(host, tensor, Float.class, arena).close();
    }
  }

  @Test
  void aTensorHoldsItsMemoryUntilItIsDeleted() throws InterruptedException {
    MemorySegment memory = Arena.ofAuto().allocate(16, 4);
    var scope = new WeakReference<>(memory.scope());
    Field<Float> field = host.wrap(memory, Float.class, 4);
    long tensor = DLPack.export(field);
    field.close();
    memory = null;
    field = null;
    System.gc();
    assertThat(scope.get()).isNotNull();
    delete(tensor);
    for (int attempt = 0; attempt < 200 && !scope.refersTo(null); attempt++) {
      Thread.sleep(Duration.ofMillis(50));
      System.gc();
    }
    assertThat(scope.get()).isNull();
  }

  @Test
  void aRecordOfSeveralTypesIsNoTensor() {
    assertThatThrownBy(() -> DLPack.export(host.field(Mixed.class, 1)))
        .hasMessage("A tensor has scalars of one type, unlike Mixed: take its members");
  }
}
