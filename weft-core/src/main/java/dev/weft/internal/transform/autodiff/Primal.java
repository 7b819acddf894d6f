package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.transform.AtomicUpdates;
import dev.weft.internal.transform.PlainPhases;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A kernel that was lifted with hints, made ready for its {@link Derivation}s. */
public final class Primal {
  final Program program;
  final Hazards accesses;
  final Sites sites;
  final int words;
  final boolean twice;
  final Map<Integer, TreeRef> trees = new HashMap<>();
  private final Map<Integer, TreeSummary> effects = new HashMap<>();
  private final Map<Integer, BitSet> seen = new HashMap<>();

  /**
   * Analyses a kernel.
   *
   * @param words how many arguments it takes
   * @param constant whether what it reads counts as having no derivative
   * @param twice whether its adjoints will have tangents
   */
  public Primal(Program lifted, int words, Sites sites, boolean constant, boolean twice) {
    this.twice = twice;
    Program ruled = Curvature.run(PlainPhases.run(lifted), twice);
    Program atomic = ruled.with(DeadCode.remove(AtomicUpdates.runForDerivation(ruled)));
    program = Powers.run(Plain.run(atomic, constant));
    accesses = new Hazards(program);
    this.sites = sites;
    this.words = words;
    if (program.space() instanceof Program.Cells(var tree, _)) {
      trees.put(tree.id(), tree);
    }
    program
        .iteration()
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof CellOp op) {
                trees.put(op.place().tree().id(), op.place().tree());
              }
            });
    trees.forEach((number, tree) -> effects.put(number, TreeSummary.of(program, accesses, tree)));
    Set<Slot> slots = seenSlots(DeadCode.remove(lifted.iteration()).body());
    trees.forEach((number, tree) -> seen.put(number, Parts.of(tree.layout(), slots)));
  }

  private static Set<Slot> seenSlots(Region body) {
    Set<Value> used = body.used();
    Set<Slot> slots = new HashSet<>();
    body.forEachNested(
        instruction -> {
          if (instruction.op() instanceof FieldOp.Read
              || instruction.op() instanceof FieldOp.Update) {
            for (int s = 0; s < instruction.results().size(); s++) {
              if (used.contains(instruction.results().get(s))) {
                slots.add(((CellOp) instruction.op()).slots().get(s));
              }
            }
          }
        });
    return slots;
  }

  /** The parts of a tree whose values the user's code looks at, which an add alone does not. */
  public BitSet seen(int tree) {
    return seen.getOrDefault(tree, new BitSet());
  }

  /** The kernel itself, without its hints. */
  public Derived primal() {
    return new Linker(words).link(program);
  }

  /** Whether the kernel loops over or accesses the tree with this number. */
  public boolean uses(int tree) {
    return effects.containsKey(tree);
  }

  public TreeSummary effects(int tree) {
    return effects.getOrDefault(tree, TreeSummary.none());
  }

  /** Whether its iterations may add floats to the same cell. */
  public boolean sharesFloatAdds() {
    return accesses.addsFloats();
  }
}
