package dev.weft.internal.front.bytecode;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A value for each class, which keeps neither that class nor Weft's own alive.
 *
 * <p>A {@link ClassValue} stores its value in the class. For a class of the JDK, or of any loader
 * above Weft's, that would keep Weft's loader for ever. Such a class outlives Weft's anyway, so its
 * value lies in a plain map.
 */
public final class ClassCache<T> {
  private final Function<Class<?>, T> compute;
  private final Map<Class<?>, T> ofOuterClasses = new ConcurrentHashMap<>();
  private final ClassValue<T> ofOthers =
      new ClassValue<>() {
        @Override
        protected T computeValue(Class<?> type) {
          return compute.apply(type);
        }
      };

  /** The function may use this cache, and may run more than once for a class. */
  public ClassCache(Function<Class<?>, T> compute) {
    this.compute = compute;
  }

  public T get(Class<?> type) {
    if (!isOuter(type)) {
      return ofOthers.get(type);
    }
    T known = ofOuterClasses.get(type);
    if (known != null) {
      return known;
    }
    T computed = compute.apply(type);
    return ofOuterClasses.computeIfAbsent(type, _ -> computed);
  }

  void remove(Class<?> type) {
    ofOuterClasses.remove(type);
    ofOthers.remove(type);
  }

  private static boolean isOuter(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    for (ClassLoader inner = ClassCache.class.getClassLoader(); inner != null; ) {
      inner = inner.getParent();
      if (Objects.equals(inner, loader)) {
        return true;
      }
    }
    return false;
  }
}
