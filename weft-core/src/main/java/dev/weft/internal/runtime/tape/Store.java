package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.model.Twins;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.transform.autodiff.Bulk;
import dev.weft.internal.transform.autodiff.Derived;
import dev.weft.internal.transform.autodiff.Log;
import dev.weft.internal.transform.autodiff.Parts;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A recording's own trees, and what is done to them whole. A tree that is given back is used again,
 * since new memory costs more to touch for the first time than a step does to run.
 */
final class Store {
  private static final TreeLayout LOG = Log.layout(false);
  private static final TreeLayout TYPED_LOG = Log.layout(true);

  private final Differentiator differentiator;
  private final Set<Tree> trees = new LinkedHashSet<>();

  /** Those that have been taken since {@link #reclaim}. */
  private final Set<Tree> used = new LinkedHashSet<>();

  private final Map<List<Object>, Deque<Tree>> spare = new LinkedHashMap<>();

  /** Is told of each fault, which on some devices is thrown by a later call of the user's. */
  Consumer<Throwable> faults = _ -> {};

  /** Is told what happens to trees, while tangents are open round a tape. */
  @Nullable Carrier carrier;

  Store(Differentiator differentiator) {
    this.differentiator = differentiator;
  }

  private Deque<Tree> spares(TreeLayout layout, int[] sizes) {
    return spare.computeIfAbsent(
        List.of(layout.signature(), Arrays.toString(sizes)), _ -> new ArrayDeque<>());
  }

  /** A zeroed tree that has not been used. */
  Tree allocate(TreeLayout layout, int[] sizes) {
    Tree tree;
    try {
      tree = Twins.allocate(differentiator.device, layout, sizes);
    } catch (IllegalStateException first) {
      spare.values().forEach(unused -> unused.forEach(this::free));
      spare.clear();
      try {
        tree = Twins.allocate(differentiator.device, layout, sizes);
      } catch (IllegalStateException second) {
        throw new IllegalStateException(
            "The tape is out of memory: put its steps in tape.steps, or record fewer. "
                + second.getMessage(),
            first);
      }
    }
    trees.add(tree);
    used.add(tree);
    return tree;
  }

  /** A tree in which no sparse cell is active, and whose other cells hold anything. */
  Tree take(TreeLayout layout, int[] sizes) {
    Tree tree = spares(layout, sizes).pollLast();
    if (tree == null) {
      return allocate(layout, sizes);
    }
    used.add(tree);
    Storage storage = tree.storage();
    if (!layout.nodes().stream().allMatch(node -> node.isAlwaysActive())) {
      storage.deactivateAll(storage.layout().top());
    }
    return tree;
  }

  Tree zeros(TreeLayout layout, int[] sizes) {
    boolean stale = !spares(layout, sizes).isEmpty();
    Tree tree = take(layout, sizes);
    if (stale) {
      zero(tree, Parts.all(layout));
    }
    return tree;
  }

  Tree log(int depth, int rows, boolean typed) {
    return take(typed ? TYPED_LOG : LOG, new int[] {depth, rows});
  }

  Tree counters() {
    return zeros(LOG, new int[] {2, 1});
  }

  Tree copyOf(Track track, Tree tree) {
    Tree copy = take(track.layout, track.sizes);
    run(Bulk.COPY, tree, copy, track.all);
    return copy;
  }

  /** Makes a tree what another is, in its activity too. */
  void restore(Track track, Tree from, Tree to) {
    deactivateAll(to, track.layout.top().id());
    run(Bulk.COPY, from, to, track.all);
  }

  void deactivateAll(Tree tree, int node) {
    tree.storage().deactivateAll(tree.storage().layout().nodes().get(node));
    if (carrier != null) {
      carrier.deactivated(tree, node);
    }
  }

  void zero(Tree tree, BitSet parts) {
    run(Bulk.ZERO, tree, tree, parts);
  }

  /** Runs a bulk operation, and returns whether a reduction found what it looks for. */
  boolean run(Bulk kind, Tree source, Tree target, BitSet parts) {
    return run(kind, source, target, parts, 0) > 0;
  }

  /** Runs one with a {@link Bulk#SCALE_WORD}, and returns a reduction's result, or else zero. */
  double run(Bulk kind, Tree source, Tree target, BitSet parts, double scale) {
    Storage from = source.storage();
    Site exhausted =
        new Site(
            Site.Purpose.THROW,
            (_, _) -> noted(from.ledger().exhausted("the tape's copy of a tree")),
            List.of());
    double most = 0;
    for (LazyProgram code : differentiator.bulk(kind, from.layout(), parts)) {
      long[] words = new long[code.derived.words()];
      words[Bulk.SCALE_WORD] = Double.doubleToRawLongBits(scale);
      List<Storage> bound =
          code.bind(words, use -> use.role() == Derived.Role.VALUE ? source : target);
      Program program = code.derived.program();
      int node = ((Program.Cells) program.space()).node().id();
      Object result =
          code.run(
              new Invocation(
                  words,
                  bound,
                  List.of(),
                  program.entries() != null
                      ? 0
                      : (long) from.capacity(from.layout().nodes().get(node)),
                  kind.isReduction() ? Combiner.MAX : null,
                  new Messages(List.of(exhausted), Binding.empty(differentiator.device), false)));
      most = result instanceof Double found ? Math.max(most, found) : most;
    }
    if (carrier != null) {
      carrier.ran(kind, source, target, parts);
    }
    return most;
  }

  private Throwable noted(Throwable fault) {
    faults.accept(fault);
    return fault;
  }

  void giveBack(Tree tree) {
    if (carrier != null) {
      carrier.forget(tree);
    }
    spares(tree.storage().layout(), tree.topSizes()).addLast(tree);
  }

  /** Frees a tree that has not been given back. */
  void free(Tree tree) {
    trees.remove(tree);
    used.remove(tree);
    if (carrier != null) {
      carrier.forget(tree);
    }
    Twins.free(tree);
  }

  /** A new field of the user's, like another, with the floats that a tree has there, or zeros. */
  <T> HostField<T> handOut(Track track, @Nullable Tree source, HostField<T> like) {
    Tree copy = allocate(track.layout, track.sizes);
    if (source != null) {
      var _ = run(Bulk.COPY, source, copy, track.floats(like));
    }
    trees.remove(copy);
    used.remove(copy);
    if (differentiator.device.recorder() instanceof Recording open
        && open.reverse
        && !open.hasEnded()) {
      open.admit(copy);
    }
    Twins.reveal(copy);
    return Twins.field(copy, like);
  }

  /**
   * Takes back every tree, for another recording. Those that the last one left unused are freed.
   */
  void reclaim() {
    trees.stream().filter(tree -> !used.contains(tree)).toList().forEach(this::free);
    used.clear();
    spare.clear();
    trees.forEach(this::giveBack);
  }

  void freeAll() {
    List.copyOf(trees).forEach(this::free);
    spare.clear();
  }
}
