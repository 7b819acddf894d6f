package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.FieldOp.Place;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.transform.autodiff.Derived.Role;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Gives out the trees and arguments that a kernel's derived programs have beyond its own. */
final class Linker {
  private record Key(Role role, int tree) {}

  private final Map<Key, TreeRef> trees = new HashMap<>();
  private final Map<TreeRef, Key> keys = new HashMap<>();
  private int words;

  /** Takes the count of the kernel's own arguments. */
  Linker(int words) {
    this.words = words;
  }

  int newWord() {
    return words++;
  }

  TreeRef tree(Role role, int number, Supplier<TreeLayout> layout) {
    return trees.computeIfAbsent(
        new Key(role, number),
        key -> {
          var tree = new TreeRef(-1, layout.get(), words, false);
          words += TreeRef.argumentCount(tree.layout());
          keys.put(tree, key);
          return tree;
        });
  }

  /** The same node in the tree that has a role for a place's. */
  Place twin(Role role, Place place) {
    TreeRef twin = tree(role, place.tree().id(), place.tree().layout()::twin);
    return new Place(twin, twin.layout().nodes().get(place.node().id()), place.site());
  }

  /** The same slots in that node. */
  List<Slot> twins(Role role, Place place, List<Slot> slots) {
    List<Slot> own = Parts.slots(place.node());
    List<Slot> twins = Parts.slots(twin(role, place).node());
    return slots.stream().map(slot -> twins.get(own.indexOf(slot))).toList();
  }

  /** Removes a program's hints, and numbers the trees that it then still uses. */
  Derived link(Program program) {
    Function stripped =
        new Rewriter(new Builder()) {
          @Override
          protected List<Value> rewrite(Instruction instruction) {
            return Hint.of(instruction.op()) != null
                ? List.of(get(instruction.operand(0)))
                : super.rewrite(instruction);
          }
        }.copy(program.iteration());
    return linkWithHints(program.with(stripped));
  }

  /** Only numbers the trees, for a program that is to be differentiated. */
  Derived linkWithHints(Program program) {
    var numbering = new Numbering();
    Program.Space space = program.space();
    if (space instanceof Program.Cells(var tree, var node)) {
      Numbered looped = numbering.of(tree);
      looped.queried = !node.isAlwaysActive();
      space = new Program.Cells(looped.ref, node);
    }
    Function linked = numbering.copy(DeadCode.remove(program.iteration()));
    List<Derived.Use> uses = new ArrayList<>();
    numbering.used.forEach(
        (tree, use) -> {
          Key key = keys.getOrDefault(tree, new Key(Role.VALUE, tree.id()));
          BitSet reads = Parts.of(tree.layout(), use.read);
          reads.set(Parts.ACTIVITY, use.queried);
          uses.add(new Derived.Use(key.role, key.tree, use.ref, reads, use.written));
        });
    return new Derived(new Program(linked, space, program.localBytes()), List.copyOf(uses), words);
  }

  private static final class Numbered {
    final TreeRef ref;
    final Set<Slot> read = new HashSet<>();
    boolean queried;
    boolean written;

    Numbered(TreeRef tree, int number) {
      ref = new TreeRef(number, tree.layout(), tree.firstArgument(), false);
    }
  }

  private static final class Numbering extends Rewriter {
    final Map<TreeRef, Numbered> used = new LinkedHashMap<>();

    Numbering() {
      super(new Builder());
    }

    Numbered of(TreeRef tree) {
      return used.computeIfAbsent(tree, _ -> new Numbered(tree, used.size()));
    }

    @Override
    protected List<Value> rewrite(Instruction instruction) {
      if (!(instruction.op() instanceof CellOp op)) {
        return super.rewrite(instruction);
      }
      Numbered use = of(op.place().tree());
      for (Object source : Hazards.sources(op)) {
        if (source instanceof Slot slot) {
          use.read.add(slot);
        } else {
          use.queried = true;
        }
      }
      use.written |= !op.isQuery() && !(op instanceof FieldOp.Read);
      var place = new Place(use.ref, op.place().node(), op.place().site());
      return b.emit(at(op, place), get(instruction.operands()));
    }
  }

  /** A linked program in which exactly the trees with these numbers are wrapped. */
  static Program wrapping(Derived derived, BitSet wrapped) {
    List<TreeRef> refs = new ArrayList<>();
    for (Derived.Use use : derived.uses()) {
      TreeRef ref = use.ref();
      refs.add(new TreeRef(ref.id(), ref.layout(), ref.firstArgument(), wrapped.get(ref.id())));
    }
    Program program = derived.program();
    Function iteration =
        new Rewriter(new Builder()) {
          @Override
          protected List<Value> rewrite(Instruction instruction) {
            if (!(instruction.op() instanceof CellOp op)) {
              return super.rewrite(instruction);
            }
            Place place = op.place();
            return b.emit(
                at(op, new Place(refs.get(place.tree().id()), place.node(), place.site())),
                get(instruction.operands()));
          }
        }.copy(program.iteration());
    Program.Space space =
        program.space() instanceof Program.Cells(var tree, var node)
            ? new Program.Cells(refs.get(tree.id()), node)
            : program.space();
    return new Program(iteration, space, program.localBytes()).withPairwise(program.pairwise());
  }

  private static CellOp at(CellOp op, Place place) {
    return switch (op) {
      case FieldOp.Read read -> new FieldOp.Read(place, read.slots(), read.atomic());
      case FieldOp.Write write -> new FieldOp.Write(place, write.slots(), write.atomic());
      case FieldOp.Add add -> new FieldOp.Add(place, add.slots());
      case FieldOp.Update update -> new FieldOp.Update(place, update.slots(), update.how());
      case FieldOp.Swap swap -> new FieldOp.Swap(place, swap.slots());
      case FieldOp.Append append -> new FieldOp.Append(place, append.slots());
      case FieldOp.Activate _ -> new FieldOp.Activate(place);
      case FieldOp.Deactivate _ -> new FieldOp.Deactivate(place);
      case FieldOp.IsActive query -> new FieldOp.IsActive(place, query.depth());
      case FieldOp.Length _ -> new FieldOp.Length(place);
      case FieldOp.Table table -> new FieldOp.Table(place, table.depth());
      case FieldOp.TableRoom room -> new FieldOp.TableRoom(place, room.depth());
      case FieldOp.TableKey key -> new FieldOp.TableKey(place, key.depth(), key.digit());
    };
  }
}
