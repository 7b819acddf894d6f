package dev.weft.internal.back.llvm;

import dev.weft.internal.back.llvm.Code.Term;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.AddMode;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Adds each lane's record to memory, one lane after another, since two may share a cell. It is one
 * function for each type, because a kernel that scatters usually does so many times.
 */
final class ScatterAdd {
  private final Code code;
  private final Scalar scalar;
  private final int count;
  private final int lanes;
  private final int step;
  private final Op.Binary how;

  /**
   * Whether the records are in the order that {@link LaneAccesses#transpose} leaves, which is
   * cheaper.
   */
  private final boolean transposed;

  private final Term base;
  private final Term offsets;
  private final Term records;

  private ScatterAdd(Module module, Type type, int count, Op.Binary how) {
    this.how = how;
    this.code = new Code(module);
    this.scalar = type.scalar();
    this.count = count;
    lanes = type.lanes();
    step = count == 3 ? 4 : count;
    transposed = step == 4 && LaneAccesses.movesRecords(scalar, count, lanes);
    base = code.fresh("ptr");
    offsets = code.variable(Module.vector(Scalar.I64, lanes), "");
    records = code.variable(Module.vector(scalar, lanes * step), "");
  }

  /** Calls it. The rest of the operands are the mode, the vectors and the mask. */
  static void call(
      Code code, PureOps arithmetic, Op.Binary how, Term base, Value offset, List<Value> rest) {
    Value mode = rest.getFirst();
    List<Value> terms = rest.subList(1, rest.size() - 1);
    Type type = terms.getFirst().type();
    String name =
        String.join(
            ".",
            "scatter_add",
            how.name(),
            mode.isConstant() ? "mode" + mode.bits() : "any",
            "" + terms.size(),
            Module.suffix(type));
    String function =
        code.module.require(
            name, () -> new ScatterAdd(code.module, type, terms.size(), how).define(name, mode));
    List<Term> arguments =
        new ArrayList<>(
            List.of(
                base,
                arithmetic.maskBits(code.of(rest.getLast()), type.lanes()),
                code.of(offset),
                code.of(mode)));
    terms.forEach(term -> arguments.add(code.of(term)));
    var _ = code.invoke("fastcc ", "void", function, arguments);
  }

  private String define(String name, Value known) {
    Term bits = code.fresh("i64");
    Term lanesOffsets = code.fresh(Module.vector(Scalar.I64, lanes));
    Term mode = code.fresh("i32");
    List<Term> values = new ArrayList<>();
    for (int v = 0; v < count; v++) {
      values.add(code.fresh(Module.vector(scalar, lanes)));
    }
    // Volatile, so that lanes are fetched by loads and not by the busier shuffle unit.
    code.line("store volatile ", lanesOffsets, ", ", offsets, ", align 64");
    List<Term> rows =
        transposed
            ? LaneAccesses.transpose(code, values, lanes, 4)
            : List.of(Vectors.interleave(code, values, lanes, step));
    for (int row = 0; row < rows.size(); row++) {
      Term at = code.advance(records, Code.i64((long) row * lanes * scalar.bytes()));
      code.line("store volatile ", rows.get(row), ", ", at, ", align 16");
    }
    byMode(code, known, mode, each -> allLanes(each, bits));
    code.line("ret void");
    List<Term> parameters = new ArrayList<>(List.of(base, bits, lanesOffsets, mode));
    parameters.addAll(values);
    return code.finish(
        "define internal fastcc void @"
            + name
            + parameters.stream()
                .map(Term::toString)
                .collect(Collectors.joining(", ", "(", ") noinline")));
  }

  /**
   * Writes code for a mode that is a constant, or else for both that a launch can give, and a
   * choice.
   */
  static void byMode(Code code, Value known, Term mode, Consumer<AddMode> body) {
    if (known.isConstant()) {
      body.accept(AddMode.values()[(int) known.bits()]);
      return;
    }
    String shared = code.label();
    String owned = code.label();
    String done = code.label();
    code.branch(
        code.compare("icmp eq", Type.I32, mode, Code.i32(AddMode.SHARED.ordinal())),
        shared,
        owned,
        "");
    code.start(shared);
    body.accept(AddMode.SHARED);
    code.jump(done);
    code.start(owned);
    body.accept(AddMode.OWNED);
    code.jump(done);
    code.start(done);
  }

  /** Adds a record of so many scalars, which must be one if the mode is shared. */
  static void add(
      Code code, AddMode mode, Op.Binary how, Scalar scalar, int count, Term address, Term value) {
    if (mode == AddMode.SHARED && how == Op.Binary.BINNED) {
      var _ = new Memory(code, new PureOps(code)).atomic(how, address, scalar, value);
      return;
    } else if (mode == AddMode.SHARED) {
      var _ =
          code.assign(
              value.type(),
              "atomicrmw ",
              scalar.isFloat() ? "fadd " : "add ",
              address,
              ", ",
              value,
              " monotonic");
      return;
    }
    Term old = code.loadRecord(scalar, count, address);
    Term sum =
        mode == AddMode.PRIVATE_COPY && scalar.isFloat()
            ? code.assign(value.type(), "fneg ", code.binary("fsub", value, old))
            : new PureOps(code).combine(how, new Type(scalar, count == 3 ? 4 : count), old, value);
    code.storeRecord(scalar, count, sum, address);
  }

  private void allLanes(AddMode mode, Term bits) {
    String some = code.label();
    String done = code.label();
    if (mode != AddMode.SHARED) {
      String all = code.label();
      code.branch(
          code.compare("icmp eq", Type.I64, bits, Code.i64(-1L >>> -lanes)),
          all,
          some,
          Module.LIKELY);
      code.start(all);
      for (int lane = 0; lane < lanes; lane++) {
        oneLane(mode, Code.i64(lane));
      }
      code.jump(done);
    } else {
      // An atomic waits for its cache line before the next can start, so all are asked for first.
      for (int lane = 0; lane < lanes; lane++) {
        var _ =
            code.call(
                "void",
                "llvm.prefetch.p0",
                cell(Code.i64(lane)),
                Code.i32(1),
                Code.i32(3),
                Code.i32(1));
      }
      code.jump(some);
    }
    code.start(some);
    String loop = code.label();
    Term left = code.fresh("i64");
    code.jump(loop);
    code.start(loop);
    StringBuilder phi = code.gap();
    oneLane(mode, code.call("i64", "llvm.cttz.i64", left, new Term("i1", "false")));
    Term rest = code.binary("and", left, code.binary("add", left, Code.i64(-1)));
    phi.append(
        "  "
            + left.name()
            + " = phi i64 ["
            + bits.name()
            + ", "
            + some
            + "], ["
            + rest.name()
            + ", "
            + code.block()
            + "]\n");
    code.branch(code.compare("icmp eq", Type.I64, rest, Code.i64(0)), done, loop, "");
    code.start(done);
  }

  private Term cell(Term lane) {
    return code.advance(
        base,
        code.assign(
            "i64",
            "load volatile i64, ",
            code.assign("ptr", "getelementptr i64, ", offsets, ", ", lane)));
  }

  private void oneLane(AddMode mode, Term lane) {
    Term cell = cell(lane);
    Term place =
        transposed
            ? code.binary(
                "add",
                code.binary("mul", code.binary("and", lane, Code.i64(3)), Code.i64(lanes / 4)),
                code.binary("lshr", lane, Code.i64(2)))
            : lane;
    Term record =
        code.advance(records, code.binary("mul", place, Code.i64((long) step * scalar.bytes())));
    int each = mode == AddMode.SHARED ? 1 : count;
    for (int v = 0; v < count; v += each) {
      Term within = Code.i64((long) v * scalar.bytes());
      Term value =
          code.load(
              Module.vector(scalar, each == 1 ? 1 : step),
              code.advance(record, within),
              scalar.bytes());
      add(code, mode, how, scalar, each, code.advance(cell, within), value);
    }
  }
}
