package dev.weft.tests.layout;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import dev.weft.tests.layout.RandomTree.Placed;
import java.util.ArrayList;
import java.util.List;

/**
 * Operations on one field, held as data so that one compilation runs any of them. The references
 * for operations that the field lacks are null.
 */
record Script<T>(
    Field<T> field,
    Node node,
    Field<T> numeric,
    Field<T> list,
    Node dropped,
    Field<Action> actions,
    Field<Integer> coordinates,
    Field<T> values,
    Field<Integer> answers) {

  enum Action {
    GET,
    IS_ACTIVE,
    SET,
    ACTIVATE,
    ADD,
    DEACTIVATE,
    APPEND,
    LENGTH,
    CLEAR
  }

  enum Runner {
    HOST,
    SERIAL,
    PARALLEL
  }

  /** An operation at a cell of the field, or at the list or the droppable cell that holds it. */
  record Step<T>(Action action, List<Integer> cell, T value) {}

  /** What each step read. */
  record Outcome<T>(List<T> values, List<Integer> answers) {}

  static <T> Outcome<T> run(Placed<T> placed, List<Step<T>> steps, Runner runner) {
    Field<T> field = placed.field();
    Device device = field.device();
    int count = steps.size();
    try (Field<Action> actions = device.field(Action.class, count);
        Field<Integer> coordinates = device.field(Integer.class, count, 8);
        Field<T> values = device.field(field.type(), count);
        Field<Integer> answers = device.field(Integer.class, count)) {
      actions.copyFrom(steps.stream().map(Step::action).toList());
      coordinates.copyFrom(coordinates(placed, steps));
      values.copyFrom(steps.stream().map(Step::value).toList());
      var script =
          new Script<>(
              field,
              field.parent(),
              placed.sample().plus() == null ? null : field,
              field.isList() ? field : null,
              placed.dropped() == null ? null : placed.dropped().node(),
              actions,
              coordinates,
              values,
              answers);
      script.perform(runner, count);
      return new Outcome<>(values.toList(), answers.toList());
    }
  }

  private static <T> int[] coordinates(Placed<T> placed, List<Step<T>> steps) {
    int[] all = new int[8 * steps.size()];
    for (int n = 0; n < steps.size(); n++) {
      Domain domain = placed.field();
      List<Integer> cell = steps.get(n).cell();
      if (steps.get(n).action() == Action.DEACTIVATE) {
        domain = placed.dropped().node();
        cell = placed.node().within(placed.dropped().model(), cell);
      }
      System.arraycopy(RandomTree.indexIn(domain, cell).toArray(), 0, all, 8 * n, cell.size());
    }
    return all;
  }

  /** The actions that a field has. */
  static List<Action> actionsOf(Placed<?> placed) {
    var actions =
        new ArrayList<>(List.of(Action.GET, Action.IS_ACTIVE, Action.SET, Action.ACTIVATE));
    if (placed.sample().plus() != null) {
      actions.add(Action.ADD);
    }
    if (placed.dropped() != null) {
      actions.add(Action.DEACTIVATE);
    }
    if (placed.field().isList()) {
      actions.addAll(List.of(Action.APPEND, Action.LENGTH, Action.CLEAR));
    }
    return actions;
  }

  private void perform(Runner runner, int count) {
    Ranks ranks =
        new Ranks(
            Index.of(new int[field.rank()]),
            Index.of(new int[field.rank() - 1]),
            Index.of(new int[dropped == null ? 0 : dropped.rank()]));
    switch (runner) {
      case HOST -> performAll(ranks, count);
      case SERIAL -> field.device().serial(() -> performAll(ranks, count));
      case PARALLEL -> field.device().forEach(count, step -> performOne(ranks, step));
    }
  }

  /** Indices whose classes tell a kernel the ranks. */
  private record Ranks(Index cell, Index list, Index dropped) {}

  private void performAll(Ranks ranks, int count) {
    for (int step = 0; step < count; step++) {
      performOne(ranks, step);
    }
  }

  private void performOne(Ranks ranks, int step) {
    Index at = index(ranks.cell(), step);
    switch (actions.get(step)) {
      case GET -> values.set(step, field.get(at));
      case IS_ACTIVE -> answers.set(step, field.isActive(at) ? 1 : 0);
      case SET -> field.set(at, values.get(step));
      case ACTIVATE -> node.activate(at);
      case ADD -> numeric.add(at, values.get(step));
      case DEACTIVATE -> dropped.deactivate(index(ranks.dropped(), step));
      case APPEND -> answers.set(step, list.append(index(ranks.list(), step), values.get(step)));
      case LENGTH -> answers.set(step, list.length(index(ranks.list(), step)));
      case CLEAR -> list.clearList(index(ranks.list(), step));
    }
  }

  private Index index(Index ofRank, int step) {
    Index index = ofRank;
    for (int axis = 0; axis < ofRank.rank(); axis++) {
      index = index.with(axis, coordinates.get(step, axis));
    }
    return index;
  }
}
