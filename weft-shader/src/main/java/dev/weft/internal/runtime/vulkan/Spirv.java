package dev.weft.internal.runtime.vulkan;

import static org.lwjgl.util.shaderc.Shaderc.shaderc_compilation_status_success;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compile_into_spv;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compile_options_initialize;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compile_options_release;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compile_options_set_target_env;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compiler_initialize;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_compute_shader;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_env_version_vulkan_1_1;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_result_get_bytes;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_result_get_compilation_status;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_result_get_error_message;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_result_release;
import static org.lwjgl.util.shaderc.Shaderc.shaderc_target_env_vulkan;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;

/** Compiles GLSL to SPIR-V, with shaderc. */
public final class Spirv {
  /** What every shader for Vulkan starts with. */
  static final String PREAMBLE =
      """
      #version 450
      #extension GL_ARB_gpu_shader_int64 : require
      #extension GL_KHR_memory_scope_semantics : require
      """;

  /** Making one takes longer than most shaders do, and threads may share it. */
  private static final long COMPILER = shaderc_compiler_initialize();

  private Spirv() {}

  public static byte[] compile(String glsl) {

    long options = shaderc_compile_options_initialize();
    ByteBuffer source = MemoryUtil.memUTF8(glsl, false);
    long result = 0;
    try (MemoryStack stack = MemoryStack.stackPush()) {
      shaderc_compile_options_set_target_env(
          options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
      result =
          shaderc_compile_into_spv(
              COMPILER,
              source,
              shaderc_compute_shader,
              stack.UTF8("kernel"),
              stack.UTF8("main"),
              options);
      if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success) {
        throw new IllegalStateException(
            "shaderc refused a shader, which is a fault in Weft: "
                + shaderc_result_get_error_message(result));
      }
      ByteBuffer words = Objects.requireNonNull(shaderc_result_get_bytes(result));
      byte[] bytes = new byte[words.remaining()];
      words.get(bytes);
      return bytes;
    } finally {
      if (result != 0) {
        shaderc_result_release(result);
      }
      MemoryUtil.memFree(source);
      shaderc_compile_options_release(options);
    }
  }
}
