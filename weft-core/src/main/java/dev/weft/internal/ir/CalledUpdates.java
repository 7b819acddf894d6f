package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stores whose value is computed from what was read at their place, by way of calls that
 * are not inlined. Once those are a {@link StateMachine}, no pass could see that they are updates.
 *
 * <pre>a[k] = twice(a[k]);    put(a, k, a[k] + 1);    a[k] = get(a, k) + 1</pre>
 *
 * <p>A place is followed into a call, and out of one, as long as each part of its address is an
 * argument or comes from outside all the calls. A value that is only passed on, as in {@code
 * parent[x] = find(parent[x])}, is no update.
 */
public final class CalledUpdates {
  /**
   * Where a value comes from.
   *
   * @param storage a member of cells or of elements; or a parameter, and then there is no address
   * @param computed whether arithmetic lies in between
   */
  private record Flow(Object storage, List<Name> address, boolean computed) {
    Flow after(boolean arithmetic) {
      return new Flow(storage, address, computed || arithmetic);
    }
  }

  /** Stands for all the values that are computed or loaded alike from the same ones. */
  private static final class Name {
    /** Whether it means the same in every call. */
    final boolean isOuter;

    Name(boolean isOuter) {
      this.isOuter = isOuter;
    }
  }

  /** A value on the way back from another, and what lies between them. */
  private record Step(Value value, boolean computed, boolean called) {}

  /** Those of the parameters of subroutines, and of the results of calls. */
  private final Map<Value, Set<Flow>> flows = new HashMap<>();

  private final Map<Object, Name> names = new HashMap<>();
  private final Map<Region, Instruction> owners = new HashMap<>();
  private final Set<Instruction> holdingCalls = new HashSet<>();
  private final Set<Object> found = new HashSet<>();
  private final Set<FieldOp.Local> shared = new HashSet<>();

  /** Has it follow the elements of local arrays that iterations share. */
  public void share(List<FieldOp.Local> arrays) {
    shared.addAll(arrays);
  }

  /**
   * Follows the outermost call of a state machine, before that is built. Gives what then takes the
   * call's results.
   */
  public Consumer<List<Value>> follow(Subroutine first, List<Value> arguments) {
    List<Subroutine> all = first.reachable();
    for (Subroutine each : all) {
      each.body.parameters.forEach(p -> add(p, Stream.of(new Flow(p, List.of(), false))));
      noteControl(each.body, inner -> each.callAt(inner) != null);
    }
    enter(first, arguments);
    for (int before = -1; before != size(); ) {
      before = size();
      all.forEach(each -> each.body.forEachNested(instruction -> followCall(each, instruction)));
    }
    all.forEach(each -> each.body.forEachNested(this::noteStore));
    List<List<Flow>> returned =
        first.body.yields.stream().map(result -> leave(first, result, arguments).toList()).toList();
    return results -> {
      for (int r = 0; r < results.size(); r++) {
        if (results.get(r).op() == Op.Control.LOOP) {
          add(results.get(r), returned.get(r).stream());
        }
      }
    };
  }

  /** The site of each such store of a finished kernel, or else the local array that it goes to. */
  public Set<Object> in(Function kernel) {
    if (!flows.isEmpty()) {
      noteControl(kernel.body(), _ -> false);
      kernel.body().forEachNested(this::noteStore);
    }
    return found;
  }

  private int size() {
    return flows.values().stream().mapToInt(Set::size).sum();
  }

  private void add(Value value, Stream<Flow> more) {
    List<Flow> all = more.toList();
    flows.computeIfAbsent(value, _ -> new HashSet<>()).addAll(all);
  }

  private void noteControl(Region body, Predicate<Instruction> isCall) {
    body.forEachNested(
        each -> {
          for (Region nested : each.regions()) {
            owners.put(nested, each);
            if (nested.contains(isCall)) {
              holdingCalls.add(each);
            }
          }
        });
  }

  private void followCall(Subroutine caller, Instruction instruction) {
    if (caller.callAt(instruction) instanceof Subroutine.Call(Subroutine callee, _)) {
      enter(callee, instruction.operands);
      for (int r = 0; r < instruction.results.size(); r++) {
        add(
            instruction.results.get(r),
            leave(callee, callee.body.yields.get(r), instruction.operands));
      }
    }
  }

  private void enter(Subroutine callee, List<Value> arguments) {
    List<Value> parameters = callee.body.parameters;
    for (int a = 0; a < arguments.size(); a++) {
      add(
          parameters.get(a),
          flowsOf(arguments.get(a), false).stream()
              .filter(flow -> !(flow.storage instanceof Value))
              .flatMap(flow -> renamed(flow, arguments, parameters)));
    }
  }

  private Stream<Flow> leave(Subroutine callee, Value result, List<Value> arguments) {
    List<Value> parameters = callee.body.parameters;
    return flowsOf(result, false).stream()
        .flatMap(
            flow ->
                flow.storage instanceof Value parameter && parameters.contains(parameter)
                    ? flowsOf(arguments.get(parameters.indexOf(parameter)), false).stream()
                        .map(given -> given.after(flow.computed))
                    : renamed(flow, parameters, arguments));
  }

  /** A flow as another frame names its address, if that can. */
  private Stream<Flow> renamed(Flow flow, List<Value> from, List<Value> to) {
    List<Name> passed = names(from);
    List<Name> address = new ArrayList<>();
    for (Name part : flow.address) {
      int position = passed.indexOf(part);
      if (position < 0 && !part.isOuter) {
        return Stream.empty();
      }
      address.add(position < 0 ? part : name(to.get(position)));
    }
    return Stream.of(new Flow(flow.storage, address, flow.computed));
  }

  private List<Name> names(List<Value> values) {
    return values.stream().map(this::name).toList();
  }

  private Name name(Value value) {
    Name name = names.get(value);
    if (name == null) {
      Instruction definition = value.definition();
      Object how =
          definition == null || !definition.op().isRemovable()
              ? null
              : definition.op() instanceof Op.Pure
                  ? definition.op()
                  : storage(definition.op(), definition.results.indexOf(value));
      if (definition == null || how == null) {
        name = new Name(Builder.isVisible(value));
      } else {
        List<Name> operands = names(definition.operands);
        name =
            names.computeIfAbsent(
                List.of(how, operands),
                _ -> new Name(operands.stream().allMatch(each -> each.isOuter)));
      }
      names.put(value, name);
    }
    return name;
  }

  private void noteStore(Instruction store) {
    Op op = store.op();
    if (!(op instanceof FieldOp.Write || op instanceof Op.Store || op instanceof FieldOp.LocalStore)
        || (op instanceof FieldOp.Write write && write.atomic())) {
      return;
    }
    int first = address(store).size();
    for (int v = first; v < store.operands.size(); v++) {
      if (storage(op, v - first) instanceof Object storage
          && flowsOf(store.operand(v), true).contains(new Flow(storage, address(store), true))) {
        found.add(
            switch (op) {
              case FieldOp.Write write -> write.place().site();
              case Op.Store element -> element.site();
              default -> storage;
            });
      }
    }
  }

  /** What a value comes from, perhaps without the reads that no call lies after. */
  private Set<Flow> flowsOf(Value value, boolean onlyCalled) {
    Set<Flow> all = new HashSet<>();
    Set<Step> seen = new HashSet<>();
    Deque<Step> pending = new ArrayDeque<>(List.of(new Step(value, false, !onlyCalled)));
    while (!pending.isEmpty()) {
      Step step = pending.pop();
      Value at = step.value;
      Instruction definition = at.definition();
      if (at.region() == null || !seen.add(step)) {
        continue;
      }
      if (flows.get(at) instanceof Set<Flow> known) {
        known.forEach(flow -> all.add(flow.after(step.computed)));
      } else if (definition != null && definition.op() instanceof Op.Pure op) {
        boolean passes = op == Op.Ternary.SELECT || op instanceof Op.Convert;
        definition.operands.stream()
            .skip(op == Op.Ternary.SELECT ? 1 : 0)
            .forEach(
                operand -> pending.add(new Step(operand, step.computed || !passes, step.called)));
      } else if (definition != null && definition.regions().isEmpty()) {
        if (step.called
            && definition.op().isRemovable()
            && storage(definition.op(), definition.results.indexOf(at)) instanceof Object storage) {
          all.add(new Flow(storage, address(definition), step.computed));
        }
      } else if ((definition != null ? definition : owners.get(at.region()))
          instanceof Instruction control) {
        boolean called = step.called || holdingCalls.contains(control);
        sources(control, at)
            .forEach(source -> pending.add(new Step(source, step.computed, called)));
      }
    }
    return all;
  }

  /** What a result of a branch or a loop, or a loop's parameter, may be. */
  private static List<Value> sources(Instruction control, Value value) {
    int result = control.results.indexOf(value);
    if (control.op() == Op.Control.IF) {
      return control.regions().stream().map(arm -> arm.yields.get(result)).toList();
    }
    int parameter = control.body().parameters.indexOf(value);
    return result >= 0
        ? List.of(Loop.exitValues(control).get(result))
        : List.of(control.operand(parameter), Loop.nextValues(control).get(parameter));
  }

  private @Nullable Object storage(Op op, int position) {
    return switch (op) {
      case FieldOp.Read read -> read.slots().get(position);
      case FieldOp.Write write -> write.slots().get(position);
      case Op.Load load -> List.of(load.space(), load.displacement());
      case Op.Store store -> List.of(store.space(), store.displacement());
      default ->
          FieldOp.Local.of(op) instanceof FieldOp.Local array && shared.contains(array)
              ? array
              : null;
    };
  }

  /** An element's offset is taken back to its subscript, which is what a call is given. */
  private List<Name> address(Instruction access) {
    if (access.op() instanceof FieldOp.CellOp op) {
      return names(op.index(access));
    } else if (access.op() instanceof FieldOp) {
      return List.of(name(access.operand(0)));
    }
    Value subscript = access.operand(1);
    while (subscript.op() instanceof Op.Convert
        || (subscript.isA(Op.Binary.MUL) && subscript.scalar() == Scalar.I64)) {
      subscript = subscript.operand(0);
    }
    return List.of(name(access.operand(0)), name(subscript));
  }
}
