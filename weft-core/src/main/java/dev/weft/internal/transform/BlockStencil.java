package dev.weft.internal.transform;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Region;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Accesses in one region to a dense or bitmasked block under a link, at constant distances from one
 * index, that are too close together to touch more than two blocks on any axis. The 27 cells around
 * a particle are one, and need 8 blocks looked up.
 */
public final class BlockStencil {
  private final List<Polynomial> centre;
  private final int[] least;
  private final int[] most;
  private final Set<List<Polynomial>> indices = new HashSet<>();
  private final List<Instruction> accesses = new ArrayList<>();

  private BlockStencil(List<Polynomial> centre) {
    this.centre = centre;
    least = new int[centre.size()];
    most = new int[centre.size()];
    Arrays.fill(least, Integer.MAX_VALUE);
    Arrays.fill(most, Integer.MIN_VALUE);
  }

  /** The footprint of each access that has one in which there are no fewer cells than blocks. */
  public static Map<Instruction, BlockStencil> find(Region body, IndexAnalysis analysis) {
    Map<Instruction, BlockStencil> found = new HashMap<>();
    findIn(body, analysis, found);
    body.forEachNested(
        instruction -> instruction.regions().forEach(region -> findIn(region, analysis, found)));
    return found;
  }

  private static void findIn(
      Region region, IndexAnalysis analysis, Map<Instruction, BlockStencil> found) {
    Map<List<Object>, BlockStencil> all = new HashMap<>();
    for (Instruction instruction : region.instructions()) {
      if (instruction.op() instanceof FieldOp.CellOp op
          && (!op.slots().isEmpty() || op instanceof FieldOp.Activate)
          && isBlock(op.place().node())) {
        List<Polynomial> index = op.index(instruction).stream().map(analysis::polynomial).toList();
        List<Polynomial> centre = index.stream().map(Polynomial::withoutConstant).toList();
        all.computeIfAbsent(
                List.of(op.place().node(), op.getClass(), centre), _ -> new BlockStencil(centre))
            .include(instruction, index);
      }
    }
    all.forEach(
        (key, footprint) -> {
          if (footprint.pays((NodeLayout) key.getFirst())) {
            footprint.accesses.forEach(access -> found.put(access, footprint));
          }
        });
  }

  private static boolean isBlock(NodeLayout node) {
    NodeLayout parent = node.parent();
    return (node.kind() == NodeKind.DENSE || node.kind() == NodeKind.BITMASKED)
        && parent != null
        && parent.kind().isLinked();
  }

  private void include(Instruction access, List<Polynomial> index) {
    accesses.add(access);
    indices.add(index);
    for (int axis = 0; axis < index.size(); axis++) {
      least[axis] = Math.min(least[axis], (int) index.get(axis).constant());
      most[axis] = Math.max(most[axis], (int) index.get(axis).constant());
    }
  }

  private boolean pays(NodeLayout node) {
    int blocks = 1;
    for (int axis = 0; axis < least.length; axis++) {
      if ((long) most[axis] - least[axis] > blockSize(node, axis)) {
        return false;
      }
      blocks *= span(axis) > 0 ? 2 : 1;
    }
    return indices.size() > 1 && indices.size() >= blocks;
  }

  /** A dense node's own size at a position of its index. */
  public static int blockSize(NodeLayout node, int position) {
    return node.path().getLast().digits().stream()
        .filter(digit -> digit.position() == position)
        .mapToInt(Level.Digit::size)
        .findFirst()
        .orElse(1);
  }

  /** What each access's coordinate on an axis is a constant distance from. */
  public Polynomial centre(int axis) {
    return centre.get(axis);
  }

  /** The least of those distances. */
  public int least(int axis) {
    return least[axis];
  }

  /** How far the greatest is beyond the least. */
  public int span(int axis) {
    return most[axis] - least[axis];
  }
}
