package dev.weft.tests.cudasim;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.weft.internal.runtime.cuda.Cuda;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;

/** NVIDIA's driver API, for one card of compute capability 9.0 with one stream. */
public final class SimulatedDriver implements Cuda {
  private static final int INVALID_PTX = 218;
  private static final int CAPABILITY_MAJOR = 75;
  private static final int ERROR_LOG = 5;
  private static final int ERROR_LOG_BYTES = 6;

  /** A host that gets so far ahead of the card waits. */
  private static final int MOST_QUEUED = 1024;

  private final GlobalMemory memory = new GlobalMemory();
  private final SplittableRandom random = new SplittableRandom(1);
  private final Deque<Runnable> stream = new ArrayDeque<>();
  private final Map<Long, List<Decoded>> modules = new HashMap<>();
  private final Map<Long, Decoded> functions = new HashMap<>();
  private final NavigableMap<Long, MemorySegment> pinned = new TreeMap<>();
  private final Deque<Thread> pushed = new ArrayDeque<>();
  private long handles;
  private int retained;
  private boolean failed;
  private long pageableBytes;

  /** How many bytes have been copied from or to host memory that is not pinned. */
  long pageableBytes() {
    return pageableBytes;
  }

  @Override
  public synchronized int attempt(String function, long... a) {
    switch (function) {
      case "cuInit" -> {}
      case "cuGetErrorName" -> {
        return NOT_FOUND;
      }
      case "cuDriverGetVersion" -> setInt(a[0], 13_000);
      case "cuDeviceGetCount" -> setInt(a[0], 1);
      case "cuDeviceGet" -> setInt(a[0], 0);
      case "cuDeviceGetAttribute" -> setInt(a[0], a[1] == CAPABILITY_MAJOR ? 9 : 0);
      case "cuDeviceTotalMem_v2" -> Raw.set(a[0], GlobalMemory.BYTES);
      case "cuDevicePrimaryCtxRetain" -> Raw.set(a[0], ++retained);
      case "cuDevicePrimaryCtxRelease_v2" -> release();
      case "cuCtxPushCurrent_v2" -> pushed.push(Thread.currentThread());
      case "cuCtxPopCurrent_v2" -> pushed.pop();
      default -> {
        Violation.unless(
            pushed.contains(Thread.currentThread()), "A call without a context: " + function);
        return inContext(function, a);
      }
    }
    return SUCCESS;
  }

  private int inContext(String function, long[] a) {
    switch (function) {
      case "cuStreamCreate" -> Raw.set(a[0], ++handles);
      case "cuStreamSynchronize", "cuStreamDestroy_v2" -> finish();
      case "cuMemAlloc_v2" -> {
        Raw.set(a[0], memory.allocate(a[1]));
        return Raw.get(a[0]) == 0 ? OUT_OF_MEMORY : SUCCESS;
      }
      case "cuMemFree_v2" -> memory.free(a[0]);
      case "cuMemHostAlloc" -> {
        Raw.set(a[0], Libc.calloc(1, a[1]));
        pinned.put(Raw.get(a[0]), Raw.ALL.asSlice(Raw.get(a[0]), a[1]));
      }
      case "cuMemFreeHost" -> Libc.free(pinned.remove(a[0]).address());
      case "cuMemsetD32Async" -> {
        Violation.unless(a[0] % 4 == 0, "A misaligned address");
        Violation.unless(a[1] == 0, "The simulator fills memory only with zeros");
        enqueue(() -> memory.range(a[0], 4 * a[2]).fill((byte) 0));
      }
      case "cuMemcpyDtoDAsync_v2" ->
          enqueue(() -> memory.range(a[0], a[2]).copyFrom(memory.range(a[1], a[2])));
      case "cuMemcpyHtoDAsync_v2" ->
          transfer(a[1], a[2], host -> memory.range(a[0], a[2]).copyFrom(host));
      case "cuMemcpyDtoHAsync_v2" ->
          transfer(a[0], a[2], host -> host.copyFrom(memory.range(a[1], a[2])));
      case "cuModuleLoadData" -> {
        return load(a[0], a[1], _ -> {});
      }
      case "cuModuleLoadDataEx" -> {
        return load(a[0], a[1], message -> log(message, a[2], a[3], a[4]));
      }
      case "cuModuleUnload" -> functions.values().removeAll(modules.remove(a[0]));
      case "cuModuleGetFunction" -> {
        return find(a[0], modules.get(a[1]), Raw.ALL.getString(a[2]));
      }
      case "cuLaunchKernel" -> launch(a);
      default -> {
        return NOT_FOUND;
      }
    }
    return SUCCESS;
  }

  private static void setInt(long address, int value) {
    Raw.ALL.set(JAVA_INT, address, value);
  }

  private void release() {
    boolean clean = memory.isEmpty() && modules.isEmpty() && pinned.isEmpty();
    Violation.unless(--retained > 0 || clean || failed, "A leak of memory or of a module");
  }

  private void enqueue(Runnable work) {
    stream.add(work);
    if (stream.size() > MOST_QUEUED) {
      finish();
    }
  }

  private void finish() {
    try {
      while (!stream.isEmpty()) {
        stream.removeFirst().run();
      }
    } catch (Violation violation) {
      failed = true;
      stream.clear();
      throw violation;
    }
  }

  /** Pinned memory is used when the stream gets there. For any other, the host waits. */
  private void transfer(long host, long bytes, Consumer<MemorySegment> copy) {
    Map.Entry<Long, MemorySegment> below = pinned.floorEntry(host);
    if (below != null && host - below.getKey() < below.getValue().byteSize()) {
      MemorySegment range =
          Address.slice(
              below.getValue(),
              host - below.getKey(),
              bytes,
              "A copy past the end of pinned memory");
      enqueue(
          () -> {
            Violation.unless(pinned.containsKey(below.getKey()), "A use of freed memory");
            copy.accept(range);
          });
    } else {
      finish();
      pageableBytes += bytes;
      copy.accept(Raw.ALL.asSlice(host, bytes));
    }
  }

  private int load(long result, long text, Consumer<String> log) {
    try {
      List<Decoded> kernels =
          PtxEntry.allOf(Raw.ALL.getString(text)).stream().map(Decoder::decode).toList();
      modules.put(++handles, kernels);
      Raw.set(result, handles);
      return SUCCESS;
    } catch (InvalidPtx invalid) {
      log.accept(invalid.getMessage());
      return INVALID_PTX;
    }
  }

  /** Writes to the buffer that the options of the JIT compiler name. */
  private static void log(String message, long count, long keys, long values) {
    Map<Integer, Long> options = new HashMap<>();
    for (int n = 0; n < count; n++) {
      options.put(Raw.ALL.get(JAVA_INT, keys + 4L * n), Raw.get(values + 8L * n));
    }
    if (options.containsKey(ERROR_LOG)) {
      Raw.ALL.asSlice(options.get(ERROR_LOG), options.get(ERROR_LOG_BYTES)).setString(0, message);
    }
  }

  private int find(long result, List<Decoded> module, String name) {
    for (Decoded kernel : module) {
      if (kernel.entry().name.equals(name)) {
        functions.put(++handles, kernel);
        Raw.set(result, handles);
        return SUCCESS;
      }
    }
    return NOT_FOUND;
  }

  /** Takes the function, three sizes of the grid and three of a block, and at last the extras. */
  private void launch(long[] a) {
    Decoded code = functions.get(a[0]);
    Violation.unless(code != null, "A use of an unloaded module");
    Violation.unless(
        a[1] > 0 && a[1] <= Integer.MAX_VALUE && a[4] > 0 && a[4] <= 1024,
        "A grid or a block of an impossible size");
    Violation.unless(
        a[2] * a[3] * a[5] * a[6] == 1 && a[7] == 0,
        "The simulator has one dimension, and no dynamic shared memory");
    // A list of keys and values that ends in zero. Key 1 has the parameters, and key 2 their size.
    Map<Long, Long> extras = new HashMap<>();
    for (long at = a[10]; Raw.get(at) != 0; at += 16) {
      extras.put(Raw.get(at), Raw.get(at + 8));
    }
    long bytes = Raw.get(extras.get(2L));
    Violation.unless(bytes == code.entry().parameterBytes, "Parameters of the wrong size");
    var parameters =
        MemorySegment.ofArray(Raw.ALL.asSlice(extras.get(1L), bytes).toArray(JAVA_BYTE));
    var launch = new Launch(code, (int) a[1], (int) a[4], parameters, memory, random);
    enqueue(
        () -> {
          Violation.unless(functions.containsKey(a[0]), "A use of an unloaded module");
          launch.run();
        });
  }
}
