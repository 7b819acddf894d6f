package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Segments;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Bits;
import dev.weft.internal.storage.tree.DynamicNode;
import dev.weft.internal.storage.tree.Lists;
import dev.weft.internal.storage.tree.Pooling;
import dev.weft.internal.storage.tree.Walker;
import java.util.ArrayList;
import java.util.List;

/** Pooling on a GPU. */
final class GridPooling implements Pooling {

  private final Builder b;
  private final Role role;
  private final Preparations preparations;

  GridPooling(Builder b, Role role, Preparations preparations) {
    this.b = b;
    this.role = role;
    this.preparations = preparations;
  }

  private Words words(Walker walker) {
    return new Words(b, walker.base());
  }

  /** A plain load could keep giving the zero that it saw before another thread made the link. */
  private Value linkWord(Walker walker, Value position) {
    return words(walker).load(position, linkOrder(walker));
  }

  private static Op.Order linkOrder(Walker walker) {
    return walker.hasStableLinks() ? Op.Order.STABLE : Op.Order.ATOMIC;
  }

  @Override
  public Value link(Walker walker, Value position) {
    return words(walker).follow(linkWord(walker, position));
  }

  @Override
  public Value allocate(Walker walker, Value pool, Value position) {
    if (role == Role.PROVIDED) {
      return Value.i64(0);
    }
    Words tree = words(walker);
    Value link = tree.acquire(position);
    return b.pick(
        b.nonZero(link),
        () -> tree.follow(link),
        () -> new Claims(tree, PoolHeader.of(b, pool)).claim(position));
  }

  private Keys keys(Walker walker, Level level) {
    return new Keys(
        words(walker), Value.i64(PoolHeader.of(level.node().firstPool())), level.node().rank());
  }

  private List<Value> key(Walker walker, Level level, Value number, List<Value> index) {
    List<Value> key = new ArrayList<>(List.of(number));
    level.whole().forEach(digit -> key.add(b.add(walker.coordinate(digit, index), 1)));
    return key;
  }

  private Value entry(Walker walker, Level level, Value container, List<Value> index) {
    return keys(walker, level)
        .find(key(walker, level, linkWord(walker, container), index), linkOrder(walker));
  }

  @Override
  public Value find(Walker walker, Level level, Value container, List<Value> index) {
    return link(walker, entry(walker, level, container, index));
  }

  @Override
  public Value allocateKey(Walker walker, Level level, Value container, List<Value> index) {
    if (role == Role.PROVIDED) {
      return Value.i64(0);
    }
    Keys keys = keys(walker, level);
    Value entry =
        keys.insert(
            key(walker, level, keys.number(container), index), words(walker).linkTo(container));
    return b.pick(
        b.nonZero(entry),
        () -> allocate(walker, Value.i32(level.node().firstPool()), entry),
        () -> Value.i64(0));
  }

  @Override
  public void drop(Walker walker, Value pool, Value position) {
    new Claims(words(walker), PoolHeader.of(b, pool)).drop(position);
  }

  @Override
  public void dropKey(Walker walker, Level level, Value container, List<Value> index) {
    drop(walker, Value.i32(level.node().firstPool()), entry(walker, level, container, index));
  }

  @Override
  public void dropTable(Walker walker, NodeLayout node, Value container) {
    words(walker).store(container, Value.i32(0));
  }

  @Override
  public Value table(Walker walker, Value container) {
    return b.convert(Op.Conversion.UNSIGNED, Scalar.I64, linkWord(walker, container));
  }

  @Override
  public Value tableRoom(Walker walker, Level level, Value table) {
    return b.select(b.nonZero(table), b.index(keys(walker, level).room()), Value.i64(0));
  }

  @Override
  public Value tableKey(Walker walker, Level level, Value table, Value number, int digit) {
    Value entry = keys(walker, level).entry(b.cast(Scalar.I32, number));
    if (digit < 0) {
      Value ours = b.equal(linkWord(walker, b.add(entry, Keys.KEY)), b.cast(Scalar.I32, table));
      return b.select(b.and(ours, b.nonZero(link(walker, entry))), Value.i32(1), Value.i32(0));
    }
    Level.Digit own = level.digits().get(digit);
    int word =
        1 + level.whole().stream().map(Level.Digit::position).toList().indexOf(own.position());
    // A word that another thread has only just written may still read as zero.
    Value whole =
        b.binary(
            Op.Binary.MAX,
            b.add(linkWord(walker, b.add(entry, Keys.KEY + 4L * word)), -1),
            Value.i32(0));
    return own.first() ? whole : b.binary(Op.Binary.UNSIGNED_REM, whole, Value.i32(own.size()));
  }

  private Value maxLength(Walker walker, NodeLayout node) {
    return walker.tree().size(b, node, node.rank() - 1);
  }

  /** Appends to a full list take it past its limit for a moment. */
  @Override
  public Value length(Walker walker, NodeLayout node, Value list) {
    Value length = walker.load(Scalar.I32, list);
    Value most = maxLength(walker, node);
    return walker.isStable() ? length : b.select(b.within(length, most), length, most);
  }

  @Override
  public Value append(Walker walker, NodeLayout node, Value list) {
    Words tree = words(walker);
    if (role == Role.PROBE) {

      Value before = tree.atomic(Op.Binary.ADD, b.add(list, Segments.PROMISED), Value.i32(1));
      return withSegment(walker, node, list, b.add(tree.constant(list), before), () -> {});
    }
    tree.store(b.add(list, Segments.PROMISED), Value.i32(0));
    Value most = maxLength(walker, node);
    Runnable takeBack =
        () -> Updates.word(tree, list, length -> b.select(b.within(length, most), length, most));
    return withSegment(
        walker, node, list, tree.atomic(Op.Binary.ADD, list, Value.i32(1)), takeBack);
  }

  /** An element once it has memory, or else why it has none. */
  private Value withSegment(
      Walker walker, NodeLayout node, Value list, Value element, Runnable ifFull) {
    return b.pick(
        b.within(element, maxLength(walker, node)),
        () -> {
          Value segment = DynamicNode.segment(b, node, element);
          Value position = DynamicNode.segmentLink(b, list, segment);
          Value link =
              role == Role.PROVIDED
                  ? link(walker, position)
                  : allocate(walker, b.add(segment, node.firstPool()), position);
          return b.select(b.nonZero(link), element, Value.i32(Lists.NO_MEMORY));
        },
        () -> {
          ifFull.run();
          return Value.i32(Lists.FULL);
        });
  }

  @Override
  public void extend(Walker walker, Value list, Value length) {
    if (role != Role.PROBE) {
      var _ = words(walker).atomic(Op.Binary.MAX, list, length);
    }
  }

  @Override
  public Value updateBits(
      Walker walker,
      Value bit,
      NodeLayout node,
      Slot slot,
      int how,
      Value operand,
      Value expected) {
    return new PackedWords(words(walker), bit, slot.packedBits())
        .update(
            PackedWords.staysInWord(node, slot),
            old ->
                switch (how) {
                  case Bits.SET -> operand;
                  case Bits.ADD -> b.add(old, operand);
                  case Bits.SWAP -> b.select(b.equal(old, expected), operand, old);
                  default -> old;
                });
  }

  @Override
  public void zero(Walker walker, Value position, Value bytes) {
    Words tree = words(walker);
    Value first = b.and(position, Value.i64(-4));
    Value from = b.cast(Scalar.I32, b.sub(position, first));
    Value to = b.add(b.index(from), bytes);
    b.count(
        Value.i32(0),
        b.cast(Scalar.I32, b.shiftRight(b.add(to, 3), 2)),
        word -> {
          Value offset = b.mul(b.index(word), 4);
          Value below = b.select(b.nonZero(word), Value.i32(0), from);
          Value above =
              b.cast(
                  Scalar.I32, b.binary(Op.Binary.MAX, b.sub(b.add(offset, 4), to), Value.i64(0)));
          Value mask =
              b.and(
                  b.binary(Op.Binary.SHIFT_LEFT, Value.i32(-1), b.mul(below, 8)),
                  b.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, Value.i32(-1), b.mul(above, 8)));
          var _ = tree.atomic(Op.Binary.AND, b.add(first, offset), b.not(mask));
        });
  }

  /** The host knows which launches may change activity. */
  @Override
  public void noteChange(Walker walker) {}

  @Override
  public void fence(Walker walker) {
    b.effect(GridOp.Sync.FENCE);
  }

  @Override
  public boolean keepsLinks(TreeRef tree) {
    return !preparations.dropsLinks(tree)
        && (role == Role.PROVIDED || !preparations.allocates(tree));
  }

  @Override
  public boolean findsWithoutBranches() {
    return false;
  }
}
