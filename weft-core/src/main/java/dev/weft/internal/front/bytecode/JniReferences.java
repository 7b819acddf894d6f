package dev.weft.internal.front.bytecode;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes JNI's references to objects.
 *
 * <p>A reference that a downcall returns cannot be used: the JVM frees it whenever any native
 * method returns, which may happen before the next downcall. The arguments of a native method or of
 * an event are safe. So objects pass through a native method, and the reference to its class that
 * is needed to register it comes from the event of that class's being prepared.
 */
final class JniReferences {
  private static final String DOOR = JniReferences.class.getName() + "Door";
  private static final MethodType PASS = MethodType.methodType(long.class, Object.class);

  /** What the thread that defines the native method does with each class that it prepares. */
  private static final ThreadLocal<@Nullable LongConsumer> PREPARING = new ThreadLocal<>();

  private static @Nullable MethodHandle door;

  private JniReferences() {}

  /** A global reference to an object. */
  static long to(Jni jni, Object object) {
    try {
      return (long) door(jni).invokeExact(object);
    } catch (Throwable e) {
      throw new Jni.Unsupported(e);
    }
  }

  private static synchronized MethodHandle door(Jni jni) throws ReflectiveOperationException {
    if (door == null) {
      door = define(jni);
    }
    return door;
  }

  private static MethodHandle define(Jni jni) throws ReflectiveOperationException {
    byte[] bytes =
        ClassFile.of()
            .build(
                ClassDesc.of(DOOR),
                type ->
                    type.withMethod(
                        "pass",
                        PASS.describeConstable().orElseThrow(),
                        ClassFile.ACC_STATIC | ClassFile.ACC_NATIVE,
                        _ -> {}));
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    long pass = Upcalls.of(lookup, "pass");
    long prepared = Tool.callback(Jni.function(lookup, "prepared"));
    String signature = "L" + DOOR.replace('.', '/');
    try (var tool = new Tool(jni)) {
      PREPARING.set(
          type -> {
            if (tool.signature(type).startsWith(signature)) {
              jni.register(type, "pass", PASS, pass);
            }
          });
      tool.listen(Tool.CLASS_PREPARE, prepared);
      MethodHandles.Lookup defined = lookup.defineHiddenClass(bytes, true);
      PREPARING.remove();
      return defined.findStatic(defined.lookupClass(), "pass", PASS);
    } finally {
      PREPARING.remove();
    }
  }

  @SuppressWarnings("unused")
  private static long pass(long env, long type, long object) {
    return Jni.newGlobalReference(env, object);
  }

  @SuppressWarnings("unused")
  private static void prepared(long tool, long env, long thread, long type) {
    LongConsumer action = Thread.currentThread() instanceof Inspector ? PREPARING.get() : null;
    if (action != null) {
      // The action prepares classes too.
      PREPARING.set(null);
      try {
        action.accept(type);
      } catch (RuntimeException | Error e) {
        // Nothing may be thrown into the JVM. The method stays unregistered, and fails its caller.
      }
      PREPARING.set(action);
    }
  }
}
