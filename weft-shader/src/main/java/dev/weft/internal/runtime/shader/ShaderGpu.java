package dev.weft.internal.runtime.shader;

import dev.weft.internal.back.glsl.Bindings;
import dev.weft.internal.back.glsl.Shader;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Struct;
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
  /** Some of a buffer. */
  public record Range(Buffer buffer, long offset, long bytes) {}

  /** How a shader is run. */
  public interface Dispatcher {
    /** Takes a range for each storage buffer. */
    void dispatch(long[] arguments, Range[] ranges, Groups groups);
  }

  /**
   * A shader that is ready to run.
   *
   * @param free unloads it, after the dispatches so far
   */
  public record Loaded(Dispatcher dispatcher, Runnable free) {}

  /** Where trees are copied for a kernel that has more of them than there are bindings. */
  private @Nullable Buffer crowd;

  protected abstract DriverLimits driver();

  /** Compiles a shader that has so many storage buffers. */
  protected abstract Loaded load(String glsl, int bindings);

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
    final List<Set<Scalar>> views;
    final Map<Bindings, Loaded> shaders = new HashMap<>();

    /** For buffers that each fit a window, if they then fit the bindings. */
    final Bindings usual;

    final @Nullable Loaded usualShader;

    Variants(GridKernel kernel, Dump dump) {
      this.kernel = kernel;
      this.dump = dump;
      views = Bindings.views(kernel);
      long[] small = new long[views.size()];
      Arrays.fill(small, 1);
      usual =
          Bindings.of(
              views,
              IntStream.range(0, views.size()).boxed().toList(),
              small,
              driver().windowBytes());
      usualShader = fits(usual) ? shader(usual) : null;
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
                          bindings.all().size())));
    }

    @Override
    public void dispatch(long[] arguments, List<Buffer> buffers, Groups groups) {
      boolean small = true;
      for (Buffer buffer : buffers) {
        small &= buffer.bytes() <= usual.windowBytes();
      }
      if (small && usualShader != null) {
        usualShader.dispatcher().dispatch(arguments, ranges(usual, buffers), groups);
      } else {
        new Crowding(this, buffers).dispatch(arguments, groups);
      }
    }

    @Override
    public void free() {
      shaders.values().forEach(shader -> shader.free().run());
    }
  }

  private static Range[] ranges(Bindings bindings, List<Buffer> homes) {
    Range[] ranges = new Range[bindings.all().size()];
    for (int r = 0; r < ranges.length; r++) {
      Buffer home = homes.get(bindings.all().get(r).home());
      long offset = bindings.all().get(r).window() * bindings.windowBytes();
      ranges[r] = new Range(home, offset, Math.min(home.bytes() - offset, bindings.windowBytes()));
    }
    return ranges;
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
      return Bindings.of(variants.views, homes, sizes, driver().windowBytes());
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
      shader.dispatcher().dispatch(arguments, ranges(bindings(), homes), groups);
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
