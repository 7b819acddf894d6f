package dev.weft.internal.lower;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.transform.Schedule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** Cuts a call's share of the iterations, which are numbered row by row, into pieces of rows. */
final class Rows {
  /** Builds so many iterations, from an i64 number, of each of so many rows from an i64 row. */
  interface Piece {
    void build(Value row, Value from, Value count, Value rows);
  }

  private final Builder b;

  /** How many whole rows should make one piece. */
  private final int together;

  private final boolean hasPatches;
  private final int tileWidth;
  final Value begin;
  final Value count;

  Rows(Builder b, Schedule schedule) {
    this.b = b;
    together = Math.max(schedule.rows(), schedule.patchRows());
    hasPatches = schedule.patchRows() > 1;
    tileWidth = schedule.tileWidth();
    begin = b.argument(Abi.BEGIN, Scalar.I64);
    count = b.cast(Scalar.I32, b.sub(b.argument(Abi.END, Scalar.I64), begin));
  }

  /** Takes the i64 length of a row. */
  void pieces(Value length, Piece piece) {
    pieces(length, 1, piece);
  }

  /** The same, with up to some whole rows in a piece. */
  private void pieces(Value length, int mostRows, Piece piece) {
    Loop loop = b.loop();
    Value row = loop.carry(b.binary(Binary.UNSIGNED_DIV, begin, length));
    Value from = loop.carry(b.binary(Binary.UNSIGNED_REM, begin, length));
    Value left = loop.carry(count);
    Value taken = b.cast(Scalar.I32, b.binary(Binary.MIN, b.index(left), b.sub(length, from)));
    Value whole = b.binary(Binary.MIN, b.binary(Binary.DIV, left, taken), Value.i32(mostRows));
    Value rows = mostRows == 1 ? Value.i32(1) : b.select(b.nonZero(from), Value.i32(1), whole);
    piece.build(row, from, taken, rows);
    Value done = b.mul(taken, rows);
    loop.next(row, b.add(row, b.index(rows)));
    loop.next(from, Value.i64(0));
    loop.next(left, b.sub(left, done));
    loop.end(b.less(done, left));
  }

  /**
   * Cuts a piece of many rows into tiles, and goes down each before the next, so that what the rows
   * read alike stays in the cache. Rows are taken {@link #together} wherever one can be the first
   * of that many.
   */
  private Piece inTiles(UnaryOperator<Value> canLead, Piece piece) {
    return (firstRow, from, taken, rows) -> {
      Loop across = b.loop();
      Value column = across.carry(Value.i32(0));
      Value rest = b.sub(taken, column);
      Value width =
          b.select(
              b.less(Value.i32(together), rows),
              b.binary(Binary.MIN, rest, Value.i32(tileWidth)),
              rest);
      Loop down = b.loop();
      Value done = down.carry(Value.i32(0));
      Value row = b.add(firstRow, b.index(done));
      Value several = b.and(canLead.apply(row), b.less(b.add(done, together - 1), rows));
      Value height = b.select(several, Value.i32(together), Value.i32(1));
      piece.build(row, b.add(from, b.index(column)), width, height);
      down.next(done, b.add(done, height));
      down.end(b.less(b.add(done, height), rows));
      across.next(column, b.add(column, width));
      across.end(b.less(width, rest));
    };
  }

  /**
   * Builds parallel fors over a box, whose body takes the index and the lane. A row is the last
   * axis, or the last few if that has a constant size of at most {@code longestJoined}.
   */
  void range(List<Value> sizes, int longestJoined, BiConsumer<List<Value>, Value> body) {
    int axis = sizes.size() - 1;
    long joined = 1;
    while (axis > 0
        && sizes.get(axis).isConstant()
        && sizes.getLast().bits() <= longestJoined
        && joined * sizes.get(axis).bits() < Nest.LONG_ROW) {
      joined *= sizes.get(axis--).bits();
    }
    List<Value> outer = sizes.subList(0, axis);
    List<Value> inner = sizes.subList(axis, sizes.size());
    Value step = Value.i64(joined);
    boolean hasRows = together > 1 && joined == 1 && inner.size() == 1 && !outer.isEmpty();
    Piece alongRows =
        (row, from, taken, rows) -> {
          List<Value> leading = digits(row, outer);
          Value skipped = step.is(1) ? Value.i64(0) : b.binary(Binary.UNSIGNED_DIV, from, step);
          Value first = b.cast(Scalar.I32, b.sub(from, b.mul(skipped, step)));
          b.parallelFor(
              Op.Control.PARALLEL_FOR,
              List.of(first, b.add(first, taken), rows).subList(0, hasRows ? 3 : 2),
              own -> {
                List<Value> index = digits(own.getFirst(), inner);
                index.set(0, b.add(index.getFirst(), b.cast(Scalar.I32, skipped)));
                index.addAll(0, leading);
                if (hasRows) {
                  index.set(outer.size() - 1, b.add(leading.getLast(), own.getLast()));
                }
                body.accept(index, own.get(1));
              });
        };
    Piece piece = hasRows && hasPatches ? inPatches(outer, body) : alongRows;
    if (outer.isEmpty()) {
      piece.build(Value.i64(0), begin, count, Value.i32(1));
    } else if (hasRows) {
      pieces(
          b.index(inner.getFirst()),
          Schedule.TILE_HEIGHT,
          inTiles(
              row -> b.less(digits(row, outer).getLast(), b.add(outer.getLast(), 1L - together)),
              piece));
    } else {
      pieces(b.mul(b.index(inner.getFirst()), step), piece);
    }
  }

  /**
   * Runs a piece column by column, so that each vector covers a patch.
   *
   * <pre>4 rows of n  =>  parallel for k &lt; 4 n { body(row + k % 4, from + k / 4) }</pre>
   */
  private Piece inPatches(List<Value> outer, BiConsumer<List<Value>, Value> body) {
    return (row, from, taken, rows) -> {
      List<Value> leading = digits(row, outer);
      Value shift = b.unary(Op.Unary.TRAILING_ZEROS, rows);
      b.parallelFor(
          Op.Control.PARALLEL_FOR,
          Value.i32(0),
          b.mul(taken, rows),
          (number, lane) -> {
            List<Value> index = new ArrayList<>(leading);
            index.add(b.add(index.removeLast(), b.and(number, b.add(rows, -1))));
            Value column = b.binary(Binary.UNSIGNED_SHIFT_RIGHT, number, shift);
            index.add(b.add(b.cast(Scalar.I32, from), column));
            body.accept(index, lane);
          });
    };
  }

  /** The index that has a row-major number. */
  private List<Value> digits(Value number, List<Value> sizes) {
    List<Value> index = new ArrayList<>();
    for (int axis = sizes.size() - 1; axis >= 0; axis--) {
      Value size = b.convert(Op.Conversion.INDEX, number.scalar(), sizes.get(axis));
      index.addFirst(
          b.cast(Scalar.I32, axis == 0 ? number : b.binary(Binary.UNSIGNED_REM, number, size)));
      number = axis == 0 ? number : b.binary(Binary.UNSIGNED_DIV, number, size);
    }
    return index;
  }
}
