package dev.weft.internal.front.bytecode;

import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Notices when jshell, a debugger or an agent gives new code to a class that Weft has read. That is
 * a fact about the whole JVM, and so is the state here.
 *
 * <p>The JVM counts a redefinition as the loading of a class, so a launch only compares one number.
 * The classes themselves are looked at when that has changed, and only in a JVM that has an agent.
 */
public final class Redefinitions {
  /**
   * A redefinition is counted a little before it takes effect. A look from another thread can fall
   * between the two, so it is good for only this long.
   */
  private static final long FRESH_NANOS = 100_000_000;

  private static final ClassLoadingMXBean LOADING = ManagementFactory.getClassLoadingMXBean();

  /** How often each class had been redefined when it was read. It is also the lock. */
  private static final Map<Class<?>, Integer> READ = new WeakHashMap<>();

  private static volatile boolean hasAgent =
      ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
          .anyMatch(
              option -> Stream.of("-javaagent", "-agent", "-Xrun").anyMatch(option::startsWith));

  private static volatile long classesLoaded;
  private static volatile long lookedAt;
  private static volatile int generation;

  private Redefinitions() {}

  /** A number that changes whenever a class that has been read is redefined. */
  public static int generation() {
    long loaded = LOADING.getTotalLoadedClassCount();
    if (loaded != classesLoaded || (hasAgent && System.nanoTime() - lookedAt > FRESH_NANOS)) {
      look(loaded);
    }
    return generation;
  }

  /**
   * Like a {@link ClassCache}, for what depends on code: it is computed again once {@link
   * #generation} has noticed a redefinition.
   */
  public static <T> Function<Class<?>, T> cached(Function<Class<?>, T> compute) {
    record Dated<T>(int generation, T value) {}
    var values = new ClassCache<Dated<T>>(type -> new Dated<>(generation, compute.apply(type)));
    return type -> {
      Dated<T> known = values.get(type);
      if (known.generation() != generation) {
        values.remove(type);
        known = values.get(type);
      }
      return known.value();
    };
  }

  /** Watches a class that is about to be read, and says whether it may have been redefined. */
  static boolean watch(Class<?> type) {
    synchronized (READ) {
      int count = findAgent() ? counts(List.of(type))[0] : 0;
      READ.putIfAbsent(type, count);
      return count > 0;
    }
  }

  private static void look(long loaded) {
    synchronized (READ) {
      if (findAgent() && !READ.isEmpty()) {
        List<Class<?>> types = List.copyOf(READ.keySet());
        int[] counts = counts(types);
        boolean changed = false;
        for (int t = 0; t < counts.length; t++) {
          changed |= !Integer.valueOf(counts[t]).equals(READ.put(types.get(t), counts[t]));
        }
        generation = changed ? generation + 1 : generation;
      }
      lookedAt = System.nanoTime();
      classesLoaded = loaded;
    }
  }

  private static int[] counts(List<Class<?>> types) {
    int[] counts = Inspector.redefinitions(types);
    return counts == null ? new int[types.size()] : counts;
  }

  /** An agent that is attached later shows by the JDK's classes that serve it. */
  @SuppressWarnings("deprecation") // Nothing else finds one package of the boot loader.
  private static boolean findAgent() {
    if (!hasAgent && Package.getPackage("sun.instrument") != null) {
      hasAgent = true;
    }
    return hasAgent;
  }
}
