package dev.weft.internal.back.llvm;

import dev.weft.internal.back.llvm.Code.Term;
import dev.weft.internal.ir.Op;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Writes a vector load or store as an access for each lane. It has no branches, as LLVM's own
 * gathers and scatters have on a machine that lacks either.
 */
final class LaneAccesses {
  private final Code code;
  private final IntFunction<Term> addresses;
  private final Scalar scalar;
  private final int lanes;
  private final int size;

  /** Takes what writes the address of a lane. */
  LaneAccesses(Code code, IntFunction<Term> addresses, int lanes, Scalar scalar) {
    this.code = code;
    this.addresses = addresses;
    this.scalar = scalar;
    this.lanes = lanes;
    size = scalar.bytes();
  }

  /** Those of a load whose indices lie at an i64 address. */
  static LaneAccesses indirect(Code code, Op.IndirectLoad load, Term base, Term address) {
    Term list = code.cast("inttoptr", address, "ptr");
    Scalar index = load.indices().scalar();
    IntFunction<Term> addresses =
        lane -> {
          Term at = code.advance(list, Code.i64((long) lane * index.bytes()));
          Term own = code.cast("sext", code.load(Module.vector(index, 1), at, 1), "i64");
          return code.advance(base, code.binary("mul", own, Code.i64(load.scale())));
        };
    return new LaneAccesses(code, addresses, load.indices().lanes(), load.scalar());
  }

  /** Whether each lane's scalars move at once, and are transposed. */
  static boolean movesRecords(Scalar scalar, int count, int lanes) {
    return count > 1 && lanes >= 4 && (scalar.bytes() == 4 || isBlock(scalar, count, lanes));
  }

  /** Whether records are long enough to fill registers, and can be transposed in squares. */
  private static boolean isBlock(Scalar scalar, int count, int lanes) {
    return Integer.bitCount(count) == 1
        && count <= lanes
        && count * scalar.bytes() >= 16
        && !(count == 4 && scalar.bytes() == 4);
  }

  List<Term> load(int count) {
    if (isBlock(scalar, count, lanes)) {
      return loadBlocks(count);
    }
    return movesRecords(scalar, count, lanes)
        ? loadRecords(count)
        : IntStream.range(0, count).mapToObj(this::loadEach).toList();
  }

  void store(List<Term> values) {
    if (isBlock(scalar, values.size(), lanes)) {
      storeBlocks(values);
    } else if (movesRecords(scalar, values.size(), lanes)) {
      storeRecords(values);
    } else {
      storeEach(values);
    }
  }

  private Term address(int lane) {
    return addresses.apply(lane);
  }

  private Term loadEach(int scalarNumber) {
    Term vector = new Term(Module.vector(scalar, lanes), "poison");
    for (int lane = 0; lane < lanes; lane++) {
      Term at = code.advance(address(lane), Code.i64((long) scalarNumber * size));
      Term own = code.load(Module.vector(scalar, 1), at, 1);
      vector = code.assign(vector.type(), "insertelement ", vector, ", ", own, ", i32 ", lane);
    }
    return vector;
  }

  private void storeEach(List<Term> values) {
    for (int lane = 0; lane < lanes; lane++) {
      Term record = address(lane);
      for (int v = 0; v < values.size(); v++) {
        Term own =
            code.assign(Module.vector(scalar, 1), "extractelement ", values.get(v), ", i32 ", lane);
        code.store(own, code.advance(record, Code.i64((long) v * size)), 1);
      }
    }
  }

  /**
   * Lane {@code n}'s record goes to row {@code n % count}, so each square is transposed by itself.
   */
  private List<Term> loadBlocks(int count) {
    List<Term> rows = new ArrayList<>();
    for (int row = 0; row < count; row++) {
      List<Term> records = new ArrayList<>();
      for (int lane = row; lane < lanes; lane += count) {
        records.add(code.load(Module.vector(scalar, count), address(lane), 1));
      }
      rows.add(concatenate(records, count));
    }
    return Transposition.ofSquares(code, rows, lanes, size);
  }

  private void storeBlocks(List<Term> values) {
    int count = values.size();
    List<Term> rows = Transposition.ofSquares(code, values, lanes, size);
    for (int lane = 0; lane < lanes; lane++) {
      Term row = rows.get(lane % count);
      int first = lane / count * count;
      code.store(code.shuffle(row, row, count, element -> first + element), address(lane), 1);
    }
  }

  private List<Term> loadRecords(int count) {
    List<Term> rows = new ArrayList<>();
    for (int row = 0; row < 4; row++) {
      List<Term> records = new ArrayList<>();
      for (int lane = row; lane < lanes; lane += 4) {
        Term record = code.loadRecord(scalar, count, address(lane));
        records.add(
            count > 2
                ? record
                : code.shuffle(record, record, 4, element -> element < count ? element : -1));
      }
      rows.add(concatenate(records, 4));
    }
    return transpose(code, rows, lanes, count);
  }

  private void storeRecords(List<Term> values) {
    int count = values.size();
    List<Term> rows = transpose(code, values, lanes, 4);
    for (int lane = 0; lane < lanes; lane++) {
      Term row = rows.get(lane % 4);
      int first = lane / 4 * 4;
      Term record = code.shuffle(row, row, count > 2 ? 4 : 2, element -> first + element);
      code.storeRecord(scalar, count, record, address(lane));
    }
  }

  /**
   * Transposes each four by four block of four vectors, and gives the first few. If there are fewer
   * than four, the last stands for the rest.
   */
  static List<Term> transpose(Code code, List<Term> rows, int lanes, int count) {
    Term[] pairs = new Term[4];
    for (int p = 0; p < 4; p++) {
      int first = p / 2 * 2;
      pairs[p] =
          code.shuffle(
              rows.get(Math.min(p % 2 * 2, rows.size() - 1)),
              rows.get(Math.min(p % 2 * 2 + 1, rows.size() - 1)),
              lanes,
              e -> e / 4 * 4 + first + e % 4 / 2 + e % 2 * lanes);
    }
    return IntStream.range(0, count)
        .mapToObj(
            v ->
                code.shuffle(
                    pairs[v / 2 * 2],
                    pairs[v / 2 * 2 + 1],
                    lanes,
                    e -> e / 4 * 4 + v % 2 * 2 + e % 2 + e % 4 / 2 * lanes))
        .toList();
  }

  private Term concatenate(List<Term> parts, int each) {
    if (parts.size() == 1) {
      return parts.getFirst();
    }
    int half = parts.size() / 2;
    return code.shuffle(
        concatenate(parts.subList(0, half), each),
        concatenate(parts.subList(half, parts.size()), each),
        parts.size() * each,
        e -> e);
  }
}
