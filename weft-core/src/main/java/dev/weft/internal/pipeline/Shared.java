package dev.weft.internal.pipeline;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Loaded code, counted by its users. Kernels that compile to the same text share one copy. */
public final class Shared<T> {
  private static final class Count {
    final String key;
    int users;

    Count(String key) {
      this.key = key;
    }
  }

  private final Map<String, T> byKey = new HashMap<>();
  private final Map<T, Count> counts = new HashMap<>();
  private final Consumer<T> unload;

  public Shared(Consumer<T> unload) {
    this.unload = unload;
  }

  /** The code for a key, with one more user. */
  public T acquire(String key, Supplier<T> load) {
    T code = byKey.computeIfAbsent(key, _ -> load.get());
    counts.computeIfAbsent(code, _ -> new Count(key)).users++;
    return code;
  }

  /** Takes a user from the code, and unloads it if that was the last. */
  public void release(T code) {
    Count count = Objects.requireNonNull(counts.get(code));
    if (--count.users == 0) {
      counts.remove(code);
      byKey.remove(count.key);
      unload.accept(code);
    }
  }

  /** Unloads all of it, whoever uses it. */
  public void clear() {
    byKey.values().forEach(unload);
    byKey.clear();
    counts.clear();
  }
}
