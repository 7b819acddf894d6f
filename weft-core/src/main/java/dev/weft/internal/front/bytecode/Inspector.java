package dev.weft.internal.front.bytecode;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks the JVM about classes as it has loaded them, which Java's own API does not tell. Each
 * question has a thread of its own, since JNI needs a platform thread with room on its stack.
 */
final class Inspector extends Thread {
  /** Only a question about code needs it. */
  private static final class Hook {
    static final long ADDRESS = Tool.callback(Jni.function(LOOKUP, "see"));
  }

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  private @Nullable Tool tool;
  private byte @Nullable [] classFile;

  private Inspector(Runnable question) {
    super(null, question, "weft-inspector", 0, false);
    setDaemon(true);
  }

  /** A class file with the code that the JVM now runs for a class; null if it will not give one. */
  static byte @Nullable [] classFile(Class<?> type) {
    return ask(jni -> ((Inspector) Thread.currentThread()).retransform(jni, type));
  }

  /**
   * How often each class, or one of its superclasses, has been redefined; null if the JVM keeps no
   * such count.
   */
  static int @Nullable [] redefinitions(List<Class<?>> types) {
    return ask(
        jni -> {
          long count = jni.field(Class.class, "classRedefinedCount", "I");
          return types.stream().mapToInt(type -> jni.intField(type, count)).toArray();
        });
  }

  static <T> @Nullable T ask(Function<Jni, @Nullable T> question) {
    return CompletableFuture.<@Nullable T>supplyAsync(
            () -> {
              try (var jni = new Jni()) {
                return question.apply(jni);
              } catch (Jni.Unsupported e) {
                return null;
              }
            },
            task -> new Inspector(task).start())
        .join();
  }

  private byte @Nullable [] retransform(Jni jni, Class<?> type) {
    long reference = jni.reference(type);
    try (var opened = new Tool(jni)) {
      tool = opened;
      opened.allowRetransforming();
      opened.listen(Tool.CLASS_FILE_LOAD_HOOK, Hook.ADDRESS);
      opened.retransform(reference);
    }
    return classFile;
  }

  /** JVMTI's {@code ClassFileLoadHook}. */
  @SuppressWarnings("unused")
  private static void see(
      long toolEnv,
      long env,
      long redefined,
      long loader,
      long name,
      long domain,
      int length,
      long bytes,
      long newLength,
      long newBytes) {
    if (redefined != 0
        && Thread.currentThread() instanceof Inspector self
        && self.tool != null
        && self.classFile == null) {
      self.classFile = Jni.memory(bytes, length).toArray(JAVA_BYTE);
      // One byte is no class file, so the retransformation fails and the class stays as it is.
      if (self.tool.allocate(1, newBytes)) {
        Jni.memory(newLength, Integer.BYTES).set(JAVA_INT, 0, 1);
      }
    }
  }
}
