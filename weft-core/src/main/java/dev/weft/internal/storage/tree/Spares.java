package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.TreeLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The trees that a device's launches sum adds in. They are empty between launches, so all trees of
 * one shape share them. They are freed with the last tree that has used them, or when memory is
 * short.
 */
public final class Spares {

  private record Stock(List<Storage> trees, Set<Storage> users) {}

  private final Map<String, Stock> stocks = new HashMap<>();

  /** Changes whenever a tree that was taken, or one that it was taken for, may have been freed. */
  private long generation;

  Spares() {}

  /** While this stays the same, what was taken for a tree can be used for it again. */
  public long generation() {
    return generation;
  }

  /**
   * Some trees of one shape; null if memory is exhausted.
   *
   * @param taken those that this launch has already, to which the result is added
   */
  public @Nullable List<Storage> take(
      Storage user,
      TreeLayout layout,
      int[] topSizes,
      int count,
      Set<Storage> taken,
      Supplier<@Nullable Storage> allocator) {
    Stock stock =
        stocks.computeIfAbsent(
            layout.signature().concat(Arrays.toString(topSizes)),
            _ -> new Stock(new ArrayList<>(), new HashSet<>()));
    stock.users().add(user);
    List<Storage> found = new ArrayList<>();
    for (int next = 0; found.size() < count; next++) {
      if (next == stock.trees().size()) {
        Storage fresh = allocator.get();
        if (fresh == null) {
          found.forEach(this::discard);
          return null;
        }
        stock.trees().add(fresh);
      }
      if (!taken.contains(stock.trees().get(next))) {
        found.add(stock.trees().get(next));
      }
    }
    taken.addAll(found);
    return found;
  }

  /** Frees one that may not be empty, or is not worth keeping. */
  public void discard(Storage tree) {
    generation++;
    stocks.values().forEach(stock -> stock.trees().remove(tree));
    tree.free();
  }

  /** The bytes in the top containers of those that some trees have used. */
  public long bytesFor(Collection<? extends Storage> users) {
    long bytes = 0;
    for (Stock stock : stocks.values()) {
      if (!Collections.disjoint(stock.users(), users)) {
        bytes += stock.trees().stream().mapToLong(Storage::topBytes).sum();
      }
    }
    return bytes;
  }

  /** Frees them all. No launch may be using any. */
  public void clear() {
    stocks.values().stream()
        .flatMap(stock -> stock.users().stream())
        .toList()
        .forEach(this::release);
  }

  /** Frees those that only one tree has used. */
  void release(Storage user) {
    List<Storage> unused = new ArrayList<>();
    stocks
        .values()
        .removeIf(
            stock -> {
              boolean used = stock.users().remove(user);
              generation += used ? 1 : 0;
              boolean last = used && stock.users().isEmpty();
              if (last) {
                unused.addAll(stock.trees());
              }
              return last;
            });
    unused.forEach(Storage::free);
  }
}
