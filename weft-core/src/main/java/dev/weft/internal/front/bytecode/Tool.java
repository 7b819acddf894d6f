package dev.weft.internal.front.bytecode;

import java.lang.invoke.MethodHandle;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One thread's use of JVMTI, the JVM's standard interface for tools. It needs no agent.
 *
 * <p>All uses share one environment, in turn, and it is never disposed of. While HotSpot has no
 * environment it does not free what it knew of the threads that end, and the next environment then
 * writes to their freed memory.
 */
final class Tool implements AutoCloseable {
  // Numbers from the JVMTI specification, which counts functions from one.
  static final int CLASS_FILE_LOAD_HOOK = 54;
  static final int CLASS_PREPARE = 56;
  private static final int FIRST_EVENT = 50;
  private static final int VERSION = 0x30010200;
  private static final int SET_EVENT_NOTIFICATION_MODE = 2;
  private static final int ALLOCATE = 46;
  private static final int DEALLOCATE = 47;
  private static final int GET_CLASS_SIGNATURE = 48;
  private static final int SET_EVENT_CALLBACKS = 122;

  private static final int ADD_CAPABILITIES = 142;
  private static final int RETRANSFORM_CLASSES = 152;
  private static final long CAN_RETRANSFORM_CLASSES = 1L << 37;

  private static final ReentrantLock LOCK = new ReentrantLock();
  private static long shared;

  private final Jni jni;
  private final long env;
  private int event;

  Tool(Jni jni) {
    this.jni = jni;
    env = environment(jni);
    LOCK.lock();
  }

  private static synchronized long environment(Jni jni) {
    if (shared == 0) {
      shared = jni.environment(VERSION);
    }
    return shared;
  }

  /** The address of a callback that does nothing when all its arguments are zero. */
  static long callback(MethodHandle target) {
    long address = Upcalls.of(target);
    // A first call loads classes. If an event made that call, those would raise it again.
    Jni.callWithZeros(address, target.type());
    return address;
  }

  /** Has an event on any thread call a {@link #callback}, until this is closed. */
  void listen(int event, long callback) {
    long[] callbacks = new long[event - FIRST_EVENT + 1];
    callbacks[event - FIRST_EVENT] = callback;
    Jni.require(call(SET_EVENT_CALLBACKS, jni.words(callbacks), 8L * callbacks.length));
    Jni.require(call(SET_EVENT_NOTIFICATION_MODE, 1, event, 0));
    this.event = event;
  }

  void allowRetransforming() {
    Jni.require(call(ADD_CAPABILITIES, jni.words(CAN_RETRANSFORM_CLASSES, 0)));
  }

  /** Tries to retransform a class, which shows its bytes to the {@link #CLASS_FILE_LOAD_HOOK}. */
  void retransform(long type) {
    var _ = call(RETRANSFORM_CLASSES, 1, jni.words(type));
  }

  /** Leaves the address of some new bytes at {@code out}, or says that there are none. */
  boolean allocate(long bytes, long out) {
    return (int) call(ALLOCATE, bytes, out) == 0;
  }

  /** The descriptor of a class, given a reference to it. */
  String signature(long type) {
    long out = jni.words(0);
    Jni.require(call(GET_CLASS_SIGNATURE, type, out, 0));
    String signature = Jni.memory(Jni.word(out), Long.MAX_VALUE).getString(0);
    var _ = call(DEALLOCATE, Jni.word(out));
    return signature;
  }

  private long call(int function, long... arguments) {
    return Jni.call(env, function - 1, arguments);
  }

  @Override
  public void close() {
    try {
      if (event != 0) {
        var _ = call(SET_EVENT_NOTIFICATION_MODE, 0, event, 0);
      }
    } finally {
      LOCK.unlock();
    }
  }
}
