package dev.weft.internal.runtime.mpi;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.lower.spmd.CellUses;
import dev.weft.internal.lower.spmd.RowProbe;
import dev.weft.internal.lower.spmd.Signature;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.storage.tree.Storage;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds, by running {@link RowProbe}s, the rows that a kernel's data will lead each process to. */
final class Prober {
  /** Each round follows one more level of indirection. */
  private static final int MOST_ROUNDS = 3;

  /** The code is null if it would find nothing. */
  private record Probe(RowProbe program, @Nullable Executable code) {}

  private final CellUses uses;
  private final String name;
  private final Forest forest;
  private final PostOffice post;
  private final Map<List<Object>, Probe> probes = new HashMap<>();

  Prober(CellUses uses, String name, Forest forest, PostOffice post) {
    this.uses = uses;
    this.name = name;
    this.forest = forest;
    this.post = post;
  }

  /** Adds the rows of a plan's probed reads to some needs. It may fetch the needs on the way. */
  void complete(
      Map<SplitTree, RowSet[]> needs, Plan plan, Invocation launch, List<SplitTree> trees) {
    Set<CellUses.Use> pending = new LinkedHashSet<>();
    plan.probed()
        .forEach(
            (use, rows) -> {
              SplitTree tree = trees.get(use.tree());
              if (Fetch.missing(Map.of(tree, rows)).isEmpty()) {
                needs.merge(tree, rows, RowSet::unions);
              } else {
                pending.add(use);
              }
            });
    List<SplitTree> probed = pending.stream().map(use -> trees.get(use.tree())).distinct().toList();
    for (int round = 0; round < MOST_ROUNDS && !pending.isEmpty(); round++) {
      Probe probe = probe(pending, plan.form().axis(), launch);
      if (probe.code == null) {
        break;
      }
      forest.fetch(needs);
      List<byte[]> found = forest.world.share(run(probe.program, probe.code, plan, launch, trees));
      if (found.stream().anyMatch(bytes -> bytes.length == 0)) {
        break;
      }
      List<IntBuffer> lists =
          found.stream().map(bytes -> ByteBuffer.wrap(bytes).asIntBuffer()).toList();
      for (CellUses.Use node : probe.program.nodes) {
        needs.merge(
            trees.get(node.tree()),
            lists.stream().map(Prober::next).toArray(RowSet[]::new),
            RowSet::unions);
      }
      pending.removeAll(probe.program.found);
    }
    pending.forEach(
        use ->
            needs.merge(
                trees.get(use.tree()),
                Objects.requireNonNull(plan.probed().get(use)),
                RowSet::unions));
    Fetch.missing(needs).keySet().stream()
        .filter(probed::contains)
        .forEach(tree -> tree.keepOnly(Objects.requireNonNull(needs.get(tree))));
  }

  private static RowSet next(IntBuffer list) {
    int[] bounds = new int[list.get()];
    list.get(bounds);
    return RowSet.ofBounds(bounds);
  }

  private Probe probe(Set<CellUses.Use> wanted, int axis, Invocation launch) {
    return probes.computeIfAbsent(
        List.of(Set.copyOf(wanted), axis),
        _ -> {
          var signature = new Signature(launch.words().length, launch.trees().size());
          RowProbe probe = LargeStack.run(() -> new RowProbe(uses, wanted, axis, signature));
          return new Probe(
              probe,
              probe.found.isEmpty()
                  ? null
                  : forest.engine.compile(probe.main.program, name + " probe"));
        });
  }

  /** The rows of each node; or nothing if the probe has failed, as the launch then may too. */
  private byte[] run(
      RowProbe probe, Executable code, Plan plan, Invocation launch, List<SplitTree> trees) {
    List<Marks> nodes =
        probe.nodes.stream()
            .map(use -> new Marks(trees.get(use.tree()), use.place().node()))
            .toList();
    int[] marks = new int[nodes.size() * RowProbe.MARKS];
    var stopped = new Site(Site.Purpose.THROW, (_, _) -> new IllegalStateException(), List.of());
    var messages =
        new Messages(List.of(), forest.engine.binding(), false, Map.of(RowProbe.STOPPED, stopped));
    int from = plan.from()[forest.world.rank];
    int to = plan.to()[forest.world.rank];
    try {
      Storage tree = post.scratch("marks", probe.marks, marks.length);
      var call = new LocalCall(forest.engine, launch, probe.signature, messages);
      call.bind(probe.marks, tree);
      for (boolean again = from < to; again; ) {
        tree.zero(0, (long) marks.length * Integer.BYTES);
        for (int node = 0; node < nodes.size(); node++) {
          call.words[probe.shifts + node] = nodes.get(node).shift;
        }
        var _ = call.run(code, probe.main.fill(call.words, from, to, launch.cells()), null);
        tree.copy(0, MemorySegment.ofArray(marks), false);
        again = false;
        for (int node = 0; node < nodes.size(); node++) {
          again |= nodes.get(node).read(marks, node * RowProbe.MARKS);
        }
      }
    } catch (RuntimeException failed) {
      return new byte[0];
    }
    var out = ByteBuffer.allocate((marks.length + 2 * nodes.size()) * Integer.BYTES);
    for (Marks node : nodes) {
      int[] bounds = node.rows.bounds();
      out.putInt(bounds.length);
      IntStream.of(bounds).forEach(out::putInt);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  void free() {
    probes.values().stream().map(Probe::code).filter(Objects::nonNull).forEach(forest.engine::free);
  }
}
