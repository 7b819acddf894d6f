package dev.weft.internal.back.llvm;

import dev.weft.internal.back.llvm.Code.Term;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;

/** Writes scalar memory accesses and atomics, and hands vector ones on. */
final class Memory {
  private final Code code;
  private final PureOps arithmetic;

  Memory(Code code, PureOps arithmetic) {
    this.code = code;
    this.arithmetic = arithmetic;
  }

  List<Term> emit(Op.Memory op, Instruction instruction) {
    List<Value> operands = instruction.operands();
    Term base =
        code.advance(
            code.cast("inttoptr", code.of(operands.get(0)), "ptr"), Code.i64(op.displacement()));
    Value offset = operands.get(1);
    List<Value> rest = operands.subList(2, operands.size());
    return switch (op) {
      case Op.Load load -> load(load, code.advance(base, code.of(offset)));
      case Op.Store store -> store(store.order(), code.advance(base, code.of(offset)), rest);
      case Op.Atomic atomic ->
          List.of(
              atomic(
                  atomic.how(),
                  code.advance(base, code.of(offset)),
                  rest.getFirst().scalar(),
                  code.of(rest.getFirst())));
      case Op.Prefetch _ ->
          List.of(
              code.call(
                  "void",
                  "llvm.prefetch.p0",
                  code.advance(base, code.of(offset)),
                  Code.i32(0),
                  Code.i32(3),
                  Code.i32(1)));
      case Op.CompareAndSet _ -> {
        Term pair =
            exchange(
                code.advance(base, code.of(offset)),
                rest.getFirst().scalar(),
                code.of(rest.get(0)),
                code.of(rest.get(1)));
        yield List.of(code.assign("i1", "extractvalue ", pair, ", 1"));
      }
      case Op.AddTo add -> {
        if (offset.type().isVector()) {
          ScatterAdd.call(code, arithmetic, add.how(), base, offset, rest);
        } else {
          add(
              code.advance(base, code.of(offset)),
              rest.getFirst(),
              add.how(),
              rest.subList(1, 1 + add.count()));
        }
        yield List.of();
      }
      case Op.VectorLoad load ->
          new Vectors(code, arithmetic, base, offset, load.stride(), rest.getFirst(), load.scalar())
              .load(load.count());
      case Op.IndirectLoad load ->
          LaneAccesses.indirect(code, load, base, code.of(offset)).load(load.count());
      case Op.VectorStore store -> {
        new Vectors(
                code,
                arithmetic,
                base,
                offset,
                store.stride(),
                rest.getFirst(),
                rest.get(1).scalar())
            .store(rest.subList(1, rest.size()).stream().map(code::of).toList(), store.streams());
        yield List.of();
      }
    };
  }

  private List<Term> load(Op.Load load, Term address) {
    String type = Module.vector(load.scalar(), 1);
    int size = load.scalar().bytes();
    List<Term> values = new ArrayList<>();
    for (int v = 0; v < load.count(); v++) {
      Term at = code.advance(address, Code.i64((long) v * size));
      values.add(
          load.order() == Op.Order.ATOMIC
              ? code.assign(type, "load atomic ", type, ", ", at, " seq_cst, align ", size)
              : code.load(type, at, 1));
    }
    return values;
  }

  private List<Term> store(Op.Order order, Term address, List<Value> values) {
    int size = values.getFirst().scalar().bytes();
    for (int v = 0; v < values.size(); v++) {
      Term at = code.advance(address, Code.i64((long) v * size));
      switch (order) {
        case PLAIN, STABLE -> code.store(code.of(values.get(v)), at, size);
        case RELEASE ->
            code.line("store atomic ", code.of(values.get(v)), ", ", at, " release, align ", size);
        case ATOMIC ->
            code.line("store atomic ", code.of(values.get(v)), ", ", at, " seq_cst, align ", size);
      }
    }
    return List.of();
  }

  private Term exchange(Term address, Scalar scalar, Term expected, Term value) {
    String bits = Module.vector(scalar.asInteger(), 1);
    Term before = code.cast("bitcast", expected, bits);
    return code.assign(
        "{" + bits + ", i1}",
        "cmpxchg ",
        address,
        ", ",
        before,
        ", ",
        code.cast("bitcast", value, bits),
        " seq_cst seq_cst");
  }

  /** Gives the old value. */
  Term atomic(Op.Binary how, Term address, Scalar scalar, Term value) {
    if (how != Op.Binary.MIN && how != Op.Binary.MAX && how != Op.Binary.BINNED) {
      String name = scalar.isFloat() ? "fadd" : how.name().toLowerCase(java.util.Locale.ROOT);
      return code.assign(value.type(), "atomicrmw ", name, " ", address, ", ", value, " seq_cst");
    }
    // LLVM's own would write even when nothing changes, and would not treat NaN as Java does.
    String retry = code.label();
    String change = code.label();
    String done = code.label();
    code.jump(retry);
    code.start(retry);
    Term old =
        code.assign(
            value.type(),
            "load atomic ",
            value.type(),
            ", ",
            address,
            " seq_cst, align ",
            scalar.bytes());
    Term kept = arithmetic.combine(how, Type.of(scalar), old, value);
    String bits = Module.vector(scalar.asInteger(), 1);
    code.branch(
        code.compare(
            "icmp eq",
            Type.of(scalar),
            code.cast("bitcast", old, bits),
            code.cast("bitcast", kept, bits)),
        done,
        change,
        "");
    code.start(change);
    code.branch(
        code.assign("i1", "extractvalue ", exchange(address, scalar, old, kept), ", 1"),
        done,
        retry,
        "");
    code.start(done);
    return old;
  }

  private void add(Term address, Value mode, Op.Binary how, List<Value> values) {
    Scalar scalar = values.getFirst().scalar();
    ScatterAdd.byMode(
        code,
        mode,
        code.of(mode),
        each -> {
          for (int v = 0; v < values.size(); v++) {
            ScatterAdd.add(
                code,
                each,
                how,
                scalar,
                1,
                code.advance(address, Code.i64((long) v * scalar.bytes())),
                code.of(values.get(v)));
          }
        });
  }
}
