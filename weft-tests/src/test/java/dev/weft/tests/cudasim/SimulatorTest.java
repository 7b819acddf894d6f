package dev.weft.tests.cudasim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.KernelCompileException;
import dev.weft.internal.runtime.cuda.Cuda;
import dev.weft.internal.runtime.cuda.CudaGpu;
import dev.weft.internal.runtime.cuda.CudaProvider;
import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of the simulator's checks passes sound code, and fires at a fault that is planted in it. */
class SimulatorTest {
  private static final int THREADS = 64;

  /** Each thread has its number in %r1, and its own word at %rd2 and at %rd3, in shared memory. */
  private static final String KERNEL =
      """
      .visible .entry test(.param .u64 buffer) {
        .shared .align 4 .b8 tile[256];
        .local .align 4 .b8 stack[8];
        ld.param.u64 %rd1, [buffer];
        mov.u32 %r1, %tid.x;
        mad.wide.u32 %rd2, %r1, 4, %rd1;
        mad.wide.u32 %rd3, %r1, 4, tile;
        setp.lt.u32 %p1, %r1, 7;
        BODY
        ret;
      }
      """;

  private final SimulatedDriver driver = new SimulatedDriver();

  private static CudaGpu gpu(Device device) {
    return (CudaGpu) ((GpuDevice) device).gpu();
  }

  private static byte[] ptx(String body) {
    return KERNEL.replace("BODY", body).getBytes(StandardCharsets.UTF_8);
  }

  private static int[] run(String body, int blocks, int threads) {
    try (Device device = Device.open(SimulatorProvider.NAME)) {
      CudaGpu gpu = gpu(device);
      Gpu.Buffer buffer = gpu.allocate(4 * THREADS);
      gpu.load(ptx(body), "test", threads)
          .dispatch(new long[] {buffer.address()}, List.of(), new Gpu.Direct(blocks));
      int[] words = new int[THREADS];
      gpu.read(buffer, 0, MemorySegment.ofArray(words));
      return words;
    }
  }

  /** In the code, {@code <sound/faulty>} gives both versions. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          global address out of bounds | st.global.u32 [%rd2+<0/4>], 1;
          global address out of bounds | ld.global.u32 %r2, [%rd2+<0/-4>];
          misaligned address           | ld.global.v2.u32 {%r2, %r3}, [%rd1+<8/4>];
          shared address out of bounds | st.shared.u32 [%rd3+<0/4>], 1;
          local address out of bounds  | cvta.local.u64 %rd4, stack; st.u32 [%rd4+<4/8>], 1;
          parameter out of bounds      | ld.param.u32 %r2, [buffer+<4/8>];
          reads as constant            | ld.global</.nc>.u32 %r2, [%rd2]; st.global.u32 [%rd2], 1;
          reads as constant            | atom.global.or.b32 %r2, [%rd2], 1; ld.global</.nc>.u8 %r2, [%rd2+3];
          race in shared memory        | st.shared.u32 [%rd3], 1; <bar.sync 0;/> ld.shared.u32 %r2, [tile];
          race in shared memory        | ld.shared.u32 %r2, [tile]; <bar.sync 0;/> st.shared.u32 [%rd3], 1;
          race in shared memory        | atom.shared.add.u32 %r2, [tile], 1; <bar.sync 0;/> ld.shared.u8 %r2, [tile+1];
          barrier that only some       | </@%p1 ret;> bar.sync 0;
          barrier that only some       | </@%p1> bar.sync 0; </@!%p1> bar.sync 0;
          shuffle that only some       | </@%p1> shfl.sync.bfly.b32 %r2, %r1, 8, 31, -1;
          past the end of its table    | table: .branchtargets end; brx.idx <0/%r1>, table; end:
          """)
  void aFaultInAKernelIsFound(String finding, String code) {
    String versions = "<(.*?)/(.*?)>";
    assertThatCode(() -> run(code.replaceAll(versions, "$1"), 1, THREADS))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> run(code.replaceAll(versions, "$2"), 1, THREADS))
        .isInstanceOf(Violation.class)
        .hasMessageContainingAll(finding, "in thread", "at `");
  }

  @Test
  void aShuffleNeedsAWholeWarp() {
    String code = "shfl.sync.bfly.b32 %r2, %r1, 8, 31, -1; st.global.u32 [%rd2], %r2;";
    assertThat(run(code, 1, THREADS))
        .isEqualTo(IntStream.range(0, THREADS).map(t -> t ^ 8).toArray());
    assertThatThrownBy(() -> run(code, 1, 40)).hasMessageContaining("thread that the block lacks");
  }

  @Test
  void threadsInterleaveSoThatAnUpdateThatIsNotAtomicIsLost() {
    assertThat(run("atom.global.add.u32 %r2, [%rd1], 1;", 5, THREADS)[0]).isEqualTo(5 * THREADS);
    String racy =
        "ld.volatile.global.u32 %r2, [%rd1]; add.s32 %r2, %r2, 1; st.volatile.global.u32 [%rd1], %r2;";
    assertThat(run(racy, 5, THREADS)[0]).isLessThan(5 * THREADS);
  }

  @Test
  void whatWasNeverWrittenIsGarbage() {
    for (String load : List.of("ld.shared.u32 %r2, [%rd3];", "ld.local.u32 %r2, [stack];", "")) {
      assertThat(run(load + "st.global.u32 [%rd2], %r2;", 1, THREADS))
          .containsOnly((int) Lane.GARBAGE);
    }
  }

  /** Where a card differs from Java. Each leaves its result in %r2. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          00000000 | red.global.add.f32 [%rd2], 0f00000001; ld.global.u32 %r2, [%rd2];
          7FFFFFFF | add.rn.f32 %r2, 0fFFC00001, 0f3F800000;
          3F800000 | min.f32 %r2, 0f7FC00000, 0f3F800000;
          80000000 | cvt.rzi.s32.f64 %r2, 0d7FF8000000000000;
          00000000 | shl.b32 %r2, 1, 32;
          """)
  void arithmeticIsTheCards(String bits, String code) {
    assertThat(run(code + "st.global.u32 [%rd2], %r2;", 1, 1)[0])
        .isEqualTo(Integer.parseUnsignedInt(bits, 16));
  }

  @Test
  void unknownCodeIsRefusedWithTheDriversLog() {
    assertThatThrownBy(() -> run("div.approx.f32 %f1, %f2, %f3;", 1, 1))
        .isInstanceOf(KernelCompileException.class)
        .hasMessageContainingAll(
            "refused this kernel's PTX", "error 218", "does not know `div.approx.f32");
    assertThatThrownBy(() -> run(".shared .align 4 .b8 large[49152];", 1, 1))
        .hasMessageContaining("too much shared data");
  }

  /** Runs calls of the driver in its context. They must end in a violation. */
  private void assertFound(String finding, Runnable calls) {
    driver.call("cuCtxPushCurrent_v2", driver.get("cuDevicePrimaryCtxRetain", 0));
    assertThatThrownBy(
            () -> {
              calls.run();
              driver.call("cuStreamSynchronize", 0);
            })
        .isInstanceOf(Violation.class)
        .hasMessageContaining(finding);
  }

  @Test
  void aMisuseOfMemoryIsFound() {
    assertThatThrownBy(() -> driver.get("cuMemAlloc_v2", 8))
        .hasMessageContaining("without a context");
    assertFound("no bytes", () -> driver.get("cuMemAlloc_v2", 0));
    long memory = driver.get("cuMemAlloc_v2", 64);
    long pinned = driver.get("cuMemHostAlloc", 16, 0);
    assertFound("out of bounds", () -> driver.call("cuMemsetD32Async", memory, 0, 17, 0));
    assertFound("misaligned", () -> driver.call("cuMemsetD32Async", memory + 2, 0, 1, 0));
    assertFound(
        "end of pinned memory", () -> driver.call("cuMemcpyHtoDAsync_v2", memory, pinned, 20, 0));
    assertFound("part of an allocation", () -> driver.call("cuMemFree_v2", memory + 8));
    assertFound(
        "freed memory",
        () -> {
          driver.call("cuMemcpyHtoDAsync_v2", memory, pinned, 16, 0);
          driver.call("cuMemFreeHost", pinned);
        });
    assertFound(
        "freed memory",
        () -> {
          driver.call("cuMemsetD32Async", memory, 0, 16, 0);
          driver.call("cuMemFree_v2", memory);
        });
  }

  @Test
  void aLeakIsFound() {
    assertFound(
        "leak",
        () -> {
          var _ = driver.get("cuMemAlloc_v2", 8);
          driver.call("cuDevicePrimaryCtxRelease_v2", 0);
        });
  }

  @Test
  void aWrongLaunchIsFound() {
    assertThatThrownBy(() -> run("", 0, 1)).hasMessageContaining("impossible size");
    assertThatThrownBy(() -> run("", 1, 1025)).hasMessageContaining("impossible size");
    try (Device device = Device.open(SimulatorProvider.NAME)) {
      Gpu.Code code = gpu(device).load(ptx(""), "test", 1);
      var one = new Gpu.Direct(1);
      assertThatThrownBy(() -> code.dispatch(new long[2], List.of(), one))
          .hasMessageContaining("wrong size");
      code.free();
      assertThatThrownBy(() -> code.dispatch(new long[1], List.of(), one))
          .hasMessageContaining("unloaded module");
    }
  }

  /** A device whose kernels reach the driver with some of their text replaced. */
  private Device miscompiling(String right, String wrong) {
    Cuda editing =
        (function, arguments) -> {
          if (!function.equals("cuModuleLoadData")) {
            return driver.attempt(function, arguments);
          }
          try (Arena arena = Arena.ofConfined()) {
            String text = Raw.ALL.getString(arguments[1]).replaceAll(right, wrong);
            return driver.attempt(function, arguments[0], arena.allocateFrom(text).address());
          }
        };
    return CudaProvider.open(Map.of(), () -> editing);
  }

  @Test
  void aBarrierThatWeftLeftOutWouldBeFound() {
    try (Device device = miscompiling("bar.sync\\s+0;", "")) {
      Field<Float> x = device.root().pointer(Axes.I, 5).dense(Axes.I, 64).place(Float.class);
      Field<Float> y = device.field(Float.class, 256);
      device.forEach(256, i -> x.set(i, 1f));
      x.forEach(i -> y.set(i, x.get(i) + x.get(i + 1) + x.get(i + 2) + x.get(i + 3)));
      assertThatThrownBy(device::sync).isInstanceOf(Violation.class).hasMessageContaining("race");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void transfersOfAnySizeUsePinnedMemoryIfThereIsAny(boolean pins) {
    Cuda limited =
        (function, arguments) ->
            function.equals("cuMemHostAlloc") && !pins
                ? Cuda.OUT_OF_MEMORY
                : driver.attempt(function, arguments);
    var random = new SplittableRandom(1);
    int[] expected = new int[1_700_000];
    try (Device device = CudaProvider.open(Map.of(), () -> limited)) {
      CudaGpu gpu = gpu(device);
      Gpu.Buffer buffer = gpu.allocate(4L * expected.length);
      for (int step = 0; step < 60; step++) {
        int length = random.nextInt(1, 1 + (expected.length >> random.nextInt(5)));
        int first = random.nextInt(expected.length - length + 1);
        int[] part = new int[length];
        if (step % 4 == 3) {
          gpu.read(buffer, 4L * first, MemorySegment.ofArray(part));
          assertThat(Arrays.mismatch(part, 0, length, expected, first, first + length))
              .isEqualTo(-1);
        } else {
          int salt = random.nextInt();
          Arrays.setAll(part, i -> salt + i);
          System.arraycopy(part, 0, expected, first, length);
          gpu.write(buffer, 4L * first, MemorySegment.ofArray(part));
        }
      }
    }
    assertThat(driver.pageableBytes() == 0).isEqualTo(pins);
  }
}
