package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/**
 * Builds the filling, the use and the emptying of one of the {@link SharedTiles}, for one entry.
 */
final class TileStaging {
  private final Builder b;
  private final ThreadBlock group;
  private final SharedTiles.Tile sharedTile;
  private final List<Value> corner;
  private final Map<Slot, GridOp.Shared> arrays = new LinkedHashMap<>();

  TileStaging(Builder b, ThreadBlock group, SharedTiles.Tile sharedTile, List<Value> corner) {
    this.b = b;
    this.group = group;
    this.sharedTile = sharedTile;
    this.corner = corner;
    sharedTile
        .slots()
        .forEach(slot -> arrays.put(slot, group.share(slot.scalar(), (int) sharedTile.cells())));
  }

  SharedTiles.Tile sharedTile() {
    return sharedTile;
  }

  private GridOp.Shared array(Slot slot) {
    return Objects.requireNonNull(arrays.get(slot));
  }

  private static Value nothing(Slot slot) {
    return new Op.Accumulator(0, Type.of(slot.scalar()), Op.Binary.ADD).identity();
  }

  private List<Value> indexOf(Value number) {
    List<Value> index = new ArrayList<>();
    for (int axis = corner.size() - 1; axis >= 0; axis--) {
      Value size = Value.i32(sharedTile.extent().get(axis));
      index.addFirst(
          b.add(
              corner.get(axis),
              axis == 0 ? number : b.binary(Op.Binary.UNSIGNED_REM, number, size)));
      number = b.binary(Op.Binary.UNSIGNED_DIV, number, size);
    }
    return index;
  }

  private Value numberOf(List<Value> index) {
    Value number = Value.i32(0);
    for (int axis = 0; axis < index.size(); axis++) {
      number =
          b.add(
              b.mul(number, sharedTile.extent().get(axis)),
              b.sub(index.get(axis), corner.get(axis)));
    }
    return number;
  }

  /** Whether an access of the shared tile is inside it. */
  Value holds(List<Value> index) {
    Value inside = Value.TRUE;
    for (int axis = 0; axis < index.size() && !sharedTile.sure(); axis++) {
      inside =
          b.and(
              inside,
              b.within(
                  b.sub(index.get(axis), corner.get(axis)),
                  Value.i32(sharedTile.extent().get(axis))));
    }
    return inside;
  }

  /** Starts from nothing, or from what is read at each index that the field has. */
  void fill(UnaryOperator<List<Value>> read) {
    FieldOp.Place place = sharedTile.place();
    group.forEach(
        Value.i32((int) sharedTile.cells()),
        number -> {
          List<Value> index = indexOf(number);
          Value exists = Value.TRUE;
          for (int axis = 0; axis < index.size() && !sharedTile.added(); axis++) {
            exists =
                b.and(exists, b.within(index.get(axis), place.tree().size(b, place.node(), axis)));
          }
          b.when(
              exists,
              () -> {
                List<Value> values =
                    sharedTile.added()
                        ? sharedTile.slots().stream().map(TileStaging::nothing).toList()
                        : read.apply(index);
                for (int s = 0; s < values.size(); s++) {
                  b.effect(
                      new GridOp.SharedStore(array(sharedTile.slots().get(s))),
                      number,
                      values.get(s));
                }
              });
        });
  }

  List<Value> read(List<Slot> slots, List<Value> index) {
    return slots.stream()
        .map(slot -> b.value(new GridOp.SharedLoad(array(slot)), numberOf(index)))
        .toList();
  }

  void add(List<Slot> slots, List<Value> index, List<Value> values) {
    for (int s = 0; s < slots.size(); s++) {
      b.effect(new GridOp.SharedAdd(array(slots.get(s))), numberOf(index), values.get(s));
    }
  }

  /** Hands on the index and the sums of each cell that something was added to. */
  void empty(BiConsumer<List<Value>, List<Value>> add) {
    group.forEach(
        Value.i32((int) sharedTile.cells()),
        number -> {
          List<Value> sums = new ArrayList<>();
          Value touched = Value.FALSE;
          for (Slot slot : sharedTile.slots()) {
            sums.add(b.value(new GridOp.SharedLoad(array(slot)), number));
            Value bits = b.convert(Op.Conversion.BITS, Scalar.I32, sums.getLast());
            touched = b.or(touched, b.not(b.equal(bits, bits.like(nothing(slot).bits()))));
          }
          b.when(touched, () -> add.accept(indexOf(number), sums));
        });
  }
}
