package dev.weft.internal.runtime.opengl;

import static org.lwjgl.opengl.GL11C.GL_NO_ERROR;
import static org.lwjgl.opengl.GL11C.GL_OUT_OF_MEMORY;
import static org.lwjgl.opengl.GL11C.GL_RENDERER;
import static org.lwjgl.opengl.GL11C.GL_UNSIGNED_BYTE;
import static org.lwjgl.opengl.GL11C.GL_VERSION;
import static org.lwjgl.opengl.GL11C.glBindTexture;
import static org.lwjgl.opengl.GL11C.glDeleteTextures;
import static org.lwjgl.opengl.GL11C.glGenTextures;
import static org.lwjgl.opengl.GL11C.glGetError;
import static org.lwjgl.opengl.GL11C.glGetInteger;
import static org.lwjgl.opengl.GL11C.glGetString;
import static org.lwjgl.opengl.GL13C.GL_TEXTURE0;
import static org.lwjgl.opengl.GL13C.glActiveTexture;
import static org.lwjgl.opengl.GL15C.GL_BUFFER_SIZE;
import static org.lwjgl.opengl.GL15C.GL_DYNAMIC_COPY;
import static org.lwjgl.opengl.GL15C.GL_STREAM_DRAW;
import static org.lwjgl.opengl.GL15C.glBindBuffer;
import static org.lwjgl.opengl.GL15C.glBufferData;
import static org.lwjgl.opengl.GL15C.glBufferSubData;
import static org.lwjgl.opengl.GL15C.glDeleteBuffers;
import static org.lwjgl.opengl.GL15C.glGenBuffers;
import static org.lwjgl.opengl.GL15C.glGetBufferSubData;
import static org.lwjgl.opengl.GL20C.glUseProgram;
import static org.lwjgl.opengl.GL30C.GL_R32I;
import static org.lwjgl.opengl.GL30C.GL_R8UI;
import static org.lwjgl.opengl.GL30C.GL_RED_INTEGER;
import static org.lwjgl.opengl.GL30C.glBindBufferBase;
import static org.lwjgl.opengl.GL30C.glBindBufferRange;
import static org.lwjgl.opengl.GL30C.glGetIntegeri;
import static org.lwjgl.opengl.GL31C.GL_COPY_READ_BUFFER;
import static org.lwjgl.opengl.GL31C.GL_COPY_WRITE_BUFFER;
import static org.lwjgl.opengl.GL31C.GL_MAX_TEXTURE_BUFFER_SIZE;
import static org.lwjgl.opengl.GL31C.GL_MAX_UNIFORM_BLOCK_SIZE;
import static org.lwjgl.opengl.GL31C.GL_MAX_UNIFORM_BUFFER_BINDINGS;
import static org.lwjgl.opengl.GL31C.GL_TEXTURE_BUFFER;
import static org.lwjgl.opengl.GL31C.GL_UNIFORM_BUFFER;
import static org.lwjgl.opengl.GL31C.GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT;
import static org.lwjgl.opengl.GL31C.glCopyBufferSubData;
import static org.lwjgl.opengl.GL31C.glTexBuffer;
import static org.lwjgl.opengl.GL32C.glGetBufferParameteri64;
import static org.lwjgl.opengl.GL32C.glGetInteger64;
import static org.lwjgl.opengl.GL42C.GL_BUFFER_UPDATE_BARRIER_BIT;
import static org.lwjgl.opengl.GL42C.GL_COMMAND_BARRIER_BIT;
import static org.lwjgl.opengl.GL42C.GL_TEXTURE_FETCH_BARRIER_BIT;
import static org.lwjgl.opengl.GL42C.glMemoryBarrier;
import static org.lwjgl.opengl.GL43C.GL_DISPATCH_INDIRECT_BUFFER;
import static org.lwjgl.opengl.GL43C.GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS;
import static org.lwjgl.opengl.GL43C.GL_MAX_COMPUTE_SHARED_MEMORY_SIZE;
import static org.lwjgl.opengl.GL43C.GL_MAX_COMPUTE_WORK_GROUP_COUNT;
import static org.lwjgl.opengl.GL43C.GL_MAX_SHADER_STORAGE_BLOCK_SIZE;
import static org.lwjgl.opengl.GL43C.GL_SHADER_STORAGE_BARRIER_BIT;
import static org.lwjgl.opengl.GL43C.GL_SHADER_STORAGE_BUFFER;
import static org.lwjgl.opengl.GL43C.glClearBufferData;
import static org.lwjgl.opengl.GL43C.glDispatchCompute;
import static org.lwjgl.opengl.GL43C.glDispatchComputeIndirect;

import dev.weft.internal.back.glsl.Dialect;
import dev.weft.internal.back.glsl.Shader;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.runtime.shader.DriverLimits;
import dev.weft.internal.runtime.shader.ShaderGpu;
import dev.weft.internal.runtime.shader.SubmitBudget;
import dev.weft.internal.storage.layout.Struct;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lwjgl.opengl.GL;
import org.lwjgl.opengl.GLCapabilities;
import org.lwjgl.opengl.NVXGPUMemoryInfo;
import org.lwjgl.system.MemoryUtil;

/** A GPU through OpenGL. Whatever calls OpenGL runs on the context's thread. */
final class OpenGlGpu extends ShaderGpu {
  private static final int COPY_BYTES = 4 << 20;
  private static final int RING_BYTES = 1 << 20;
  private static final int CONTEXT_LOST = 0x507;

  private record Named(int name, long bytes) implements Buffer {
    @Override
    public long address() {
      return 0;
    }
  }

  private final ContextThread thread;
  private final Runnable destroy;
  private final DriverLimits driver;
  private final Programs programs;
  private final Flushes flushes = new Flushes(budget());

  /** The textures that show some of the buffers. */
  private final Map<Buffer, Integer> textureOf = new HashMap<>();

  /** Arguments go round this buffer, so that no dispatch's have to wait for the one before. */
  private final int ring;

  private final int ringAlignment;
  private int ringOffset;

  private OpenGlGpu(ContextThread thread, Runnable destroy, Options options) {
    this.thread = thread;
    this.destroy = destroy;
    thread.afterEachBatch(flushes::flush);
    driver = describe().limitedBy(options);
    programs = new Programs(DiskCache.of(options));
    ringAlignment = glGetInteger(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT);
    ring = glGenBuffers();
    glBindBuffer(GL_UNIFORM_BUFFER, ring);
    glBufferData(GL_UNIFORM_BUFFER, RING_BYTES, GL_STREAM_DRAW);
  }

  static OpenGlGpu open(Options options) {
    boolean egl = options.flag("egl", true);
    int card = options.number("card", 0, 63, -1);
    var thread = new ContextThread();
    Runnable[] destroy = {() -> {}};
    try {
      return thread.call(
          () -> {
            destroy[0] = Contexts.create(egl, card);
            return new OpenGlGpu(thread, destroy[0], options);
          });
    } catch (RuntimeException | LinkageError e) {
      thread.close(destroy[0]);
      throw e;
    }
  }

  private static DriverLimits describe() {
    GLCapabilities offered = GL.getCapabilities();
    String name = String.valueOf(glGetString(GL_RENDERER));
    if (!offered.GL_ARB_gpu_shader_int64) {
      throw OpenGlProvider.unavailable(
          "the driver for " + name + " lacks 64-bit integers (GL_ARB_gpu_shader_int64)");
    }
    var abilities =
        new Abilities(
            false,
            offered.GL_NV_shader_atomic_int64,
            offered.GL_NV_shader_atomic_float,
            offered.GL_NV_shader_atomic_float64,
            true,
            1,
            true,
            Math.min(glGetIntegeri(GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0), 1 << 22),
            Abilities.Pace.HARDWARE,
            glGetInteger(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE));
    String preamble =
        "#version 430\n"
            + extension("ARB_gpu_shader_int64", true)
            + extension("NV_shader_atomic_int64", abilities.longAtomics())
            + extension("NV_shader_atomic_float", abilities.floatAdd())
            + extension("NV_shader_atomic_float64", abilities.doubleAdd());
    var dialect = new Dialect(Dialect.Api.OPENGL, Dialect.Flavour.of(name), preamble, "");
    boolean measured = offered.GL_NVX_gpu_memory_info && !dialect.software();
    return new DriverLimits(
        abilities,
        dialect,
        measured
            ? 1024L * glGetInteger(NVXGPUMemoryInfo.GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX)
            : 0,
        glGetInteger64(GL_MAX_SHADER_STORAGE_BLOCK_SIZE),
        Math.min(
            glGetInteger(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
            glGetInteger(GL_MAX_UNIFORM_BUFFER_BINDINGS) - 1),
        Math.min(glGetInteger(GL_MAX_UNIFORM_BLOCK_SIZE), 1 << 16),
        glGetInteger(GL_MAX_TEXTURE_BUFFER_SIZE),
        String.valueOf(glGetString(GL_VERSION)));
  }

  private static String extension(String name, boolean used) {
    return used ? "#extension GL_" + name + " : require\n" : "";
  }

  @Override
  public DriverLimits driver() {
    return driver;
  }

  /** Throws any error that OpenGL has recorded. */
  private static void check() {
    int error = glGetError();
    if (error == CONTEXT_LOST) {
      throw new Lost("OpenGL reports a reset");
    } else if (error == GL_OUT_OF_MEMORY) {
      throw new IllegalStateException("Out of device memory, says OpenGL");
    } else if (error != GL_NO_ERROR) {
      throw new IllegalStateException(
          "OpenGL reports error 0x" + Integer.toHexString(error) + ", which is a fault in Weft");
    }
  }

  private static void bind(int target, Buffer buffer) {
    glBindBuffer(target, ((Named) buffer).name());
  }

  @Override
  protected @Nullable Buffer allocateWindow(long bytes) {
    return thread.<@Nullable Buffer>call(
        () -> {
          check();
          var made = new Named(glGenBuffers(), bytes);
          bind(GL_COPY_WRITE_BUFFER, made);
          glBufferData(GL_COPY_WRITE_BUFFER, bytes, GL_DYNAMIC_COPY);
          if (glGetError() == GL_NO_ERROR
              && glGetBufferParameteri64(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE) == bytes) {
            flushes.admit(new SubmitBudget.Copy(bytes));
            glClearBufferData(
                GL_COPY_WRITE_BUFFER, GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, (ByteBuffer) null);
            if (glGetError() == GL_NO_ERROR) {
              return made;
            }
          }
          glDeleteBuffers(made.name());
          return null;
        });
  }

  @Override
  protected void freeWindow(Buffer buffer) {
    thread.post(
        () -> {
          Integer texture = textureOf.remove(buffer);
          if (texture != null) {
            glDeleteTextures(texture);
          }
          glDeleteBuffers(((Named) buffer).name());
        },
        buffer.bytes() >= COPY_BYTES);
  }

  @Override
  protected void writeWindow(Buffer buffer, long offset, MemorySegment from) {
    for (long done = 0; done < from.byteSize(); done += COPY_BYTES) {
      MemorySegment part = from.asSlice(done, Math.min(from.byteSize() - done, COPY_BYTES));
      ByteBuffer copy = MemoryUtil.memAlloc((int) part.byteSize());
      MemorySegment.ofBuffer(copy).copyFrom(part);
      long at = offset + done;
      thread.post(
          () -> {
            bind(GL_COPY_WRITE_BUFFER, buffer);
            glBufferSubData(GL_COPY_WRITE_BUFFER, at, copy);
            MemoryUtil.memFree(copy);
          },
          part.byteSize() >= COPY_BYTES / 16);
    }
  }

  @Override
  protected void readWindow(Buffer buffer, long offset, MemorySegment to) {
    ByteBuffer through = MemoryUtil.memAlloc((int) Math.min(to.byteSize(), COPY_BYTES));
    try {
      for (long done = 0; done < to.byteSize(); done += COPY_BYTES) {
        ByteBuffer part = through.slice(0, (int) Math.min(to.byteSize() - done, COPY_BYTES));
        long at = offset + done;
        MemorySegment read =
            thread.call(
                () -> {
                  bind(GL_COPY_READ_BUFFER, buffer);
                  glGetBufferSubData(GL_COPY_READ_BUFFER, at, part);
                  flushes.flush();
                  check();
                  return MemorySegment.ofBuffer(part);
                });
        to.asSlice(done).copyFrom(read);
      }
    } finally {
      MemoryUtil.memFree(through);
    }
  }

  @Override
  protected void copyWindow(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    thread.post(
        () -> {
          flushes.admit(new SubmitBudget.Copy(bytes));
          bind(GL_COPY_READ_BUFFER, from);
          bind(GL_COPY_WRITE_BUFFER, to);
          glCopyBufferSubData(
              GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, fromOffset, toOffset, bytes);
        },
        false);
  }

  @Override
  protected Loaded load(String glsl, List<Boolean> textures) {
    int program =
        thread.call(
            () -> {
              check();
              return programs.of(glsl);
            });
    return new Loaded(
        (arguments, windows, groups, work) ->
            thread.post(
                () -> {
                  flushes.admit(work);
                  dispatch(program, textures, arguments, windows, groups);
                },
                false),
        () -> thread.post(() -> programs.release(program), false));
  }

  private void bindAsTexture(int unit, Buffer window) {
    glActiveTexture(GL_TEXTURE0 + unit);
    boolean made = textureOf.containsKey(window);
    glBindTexture(GL_TEXTURE_BUFFER, textureOf.computeIfAbsent(window, _ -> glGenTextures()));
    if (!made) {
      glTexBuffer(GL_TEXTURE_BUFFER, GL_R32I, ((Named) window).name());
    }
  }

  private void dispatch(
      int program, List<Boolean> textures, long[] arguments, Buffer[] windows, Groups groups) {
    int bytes = Shader.argumentBytes(arguments.length);
    ringOffset = ringOffset + bytes > RING_BYTES ? 0 : ringOffset;
    glUseProgram(program);
    glBindBufferRange(GL_UNIFORM_BUFFER, windows.length, ring, ringOffset, bytes);
    glBufferSubData(GL_UNIFORM_BUFFER, ringOffset, arguments);
    ringOffset = (int) Struct.align((long) ringOffset + bytes, ringAlignment);
    for (int number = 0; number < windows.length; number++) {
      if (textures.get(number)) {
        bindAsTexture(number, windows[number]);
      } else {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, number, ((Named) windows[number]).name());
      }
    }
    switch (groups) {
      case Direct(int count) -> glDispatchCompute(count, 1, 1);
      case Indirect(Buffer buffer, long offset) -> {
        bind(GL_DISPATCH_INDIRECT_BUFFER, buffer);
        glDispatchComputeIndirect(offset);
      }
    }
    glMemoryBarrier(
        GL_SHADER_STORAGE_BARRIER_BIT
            | GL_TEXTURE_FETCH_BARRIER_BIT
            | GL_BUFFER_UPDATE_BARRIER_BIT
            | GL_COMMAND_BARRIER_BIT);
  }

  /** The context takes its buffers and programs with it. */
  @Override
  public void close() {
    thread.close(destroy);
  }
}
