package dev.weft.internal.lower;

import static dev.weft.internal.ir.Op.Sharing.IDEMPOTENT;

import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Bits;
import dev.weft.internal.storage.tree.Hashes;
import dev.weft.internal.storage.tree.Header;
import dev.weft.internal.storage.tree.Lists;
import dev.weft.internal.storage.tree.Pooling;
import dev.weft.internal.storage.tree.Pools;
import dev.weft.internal.storage.tree.Walker;
import java.util.ArrayList;
import java.util.List;

/** Pooling by the routines of {@link dev.weft.internal.storage.tree}, which the host calls too. */
final class NativePooling implements Pooling {
  private final Builder b;

  NativePooling(Builder b) {
    this.b = b;
  }

  /** Calls a routine whose first parameter is the base. One without a result gives false. */
  private Value call(
      Walker walker, Class<?> owner, String name, Op.Sharing sharing, List<Value> arguments) {
    List<Value> all = new ArrayList<>(List.of(walker.base()));
    all.addAll(arguments);
    List<Value> results = b.emit(new Op.Call(Routines.get(owner, name), sharing), all);
    return results.isEmpty() ? Value.FALSE : results.getFirst();
  }

  @Override
  public Value link(Walker walker, Value position) {
    return walker.loadLink(Scalar.I64, position);
  }

  @Override
  public Value allocate(Walker walker, Value pool, Value position) {
    Value header = b.add(b.mul(b.index(pool), Header.pool(1) - Header.pool(0)), Header.pool(0));
    return call(walker, Pools.class, "activate", IDEMPOTENT, List.of(header, position));
  }

  @Override
  public Value find(Walker walker, Level level, Value container, List<Value> index) {
    return call(
        walker, Hashes.class, "find", IDEMPOTENT, keyed(walker, List.of(container), level, index));
  }

  @Override
  public Value allocateKey(Walker walker, Level level, Value container, List<Value> index) {
    Value pool = Value.i64(Header.pool(level.node().firstPool()));
    return call(
        walker,
        Hashes.class,
        "activate",
        IDEMPOTENT,
        keyed(walker, List.of(pool, container), level, index));
  }

  @Override
  public void drop(Walker walker, Value pool, Value position) {
    b.when(
        b.nonZero(link(walker, position)),
        () ->
            walker.requireMemory(
                call(walker, Pools.class, "drop", IDEMPOTENT, List.of(position, pool))));
  }

  @Override
  public void dropKey(Walker walker, Level level, Value container, List<Value> index) {
    List<Value> first = List.of(Value.i32(level.node().firstPool()), container);
    walker.requireMemory(
        call(walker, Hashes.class, "drop", IDEMPOTENT, keyed(walker, first, level, index)));
  }

  @Override
  public void dropTable(Walker walker, NodeLayout node, Value container) {
    drop(walker, Value.i32(~node.id()), container);
  }

  /** Arguments followed by the length and the four words of a hash key. */
  private List<Value> keyed(Walker walker, List<Value> first, Level level, List<Value> index) {
    List<Value> arguments = new ArrayList<>(first);
    arguments.add(Value.i32(level.node().keyWords()));
    for (int d = 0; d < 8; d += 2) {
      arguments.add(
          b.or(
              keyPart(walker, level, d, index),
              b.mul(keyPart(walker, level, d + 1, index), 1L << 32)));
    }
    return arguments;
  }

  private Value keyPart(Walker walker, Level level, int digit, List<Value> index) {
    return digit < level.digits().size()
        ? b.index(walker.coordinate(level.digits().get(digit), index))
        : Value.i64(0);
  }

  @Override
  public Value table(Walker walker, Value container) {
    return b.add(walker.base(), link(walker, container));
  }

  @Override
  public Value tableRoom(Walker walker, Level level, Value table) {
    return hashes("capacity", table);
  }

  @Override
  public Value tableKey(Walker walker, Level level, Value table, Value number, int digit) {
    Value entry = hashes("entry", table, Value.i32(level.node().keyWords()), number);
    return digit < 0
        ? b.select(b.nonZero(hashes("link", entry)), Value.i32(1), Value.i32(0))
        : hashes("coordinate", entry, Value.i32(digit));
  }

  private Value hashes(String name, Value... arguments) {
    return b.value(new Op.Call(Routines.get(Hashes.class, name), IDEMPOTENT), arguments);
  }

  @Override
  public Value length(Walker walker, NodeLayout node, Value list) {
    return walker.load(Scalar.I32, list);
  }

  @Override
  public Value append(Walker walker, NodeLayout node, Value list) {
    // Lanes take turns at atomics, each of which would wait for its cache line.
    b.effect(new Op.Prefetch(0), walker.base(), list);
    return append(walker, node, list, Value.i32(1));
  }

  /** As {@link Lists#append}. */
  Value append(Walker walker, NodeLayout node, Value list, Value count) {
    Value maxLength = walker.tree().size(b, node, node.rank() - 1);
    return call(
        walker,
        Lists.class,
        "append",
        Op.Sharing.COUNTED,
        List.of(list, maxLength, Value.i32(node.firstPool()), count));
  }

  @Override
  public void extend(Walker walker, Value list, Value length) {
    var _ = call(walker, Lists.class, "extend", IDEMPOTENT, List.of(list, length));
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
    return call(
        walker,
        Bits.class,
        "update",
        Op.Sharing.NONE,
        List.of(bit, Value.i32(slot.packedBits()), Value.i32(how), operand, expected));
  }

  @Override
  public void noteChange(Walker walker) {
    Value flag = Value.i64(Header.CHANGED);
    Value changed =
        b.value(new Op.Load(Scalar.I64, 1, 0, Op.Order.PLAIN, Op.ANY_SPACE), walker.base(), flag);
    b.when(
        b.not(b.nonZero(changed)),
        () ->
            b.effect(
                new Op.Store(0, Op.Order.PLAIN, Op.ANY_SPACE, -1),
                walker.base(),
                flag,
                Value.i64(1)));
  }

  @Override
  public void fence(Walker walker) {}

  @Override
  public void zero(Walker walker, Value position, Value bytes) {
    b.effect(Op.Signal.ZERO, b.add(walker.base(), position), bytes);
  }

  @Override
  public boolean keepsLinks(TreeRef tree) {
    return false;
  }

  @Override
  public boolean findsWithoutBranches() {
    return true;
  }
}
