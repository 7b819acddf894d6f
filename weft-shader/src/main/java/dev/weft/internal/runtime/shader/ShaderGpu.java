package dev.weft.internal.runtime.shader;

import dev.weft.internal.back.glsl.Bindings;
import dev.weft.internal.back.glsl.Shader;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.storage.layout.Struct;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A GPU whose kernels are shaders, which reach memory only through a few bindings of a limited
 * size. A kernel has a shader for each way in which its buffers have had to be bound.
 */
public abstract class ShaderGpu implements Gpu {
  /** How a shader is run. */
  public interface Dispatcher {
    /** Takes a window for each binding. */
    void dispatch(long[] arguments, Buffer[] windows, Groups groups, SubmitBudget.Work work);
  }

  /**
   * A shader that is ready to run.
   *
   * @param free unloads it, after the dispatches so far
   */
  public record Loaded(Dispatcher dispatcher, Runnable free) {}

  /** Where trees are copied for a kernel that has more of them than there are bindings. */
  private @Nullable Buffer crowd;

  private final SubmitBudget budget = new SubmitBudget(System::nanoTime);

  public abstract DriverLimits driver();

  // The operations of Gpu on buffers, for those of one window.

  protected abstract @Nullable Buffer allocateWindow(long bytes);

  protected abstract void freeWindow(Buffer window);

  protected abstract void writeWindow(Buffer window, long offset, MemorySegment from);

  protected abstract void readWindow(Buffer window, long offset, MemorySegment to);

  protected abstract void copyWindow(
      Buffer from, long fromOffset, Buffer to, long toOffset, long bytes);

  /** Compiles a shader, given {@link Bindings#textures}. */
  protected abstract Loaded load(String glsl, List<Boolean> textures);

  /** It is for one thread at a time: that which gives the driver its commands. */
  public final SubmitBudget budget() {
    return budget;
  }

  @Override
  public final @Nullable Buffer allocate(long bytes) {
    long windowBytes = driver().windowBytes();
    List<Buffer> windows = new ArrayList<>();
    for (long done = 0; done < bytes; done += windowBytes) {
      Buffer window = allocateWindow(Math.min(bytes - done, windowBytes));
      if (window == null) {
        windows.forEach(this::freeWindow);
        return null;
      }
      windows.add(window);
    }
    return new WindowedBuffer(windows, windowBytes, bytes);
  }

  @Override
  public final void free(Buffer buffer) {
    ((WindowedBuffer) buffer).windows().forEach(this::freeWindow);
  }

  @Override
  public final void write(Buffer buffer, long offset, MemorySegment from) {
    ((WindowedBuffer) buffer)
        .forEachStretch(
            offset,
            from.byteSize(),
            (window, at, done, bytes) -> writeWindow(window, at, from.asSlice(done, bytes)));
  }

  @Override
  public final void read(Buffer buffer, long offset, MemorySegment to) {
    ((WindowedBuffer) buffer)
        .forEachStretch(
            offset,
            to.byteSize(),
            (window, at, done, bytes) -> readWindow(window, at, to.asSlice(done, bytes)));
  }

  @Override
  public final void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    ((WindowedBuffer) from)
        .forEachStretch(
            fromOffset,
            bytes,
            (source, start, done, length) ->
                ((WindowedBuffer) to)
                    .forEachStretch(
                        toOffset + done,
                        length,
                        (target, at, copied, part) ->
                            copyWindow(source, start + copied, target, at, part)));
  }

  @Override
  public final Abilities abilities() {
    return driver().abilities();
  }

  @Override
  public final long memory() {
    return driver().memory();
  }

  @Override
  public final Code compile(GridKernel kernel, Dump dump) {
    if (Shader.argumentBytes(kernel.arguments().size()) > driver().argumentBytes()) {
      throw kernel.tooManyArguments(driver().argumentBytes() / 8);
    }
    return new Variants(kernel, dump);
  }

  private final class Variants implements Code {
    final GridKernel kernel;
    final Dump dump;
    final List<Set<Bindings.View>> bestViews;
    final List<Set<Bindings.View>> fewestViews;
    final int[] loopArguments;

    /** Stands for the kernel in the budget, which must not keep it alive. */
    final Object identity = new Object();

    final Map<Bindings, Loaded> shaders = new HashMap<>();

    /** For buffers that each fit a window, if they then fit the bindings. */
    final Bindings usual;

    final @Nullable Loaded usualShader;

    Variants(GridKernel kernel, Dump dump) {
      this.kernel = kernel;
      this.dump = dump;
      bestViews = Bindings.views(kernel, driver().prefersTexels());
      fewestViews = Bindings.views(kernel, false);
      loopArguments = LoopArguments.of(kernel);
      long[] small = new long[kernel.buffers().size()];
      Arrays.fill(small, 1);
      usual = bind(IntStream.range(0, small.length).boxed().toList(), small);
      usualShader = fits(usual) ? shader(usual) : null;
    }

    Bindings bind(List<Integer> homes, long[] bytes) {
      Bindings best = Bindings.of(bestViews, homes, bytes, driver().windowBytes());
      return fits(best) ? best : Bindings.of(fewestViews, homes, bytes, driver().windowBytes());
    }

    boolean fits(Bindings bindings) {
      return bindings.all().size() <= driver().bindings();
    }

    Loaded shader(Bindings bindings) {
      return shaders.computeIfAbsent(
          bindings,
          _ ->
              LargeStack.run(
                  () ->
                      load(
                          Shader.write(kernel, bindings, driver().dialect(), dump),
                          bindings.textures())));
    }

    @Override
    public void dispatch(long[] arguments, List<Buffer> buffers, Groups groups) {
      boolean small = true;
      for (Buffer buffer : buffers) {
        small &= buffer.bytes() <= usual.windowBytes();
      }
      if (small && usualShader != null) {
        run(usualShader, arguments, windows(usual, buffers), groups);
      } else {
        new Crowding(this, buffers).dispatch(arguments, groups);
      }
    }

    void run(Loaded shader, long[] arguments, Buffer[] windows, Groups groups) {
      List<Long> steering = Arrays.stream(loopArguments).mapToObj(a -> arguments[a]).toList();
      // Counts of groups that are within a factor of two share their times.
      int groupsClass = groups instanceof Direct(int count) ? Integer.highestOneBit(count) : 0;
      Groups inWindow =
          groups instanceof Indirect(WindowedBuffer counts, long offset)
              ? new Indirect(counts.windowAt(offset), offset % counts.windowBytes())
              : groups;
      shader
          .dispatcher()
          .dispatch(
              arguments,
              windows,
              inWindow,
              new SubmitBudget.Dispatch(identity, groupsClass, steering));
    }

    @Override
    public void free() {
      shaders.values().forEach(shader -> shader.free().run());
    }
  }

  private static Buffer[] windows(Bindings bindings, List<Buffer> homes) {
    Buffer[] windows = new Buffer[bindings.all().size()];
    for (int w = 0; w < windows.length; w++) {
      Bindings.Binding binding = bindings.all().get(w);
      windows[w] = ((WindowedBuffer) homes.get(binding.home())).windows().get(binding.window());
    }
    return windows;
  }

  /** A dispatch whose smallest trees, as many as it takes, are copied into one buffer and back. */
  private final class Crowding {
    final Variants variants;
    final List<Buffer> buffers;
    final Map<Integer, Long> offsets = new LinkedHashMap<>();
    long bytes;

    Crowding(Variants variants, List<Buffer> buffers) {
      this.variants = variants;
      this.buffers = buffers;
    }

    Bindings bindings() {
      List<Integer> homes =
          IntStream.range(0, buffers.size())
              .mapToObj(own -> offsets.containsKey(own) ? buffers.size() : own)
              .toList();
      long[] sizes =
          IntStream.rangeClosed(0, buffers.size())
              .mapToLong(
                  home ->
                      home == buffers.size()
                          ? bytes
                          : offsets.containsKey(home) ? 0 : buffers.get(home).bytes())
              .toArray();
      return variants.bind(homes, sizes);
    }

    void dispatch(long[] arguments, Groups groups) {
      List<Integer> bases = variants.kernel.buffers();
      Iterator<Integer> trees =
          IntStream.range(0, bases.size())
              .filter(own -> bases.get(own) >= 0)
              .boxed()
              .sorted(Comparator.comparingLong(own -> buffers.get(own).bytes()))
              .iterator();
      while (!variants.fits(bindings())) {
        if (!trees.hasNext()) {
          throw new IllegalStateException(
              String.format(
                  Locale.ROOT,
                  "This driver lets a kernel use %d buffers of %,d bytes, and one needs %,d bytes of fields: split it, or use smaller fields",
                  driver().bindings(),
                  driver().windowBytes(),
                  buffers.stream().mapToLong(Buffer::bytes).sum()));
        }
        int tree = trees.next();
        offsets.put(tree, bytes);
        bytes += Struct.align(buffers.get(tree).bytes(), 128);
      }
      Loaded shader = variants.shader(bindings());
      List<Buffer> homes = new ArrayList<>(buffers);
      if (bytes > 0) {
        homes.add(crowd(bytes));
      }
      offsets.forEach(
          (tree, offset) -> {
            copy(buffers.get(tree), 0, homes.getLast(), offset, buffers.get(tree).bytes());
            arguments[variants.kernel.arguments().indexOf(bases.get(tree))] += offset;
          });
      variants.run(shader, arguments, windows(bindings(), homes), groups);
      offsets.forEach(
          (tree, offset) ->
              copy(homes.getLast(), offset, buffers.get(tree), 0, buffers.get(tree).bytes()));
    }
  }

  /** Trees can share one buffer, each of whose windows is bound as up to four types. */
  @Override
  public final long surelyBound() {
    return driver().windowBytes() * Math.max(driver().bindings() / 4 - 1, 1);
  }

  private Buffer crowd(long bytes) {
    if (crowd != null && crowd.bytes() < bytes) {
      free(crowd);
      crowd = null;
    }
    crowd = crowd != null ? crowd : allocate(bytes);
    if (crowd == null) {
      throw new IllegalStateException(
          String.format(
              Locale.ROOT,
              "Out of device memory for a copy of %,d bytes of a kernel's fields",
              bytes));
    }
    return crowd;
  }
}
