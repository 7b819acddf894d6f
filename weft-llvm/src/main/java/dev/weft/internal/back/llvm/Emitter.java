package dev.weft.internal.back.llvm;

import dev.weft.internal.back.llvm.Code.Term;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes one function: its control flow, its calls, and how it talks to the host. */
final class Emitter {
  private static final Term ARGUMENTS = new Term("ptr", "%arguments");

  /** A routine of at most this many instructions is inlined. */
  private static final int SMALL_ROUTINE = 30;

  private final Code code;
  private final PureOps arithmetic;
  private final Memory memory;
  private final Map<Integer, Term> accumulators = new HashMap<>();

  /** The block after the innermost fault scope. */
  private String escape = "";

  /** Null unless the function is a kernel for a GPU. */
  private @Nullable Grid grid;

  Emitter(Module module) {
    code = new Code(module);
    arithmetic = new PureOps(code);
    memory = new Memory(code, arithmetic);
  }

  String kernel(Function kernel) {
    code.masks.consider(kernel.body());
    code.store(Code.i64(0), word(Abi.MESSAGE, "ptr"), 8);
    region(kernel.body());
    if (code.module.target.isX86()
        && kernel
            .body()
            .contains(each -> each.op() instanceof Op.VectorStore store && store.streams())) {
      var _ = code.call("void", "llvm.x86.sse.sfence");
    }
    code.line("ret ", code.load("i64", word(Abi.MESSAGE, "ptr"), 8));
    return code.finish(
        "define i64 @" + Module.KERNEL + "(ptr noalias readonly %arguments, i64 %begin, i64 %end)");
  }

  String kernel(GridKernel kernel) {
    var own = new Grid(code, kernel);
    grid = own;
    region(kernel.function().body());
    code.line("ret void");
    return code.finish("define ptx_kernel void @" + Module.KERNEL + "(" + own.parameters() + ")");
  }

  /** A routine that the host calls. */
  String entry(Function routine) {
    return routine(routine, "", Module.KERNEL, "");
  }

  private String routine(Function routine) {
    String inlining = routine.body().size() <= SMALL_ROUTINE ? " alwaysinline" : " noinline";
    return routine(routine, "internal ", routine.name(), inlining);
  }

  private String routine(Function routine, String linkage, String name, String inlining) {
    Region body = routine.body();
    body.parameters()
        .forEach(parameter -> code.bind(parameter, code.fresh(Module.type(parameter.type()))));
    region(body);
    code.line("ret ", body.yields().isEmpty() ? "void" : code.of(body.yields().getFirst()));
    String parameters =
        body.parameters().stream()
            .map(parameter -> code.of(parameter).toString())
            .collect(Collectors.joining(", "));
    return code.finish(
        "define "
            + linkage
            + resultType(routine)
            + " @"
            + name
            + "("
            + parameters
            + ")"
            + inlining);
  }

  private static String resultType(Function routine) {
    List<Value> yields = routine.body().yields();
    return yields.isEmpty() ? "void" : Module.type(yields.getFirst().type());
  }

  private void region(Region region) {
    for (Instruction instruction : region.instructions()) {
      List<Term> results =
          switch (instruction.op()) {
            case Op.Argument argument ->
                List.of(
                    grid != null
                        ? grid.argument(argument)
                        : argument(argument.number(), argument.scalar()));
            case Op.Pure pure -> List.of(arithmetic.emit(pure, instruction));
            case Op.Control control -> control(control, instruction);
            case Op.Memory access ->
                grid != null ? grid.memory(access, instruction) : memory.emit(access, instruction);
            case FieldOp field when grid != null -> grid.local(field, instruction);
            case GridOp op when grid != null -> grid.emit(op, instruction);
            case Op.Effectful effect -> effect(effect, instruction);
            case FieldOp _, Op.Packed _, GridOp _ ->
                throw new IllegalStateException(instruction.op() + " was not lowered");
          };
      for (int r = 0; r < instruction.results().size(); r++) {
        code.bind(instruction.results().get(r), results.get(r));
      }
    }
  }

  private Term argument(int number, Scalar scalar) {
    if (number == Abi.BEGIN || number == Abi.END) {
      return new Term("i64", number == Abi.BEGIN ? "%begin" : "%end");
    }
    return word(number, Module.vector(scalar, 1));
  }

  /** The low bytes of an argument word. Every supported machine is little-endian. */
  private Term word(int number, String type) {
    return code.assign(
        type,
        "load ",
        type,
        ", ",
        code.advance(ARGUMENTS, Code.i64(8L * number)),
        ", align 8",
        Module.INVARIANT);
  }

  private List<Term> control(Op.Control control, Instruction instruction) {
    return switch (control) {
      case IF -> branch(instruction);
      case LOOP -> loop(instruction);
      case PARALLEL_FOR, UNMASKED_FOR ->
          throw new IllegalStateException("A spread was not vectorised");
      case FAULT_SCOPE -> {
        String outer = escape;
        escape = code.label();
        region(instruction.body());
        code.jump(escape);
        code.start(escape);
        escape = outer;
        yield List.of();
      }
    };
  }

  private List<Term> branch(Instruction branch) {
    List<String> arms = List.of(code.label(), code.label());
    String join = code.label();
    String weights =
        isRare(branch.body()) ? Module.RARE : isRare(branch.regions().get(1)) ? Module.LIKELY : "";
    code.branch(code.of(branch.operand(0)), arms.get(0), arms.get(1), weights);
    List<String> ends = new ArrayList<>();
    List<List<Term>> yields = new ArrayList<>();
    for (Region arm : branch.regions()) {
      code.start(arms.get(ends.size()));
      region(arm);
      yields.add(arm.yields().stream().map(code::leaving).toList());
      ends.add(code.block());
      code.jump(join);
    }
    code.start(join);
    List<Term> results = new ArrayList<>();
    for (int r = 0; r < branch.results().size(); r++) {
      Term first = yields.get(0).get(r);
      Term second = yields.get(1).get(r);
      results.add(code.assign(first.type(), phi(first, ends.get(0), second, ends.get(1))));
    }
    return results;
  }

  private static String phi(Term a, String fromA, Term b, String fromB) {
    return "phi " + a.type() + " [" + a.name() + ", " + fromA + "], [" + b.name() + ", " + fromB
        + "]";
  }

  /** Whether an arm faults, or calls a routine such as the allocator, itself or for each lane. */
  private static boolean isRare(Region arm) {
    for (Instruction instruction : arm.instructions()) {
      Op op = instruction.op();
      if (op == Op.Signal.COLD
          || (op instanceof Op.Check && instruction.operand(0).is(0))
          || (op instanceof Op.Call call && call.routine().name().endsWith(".activate"))
          || (op == Op.Control.LOOP
              && instruction.body().instructions().stream()
                  .noneMatch(first -> first.op() == Op.Signal.COLD)
              && isRare(instruction.body())
              && arm.size() < 40)) {
        return true;
      }
    }
    return false;
  }

  private List<Term> loop(Instruction loop) {
    List<Term> initial = loop.operands().stream().map(code::leaving).toList();
    String before = code.block();
    String header = code.label();
    String after = code.label();
    code.jump(header);
    code.start(header);
    StringBuilder phis = code.gap();
    List<Value> parameters = loop.body().parameters();
    List<Term> carried = initial.stream().map(first -> code.fresh(first.type())).toList();
    for (int p = 0; p < parameters.size(); p++) {
      code.bind(parameters.get(p), carried.get(p));
    }
    region(loop.body());
    for (int p = 0; p < parameters.size(); p++) {
      String phi =
          phi(initial.get(p), before, code.leaving(Loop.nextValues(loop).get(p)), code.block());
      phis.append("  ").append(carried.get(p).name()).append(" = ").append(phi).append('\n');
    }
    code.branch(code.of(Loop.condition(loop)), header, after, "");
    code.start(after);
    return Loop.exitValues(loop).stream().map(code::leaving).toList();
  }

  private List<Term> effect(Op.Effectful effect, Instruction instruction) {
    List<Value> operands = instruction.operands();
    List<Term> terms = operands.stream().map(code::of).toList();
    switch (effect) {
      case Op.Check(int site) ->
          leaveUnless(
              terms.getFirst(),
              grid != null ? () -> {} : () -> message(site, operands.subList(1, operands.size())));
      case Op.Report(int site) -> {
        Term message = message(site, operands);
        var _ = code.invoke("", "void", word(Abi.REPORTER, "ptr").name(), List.of(message));
        code.store(Code.i64(0), message, 8);
      }
      case Op.Signal signal -> signal(signal, terms);
      case Op.Call(Function routine, _) -> {
        String name =
            code.module.require(routine.name(), () -> new Emitter(code.module).routine(routine));
        return List.of(code.invoke("", resultType(routine), name, terms));
      }
      case Op.CallC(String name, boolean returns) -> {
        return List.of(code.call(returns ? "i64" : "void", name, terms.toArray(new Term[0])));
      }
      case Op.CallIndirect _ -> {
        String function = code.cast("inttoptr", terms.getFirst(), "ptr").name();
        return List.of(code.invoke("", "i64", function, terms.subList(1, terms.size())));
      }
      case Op.Accumulate(var into) -> {
        Term old = code.load(Module.type(into.type()), accumulator(into), 64);
        code.store(
            arithmetic.combine(into.how(), into.type(), old, terms.getFirst()),
            accumulator(into),
            64);
      }
      case Op.Scan _, Op.CountOfLanes _ ->
          throw new IllegalStateException(effect + " was not vectorised");
      case Op.LeastOfLanes _ -> {
        return terms;
      }
      case Op.Total(var of) -> {
        Term lanes = code.load(Module.type(of.type()), accumulator(of), 64);
        code.store(code.of(of.identity()), accumulator(of), 64);
        return List.of(arithmetic.reduce(of.how(), of.type(), lanes));
      }
    }
    return List.of();
  }

  private void signal(Op.Signal signal, List<Term> operands) {
    switch (signal) {
      case POLL -> {
        Term stop = code.assign("i32", "load volatile i32, ", word(Abi.STOP, "ptr"));
        leaveUnless(code.compare("icmp eq", Type.I32, stop, Code.i32(0)), () -> {});
      }
      case COLD -> {}
      case SPIN -> {
        if (code.module.target.isX86()) {
          var _ = code.call("void", "llvm.x86.sse2.pause");
        }
      }
      case ZERO -> {
        Term address = code.cast("inttoptr", operands.get(0), "ptr");
        var _ =
            code.call(
                "void",
                "llvm.memset.p0.i64",
                address,
                new Term("i8", "0"),
                operands.get(1),
                new Term("i1", "false"));
      }
    }
  }

  private Term accumulator(Op.Accumulator accumulator) {
    return accumulators.computeIfAbsent(
        accumulator.id(),
        _ ->
            code.variable(
                Module.type(accumulator.type()), Module.constant(accumulator.identity())));
  }

  private void leaveUnless(Term ok, Runnable first) {
    String failed = code.label();
    String passed = code.label();
    code.branch(ok, passed, failed, Module.LIKELY);
    code.start(failed);
    first.run();
    code.jump(escape);
    code.start(passed);
  }

  /** Writes a site's message, and gives its address. */
  private Term message(int site, List<Value> details) {
    Term message = word(Abi.MESSAGE, "ptr");
    code.store(Code.i64(site + 1L), message, 8);
    for (int d = 0; d < details.size(); d++) {
      Scalar scalar = details.get(d).scalar();
      Term bits =
          code.cast("bitcast", code.of(details.get(d)), Module.vector(scalar.asInteger(), 1));
      code.store(
          code.cast(scalar == Scalar.BOOL ? "zext" : "sext", bits, "i64"),
          code.advance(message, Code.i64(8 * (d + 1L))),
          8);
    }
    return message;
  }
}
