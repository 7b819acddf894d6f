package dev.weft.internal.runtime.cpu;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.weft.internal.back.llvm.Jit;
import dev.weft.internal.back.llvm.Module;
import dev.weft.internal.front.bytecode.Natives;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Pinner;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.model.Options;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.util.List;

/**
 * Pins arrays with JNI's {@code GetPrimitiveArrayCritical}. G1 and Shenandoah then leave only the
 * array's own region where it is, and go on collecting. Other collectors would stop until the
 * launch ended, so with them nothing is pinned.
 */
final class HeapPinner implements Pinner {
  /** The values of the option {@code arrays}. */
  enum Policy {
    /** Arrays are copied until that has cost about as much as setting pins up does. */
    AUTO,
    PINNED,
    COPIED
  }

  private static final long BYTES_BEFORE_PINNING = 4 << 20;

  /** What handling an array costs apart from its elements, in bytes copied. */
  private static final long OVERHEAD_BYTES = 256;

  /** The code of {@link #exchange}. The numbers are places in JNI's table of functions. */
  private static final String CODE =
      """
    define ptr @%s(ptr %%env, ptr %%class, ptr %%array, ptr %%address) {
      %%table = load ptr, ptr %%env
      %%pins = icmp eq ptr %%address, null
      %%number = select i1 %%pins, i64 222, i64 223
      %%entry = getelementptr ptr, ptr %%table, i64 %%number
      %%function = load ptr, ptr %%entry
      %%result = call ptr %%function(ptr %%env, ptr %%array, ptr %%address, i32 0)
      ret ptr %%result
    }
    """
          .formatted(Module.KERNEL);

  /** Binds {@link #exchange} when it is first asked. That code is never freed. */
  private static final class Setup {
    static final boolean WORKS = collectorPinsRegions() && bind();
  }

  private final Policy policy;
  private long copied;

  HeapPinner(Options options) {
    policy = options.choice("arrays", List.of(Policy.values()));
  }

  /** Pins an array if the address is zero, and otherwise unpins it. */
  private static native long exchange(Object array, long address);

  private static boolean bind() {
    MemorySegment code =
        LargeStack.apart(() -> new Jit(DiskCache.NONE, false).load(CODE, new Dump(null, "")));
    return Natives.bind(
        HeapPinner.class,
        "exchange",
        MethodType.methodType(long.class, Object.class, long.class),
        code.address());
  }

  /** With {@code -Xcheck:jni}, the JVM would hand out copies and write all of them back. */
  private static boolean collectorPinsRegions() {
    var options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    return options != null
        && (isOn(options, "UseG1GC") || isOn(options, "UseShenandoahGC"))
        && !isOn(options, "CheckJNICalls");
  }

  private static boolean isOn(HotSpotDiagnosticMXBean options, String name) {
    try {
      return Boolean.parseBoolean(options.getVMOption(name).getValue());
    } catch (IllegalArgumentException notInThisJvm) {
      return false;
    }
  }

  @Override
  public long pin(Object array) {
    if (policy == Policy.AUTO && copied < BYTES_BEFORE_PINNING) {
      copied += OVERHEAD_BYTES + (long) Integer.BYTES * Array.getLength(array);
    }
    boolean wanted = policy == Policy.PINNED || copied >= BYTES_BEFORE_PINNING;
    return wanted && Setup.WORKS ? exchange(array, 0) : 0;
  }

  @Override
  public void unpin(Object array, long address) {
    var _ = exchange(array, address);
  }
}
