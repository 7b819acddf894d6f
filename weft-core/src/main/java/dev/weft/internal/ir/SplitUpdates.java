package dev.weft.internal.ir;

import dev.weft.internal.ir.CallSegments.Piece;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the updates whose read and store lie in different {@link CallSegments segments}, where no
 * later pass could see them and make them atomic. If nothing between the two can write to that
 * storage, the read is done again beside the store:
 *
 * <pre>v = a[k]; r = f(); a[k] = v + r  =>  r = f(); v = a[k]; a[k] = v + r</pre>
 */
final class SplitUpdates {

  private final Map<Piece, List<Piece>> predecessors = new HashMap<>();
  private final Map<Instruction, Piece> homes = new LinkedHashMap<>();

  SplitUpdates(List<Piece> pieces) {

    for (Piece piece : pieces) {
      CallSegments.forEachInstruction(piece, instruction -> homes.put(instruction, piece));
      successors(piece)
          .forEach(next -> predecessors.computeIfAbsent(next, _ -> new ArrayList<>()).add(piece));
    }
  }

  private static List<Piece> successors(Piece piece) {
    return switch (piece.exit) {
      case CallSegments.Fork fork -> List.of(fork.then(), fork.otherwise());
      case CallSegments.Jump jump -> List.of(jump.target());
      case CallSegments.Call call -> List.of(call.next());
      case CallSegments.Return _ -> List.of();
    };
  }

  private List<Piece> predecessors(Piece piece) {
    return predecessors.getOrDefault(piece, List.of());
  }

  /** Joins all the updates that it can, and returns the store of another, if any. */
  @Nullable Op join(List<FieldOp.Local> shared) {
    for (Instruction store : List.copyOf(homes.keySet())) {
      int place =
          store.op() instanceof FieldOp.Write write
              ? write.place().node().rank()
              : store.op() instanceof Op.Store
                  ? 2
                  : store.op() instanceof FieldOp.LocalStore(var array) && shared.contains(array)
                      ? 1
                      : -1;
      for (Instruction read : place < 0 ? List.<Instruction>of() : readsBehind(store, place)) {
        if (segmentOf(read) == segmentOf(store)) {
          continue;
        } else if (!isUnchanged(read, store)) {
          return store.op();
        }
        readAgain(read, store);
      }
    }
    return null;
  }

  private @Nullable Piece segmentOf(Instruction instruction) {
    Piece piece = homes.get(instruction);
    while (piece != null && piece.number < 0) {
      piece = predecessors(piece).getFirst();
    }
    return piece;
  }

  /**
   * The reads of its own place that a store computes its values from. Putting one back is no
   * update.
   */
  private static Set<Instruction> readsBehind(Instruction store, int place) {
    List<Value> pending = new ArrayList<>();
    for (Value stored : store.operands.subList(place, store.operands.size())) {
      Value value = stored;
      while (value.op() instanceof Op.Convert) {
        value = value.operand(0);
      }
      pending.addAll(value.op() instanceof Op.Pure ? List.of(value) : List.of());
    }
    Set<Value> seen = new HashSet<>();
    Set<Instruction> reads = new LinkedHashSet<>();
    while (!pending.isEmpty()) {
      Value value = pending.removeLast();
      Instruction definition = value.definition();
      if (definition == null || !seen.add(value)) {
        continue;
      }
      Op op = definition.op();
      if (op instanceof Op.Pure) {
        pending.addAll(definition.operands);
      } else if (op.isRemovable()
          && shareStorage(op, store.op())
          && definition.operands.equals(store.operands.subList(0, place))) {
        reads.add(definition);
      }
    }
    return reads;
  }

  /** Whether an operation may touch what a store writes. */
  private static boolean shareStorage(Op op, Op store) {
    if (store instanceof FieldOp.Write write) {
      TreeRef tree = write.place().tree();
      return op instanceof FieldOp.CellOp cell
          && (cell.place().tree() == tree
              ? op instanceof FieldOp.Deactivate
                  || !Collections.disjoint(cell.slots(), write.slots())
              : tree.isWrapped() && cell.place().tree().isWrapped());
    }
    if (store instanceof FieldOp.LocalStore(var array)) {
      return array.equals(FieldOp.Local.of(op));
    }
    String space = ((Op.Store) store).space();
    return (op instanceof Op.Load load && load.space().equals(space))
        || (op instanceof Op.Store other && other.space().equals(space));
  }

  /** The read comes first on every way to the store, so going back from the store ends there. */
  private boolean isUnchanged(Instruction read, Instruction store) {
    Piece first = homes.get(read);
    if (first == null) {
      return false;
    }
    Piece last = Objects.requireNonNull(homes.get(store));
    Set<Piece> between =
        reach(predecessors(last), piece -> piece == first ? List.of() : predecessors(piece));
    List<Piece> entries = between.stream().flatMap(piece -> callee(piece).stream()).toList();
    List<Instruction> run = new ArrayList<>();
    for (Piece piece :
        reach(
            entries,
            each -> Stream.concat(successors(each).stream(), callee(each).stream()).toList())) {
      run.addAll(code(piece));
    }
    for (Piece piece : between) {
      run.addAll(
          code(piece).subList(piece == first ? code(piece).indexOf(read) : 0, code(piece).size()));
    }
    // Code after the store can come before it too, if a loop in the last piece holds both.
    boolean looped =
        code(last).stream()
            .anyMatch(each -> each.op() == Op.Control.LOOP && each.body().contains(store::equals));
    run.addAll(looped ? code(last) : code(last).subList(0, code(last).indexOf(store)));
    return run.stream()
        .noneMatch(each -> !each.op().isRemovable() && shareStorage(each.op(), store.op()));
  }

  private static List<Piece> callee(Piece piece) {
    return piece.exit instanceof CallSegments.Call call
        ? List.of(call.callee().entry())
        : List.of();
  }

  private static Set<Piece> reach(
      List<Piece> from, java.util.function.Function<Piece, List<Piece>> next) {
    Set<Piece> found = new LinkedHashSet<>(from);
    List<Piece> pending = new ArrayList<>(found);
    while (!pending.isEmpty()) {
      next.apply(pending.removeLast()).stream().filter(found::add).forEach(pending::add);
    }
    return found;
  }

  private static List<Instruction> code(Piece piece) {
    List<Instruction> all = new ArrayList<>();
    CallSegments.forEachInstruction(piece, all::add);
    return all;
  }

  private void readAgain(Instruction read, Instruction store) {
    Piece home = Objects.requireNonNull(homes.get(store));
    List<Instruction> code = home.code.contains(store) ? home.code : store.region.instructions;
    List<Instruction> added = new ArrayList<>();
    Map<Value, Value> copies = new HashMap<>();
    copy(read, read.operands, added, copies);
    store.operands =
        store.operands.stream().map(operand -> recompute(operand, added, copies)).toList();
    added.forEach(instruction -> homes.put(instruction, home));
    code.addAll(code.indexOf(store), added);
  }

  /** A value as it is computed from the copies so far. */
  private static Value recompute(Value value, List<Instruction> added, Map<Value, Value> copies) {
    Instruction definition = value.definition();
    if (!copies.containsKey(value) && definition != null && definition.op() instanceof Op.Pure) {
      List<Value> operands =
          definition.operands.stream().map(operand -> recompute(operand, added, copies)).toList();
      copies.put(value, value);
      if (!operands.equals(definition.operands)) {
        copy(definition, operands, added, copies);
      }
    }
    return copies.getOrDefault(value, value);
  }

  private static void copy(
      Instruction old, List<Value> operands, List<Instruction> added, Map<Value, Value> copies) {
    var copy = new Instruction(old.op(), operands, List.of(), old.region);
    copy.location = old.location;
    old.results.forEach(result -> copies.put(result, copy.addResult(result.type())));
    added.add(copy);
  }
}
