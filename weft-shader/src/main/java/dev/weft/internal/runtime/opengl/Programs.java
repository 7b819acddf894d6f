package dev.weft.internal.runtime.opengl;

import static org.lwjgl.opengl.GL11C.GL_RENDERER;
import static org.lwjgl.opengl.GL11C.GL_TRUE;
import static org.lwjgl.opengl.GL11C.GL_VERSION;
import static org.lwjgl.opengl.GL11C.glGetError;
import static org.lwjgl.opengl.GL11C.glGetInteger;
import static org.lwjgl.opengl.GL11C.glGetString;
import static org.lwjgl.opengl.GL20C.GL_LINK_STATUS;
import static org.lwjgl.opengl.GL20C.glAttachShader;
import static org.lwjgl.opengl.GL20C.glCompileShader;
import static org.lwjgl.opengl.GL20C.glCreateProgram;
import static org.lwjgl.opengl.GL20C.glCreateShader;
import static org.lwjgl.opengl.GL20C.glDeleteShader;
import static org.lwjgl.opengl.GL20C.glDetachShader;
import static org.lwjgl.opengl.GL20C.glGetProgramInfoLog;
import static org.lwjgl.opengl.GL20C.glGetProgrami;
import static org.lwjgl.opengl.GL20C.glGetShaderInfoLog;
import static org.lwjgl.opengl.GL20C.glLinkProgram;
import static org.lwjgl.opengl.GL20C.glShaderSource;
import static org.lwjgl.opengl.GL41C.GL_NUM_PROGRAM_BINARY_FORMATS;
import static org.lwjgl.opengl.GL41C.GL_PROGRAM_BINARY_LENGTH;
import static org.lwjgl.opengl.GL41C.GL_PROGRAM_BINARY_RETRIEVABLE_HINT;
import static org.lwjgl.opengl.GL41C.glGetProgramBinary;
import static org.lwjgl.opengl.GL41C.glProgramBinary;
import static org.lwjgl.opengl.GL41C.glProgramParameteri;
import static org.lwjgl.opengl.GL43C.GL_COMPUTE_SHADER;

import dev.weft.KernelCompileException;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Shared;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import org.lwjgl.opengl.GL20C;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;

/** Compiles shaders, on the context's thread. */
final class Programs {
  private final DiskCache cache;
  private final String driver = glGetString(GL_RENDERER) + " " + glGetString(GL_VERSION);
  private final boolean saves = glGetInteger(GL_NUM_PROGRAM_BINARY_FORMATS) > 0;
  private final Shared<Integer> made = new Shared<>(GL20C::glDeleteProgram);

  Programs(DiskCache cache) {
    this.cache = cache;
  }

  /** The program for a shader. It lasts until it is released, or the context ends. */
  int of(String glsl) {
    String key = DiskCache.key(driver, glsl);
    return made.acquire(
        key,
        () -> {
          int program = glCreateProgram();
          if (saves) {
            byte[] saved =
                cache.get(
                    key,
                    () -> {
                      link(program, glsl);
                      return save(program);
                    });
            if (!isLinked(program)) {
              restore(program, saved);
            }
          }
          // A driver may refuse any binary, even its own.
          if (!isLinked(program)) {
            link(program, glsl);
          }
          return program;
        });
  }

  /** Undoes one {@link #of}. */
  void release(int program) {
    made.release(program);
  }

  private static boolean isLinked(int program) {
    return glGetProgrami(program, GL_LINK_STATUS) == GL_TRUE;
  }

  private static void link(int program, String glsl) {
    int shader = glCreateShader(GL_COMPUTE_SHADER);
    ByteBuffer source = MemoryUtil.memUTF8(glsl);
    try (MemoryStack stack = MemoryStack.stackPush()) {
      glShaderSource(shader, stack.pointers(source), (IntBuffer) null);
      glCompileShader(shader);
      glAttachShader(program, shader);
      glProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
      glLinkProgram(program);
      if (!isLinked(program)) {
        throw new KernelCompileException(
            "The OpenGL driver refused this kernel's shader; split the kernel, and please report it: "
                + glGetShaderInfoLog(shader)
                + glGetProgramInfoLog(program));
      }
    } finally {
      glDetachShader(program, shader);
      glDeleteShader(shader);
      MemoryUtil.memFree(source);
    }
  }

  /** The format of a program's binary, and then the binary. */
  private static byte[] save(int program) {
    ByteBuffer binary = MemoryUtil.memCalloc(glGetProgrami(program, GL_PROGRAM_BINARY_LENGTH));
    try {
      int[] format = new int[1];
      glGetProgramBinary(program, null, format, binary);
      return ByteBuffer.allocate(4 + binary.remaining())
          .putInt(format[0])
          .put(binary.duplicate())
          .array();
    } finally {
      MemoryUtil.memFree(binary);
    }
  }

  private static void restore(int program, byte[] saved) {
    ByteBuffer binary = MemoryUtil.memAlloc(saved.length - 4).put(0, saved, 4, saved.length - 4);
    glProgramBinary(program, ByteBuffer.wrap(saved).getInt(), binary);
    MemoryUtil.memFree(binary);
    var _ = glGetError();
  }
}
