package dev.weft.internal.derive;

import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import java.util.HashMap;
import java.util.Map;

/** A kernel that was lifted with hints, made ready for its {@link Derivation}s. */
public final class Source {
  final Program program;
  final Accesses accesses;
  final Sites sites;
  final int words;
  final Map<Integer, TreeRef> trees = new HashMap<>();
  private final Map<Integer, Effects> effects = new HashMap<>();

  /**
   * Analyses a kernel.
   *
   * @param words how many arguments it takes
   * @param constant whether what it reads counts as having no derivative
   */
  public Source(Program lifted, int words, Sites sites, boolean constant) {
    program = Plain.run(lifted, constant);
    accesses = new Accesses(program);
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
    trees.forEach((number, tree) -> effects.put(number, Effects.of(program, accesses, tree)));
  }

  /** The kernel itself, without its hints. */
  public Derived primal() {
    return new Linker(words).link(program);
  }

  /** Whether the kernel loops over or accesses the tree with this number. */
  public boolean uses(int tree) {
    return effects.containsKey(tree);
  }

  public Effects effects(int tree) {
    return effects.getOrDefault(tree, Effects.none());
  }
}
