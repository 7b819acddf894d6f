package dev.weft.internal.analysis;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Says when accesses are <em>private</em>: no place that one iteration of a launch reaches through
 * them is reached through them by another. The answer is a condition on the launch's arguments.
 *
 * <pre>
 * (i, j) -> x[i][j], x[2 * i + 1][j]   always, unless two rows are one array
 * (i, j) -> x[i * n + j]               if j has at most |n| values
 * (i, j) -> x[i],  i -> x[k[i]]        never
 * </pre>
 */
public final class Dependence {
  /** Each pair of addresses is tested, so more than these are taken to be shared. */
  private static final int MOST_ADDRESSES = 256;

  private final Builder b;
  private final Program program;
  private final IndexAnalysis indices;
  private final UnaryOperator<Value> invariants;
  private final Bounds bounds;
  private final Map<List<Object>, Value> tested = new HashMap<>();

  /** Builds its conditions where a builder is now, and they stay visible only while that does. */
  public Dependence(Builder b, Program program, IndexAnalysis indices) {
    this.b = b;
    this.program = program;
    this.indices = indices;
    invariants = IndexAnalysis.recomputing(b);
    bounds = new Bounds(b, indices, v -> indices.isInvariant(v) ? invariants.apply(v) : null);
    for (int axis = 0; axis < axes().size(); axis++) {
      bounds.count(axes().get(axis), program.size(axis).build(b));
    }
  }

  private List<Value> axes() {
    return program.iteration().body().parameters();
  }

  /** Builds whether some accesses to one member are private. */
  public Value arePrivate(List<Access> accesses) {
    Map<List<Value>, Access> distinct = new LinkedHashMap<>();
    accesses.forEach(access -> distinct.putIfAbsent(access.address(), access));
    if (axes().isEmpty() || distinct.size() > MOST_ADDRESSES) {
      return Value.of(axes().isEmpty());
    }
    List<Access> all = new ArrayList<>(distinct.values());
    Value apart = Value.TRUE;
    for (int distance = 0; distance < all.size(); distance++) {
      for (int first = 0; first + distance < all.size() && !apart.is(0); first++) {
        apart = b.and(apart, areApart(all.get(first), all.get(first + distance)));
      }
    }
    return apart;
  }

  /** Builds whether different iterations never reach one place through two accesses. */
  public Value areApart(Access one, Access other) {
    List<Value> mine = one.coordinates();
    List<Value> theirs = other.coordinates();
    Value array = one.array();
    Value otherArray = other.array();
    if (array == null || otherArray == null) {
      return areApart(mine, theirs);
    }
    Value inAnyArray = areApart(List.of(mine.getLast()), List.of(theirs.getLast()));
    if (inAnyArray.is(1) || !indices.isInvariant(array) || !indices.isInvariant(otherArray)) {
      return inAnyArray;
    } else if (mine.size() == 1 && theirs.size() == 1) {
      return b.or(
          inAnyArray, b.not(b.equal(invariants.apply(array), invariants.apply(otherArray))));
    } else if (!(array.op() instanceof Op.Argument && otherArray.op() instanceof Op.Argument)) {
      return inAnyArray;
    }
    Value distinct = b.equal(b.argument(Abi.ALIASED, Scalar.I32), Value.i32(0));
    return b.or(
        inAnyArray,
        b.and(distinct, array.equals(otherArray) ? areApart(mine, theirs) : Value.TRUE));
  }

  private Value areApart(List<Value> mine, List<Value> theirs) {
    List<Polynomial> left = mine.stream().map(indices::polynomial).toList();
    List<Polynomial> right = theirs.stream().map(indices::polynomial).toList();
    // Unrolled code has many pairs that differ only by what both add to their addresses.
    List<Object> key = new ArrayList<>();
    for (int c = 0; c < left.size(); c++) {
      Polynomial shared = left.get(c).part(indices::isInvariant);
      key.add(left.get(c).minus(shared));
      key.add(right.get(c).scalar() == shared.scalar() ? right.get(c).minus(shared) : right.get(c));
    }
    return tested.computeIfAbsent(
        key, _ -> new Subscripts(b, indices, bounds).identify(axes(), left, right));
  }

  /** Builds whether a condition holds, and a wrapped field shares no memory with some others. */
  Value andDisjoint(Value condition, FieldOp.Place own, Collection<FieldOp.Place> others) {
    for (FieldOp.Place other : others) {
      if (other.tree() != own.tree()) {
        condition = b.and(condition, b.or(endsBefore(own, other), endsBefore(other, own)));
      }
    }
    return condition;
  }

  private Value endsBefore(FieldOp.Place one, FieldOp.Place other) {
    NodeLayout node = one.node();
    Value bytes = Value.i64(node.cellBytes());
    for (int position = 0; position < node.rank(); position++) {
      bytes = b.mul(bytes, b.index(one.tree().size(b, node, position)));
    }
    return b.compare(
        Op.Compare.LESS_EQUAL,
        b.add(one.tree().argument(b, TreeRef.BASE), bytes),
        other.tree().argument(b, TreeRef.BASE));
  }
}
