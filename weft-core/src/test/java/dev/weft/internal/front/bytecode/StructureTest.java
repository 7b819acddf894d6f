package dev.weft.internal.front.bytecode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.classfile.instruction.NopInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StructureTest {
  /** Analyses the graph with these successors. Blocks without any throw, but for the last. */
  private static List<Block> analyse(int[]... successors) {
    List<Block> blocks = Stream.generate(Block::new).limit(successors.length).toList();
    for (int b = 0; b < successors.length; b++) {
      boolean throwing = successors[b].length == 0 && b < successors.length - 1;
      blocks
          .get(b)
          .steps
          .add(new Block.Step(throwing ? ThrowInstruction.of() : NopInstruction.of(), -1, b));
      for (int successor : successors[b]) {
        blocks.get(b).successors.add(blocks.get(successor));
      }
    }
    Structure.analyse(blocks.getFirst());
    return blocks;
  }

  private static int[] to(int... successors) {
    return successors;
  }

  @Test
  void joinsThatCrossFollowTheirDominatorInOrder() {
    List<Block> b = analyse(to(1, 2), to(3, 4), to(3, 4), to(4), to());
    assertThat(b.getFirst().followers()).containsExactly(b.get(3), b.get(4));
    assertThat(b.subList(1, 3)).allMatch(Block::isInline);
  }

  @Test
  void aJumpOutOfTwoLoopsComesAfterTheOuter() {
    List<Block> b = analyse(to(1), to(1, 2, 3), to(0), to());
    assertThat(b.get(0).afterLoop()).containsExactly(b.get(3));
    assertThat(b.get(1).afterLoop()).containsExactly(b.get(2));
  }

  @Test
  void aThrowStaysInALoopOnlyIfAllTheWaysToItDo() {
    List<Block> own = analyse(to(1, 3), to(0, 2), to(), to());
    assertThat(own.getFirst().isLeftBy(own.get(2))).isFalse();
    List<Block> shared = analyse(to(1, 3), to(0, 2), to(3, 4), to(), to());
    assertThat(shared.getFirst().afterLoop()).containsExactly(shared.get(2), shared.get(3));
  }

  @Test
  void aLoopWithTwoWaysInIsRefused() {
    assertThatThrownBy(() -> analyse(to(1, 2), to(2), to(1, 3), to()))
        .isInstanceOf(Unreadable.class)
        .hasMessageContaining("two ways in");
  }

  @Test
  void inRandomGraphsEveryJumpFindsItsTarget() {
    var random = new Random(1);
    int reducible = 0;
    for (int trial = 0; trial < 5000; trial++) {
      int[][] successors = new int[10][];
      Arrays.setAll(
          successors,
          b -> b > 6 ? to() : random.ints(1 + random.nextInt(3), 0, 10).distinct().toArray());
      List<Block> blocks;
      try {
        blocks = analyse(successors);
      } catch (Unreadable irreducible) {
        continue;
      }
      reducible++;
      List<Block> placed = new ArrayList<>();
      assertThat(region(blocks.getFirst(), placed)).as(Arrays.deepToString(successors)).isEmpty();
      assertThat(placed)
          .containsExactlyInAnyOrderElementsOf(
              blocks.stream().filter(block -> block.order >= 0).toList());
    }
    assertThat(reducible).isGreaterThan(1000);
  }

  /**
   * Takes blocks in the lifter's order, and returns the targets of the jumps that are left over.
   */
  private static Set<Block> region(Block block, List<Block> placed) {
    placed.add(block);
    Set<Block> jumps = new HashSet<>();
    for (Block next : block.successors) {
      jumps.addAll(
          next.isInline() && next.order > block.order ? region(next, placed) : Set.of(next));
    }
    follow(block.followers(), jumps, placed);
    jumps.remove(block);
    follow(block.afterLoop(), jumps, placed);
    return jumps;
  }

  private static void follow(List<Block> followers, Set<Block> jumps, List<Block> placed) {
    for (Block follower : followers) {
      if (jumps.remove(follower)) {
        jumps.addAll(region(follower, placed));
      }
    }
  }
}
