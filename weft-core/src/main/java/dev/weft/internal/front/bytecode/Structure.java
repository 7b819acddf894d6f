package dev.weft.internal.front.bytecode;

import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Nests the blocks of any reducible graph, from its dominator tree and natural loops.
 *
 * <p>Every block gets one place. It runs inline if it has one way in. A join or a handler follows
 * its immediate dominator. A block whose dominator lies in loops that it does not lie in comes
 * after the outermost of them. A block that can only throw belongs to a loop if all the ways to it
 * do.
 */
final class Structure {
  /** The reachable blocks in reverse postorder. */
  private final List<Block> blocks = new ArrayList<>();

  private Structure() {}

  static void analyse(Block entry) {
    var structure = new Structure();
    structure.order(entry);
    structure.findDominators();
    structure.findLoops();
    structure.adoptThrows();
    structure.nest();
    structure.findLiveLocals();
  }

  private void order(Block entry) {
    Set<Block> seen = new HashSet<>(Set.of(entry));
    Deque<Block> path = new ArrayDeque<>(List.of(entry));
    Deque<Iterator<Block>> pending = new ArrayDeque<>(List.of(entry.successors.iterator()));
    List<Block> postorder = new ArrayList<>();
    while (!path.isEmpty()) {
      if (!pending.element().hasNext()) {
        pending.pop();
        postorder.add(path.pop());
        continue;
      }
      Block successor = pending.element().next();
      successor.predecessors.add(path.element());
      if (seen.add(successor)) {
        path.push(successor);
        pending.push(successor.successors.iterator());
      }
    }
    for (Block block : postorder) {
      block.order = postorder.size() - 1 - blocks.size();
      block.onlyThrows =
          block.steps.getLast().instruction() instanceof ThrowInstruction
              || (block.successors.stream().anyMatch(s -> !block.throwsTo(s))
                  && block.successors.stream().allMatch(s -> block.throwsTo(s) || s.onlyThrows));
      blocks.add(block);
    }
    Collections.reverse(blocks);
  }

  /** In a reducible graph, back edges change no dominator, so one pass is enough. */
  private void findDominators() {
    for (Block block : blocks) {
      for (Block predecessor : block.predecessors) {
        if (predecessor.order < block.order) {
          block.dominator =
              block.dominator == null ? predecessor : common(block.dominator, predecessor);
        }
      }
    }
  }

  private static Block common(Block a, Block b) {
    while (a != b) {
      if (a.order > b.order) {
        a = Objects.requireNonNull(a.dominator);
      } else {
        b = Objects.requireNonNull(b.dominator);
      }
    }
    return a;
  }

  private void findLoops() {
    for (Block header : blocks) {
      for (Block latch : header.predecessors) {
        if (latch.order < header.order) {
          continue;
        }
        if (common(header, latch) != header) {
          throw new Unreadable("a loop has two ways in, which no Java source gives");
        }
        BitSet loop = header.loop == null ? new BitSet() : header.loop;
        header.loop = loop;
        loop.set(header.order);
        Deque<Block> pending = new ArrayDeque<>(List.of(latch));
        while (!pending.isEmpty()) {
          Block block = pending.pop();
          if (!loop.get(block.order)) {
            loop.set(block.order);
            pending.addAll(block.predecessors);
          }
        }
        loop.stream().forEach(order -> header.assignedInLoop.or(assigned(blocks.get(order))));
      }
    }
  }

  /** A throw that stays inside is no way out, so it keeps no loop from being unrolled. */
  private void adoptThrows() {
    List<Block> throwing = blocks.stream().filter(block -> block.onlyThrows).toList();
    for (Block header : blocks) {
      BitSet loop = header.loop;
      if (loop == null) {
        continue;
      }
      for (Block block : throwing) {
        if (block.predecessors.stream().allMatch(predecessor -> loop.get(predecessor.order))) {
          loop.set(block.order);
        }
      }
    }
  }

  private void nest() {
    for (Block block : blocks) {
      Block dominator = block.dominator;
      if (dominator == null) {
        continue;
      }
      Block left = null;
      for (Block at = dominator; at != null; at = at.dominator) {
        if (at.loop != null && at.loop.get(dominator.order) && !at.loop.get(block.order)) {
          left = at;
        }
      }
      if (left != null) {
        left.afterLoop.add(block);
      } else if (!dominator.throwsTo(block)
          && block.predecessors.stream().filter(p -> p.order < block.order).count() == 1) {
        block.inline = true;
      } else {
        dominator.followers.add(block);
      }
    }
  }

  private static BitSet assigned(Block block) {
    BitSet locals = new BitSet();
    for (Block.Step step : block.steps) {
      if (step.instruction() instanceof StoreInstruction store) {
        locals.set(store.slot());
      } else if (step.instruction() instanceof IncrementInstruction increment) {
        locals.set(increment.slot());
      }
    }
    return locals;
  }

  private void findLiveLocals() {
    for (boolean changed = true; changed; ) {
      changed = false;
      for (Block block : blocks.reversed()) {
        BitSet live = new BitSet();
        block.successors.forEach(successor -> live.or(successor.liveIn));
        for (Block.Step step : block.steps.reversed()) {
          switch (step.instruction()) {
            case StoreInstruction store -> live.clear(store.slot());
            case LoadInstruction load -> live.set(load.slot());
            case IncrementInstruction increment -> live.set(increment.slot());
            default -> {}
          }
        }
        block.handlers.forEach(handler -> live.or(handler.start().liveIn));
        changed |= !live.equals(block.liveIn);
        block.liveIn.or(live);
      }
    }
  }
}
