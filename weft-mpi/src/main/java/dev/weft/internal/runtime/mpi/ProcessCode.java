package dev.weft.internal.runtime.mpi;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.lower.Redirection;
import dev.weft.internal.lower.SumTree;
import dev.weft.internal.lower.spmd.Letters;
import dev.weft.internal.lower.spmd.ProcessProgram;
import dev.weft.internal.lower.spmd.Restriction;
import dev.weft.internal.lower.spmd.Signature;
import dev.weft.internal.lower.spmd.SplitSums;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.storage.tree.TreeRows;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link ProcessProgram}, compiled by the device below, and how its parts are run. */
final class ProcessCode {
  private static final String CHANGES = "changes";
  private static final String SUMS = "sums";

  /** What adds the sums at home to one node of their target. */
  private record Merge(Merging merging, Signature signature, Restriction home, Executable code) {}

  final ProcessProgram program;
  final Executable main;

  private final CompiledDevice.Engine engine;
  private final PostOffice post;
  private final String name;
  private final int rank;

  /** Weft's own programs, by what they do. Each is compiled when it is first needed. */
  private final Map<String, Executable> chores = new HashMap<>();

  private final Map<SplitSums.Part, Merge> merges = new HashMap<>();

  ProcessCode(ProcessProgram program, String name, Forest forest, PostOffice post) {
    this.program = program;
    this.name = name;
    this.post = post;
    engine = forest.engine;
    rank = forest.world.rank;
    main = engine.compile(program.main.program, name);
  }

  private Executable chore(String what, Supplier<Program> maker) {
    return chores.computeIfAbsent(
        what, _ -> engine.compile(LargeStack.run(maker), name + " " + what));
  }

  /** A launch's messages, with the faults that delivering its letters can meet. */
  Messages messages(Invocation launch) {
    Messages own = launch.messages();
    if (program.letters == null && program.sums == null) {
      return own;
    }
    Map<Integer, Site> added = new HashMap<>(own.added());
    List<Letters.Kind> kinds = program.letters == null ? List.of() : program.letters.kinds;
    for (int number = 0; number < kinds.size(); number++) {
      if (kinds.get(number).operations().getFirst() instanceof FieldOp.Append append) {
        added.put(Letters.FULL_LIST - number, fullList(launch, append));
      }
    }
    added.put(
        Letters.FULL_OUTBOX,
        new Site(
            Site.Purpose.THROW,
            (_, _) ->
                new IllegalStateException(
                    "A process cannot send more than 2^31 changes in one launch: split the launch"),
            List.of()));
    return new Messages(own.sites(), own.binding(), own.query(), added);
  }

  private static Site fullList(Invocation launch, FieldOp.Append append) {
    FieldOp.Place place = append.place();
    List<StackTraceElement> trace = launch.messages().sites().get(place.site()).trace();
    Storage tree = launch.trees().get(place.tree().id());
    int last = place.node().rank() - 1;
    return new Site(
        Site.Purpose.THROW,
        (details, binding) -> {
          HostField<?> field = binding.field(tree, place.node(), append.slots().getFirst());
          int[] index = new int[last];
          Arrays.setAll(
              index, axis -> (int) details[axis] + (field == null ? 0 : field.origin(axis)));
          String message =
              Faults.fullList(
                  field == null ? "a field" : field.name(), index, tree.shape(place.node())[last]);
          return new IllegalStateException(
              Faults.located(message, trace.toArray(StackTraceElement[]::new)));
        },
        trace);
  }

  /** Gives a call the homes, the sums and the scratch trees that the programs use. */
  void bind(LocalCall call, List<SplitTree> trees, BitSet contested) {
    contested.stream()
        .forEach(
            tree ->
                program.homes.fill(
                    call.words,
                    tree,
                    trees.get(tree).cuts()[rank],
                    trees.get(tree).cuts()[rank + 1]));
    if (program.letters != null) {
      post.open(CHANGES, program.letters, call);
    }
    if (program.sums != null) {
      post.open(SUMS, program.sums.letters, call);
      for (Redirection.Target target : program.sums.targets) {
        call.bind(target.ref(), sums(trees.get(target.sums().target().id()), target.sums()));
      }
    }
    if (program.total != null) {
      Storage total = post.scratch("total", program.total, 1);
      total.zero(0, total.topBytes());
      call.bind(program.total, total);
    }
  }

  private Storage sums(SplitTree target, SumTree sums) {
    return target.sums.computeIfAbsent(
        sums.layout().signature(),
        _ -> {
          Storage tree = engine.allocate(sums.layout().twin(), sums.topSizes(target.storage));
          if (tree == null) {
            throw engine.ledger().exhausted("the sums of a launch's adds");
          }
          return tree;
        });
  }

  /** The words of a call's exact total. */
  long[] total(LocalCall call) {
    long[] words = new long[program.total == null ? 0 : BinnedSums.WORDS];
    if (program.total != null) {
      call.tree(program.total).copy(0, MemorySegment.ofArray(words), false);
    }
    return words;
  }

  /**
   * Takes a call's changes to their homes, also after a fault.
   *
   * @param call null if this process has failed before it had one
   */
  void deliver(@Nullable LocalCall call, List<SplitTree> trees, Outcome outcome) {
    if (program.letters instanceof Letters letters) {
      IntFunction<PostOffice.Address> addressee =
          kind -> {
            FieldOp.Place place = letters.kinds.get(kind).place();
            return new PostOffice.Address(trees.get(place.tree().id()), place.node());
          };
      post.deliver(
          CHANGES, letters, call, () -> chore("deliver", letters::delivery), addressee, outcome);
    }
    if (program.sums instanceof SplitSums sums) {
      for (int part = 0; call != null && part < sums.parts.size(); part++) {
        int number = part;
        SplitSums.Part own = sums.parts.get(part);
        outcome.attempt(
            () ->
                call.run(
                    chore("ship " + number, () -> sums.shipping(number)),
                    (long) call.tree(own.target().ref()).capacity(own.sums())));
      }
      IntFunction<PostOffice.Address> addressee =
          kind ->
              new PostOffice.Address(
                  trees.get(sums.parts.get(kind).tree()), sums.parts.get(kind).node());
      post.deliver(
          SUMS, sums.letters, call, () -> chore("add", sums.letters::delivery), addressee, outcome);
      if (call != null) {
        sums.parts.forEach(
            part -> outcome.attempt(() -> merge(part, call, trees.get(part.tree()))));
        sums.targets.forEach(
            target ->
                empty(call.tree(target.ref()), trees.get(target.sums().target().id()), outcome));
      }
    }
    post.tidy();
  }

  private void merge(SplitSums.Part part, LocalCall call, SplitTree target) {
    int[] cuts = target.cuts();
    if (cuts[rank] == cuts[rank + 1]) {
      return;
    }
    Storage sums = call.tree(part.target().ref());
    Merge merge = merges.computeIfAbsent(part, _ -> compileMerge(part, sums, target));
    long[] words =
        Arrays.copyOf(merge.merging.words(sums, target.storage), merge.signature.words());
    int below = TreeRows.below(part.node());
    long cells =
        merge.home.fill(
            words, cuts[rank] * below, cuts[rank + 1] * below, merge.merging.cells(sums));
    var exhausted =
        new Site(
            Site.Purpose.THROW,
            (_, _) -> engine.ledger().exhausted("the cells that a launch added to"),
            List.of());
    var messages = new Messages(List.of(exhausted), engine.binding(), false);
    var _ =
        engine.run(
            merge.code,
            new Invocation(words, List.of(target.storage, sums), List.of(), cells, null, messages));
  }

  private Merge compileMerge(SplitSums.Part part, Storage sums, SplitTree target) {
    Merging merging = LargeStack.run(() -> Objects.requireNonNull(program.sums).merging(part));
    var signature = new Signature(merging.words(sums, target.storage).length, 2);
    var home =
        LargeStack.run(
            () -> new Restriction(merging.program(), TreeRows.position(part.node()), signature));
    return new Merge(merging, signature, home, engine.compile(home.program, "merge"));
  }

  /** Shipping and merging have zeroed the dense sums, unless one of them failed. */
  private static void empty(Storage sums, SplitTree target, Outcome outcome) {
    if (outcome.hasStopped()) {
      target.sums.values().remove(sums);
      sums.free();
    } else if (sums.layout().nodes().stream().anyMatch(node -> !node.isAlwaysActive())) {
      sums.deactivateAll(sums.layout().top());
    }
  }

  void free() {
    Stream.of(Stream.of(main), chores.values().stream(), merges.values().stream().map(Merge::code))
        .flatMap(codes -> codes)
        .forEach(engine::free);
  }
}
