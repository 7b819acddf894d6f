package dev.weft.internal.derive;

import dev.weft.internal.derive.Derived.Role;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.FieldOp.Place;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Combiner;
import dev.weft.internal.layout.ElementType;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Slot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Shows that a launch had no race on some slots, where their indices alone do not. With one, what
 * it did could not be done again, and its derivative would be that of something else.
 *
 * <p>A first program has each iteration sign the cells that it changes. A second stops at any cell
 * that another iteration has signed, unless both only add to it. Neither does the writes, so they
 * follow the launch up to its first race.
 */
final class Audit extends Rerun {
  /** A slot's claims: who wrote it, and the highest and the lowest signature that added to it. */
  private static final int WRITER = 0;

  private static final int HIGHEST = 1;
  private static final int LOWEST = 2;

  private final List<Slot> audited;

  private final int claims;
  private final boolean signing;
  private Value signature = Value.i32(1);

  private Audit(Subject subject, Set<Object> redone, List<Slot> audited, boolean signing) {
    super(subject, redone);
    this.audited = audited;
    this.signing = signing;
    boolean shared = audited.stream().anyMatch(s -> subject.accesses().any(s, Audit::commutes));
    claims = shared ? 3 : 1;
  }

  /** The two programs, which share their claims. */
  static List<Derived> of(Subject subject, List<Slot> slots) {
    // Slots that are always touched together need only one of them audited.
    List<Slot> audited = new ArrayList<>();
    for (Slot slot : slots) {
      List<Instruction> touching = subject.accesses().touching(slot);
      if (audited.stream().noneMatch(s -> subject.accesses().touching(s).equals(touching))) {
        audited.add(slot);
      }
    }
    return audited.isEmpty()
        ? List.of()
        : List.of(
            derive(redone -> new Audit(subject, redone, audited, true)),
            derive(redone -> new Audit(subject, redone, audited, false)));
  }

  /** Whether several iterations may do an operation to one cell. */
  private static boolean commutes(Op op) {
    return op instanceof FieldOp.Add || op instanceof FieldOp.Update;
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

  private List<Slot> auditedIn(NodeLayout node) {
    return audited.stream().filter(Parts.slots(node)::contains).toList();
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (instruction.op() instanceof CellOp op) {
      List<Slot> here = auditedIn(op.place().node());
      for (int s = 0; s < here.size(); s++) {
        if (op.slots().contains(here.get(s))) {
          Place place = claimsOf(op.place());
          List<Slot> words = Parts.slots(place.node()).subList(s * claims, (s + 1) * claims);
          List<Value> index = get(Accesses.index(instruction));
          if (signing) {
            sign(op, place, words, index);
          } else {
            verify(op, b.emit(new FieldOp.Read(place, words, false), index));
          }
        }
      }
    }
    return super.rewrite(instruction);
  }

  private Place claimsOf(Place place) {
    TreeRef tree = place.tree();
    Iterator<NodeLayout> nodes = tree.layout().nodes().iterator();
    ElementType word = ElementType.of(Integer.class);
    TreeRef twin =
        subject
            .linker()
            .tree(
                Role.CLAIMS,
                tree.id(),
                () ->
                    tree.layout()
                        .holding(
                            () ->
                                Collections.nCopies(
                                    claims * auditedIn(nodes.next()).size(), word)));
    return new Place(twin, twin.layout().nodes().get(place.node().id()), subject.sites().memory());
  }

  /** The lowest signature is kept as the highest of their mirror images, so that zero is none. */
  private Value mirrored() {
    return b.sub(Value.i32(Integer.MAX_VALUE), signature);
  }

  private void sign(CellOp op, Place place, List<Slot> words, List<Value> index) {
    List<Value> operands = new ArrayList<>(index);
    operands.add(signature);
    if (commutes(op)) {
      operands.add(mirrored());
      var _ =
          b.emit(
              new FieldOp.Update(place, words.subList(HIGHEST, LOWEST + 1), Combiner.MAX),
              operands);
    } else if (op instanceof FieldOp.Write) {
      var _ = b.emit(new FieldOp.Write(place, List.of(words.get(WRITER)), false), operands);
    }
  }

  private void verify(CellOp op, List<Value> found) {
    Value alone = isNoneOr(found.get(WRITER), signature);
    if (claims > 1 && !commutes(op)) {
      alone =
          b.and(
              alone,
              b.and(
                  isNoneOr(found.get(HIGHEST), signature),
                  isNoneOr(found.get(LOWEST), mirrored())));
    }
    b.effect(new Op.Check(subject.sites().race(op.place().site())), alone);
  }

  private Value isNoneOr(Value claim, Value own) {
    return b.or(b.equal(claim, Value.i32(0)), b.equal(claim, own));
  }
}
