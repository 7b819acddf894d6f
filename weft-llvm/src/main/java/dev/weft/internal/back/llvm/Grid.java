package dev.weft.internal.back.llvm;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes what is particular to a kernel for NVIDIA's GPUs: its arguments, its memory and its group.
 */
final class Grid {
  private static final String GLOBAL = "ptr addrspace(1)";
  private static final String SHARED = "ptr addrspace(3)";

  /**
   * Every buffer and every tree's base lies at a multiple of this. Knowing it, LLVM joins accesses.
   */
  private static final int ALIGNMENT = 64;

  private final Code code;
  private final GridKernel kernel;
  private final Map<FieldOp.Local, Code.Term> locals = new HashMap<>();

  Grid(Code code, GridKernel kernel) {
    this.code = code;
    this.kernel = kernel;
  }

  String parameters() {
    return IntStream.range(0, kernel.arguments().size())
        .mapToObj(slot -> "i64 %argument" + slot)
        .collect(Collectors.joining(", "));
  }

  Code.Term argument(Op.Argument argument) {
    var word = new Code.Term("i64", "%argument" + kernel.arguments().indexOf(argument.number()));
    if (kernel.buffers().contains(argument.number())) {
      word = code.binary("and", word, Code.i64(-ALIGNMENT));
    }
    return code.cast(
        "bitcast",
        code.cast("trunc", word, type(argument.scalar().asInteger())),
        type(argument.scalar()));
  }

  private static String type(Scalar scalar) {
    return Module.vector(scalar, 1);
  }

  /** Atomics order nothing but themselves, and fences are written where more is needed. */
  List<Code.Term> memory(Op.Memory access, Instruction instruction) {
    List<Code.Term> in = instruction.operands().stream().map(code::of).toList();
    Code.Term offset = code.binary("add", in.get(1), Code.i64(access.displacement()));
    Code.Term address =
        code.assign(
            GLOBAL, "getelementptr i8, ", code.cast("inttoptr", in.get(0), GLOBAL), ", ", offset);
    switch (access) {
      case Op.Load load -> {
        String type = type(load.scalar());
        return List.of(
            code.assign(
                type,
                "load ",
                load.order() == Op.Order.ATOMIC ? "volatile " : "",
                type,
                ", ",
                address,
                ", align ",
                load.scalar().bytes(),
                load.order() == Op.Order.STABLE ? Module.INVARIANT : ""));
      }
      case Op.Store store ->
          code.line(
              "store ",
              store.order() == Op.Order.ATOMIC ? "volatile " : "",
              in.get(2),
              ", ",
              address,
              ", align ",
              instruction.operand(2).scalar().bytes());
      case Op.Atomic atomic -> {
        return List.of(atomic(atomic.how(), address, instruction.operand(2)));
      }
      case Op.CompareAndSet _ -> {
        Code.Term pair = exchange(address, in.get(2), in.get(3));
        return List.of(code.assign("i1", "extractvalue ", pair, ", 1"));
      }
      case Op.AddTo _, Op.Prefetch _, Op.VectorLoad _, Op.IndirectLoad _, Op.VectorStore _ ->
          throw new IllegalStateException(access + " was not narrowed");
    }
    return List.of();
  }

  /** Gives the old value, and whether it was as expected. */
  private Code.Term exchange(Code.Term address, Code.Term expected, Code.Term value) {
    return code.assign(
        "{" + expected.type() + ", i1}",
        "cmpxchg ",
        address,
        ", ",
        expected,
        ", ",
        value,
        " monotonic monotonic");
  }

  private Code.Term atomic(Op.Binary how, Code.Term address, Value value) {
    String name = value.scalar().isFloat() ? "fadd" : how.name().toLowerCase(Locale.ROOT);
    return code.assign(
        type(value.scalar()), "atomicrmw ", name, " ", address, ", ", code.of(value), " monotonic");
  }

  List<Code.Term> local(FieldOp op, Instruction instruction) {
    FieldOp.Local array =
        switch (op) {
          case FieldOp.LocalLoad load -> load.array();
          case FieldOp.LocalStore store -> store.array();
          default -> throw new IllegalStateException(op + " was not lowered");
        };
    Code.Term start =
        locals.computeIfAbsent(
            array,
            _ -> code.variable("[" + array.length() + " x " + type(array.scalar()) + "]", ""));
    return loadOrStore(element(start, array.scalar(), instruction), array.scalar(), instruction);
  }

  private Code.Term element(Code.Term array, Scalar scalar, Instruction access) {
    return code.assign(
        array.type(),
        "getelementptr ",
        type(scalar),
        ", ",
        array,
        ", ",
        code.of(access.operand(0)));
  }

  private List<Code.Term> loadOrStore(Code.Term address, Scalar scalar, Instruction access) {
    if (access.results().isEmpty()) {
      code.store(code.of(access.operand(1)), address, scalar.bytes());
      return List.of();
    }
    return List.of(code.load(type(scalar), address, scalar.bytes()));
  }

  private Code.Term element(GridOp.Shared array, Instruction access) {
    String name = "shared" + array.id();
    String global =
        code.module.require(
            name,
            () ->
                "@"
                    + name
                    + " = internal addrspace(3) global ["
                    + array.length()
                    + " x "
                    + type(array.scalar())
                    + "] undef, align 8");
    return element(new Code.Term(SHARED, global), array.scalar(), access);
  }

  List<Code.Term> emit(GridOp op, Instruction instruction) {
    return switch (op) {
      case GridOp.Where.THREAD -> register("tid");
      case GridOp.Where.GROUP -> register("ctaid");
      case GridOp.Where.GROUPS -> register("nctaid");
      case GridOp.Sync.BARRIER, GridOp.Sync.PHASE ->
          List.of(code.call("void", "llvm.nvvm.barrier0"));
      case GridOp.Sync.FENCE -> List.of(code.call("void", "llvm.nvvm.membar.gl"));
      case GridOp.Shuffle(int bit) -> List.of(shuffle(instruction.operand(0), bit));
      case GridOp.SharedLoad(var array) ->
          loadOrStore(element(array, instruction), array.scalar(), instruction);
      case GridOp.SharedStore(var array) ->
          loadOrStore(element(array, instruction), array.scalar(), instruction);
      case GridOp.SharedAdd(var array) ->
          List.of(atomic(Op.Binary.ADD, element(array, instruction), instruction.operand(1)));
      case GridOp.SharedAtomic(var array, var how) ->
          List.of(atomic(how, element(array, instruction), instruction.operand(1)));
      case GridOp.SharedSwap(var array) -> {
        Code.Term expected = code.of(instruction.operand(1));
        Code.Term pair =
            exchange(element(array, instruction), expected, code.of(instruction.operand(2)));
        yield List.of(code.assign(expected.type(), "extractvalue ", pair, ", 0"));
      }
      case GridOp.Bound _ ->
          throw new IllegalStateException(op + " is for a target without pointers");
    };
  }

  private List<Code.Term> register(String name) {
    return List.of(code.call("i32", "llvm.nvvm.read.ptx.sreg." + name + ".x"));
  }

  /** The instruction moves 32 bits. */
  private Code.Term shuffle(Value value, int bit) {
    String integer = type(value.scalar().asInteger());
    Code.Term bits = code.cast("zext", code.cast("bitcast", code.of(value), integer), "i64");
    Code.Term moved = Code.i64(0);
    for (int shift = 0; shift < value.scalar().bits(); shift += 32) {
      Code.Term half = code.cast("trunc", code.binary("lshr", bits, Code.i64(shift)), "i32");
      Code.Term other =
          code.call(
              "i32",
              "llvm.nvvm.shfl.sync.bfly.i32",
              Code.i32(-1),
              half,
              Code.i32(bit),
              Code.i32(31));
      moved =
          code.binary(
              "or", moved, code.binary("shl", code.cast("zext", other, "i64"), Code.i64(shift)));
    }
    return code.cast("bitcast", code.cast("trunc", moved, integer), type(value.scalar()));
  }
}
