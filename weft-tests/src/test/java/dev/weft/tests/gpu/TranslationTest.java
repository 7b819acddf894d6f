package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.lwjgl.util.spvc.Spvc.SPVC_BACKEND_MSL;
import static org.lwjgl.util.spvc.Spvc.SPVC_CAPTURE_MODE_TAKE_OWNERSHIP;
import static org.lwjgl.util.spvc.Spvc.SPVC_COMPILER_OPTION_MSL_VERSION;
import static org.lwjgl.util.spvc.Spvc.SPVC_SUCCESS;
import static org.lwjgl.util.spvc.Spvc.spvc_compiler_compile;
import static org.lwjgl.util.spvc.Spvc.spvc_compiler_create_compiler_options;
import static org.lwjgl.util.spvc.Spvc.spvc_compiler_install_compiler_options;
import static org.lwjgl.util.spvc.Spvc.spvc_compiler_options_set_uint;
import static org.lwjgl.util.spvc.Spvc.spvc_context_create;
import static org.lwjgl.util.spvc.Spvc.spvc_context_create_compiler;
import static org.lwjgl.util.spvc.Spvc.spvc_context_destroy;
import static org.lwjgl.util.spvc.Spvc.spvc_context_get_last_error_string;
import static org.lwjgl.util.spvc.Spvc.spvc_context_parse_spirv;

import dev.weft.Field;
import dev.weft.benchmarks.Benchmarks;
import dev.weft.benchmarks.Workload;
import dev.weft.internal.runtime.vulkan.Spirv;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;

/** The workloads' kernels, as the tools of platforms that this machine is not would take them. */
class TranslationTest {
  /** Metal has neither doubles nor 64-bit atomics. */
  private static final String METAL = "dialect=metal,emulate=on";

  private static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }

  @Test
  void thePtxAssemblesWithoutSpills(@TempDir Path folder) throws Exception {
    Path ptxas = Programs.folder("weft.cuda", "CUDA's compiler tools").resolve("bin/ptxas");
    Programs.run(
        Map.of("WEFT_DEVICE", "cpu", "WEFT_DUMP_PTX", folder.toString()),
        Programs.java(Benchmarks.class, "--small"));
    List<Path> kernels = files(folder, ".ptx");
    assertThat(kernels).hasSizeGreaterThan(Workload.values().length);
    for (Path kernel : kernels) {
      // Only an operation that names its rounding is safe from being fused.
      assertThat(Files.readString(kernel))
          .doesNotContainPattern(
              "\\s(add|sub|mul|div|sqrt)(\\.approx|\\.full)?(\\.ftz)?\\.f(32|64)");
      for (String card : List.of("sm_75", "sm_90")) {
        assertThat(
                Programs.run(
                    Map.of(),
                    List.of(
                        ptxas.toString(),
                        "-v",
                        "-arch",
                        card,
                        "-o",
                        folder.resolve("out").toString(),
                        kernel.toString())))
            .as("%s for %s", kernel, card)
            .contains(" 0 bytes spill stores, 0 bytes spill loads");
      }
    }
  }

  @OnGpus
  void theShadersTranslateToMetalsLanguage(DeviceName name, @TempDir Path folder) throws Exception {
    assumeTrue(name.kind().equals("vulkan"), "MoltenVK serves vulkan");
    // Mesa 22 is right only in its own dialect.
    Map<String, String> environment = new HashMap<>(Programs.currentMesa(folder));
    environment.put("WEFT_DEVICE", "vulkan:" + METAL + ",dump=" + folder);
    Programs.run(environment, Programs.java(Benchmarks.class, "--small"));
    List<Path> shaders = files(folder, ".comp");
    assertThat(shaders).hasSizeGreaterThan(Workload.values().length);
    for (Path shader : shaders) {
      assertThat(toMetal(Spirv.compile(Files.readString(shader))))
          .as("%s", shader)
          .contains("kernel void")
          .doesNotContain(
              "double", "atomic_long", "atomic_ulong", "optnone", "spvFMul", "volatile");
    }
  }

  /** Metal 2.3 would get a barrier of the group for a fence, and nothing for {@code coherent}. */
  @OnGpus
  void metalsLocksNeedNoFenceAndItsProductsKeepTheSignOfZero(
      DeviceName name, @TempDir Path folder) {
    assumeTrue(name.kind().equals("vulkan"), "MoltenVK serves vulkan");
    try (var dumped = new Dumped(name.with(METAL), folder)) {
      Field<Long> tickets = dumped.device.field(Long.class, 2);
      Field<Float> x = dumped.device.field(Float.class, 1000);
      Field<Float> y = dumped.device.field(Float.class, 1000);
      x.forEach(
          i -> {
            var _ = tickets.at(i % 2).getAndAdd(0x1_8000_0000L);
            y.set(i, x.get(i) * (x.get(i) - 1));
          });
      assertThat(tickets.toLongs()).containsOnly(500 * 0x1_8000_0000L);
      assertThat(Float.floatToRawIntBits(y.get(7))).isEqualTo(Float.floatToRawIntBits(-0f));
      assertThat(toMetal(Spirv.compile(dumped.stage("shader.comp").getFirst())))
          .contains(
              "atomic_compare_exchange",
              "atomic_load_explicit",
              "afterFence = seen &",
              "+ afterFence]",
              "fma(")
          .doesNotContain("threadgroup_barrier", "optnone");
    }
  }

  private static String toMetal(byte[] spirv) {
    ByteBuffer code = MemoryUtil.memAlloc(spirv.length).put(0, spirv);
    try (MemoryStack stack = MemoryStack.stackPush()) {
      PointerBuffer out = stack.mallocPointer(1);
      spvc_context_create(out);
      long context = out.get(0);
      IntConsumer check =
          result ->
              assertThat(result)
                  .as(() -> spvc_context_get_last_error_string(context))
                  .isEqualTo(SPVC_SUCCESS);
      try {
        check.accept(spvc_context_parse_spirv(context, code.asIntBuffer(), spirv.length / 4, out));
        check.accept(
            spvc_context_create_compiler(
                context, SPVC_BACKEND_MSL, out.get(0), SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, out));
        long compiler = out.get(0);
        check.accept(spvc_compiler_create_compiler_options(compiler, out));
        check.accept(
            spvc_compiler_options_set_uint(out.get(0), SPVC_COMPILER_OPTION_MSL_VERSION, 20_300));
        check.accept(spvc_compiler_install_compiler_options(compiler, out.get(0)));
        check.accept(spvc_compiler_compile(compiler, out));
        return MemoryUtil.memUTF8(out.get(0));
      } finally {
        spvc_context_destroy(context);
      }
    } finally {
      MemoryUtil.memFree(code);
    }
  }
}
