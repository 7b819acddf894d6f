package dev.weft.internal.runtime.compiled;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A map that keeps only the entries that were used last. */
public final class Recent<K, V> {
  private final int capacity;
  private final Consumer<V> discard;
  private final SequencedMap<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);

  /** Takes what to do with a value that goes. */
  public Recent(int capacity, Consumer<V> discard) {
    this.capacity = capacity;
    this.discard = discard;
  }

  /** The value for a key, which is made if there is none. */
  public V get(K key, Supplier<V> make) {
    V value = entries.get(key);
    if (value == null) {
      value = make.get();
      entries.put(key, value);
      if (entries.size() > capacity) {
        discard.accept(entries.pollFirstEntry().getValue());
      }
    }
    return value;
  }

  public Stream<V> values() {
    return entries.values().stream();
  }

  /** Empties it, without discarding the values. */
  public void forget() {
    entries.clear();
  }
}
