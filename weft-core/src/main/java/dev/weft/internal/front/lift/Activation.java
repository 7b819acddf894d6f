package dev.weft.internal.front.lift;

import dev.weft.Device;
import dev.weft.Group;
import dev.weft.internal.front.bytecode.Block;
import dev.weft.internal.front.bytecode.FlowGraph;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.intrinsic.DoubleMath;
import dev.weft.internal.intrinsic.RandomDraws;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.layout.FloatCodec;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One inlined call: it takes a method's blocks in the order that their structure gives. */
final class Activation {
  private final Context cx;
  private final FlowGraph graph;
  private final Interpreter interpreter;
  private final Trace entry;

  /** The id of the first object that this call makes. */
  private final int young;

  /** What the callers' handlers take of this call's faults. */
  private final Set<Class<?>> caughtOutside;

  /** The header of the loop that is being tried unrolled, while its own block runs. */
  @Nullable Block unrolling;

  /** The headers of the loops that are being lifted. */
  final List<Block> active = new ArrayList<>();

  private Activation(Context cx, Method method) {
    this.cx = cx;
    graph = method.graph();
    interpreter = new Interpreter(cx, method.classFile());
    entry = Trace.entering(method, cx.trace);
    young = cx.nextId;
    caughtOutside = neverFaults(method.owner()) ? Set.of() : cx.unwinding.catching;
  }

  /**
   * Weft's own arithmetic has checks that cannot fail, which need no way to a handler. A draw
   * checks its bound.
   */
  private static boolean neverFaults(Class<?> owner) {
    return (owner.getPackageName().equals(DoubleMath.class.getPackageName())
            && owner != RandomDraws.class)
        || FloatCodec.class.isAssignableFrom(owner);
  }

  /** Lifts a call of a method that has bytecode. The arguments include the receiver. */
  static Val call(Context cx, Method method, List<Val> arguments) {
    // No other thread can wait for an object that this iteration made.
    if (method.isSynchronized()
        && (method.isStatic() || !(arguments.getFirst() instanceof Val.Mutable))) {
      throw cx.refuse(
          method + " is synchronized, and a kernel cannot take locks; use a field's atomics");
    }
    Val ruled = cx.hinting ? Derivatives.call(cx, method, arguments) : null;
    if (ruled != null) {
      return ruled;
    }
    if (cx.inlining.isSubroutine(method)) {
      return Subroutines.call(cx, method, arguments);
    }
    int young = cx.nextId;
    int arrays = cx.memory.count();
    Val result =
        cx.result(cx.inlining.measure(method, arguments, () -> inline(cx, method, arguments)));
    cx.world.collect(List.of(result), young);
    cx.memory.release(arrays, cx.world, cx.unwinding.withHeld(List.of(result)));
    return result;
  }

  /** Builds a method's code here. It ends by returning or by throwing. */
  static Outcomes inline(Context cx, Method method, List<Val> arguments) {
    var activation = new Activation(cx, method);
    @Nullable Val[] locals = new Val[activation.graph.locals()];
    int slot = 0;
    for (Val argument : arguments) {
      locals[slot] = argument;
      slot += Interpreter.width(argument);
    }
    Set<Class<?>> catching = cx.unwinding.catching;
    Outcomes outcomes =
        activation.region(activation.graph.entry(), new State(locals, new ArrayList<>(), cx.world));
    cx.trace = activation.entry.caller();
    cx.unwinding.catching = catching;
    if (outcomes.hasNormalBesides(Outcomes.RETURN)) {
      throw new IllegalStateException("A jump in " + method + " leads nowhere");
    }
    return outcomes;
  }

  /** Lifts a block with all that it dominates. */
  private Outcomes region(Block block, State state) {
    if (!block.isLoopHeader()) {
      return body(block, state);
    }
    state.keepLive(block);
    cx.trace = entry.at(block.steps().getFirst());
    int depth = cx.unwinding.depth();
    return follow(depth, new Loops(cx, this, block).lift(state), block.afterLoop());
  }

  /** As {@link #region}, but a header is taken once, without what comes after its loop. */
  Outcomes body(Block block, State state) {
    int depth = cx.unwinding.depth();
    return follow(depth, run(block, state), block.followers());
  }

  private Outcomes follow(int depth, Outcomes outcomes, List<Block> followers) {
    for (Block follower : followers) {
      if (cx.unwinding.leadsTo(depth, follower)) {
        outcomes = cx.unwinding.close(depth, outcomes);
      }
      Outcomes.Outcome reached = outcomes.remove(follower);
      if (reached != null) {
        Outcomes others = outcomes;
        outcomes =
            others.size() == 0
                ? region(follower, reached.state())
                : Outcomes.fork(
                    cx, reached.guard(), () -> region(follower, reached.state()), () -> others);
      }
    }
    return outcomes;
  }

  private Outcomes run(Block block, State state) {
    List<Block.Step> steps = block.steps();
    Instruction last = steps.getLast().instruction();
    boolean tested = unrolling == block;
    unrolling = null;
    cx.trace = entry.at(steps.getFirst());
    // Weft's own code, such as that of a region's loop, may only lead to the user's lambda.
    Class<?> owner = entry.method().owner();
    boolean startsGroup = owner == Device.class || owner == Group.class;
    if (!cx.isNamedByUser
        && ((cx.name.isEmpty() && !startsGroup) || Faults.isUsers(owner.getName()))) {
      cx.isNamedByUser = Faults.isUsers(owner.getName());
      cx.name = Faults.kernelName(Trace.frames(cx.trace).getFirst());
    }
    cx.spend(steps.size());
    cx.world = state.world;
    Unwinding unwinding = cx.unwinding;
    SequencedMap<Class<?>, Block> handlers = new LinkedHashMap<>();
    for (Block.Handler handler : block.handlers()) {
      handlers.putIfAbsent(entry.method().classFile().resolve(handler.type()), handler.start());
    }
    unwinding.catching =
        handlers.isEmpty()
            ? caughtOutside
            : Stream.concat(caughtOutside.stream(), handlers.keySet().stream())
                .collect(Collectors.toSet());
    int depth = unwinding.depth();
    int stepDepth = depth;
    Value condition = Value.TRUE;
    try {
      for (int s = 0; s < steps.size(); s++) {
        state = unwinding.flatten(depth, state);
        stepDepth = unwinding.depth();
        cx.trace = entry.at(steps.get(s));
        Instruction instruction = steps.get(s).instruction();
        if (s == steps.size() - 2
            && Operators.isOrdering(instruction)
            && last instanceof BranchInstruction jump
            && Operators.testsSign(jump.opcode())) {
          condition = Operators.orderingTest(cx.b, instruction.opcode(), jump.opcode(), state);
          break;
        } else if (instruction instanceof BranchInstruction jump) {
          condition = interpreter.test(jump.opcode(), state);
        } else if (instruction instanceof ThrowInstruction) {
          throw Reports.raise(cx, state.pop());
        } else {
          interpreter.execute(instruction, state);
          unwinding.handle(stepDepth, handlers, state);
        }
      }
    } catch (Unwind unwind) {
      unwind.require(Unwind.Reason.STOPPED);
      unwinding.handle(stepDepth, handlers, state);
      return new Outcomes();
    }
    state.world = cx.world;
    return leave(block, state, condition, tested);
  }

  private Outcomes leave(Block block, State state, Value condition, boolean tested) {
    Instruction last = block.steps().getLast().instruction();
    if (last instanceof BranchInstruction jump) {
      Block target = graph.target(jump.target());
      if (condition.is(1) || target == block.next()) {
        return enter(target, state);
      }
      if (tested
          && !condition.isConstant()
          && (block.isLeftBy(target) || block.isLeftBy(block.next()))) {
        throw new Unwind(Unwind.Reason.CANNOT_UNROLL);
      }
      // javac jumps when the source's condition fails, so this keeps the source's order.
      return condition.is(0)
          ? enter(block.next(), state)
          : Outcomes.fork(
              cx,
              cx.b.not(condition),
              () -> enter(block.next(), state.copy()),
              () -> enter(target, state));
    } else if (last instanceof ReturnInstruction) {
      Val result = last.opcode() == Opcode.RETURN ? Val.Struct.NOTHING : state.pop();
      return Outcomes.only(Outcomes.RETURN, State.holding(result, state.world));
    } else if (last instanceof TableSwitchInstruction table) {
      return choose(table.cases(), table.defaultTarget(), state);
    } else if (last instanceof LookupSwitchInstruction lookup) {
      return choose(lookup.cases(), lookup.defaultTarget(), state);
    }
    return enter(block.next(), state);
  }

  private Outcomes choose(List<SwitchCase> cases, Label fallback, State state) {
    Value key = state.popValue();
    Block otherwise = graph.target(fallback);
    Map<Block, Value> conditions = new LinkedHashMap<>();
    for (SwitchCase one : cases) {
      if (graph.target(one.target()) != otherwise) {
        conditions.merge(
            graph.target(one.target()), cx.b.equal(key, Value.i32(one.caseValue())), cx.b::or);
      }
    }
    conditions.values().removeIf(condition -> condition.is(0));
    return choose(new ArrayList<>(conditions.entrySet()), otherwise, state);
  }

  private Outcomes choose(List<Map.Entry<Block, Value>> cases, Block otherwise, State state) {
    if (cases.isEmpty()) {
      return enter(otherwise, state);
    }
    int tested = Context.testedTogether(cases.size());
    List<Map.Entry<Block, Value>> first = cases.subList(0, tested);
    return Outcomes.fork(
        cx,
        first.stream().map(Map.Entry::getValue).reduce(Value.FALSE, cx.b::or),
        () -> choose(first.subList(0, tested - 1), first.getLast().getKey(), state.copy()),
        () -> choose(cases.subList(tested, cases.size()), otherwise, state));
  }

  private Outcomes enter(Block target, State state) {
    // An inline header is entered once from outside; any later edge to it closes its loop.
    if (target.isInline() && !active.contains(target)) {
      return region(target, state);
    }
    state.keepLive(target);
    state.world.collect(state.roots(), young);
    return Outcomes.only(target, state);
  }
}
