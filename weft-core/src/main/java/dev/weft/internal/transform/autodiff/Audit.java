package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.FieldOp.Place;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.transform.autodiff.Derived.Role;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Shows that a launch had no race, where its indices alone do not. With one, what it did could not
 * be done again, and its derivative would be that of something else.
 *
 * <p>A first program has each iteration sign the cells that it changes. A second stops at any cell
 * that another iteration has signed, unless both only add to it, or both deactivate it. Neither
 * sees other iterations' writes, so they follow the launch up to its first race.
 */
final class Audit extends Rerun {
  /** A claim's words: who wrote, and the highest and the lowest signature of those who shared. */
  private static final int WRITER = 0;

  private static final int HIGHEST = 1;
  private static final int LOWEST = 2;

  /**
   * Accesses that may meet at a cell of a node.
   *
   * @param removal whether they are its deactivations, and all that touches the values below it
   */
  private record Claim(NodeLayout node, List<Instruction> accesses, boolean removal) {
    /** Whether several iterations may do an operation to one cell. */
    boolean shares(Op op) {
      return removal
          ? op instanceof FieldOp.Deactivate
          : op instanceof FieldOp.Add || op instanceof FieldOp.Update;
    }

    boolean isShared() {
      return accesses.stream().anyMatch(access -> shares(access.op()));
    }
  }

  private final List<Claim> claims;
  private final int words;
  private final boolean signing;
  private Value signature = Value.i32(1);

  private Audit(Subject subject, Set<Object> redone, List<Claim> claims, boolean signing) {
    super(subject, redone);
    this.claims = claims;
    this.signing = signing;
    words = claims.stream().anyMatch(Claim::isShared) ? 3 : 1;
  }

  /** The two programs for these slots and for all deactivations, or none if there is no doubt. */
  static List<Derived> of(Subject subject, List<Slot> slots) {
    // Slots that are always touched together share one claim.
    Set<Claim> found = new LinkedHashSet<>();
    for (Slot slot : slots) {
      List<Instruction> touching = subject.accesses().touching(slot);
      if (!touching.isEmpty()) {
        found.add(new Claim(node(touching.getFirst()), touching, false));
      }
    }
    found.addAll(removals(subject));
    List<Claim> claims = List.copyOf(found);
    return claims.isEmpty()
        ? List.of()
        : List.of(
            derive(redone -> new Audit(subject, redone, claims, true)),
            derive(redone -> new Audit(subject, redone, claims, false)));
  }

  private static NodeLayout node(Instruction access) {
    return ((CellOp) access.op()).place().node();
  }

  private static List<Claim> removals(Subject subject) {
    Map<NodeLayout, List<Instruction>> removed = new LinkedHashMap<>();
    subject
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof FieldOp.Deactivate) {
                removed.computeIfAbsent(node(instruction), _ -> new ArrayList<>()).add(instruction);
              }
            });
    List<Claim> claims = new ArrayList<>();
    removed.forEach(
        (node, removals) -> {
          Set<Instruction> all = new LinkedHashSet<>(removals);
          Parts.sparseSlots(node, false).forEach(s -> all.addAll(subject.accesses().touching(s)));
          List<Instruction> accesses = List.copyOf(all);
          boolean apart =
              subject.body().parameters().isEmpty()
                  || (accesses.stream().map(Audit::node).allMatch(node::equals)
                      && subject.accesses().separates(accesses));
          if (accesses.size() > removals.size() && !apart) {
            claims.add(new Claim(node, accesses, true));
          }
        });
    return claims;
  }

  @Override
  int build(List<Value> index) {
    // It is positive, and differs between iterations but for one pair in a billion.
    Value hash = Value.i32(0);
    for (Value coordinate : index) {
      hash = b.mul(b.binary(Op.Binary.XOR, hash, b.shiftRight(hash, 15)), 0x9E3779B1);
      hash = b.add(hash, coordinate);
    }
    signature = b.add(b.and(hash, Value.i32((1 << 30) - 1)), 1);
    var _ = inline(subject.body());
    return subject.program().localBytes();
  }

  private List<Claim> claimsIn(NodeLayout node) {
    return claims.stream().filter(claim -> claim.node.equals(node)).toList();
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    for (Claim claim : claims) {
      if (instruction.op() instanceof CellOp op && claim.accesses.contains(instruction)) {
        Place place = placeOf(op.place().tree(), claim.node);
        int first = words * claimsIn(claim.node).indexOf(claim);
        List<Slot> slots = Parts.slots(place.node()).subList(first, first + words);
        List<Value> index = index(claim, op.place(), get(Hazards.index(instruction)));
        if (signing) {
          sign(claim, op, place, slots, index);
        } else {
          verify(claim, op, b.emit(new FieldOp.Read(place, slots, false), index));
        }
      }
    }
    return super.rewrite(instruction);
  }

  /** The cell of a claim's node that an access is in. A list is removed whole. */
  private List<Value> index(Claim claim, Place access, List<Value> index) {
    List<Value> above = new ArrayList<>();
    for (int axis : claim.node.indexAxes()) {
      int position = access.node().position(axis);
      Value finer =
          b.binary(
              Op.Binary.DIV,
              access.tree().size(b, access.node(), position),
              access.tree().size(b, claim.node, above.size()));
      above.add(
          claim.node.equals(access.node())
              ? index.get(position)
              : b.binary(Op.Binary.DIV, index.get(position), finer));
    }
    if (claim.removal && claim.node.kind() == NodeKind.DYNAMIC) {
      above.set(above.size() - 1, Value.i32(0));
    }
    return above;
  }

  private Place placeOf(TreeRef tree, NodeLayout node) {
    TreeRef twin = subject.linker().tree(Role.CLAIMS, tree.id(), () -> layoutFor(tree.layout()));
    return new Place(twin, twin.layout().nodes().get(node.id()), subject.sites().memory());
  }

  private TreeLayout layoutFor(TreeLayout layout) {
    Iterator<NodeLayout> nodes = layout.nodes().iterator();
    ElementType word = ElementType.of(Integer.class);
    return layout.holding(() -> Collections.nCopies(words * claimsIn(nodes.next()).size(), word));
  }

  /** The lowest signature is kept as the highest of their mirror images, so that zero is none. */
  private Value mirrored() {
    return b.sub(Value.i32(Integer.MAX_VALUE), signature);
  }

  private void sign(Claim claim, CellOp op, Place place, List<Slot> slots, List<Value> index) {
    List<Value> operands = new ArrayList<>(index);
    operands.add(signature);
    if (claim.shares(op)) {
      operands.add(mirrored());
      List<Slot> range = slots.subList(HIGHEST, LOWEST + 1);
      var _ = b.emit(new FieldOp.Update(place, range, Combiner.MAX), operands);
    } else if (op instanceof FieldOp.Write && !claim.removal) {
      var _ = b.emit(new FieldOp.Write(place, List.of(slots.get(WRITER)), false), operands);
    }
  }

  private void verify(Claim claim, CellOp op, List<Value> found) {
    Value alone = isNoneOr(found.get(WRITER), signature);
    if (claim.isShared() && !claim.shares(op)) {
      alone = b.and(alone, isNoneOr(found.get(HIGHEST), signature));
      alone = b.and(alone, isNoneOr(found.get(LOWEST), mirrored()));
    }
    b.effect(new Op.Check(subject.sites().race(op.place().site())), alone);
  }

  private Value isNoneOr(Value claim, Value own) {
    return b.or(b.equal(claim, Value.i32(0)), b.equal(claim, own));
  }
}
