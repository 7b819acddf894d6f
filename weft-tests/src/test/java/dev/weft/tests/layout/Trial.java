package dev.weft.tests.layout;

import static dev.weft.tests.layout.RandomTree.cellOf;
import static dev.weft.tests.layout.RandomTree.indexIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Index;
import dev.weft.tests.layout.RandomTree.Placed;
import dev.weft.tests.layout.RandomTree.Twin;
import dev.weft.tests.layout.Script.Action;
import dev.weft.tests.layout.Script.Outcome;
import dev.weft.tests.layout.Script.Runner;
import dev.weft.tests.layout.Script.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random operations on one random tree, which is compared with its model after each batch. */
final class Trial {
  private static final int SERIAL_STEPS = 40;

  private final Device device;
  private final Random random;
  private final int racingSteps;
  private final RandomTree tree;
  private String lastBatch = "nothing";

  Trial(Device device, long seed, int racingSteps) {
    this.device = device;
    this.random = random(seed);
    this.racingSteps = racingSteps;
    this.tree = new RandomTree(device.root(), random);
  }

  /** The first draws from neighbouring seeds are alike unless the seeds are scrambled. */
  static Random random(long seed) {
    return new Random(seed * 0x9E3779B97F4A7C15L);
  }

  void run(int batches) {
    // Every field is compared, but only a few get kernels of their own, which take time to compile.
    List<Placed<?>> busy = List.of(tree.pick(tree.fields), tree.pick(tree.fields));
    for (int batch = 0; batch < batches; batch++) {
      Placed<?> placed = tree.pick(busy);
      switch (random.nextInt(9)) {
        case 0, 1 -> inOrder(tree.pick(tree.fields), Runner.HOST);
        case 2, 3 -> inOrder(placed, Runner.SERIAL);
        case 4 -> racingUpdates(placed);
        case 5 -> racingAppends(placed);
        case 6 -> racingRemovals(placed);
        case 7 -> removalsRacingWithWrites(placed);
        default -> changeNode(tree.pick(tree.nodes));
      }
      compareOnHost();
      compareLoop(placed);
    }
    device.root().close();
  }

  private <T> void inOrder(Placed<T> placed, Runner runner) {
    lastBatch = runner + " steps on " + placed;
    List<Action> actions = Script.actionsOf(placed);
    List<Step<T>> steps = new ArrayList<>();
    List<T> values = new ArrayList<>();
    List<Integer> answers = new ArrayList<>();
    while (steps.size() < SERIAL_STEPS) {
      Step<T> step = step(placed, tree.pick(actions), 50);
      if (step.action() != Action.APPEND || room(placed, step.cell()) > 0) {
        values.add(step.action() == Action.GET ? placed.valueAt(step.cell()) : step.value());
        answers.add(apply(placed, step));
        steps.add(step);
      }
    }
    Outcome<T> outcome = Script.run(placed, steps, runner);
    assertThat(outcome.values()).as("values read by %s", steps).isEqualTo(values);
    assertThat(outcome.answers()).as("answers to %s", steps).isEqualTo(answers);
  }

  /** Adds, activations, and writes of one value to each cell: their order does not matter. */
  private <T> void racingUpdates(Placed<T> placed) {
    boolean adds = placed.sample().plus() != null && random.nextInt(3) != 0;
    lastBatch = "racing " + (adds ? "adds" : "writes") + " on " + placed;
    Map<List<Integer>, Step<T>> writes = new HashMap<>();
    List<Step<T>> steps =
        racing(
            () -> {
              if (random.nextInt(8) == 0) {
                return step(placed, Action.ACTIVATE, 0);
              }
              Step<T> step = step(placed, adds ? Action.ADD : Action.SET, adds ? 2 : 50);
              return adds ? step : writes.computeIfAbsent(step.cell(), _ -> step);
            });
    steps.forEach(step -> apply(placed, step));
    Script.run(placed, steps, Runner.PARALLEL);
  }

  private <T> void racingAppends(Placed<T> placed) {
    if (!placed.field().isList()) {
      racingUpdates(placed);
      return;
    }
    lastBatch = "racing appends on " + placed;
    Map<List<Integer>, Integer> room = new HashMap<>();
    List<Step<T>> steps =
        racing(
            () -> {
              Step<T> step = step(placed, Action.APPEND, 50);
              List<Integer> list = ModelNode.inList(step.cell(), 0);
              room.computeIfAbsent(list, _ -> random.nextInt(room(placed, list) + 1));
              boolean fits = room.merge(list, -1, Integer::sum) >= 0;
              return fits ? step : step(placed, Action.IS_ACTIVE, 0);
            });
    List<Integer> slots = Script.run(placed, steps, Runner.PARALLEL).answers();
    // The slots tell the order in which the appends took effect.
    IntStream.range(0, slots.size())
        .filter(n -> steps.get(n).action() == Action.APPEND)
        .boxed()
        .sorted(Comparator.comparingInt(slots::get))
        .forEach(n -> assertThat(slots.get(n)).as("slot").isEqualTo(apply(placed, steps.get(n))));
  }

  private <T> void racingRemovals(Placed<T> placed) {
    List<Action> actions = removalsOf(placed);
    if (actions.isEmpty()) {
      return;
    }
    lastBatch = "racing removals on " + placed;
    List<Step<T>> few =
        Stream.generate(() -> step(placed, tree.pick(actions), 0)).limit(4).toList();
    List<Step<T>> steps = racing(() -> tree.pick(few));
    new LinkedHashSet<>(steps).forEach(step -> apply(placed, step));
    Script.run(placed, steps, Runner.PARALLEL);
  }

  /** What becomes of the contested cells is open, but the tree must stay sound. */
  private <T> void removalsRacingWithWrites(Placed<T> placed) {
    List<Action> actions = removalsOf(placed);
    if (actions.isEmpty()) {
      return;
    }
    Action removal = tree.pick(actions);
    lastBatch = removal + " racing with writes on " + placed;
    List<Step<T>> contested = Stream.generate(() -> step(placed, removal, 0)).limit(3).toList();
    Map<List<Integer>, Step<T>> writes = new HashMap<>();
    List<Step<T>> steps =
        racing(
            () -> {
              Step<T> write = step(placed, Action.SET, 50);
              return random.nextInt(3) == 0
                  ? tree.pick(contested)
                  : writes.computeIfAbsent(write.cell(), _ -> write);
            });
    Script.run(placed, steps, Runner.PARALLEL);
    tree.fields.forEach(this::requireInactiveCellsToReadZero);
    steps.stream().filter(step -> step.action() == Action.SET).forEach(s -> apply(placed, s));
    // Removing the contested cells brings the two together, and activating them shows what is left.
    List<Step<T>> settling = new ArrayList<>(contested);
    contested.forEach(step -> settling.add(new Step<>(Action.ACTIVATE, step.cell(), step.value())));
    settling.forEach(step -> apply(placed, step));
    Script.run(placed, settling, Runner.HOST);
  }

  private <T> void requireInactiveCellsToReadZero(Placed<T> placed) {
    Field<T> field = placed.field();
    Set<Index> listed = Set.copyOf(field.activeIndices());
    for (List<Integer> cell : placed.cells()) {
      Index at = indexIn(field, cell);
      assertThat(field.isActive(at)).as("%s at %s", placed, cell).isEqualTo(listed.contains(at));
      if (!listed.contains(at)) {
        assertThat(field.get(at))
            .as("inactive %s at %s", placed, cell)
            .isEqualTo(placed.sample().make().apply(0));
      }
    }
  }

  private void changeNode(Twin twin) {
    ModelNode model = twin.model();
    int choice = random.nextInt(4);
    lastBatch = "change " + choice + " of " + model;
    if (choice == 0) {
      model.deactivateAll();
      twin.node().deactivateAll();
    } else if (choice == 1) {
      twin.node().reserve(random.nextInt(100));
    } else if (choice == 2 && model.canDeactivate() && !model.activeCells().isEmpty()) {
      List<Integer> cell = tree.pick(model.activeCells());
      model.deactivate(cell);
      twin.node().deactivate(indexIn(twin.node(), cell));
    } else {
      List<Integer> cell = model.shape.values().stream().map(random::nextInt).toList();
      model.activate(cell);
      twin.node().activate(indexIn(twin.node(), cell));
    }
  }

  private static List<Action> removalsOf(Placed<?> placed) {
    List<Action> actions = Script.actionsOf(placed);
    actions.retainAll(List.of(Action.DEACTIVATE, Action.CLEAR));
    return actions;
  }

  private <T> List<Step<T>> racing(Supplier<Step<T>> step) {
    return Stream.generate(step).limit(racingSteps).toList();
  }

  private <T> Step<T> step(Placed<T> placed, Action action, int magnitude) {
    T value = placed.sample().make().apply(random.nextInt(-magnitude, magnitude + 1));
    return new Step<>(action, tree.pick(placed.cells()), value);
  }

  private static int room(Placed<?> placed, List<Integer> cell) {
    return placed.node().shape.lastEntry().getValue() - placed.node().length(cell);
  }

  /** Takes a step in the model, and returns its answer. */
  private static <T> int apply(Placed<T> placed, Step<T> step) {
    ModelNode node = placed.node();
    List<Integer> cell = step.cell();
    switch (step.action()) {
      case GET -> {}
      case IS_ACTIVE -> {
        return node.isActive(cell) ? 1 : 0;
      }
      case SET -> write(placed, cell, step.value());
      case ACTIVATE -> node.activate(cell);
      case ADD ->
          write(placed, cell, placed.sample().plus().apply(placed.valueAt(cell), step.value()));
      case DEACTIVATE -> {
        ModelNode dropped = placed.dropped().model();
        dropped.deactivate(node.within(dropped, cell));
      }
      case APPEND -> {
        int slot = node.length(cell);
        write(placed, ModelNode.inList(cell, slot), step.value());
        return slot + placed.field().origin(cell.size() - 1);
      }
      case LENGTH -> {
        return node.length(cell);
      }
      case CLEAR -> node.clearList(cell);
    }
    return 0;
  }

  private static <T> void write(Placed<T> placed, List<Integer> cell, T value) {
    placed.node().activate(cell);
    placed.values().put(cell, value);
  }

  private void compareOnHost() {
    for (Twin twin : tree.nodes) {
      List<List<Integer>> expected = twin.model().activeCells();
      assertThat(twin.node().shape()).isEqualTo(RandomTree.ints(twin.model().shape.values()));
      assertThat(twin.node().activeCount()).as("%s", twin.model()).isEqualTo(expected.size());
      assertThat(twin.node().activeIndices().stream().map(at -> cellOf(twin.node(), at)).toList())
          .as("active cells of %s", twin.model())
          .isEqualTo(expected);
    }
    for (Placed<?> placed : tree.fields) {
      Field<?> field = placed.field();
      assertThat(field.activeValues())
          .as("active values of %s", placed)
          .isEqualTo(placed.node().activeCells().stream().map(placed::valueAt).toList());
      assertThat(placed.cells().stream().map(cell -> field.get(indexIn(field, cell))).toList())
          .as("values of %s at %s", placed, placed.cells())
          .isEqualTo(placed.cells().stream().map(placed::valueAt).toList());
    }
  }

  private <T> void compareLoop(Placed<T> placed) {
    Field<T> field = placed.field();
    List<List<Integer>> expected = placed.node().activeCells();
    int rank = field.rank();
    try (Field<Integer> count = device.field(Integer.class);
        Field<Integer> indices = device.field(Integer.class, expected.size(), rank);
        Field<T> values = device.field(field.type(), expected.size())) {
      field.forEachIndex(
          at -> {
            int visit = count.at().getAndAdd(1);
            values.set(visit, field.get(at));
            for (int axis = 0; axis < at.rank(); axis++) {
              indices.set(visit, axis, at.get(axis));
            }
          });
      assertThat(count.get()).as("visits of %s", placed).isEqualTo(expected.size());
      int[] flat = indices.toInts();
      Map<List<Integer>, T> seen = new HashMap<>();
      for (int n = 0; n < expected.size(); n++) {
        Index at = Index.of(Arrays.copyOfRange(flat, n * rank, (n + 1) * rank));
        seen.put(cellOf(field, at), values.get(n));
      }
      assertThat(expected.stream().map(seen::get).toList())
          .as("values that a loop over %s saw", placed)
          .isEqualTo(expected.stream().map(placed::valueAt).toList());
    }
  }

  /** The last thing that was done, for the message of a failure. */
  String lastBatch() {
    return lastBatch;
  }
}
