package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts subroutines into segments: pieces of code that are entered only at their start and hold no
 * call. A segment starts at a subroutine's entry, after a call, and at the head or the end of a
 * branch or a loop that holds a call. Other branches and loops stay whole.
 */
final class CallSegments {
  /**
   * Instructions that run in order, and then an exit. The arms of a {@link Fork} are pieces too.
   */
  static final class Piece {
    final List<Instruction> code = new ArrayList<>();
    Exit exit = new Return(List.of(), List.of());

    /** The values that it and what follows it use, and that come from earlier in its subroutine. */
    final Set<Value> live = new LinkedHashSet<>();

    /** Its place among the segments, from one, if it starts one. */
    int number = -1;

    /** Whether control may come to it from a later segment. */
    boolean isRevisited;

    /** The call that it comes after, if any. */
    @Nullable Call after;
  }

  /** How a piece ends. The values {@code from} are given, all at once, to those {@code to}. */
  sealed interface Exit {}

  record Fork(Value condition, Piece then, Piece otherwise) implements Exit {}

  record Jump(Piece target, List<Value> from, List<Value> to) implements Exit {}

  record Call(
      Linkage callee,
      boolean recursive,
      List<Value> from,
      List<Value> to,
      List<Value> results,
      Piece next)
      implements Exit {
    /** The caller's values that must outlast the call. */
    List<Value> kept() {
      return next.live.stream().filter(value -> !results.contains(value)).toList();
    }
  }

  /** The last of the values is the number of the segment to go back to. */
  record Return(List<Value> from, List<Value> to) implements Exit {}

  /**
   * Where a subroutine starts, and the variables by which it is called.
   *
   * @param link holds the number of the segment that it returns to
   */
  record Linkage(Piece entry, Value link, List<Value> results) {}

  /** The subroutines that the first can reach, after itself. */
  final List<Subroutine> subroutines = new ArrayList<>();

  /**
   * The first piece of each segment, in an order in which only calls, returns and loops go back.
   */
  final List<Piece> starts = new ArrayList<>();

  /** The values that come from outside the subroutines. */
  final Set<Value> outer = new HashSet<>();

  final List<Piece> pieces = new ArrayList<>();

  /** As {@link SplitUpdates#join}. */
  final @Nullable Op splitUpdate;

  private final Map<Subroutine, Linkage> linkages = new HashMap<>();
  private final Set<Value> rooms = new HashSet<>();
  private final Set<Value> needed;

  CallSegments(Subroutine first, List<FieldOp.Local> shared) {
    find(first);
    needed = DeadCode.removeAmong(subroutines);
    for (Subroutine each : subroutines) {
      Linkage linkage = linkage(each);
      Piece end = cut(each, each.body, start(linkage.entry, true));
      List<Value> from = new ArrayList<>();
      List<Value> to = new ArrayList<>();
      for (int r = 0; r < linkage.results.size(); r++) {
        Value result = each.body.yields.get(r);
        if (result.region() == null || needed.contains(result)) {
          from.add(result);
          to.add(linkage.results.get(r));
        }
      }
      from.add(linkage.link);
      end.exit = new Return(from, to);
    }
    splitUpdate = new SplitUpdates(pieces).join(shared);
    findLiveValues();
  }

  /** A value that no instruction defines, to name a variable by. */
  static Value variable(Type type) {
    return Value.parameter(type, new Region());
  }

  Linkage linkage(Subroutine subroutine) {
    return Objects.requireNonNull(linkages.get(subroutine));
  }

  private void find(Subroutine subroutine) {
    if (linkages.containsKey(subroutine)) {
      return;
    }
    subroutines.add(subroutine);
    rooms.add(subroutine.room);
    linkages.put(
        subroutine,
        new Linkage(
            piece(),
            variable(Type.I32),
            subroutine.body.yields.stream().map(result -> variable(result.type())).toList()));
    subroutine.body.forEachNested(
        instruction -> {
          Subroutine.Call call = subroutine.callAt(instruction);
          if (call != null) {
            find(call.callee());
          }
        });
  }

  private Piece piece() {
    pieces.add(new Piece());
    return pieces.getLast();
  }

  private Piece start(Piece piece, boolean isRevisited) {
    piece.number = starts.size() + 1;
    piece.isRevisited = isRevisited;
    starts.add(piece);
    return piece;
  }

  /** Adds a region's code to a piece, and returns the piece that the region ends in. */
  private Piece cut(Subroutine owner, Region region, Piece first) {
    Piece at = first;
    for (Instruction instruction : region.instructions) {
      Subroutine.Call call = owner.callAt(instruction);
      if (call != null) {
        at = call(call, instruction, at);
      } else if (instruction.regions().stream()
          .noneMatch(nested -> nested.contains(each -> owner.callAt(each) != null))) {
        at.code.add(instruction);
      } else {
        at =
            instruction.op() == Op.Control.IF
                ? branch(owner, instruction, at)
                : loop(owner, instruction, at);
      }
    }
    return at;
  }

  private Piece call(Subroutine.Call call, Instruction instruction, Piece at) {
    List<Value> from = new ArrayList<>();
    List<Value> to = new ArrayList<>();
    for (Value parameter : call.callee().body.parameters) {
      if (needed.contains(parameter)) {
        from.add(instruction.operand(call.callee().body.parameters.indexOf(parameter)));
        to.add(parameter);
      }
    }
    Piece next = start(piece(), true);
    next.after =
        new Call(linkage(call.callee()), call.recursive(), from, to, instruction.results, next);
    at.exit = next.after;
    return next;
  }

  private Piece branch(Subroutine owner, Instruction branch, Piece at) {
    List<Piece> arms = List.of(piece(), piece());
    at.exit = new Fork(branch.operand(0), arms.get(0), arms.get(1));
    Piece join = piece();
    for (int a = 0; a < arms.size(); a++) {
      Region arm = branch.regions().get(a);
      cut(owner, arm, arms.get(a)).exit = new Jump(join, arm.yields, branch.results);
    }
    return start(join, false);
  }

  private Piece loop(Subroutine owner, Instruction loop, Piece at) {
    Piece head = start(piece(), true);
    at.exit = new Jump(head, loop.operands, loop.body().parameters);
    Piece end = cut(owner, loop.body(), head);
    Piece again = piece();
    Piece out = piece();
    Piece after = start(piece(), false);
    end.exit = new Fork(Loop.condition(loop), again, out);
    again.exit = new Jump(head, Loop.nextValues(loop), loop.body().parameters);
    out.exit = new Jump(after, Loop.exitValues(loop), loop.results);
    return after;
  }

  private void findLiveValues() {
    for (boolean changed = true; changed; ) {
      changed = false;
      for (Piece piece : pieces.reversed()) {
        Set<Value> live = usedFrom(piece.exit);
        Set<Value> defined = new HashSet<>(rooms);
        forEachInstruction(
            piece,
            instruction -> {
              live.addAll(instruction.operands);
              defined.addAll(instruction.results);
              for (Region nested : instruction.regions()) {
                live.addAll(nested.yields);
                defined.addAll(nested.parameters);
              }
            });
        for (Value value : live) {
          if (Builder.isVisible(value)) {
            outer.add(value);
          } else if (!defined.contains(value)) {
            changed |= piece.live.add(value);
          }
        }
      }
    }
  }

  static void forEachInstruction(Piece piece, Consumer<Instruction> action) {
    for (Instruction instruction : piece.code) {
      action.accept(instruction);
      instruction.regions().forEach(nested -> nested.forEachNested(action));
    }
  }

  private static Set<Value> usedFrom(Exit exit) {
    Set<Value> used = new LinkedHashSet<>();
    switch (exit) {
      case Fork fork -> {
        used.add(fork.condition);
        used.addAll(fork.then.live);
        used.addAll(fork.otherwise.live);
      }
      case Jump jump -> {
        used.addAll(jump.target.live);
        jump.to.forEach(used::remove);
        used.addAll(jump.from);
      }
      case Call call -> {
        used.addAll(call.from);
        used.addAll(call.kept());
      }
      case Return back -> used.addAll(back.from);
    }
    return used;
  }
}
