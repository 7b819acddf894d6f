package dev.weft.internal.back.glsl;

import dev.weft.KernelCompileException;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Writes the body of one function.
 *
 * <p>GLSL has no jump out of an attempt, and returns make drivers nest all that follows them. So a
 * failed check only clears {@code live}, after which stores do nothing, loads read element zero,
 * and loops end.
 */
final class Statements {
  /** Mesa's software drivers keep masks for 80 levels, and ignore the conditions below. */
  private static final int SOFTWARE_NESTING = 72;

  /** Branches deeper than this are written without nesting there, which leaves room for loops. */
  private static final int SOFTWARE_BRANCHES = 48;

  private final Shader shader;
  private final Dialect dialect;
  private final BufferAccesses buffers;
  private final StringBuilder out = new StringBuilder();
  private final Map<Value, String> names = new HashMap<>();
  private final Map<FieldOp.Local, String> locals = new LinkedHashMap<>();
  private int depth = 1;
  private int labels;

  /** Whether a check may have failed by here. */
  private boolean guarded;

  Statements(Shader shader) {
    this.shader = shader;
    dialect = shader.dialect();
    buffers = shader.buffers();
  }

  String function(String name, Region body) {
    String parameters =
        body.parameters().stream()
            .map(parameter -> Expressions.type(parameter.scalar()) + " " + fresh(parameter))
            .collect(Collectors.joining(", "));
    region(body);
    body.yields().forEach(result -> line("return " + of(result) + ";"));
    var text =
        new StringBuilder(
            body.yields().isEmpty() ? "void" : Expressions.type(body.yields().getFirst().scalar()));
    text.append(' ')
        .append(name)
        .append('(')
        .append(parameters)
        .append(") {\n  bool live = true;\n");
    locals.forEach(
        (array, variable) ->
            text.append("  ")
                .append(Expressions.type(array.scalar()))
                .append(' ')
                .append(variable)
                .append(array.length() == 1 ? "" : "[" + Math.max(array.length(), 1) + "]")
                .append(";\n"));
    return text.append(out).append("}\n").toString();
  }

  private void line(String text) {
    out.repeat("  ", Math.min(depth, 16)).append(text).append('\n');
  }

  private String fresh(Value value) {
    names.put(value, "v" + names.size());
    return of(value);
  }

  private String of(Value value) {
    return value.region() == null
        ? Expressions.literal(value.scalar(), value.bits())
        : Objects.requireNonNull(names.get(value));
  }

  private void define(Value value, String expression) {
    define(value, expression, value.scalar().isFloat());
  }

  private void define(Value value, String expression, boolean precise) {
    line(
        (precise ? dialect.precise() : "")
            + Expressions.type(value.scalar())
            + " "
            + fresh(value)
            + " = "
            + expression
            + ";");
  }

  private void declare(List<Value> values) {
    values.forEach(value -> line(Expressions.type(value.scalar()) + " " + fresh(value) + ";"));
  }

  private void assign(List<Value> variables, List<Value> values) {
    for (int v = 0; v < variables.size(); v++) {
      line(of(variables.get(v)) + " = " + of(values.get(v)) + ";");
    }
  }

  private void effect(String statement) {
    line(guarded ? "if (live) " + statement : statement);
  }

  private void effect(Value result, String expression) {
    if (guarded) {
      line(
          Expressions.type(result.scalar())
              + " "
              + fresh(result)
              + " = "
              + Expressions.literal(result.scalar(), 0)
              + ";");
      effect(of(result) + " = " + expression + ";");
    } else {
      line(Expressions.type(result.scalar()) + " " + fresh(result) + " = " + expression + ";");
    }
  }

  /** The index of an element to load, which exists even after a failed check. */
  private String safe(Value index) {
    return guarded && !index.is(0) ? "live ? " + of(index) + " : 0" : of(index);
  }

  private String safe(String array, Value index) {
    return array + "[" + safe(index) + "]";
  }

  private void region(Region region) {
    for (Instruction instruction : region.instructions()) {
      List<String> in = instruction.operands().stream().map(this::of).toList();
      switch (instruction.op()) {
        case Op.Argument argument -> define(instruction.result(), shader.argument(argument));
        case Op.Compare compare ->
            define(
                instruction.result(),
                Expressions.of(compare, instruction, in),
                instruction.operand(0).scalar().isFloat());
        case Op.Binary op
            when op == Op.Binary.MUL
                && dialect.metal()
                && instruction.result().scalar().isFloat() ->
            define(
                instruction.result(),
                Expressions.unfusableProduct(instruction.result().scalar(), in));
        case Op.Pure pure -> define(instruction.result(), Expressions.of(pure, instruction, in));
        case Op.Control control -> control(control, instruction);
        case GridOp grid -> grid(grid, instruction, in);
        case Op.Check _ -> {
          line("live = live && " + in.getFirst() + ";");
          guarded = true;
        }
        case Op.Call(Function routine, _) ->
            define(
                instruction.result(), shader.routine(routine) + "(" + String.join(", ", in) + ")");
        case FieldOp.LocalLoad(var array) ->
            define(
                instruction.result(),
                array.length() == 1 ? local(array) : safe(local(array), instruction.operand(0)));
        case FieldOp.LocalStore(var array) ->
            effect(
                local(array)
                    + (array.length() == 1 ? "" : "[" + in.get(0) + "]")
                    + " = "
                    + in.get(1)
                    + ";");
        case FieldOp _, Op.Memory _, Op.Packed _, Op.Effectful _ ->
            throw new IllegalStateException(instruction.op() + " was not lowered");
      }
    }
  }

  private String local(FieldOp.Local array) {
    return locals.computeIfAbsent(array, _ -> "local" + locals.size());
  }

  private void control(Op.Control control, Instruction instruction) {
    switch (control) {
      case IF -> {
        if (depth > SOFTWARE_BRANCHES && dialect.software()) {
          flatBranch(instruction);
        } else {
          branch(instruction);
        }
      }
      case LOOP -> loop(instruction);
      case FAULT_SCOPE -> {
        if (guarded) {
          throw new IllegalStateException("An attempt follows a check");
        }
        region(instruction.body());
        line("live = true;");
        guarded = false;
      }
      case PARALLEL_FOR, UNMASKED_FOR ->
          throw new IllegalStateException("A spread is not for a grid");
    }
  }

  private void nested(Runnable body) {
    if (++depth > SOFTWARE_NESTING && dialect.software()) {
      throw new KernelCompileException(
          "This kernel's branches and loops lie more than "
              + SOFTWARE_NESTING
              + " deep in each other, past which this driver gives wrong results; flatten them");
    }
    body.run();
    depth--;
  }

  private void branch(Instruction branch) {
    declare(branch.results());
    line("if (" + of(branch.operand(0)) + ") {");
    for (Region arm : branch.regions()) {
      if (arm != branch.body() && arm.instructions().size() + arm.yields().size() > 0) {
        line("} else {");
      }
      nested(
          () -> {
            region(arm);
            assign(branch.results(), arm.yields());
          });
    }
    line("}");
  }

  /** Runs both arms, with the one that is not taken as if a check had failed. */
  private void flatBranch(Instruction branch) {
    String condition = of(branch.operand(0));
    String other = "other" + labels++;
    guarded = true;
    line("bool " + other + " = live && !" + condition + ";");
    line("live = live && " + condition + ";");
    region(branch.body());
    line("bool first_" + other + " = live;");
    line("live = " + other + ";");
    Region otherwise = branch.regions().get(1);
    region(otherwise);
    line("live = live || first_" + other + ";");
    for (int r = 0; r < branch.results().size(); r++) {
      define(
          branch.results().get(r),
          condition
              + " ? "
              + of(branch.body().yields().get(r))
              + " : "
              + of(otherwise.yields().get(r)));
    }
  }

  /** Whether a region has a check whose attempt lies outside it. */
  private static boolean escapes(Region region) {
    return region.instructions().stream()
        .anyMatch(
            instruction ->
                instruction.op() instanceof Op.Check
                    || (instruction.op() != Op.Control.FAULT_SCOPE
                        && instruction.regions().stream().anyMatch(Statements::escapes)));
  }

  /**
   * On Mesa's software drivers, a lane that has left a loop goes on computing what the loop leaves
   * it, unless that has had to pass through a variable. A test at the top sees to that, but costs
   * one more iteration. For a loop that only retries an atomic, a second way out is cheaper.
   */
  private void loop(Instruction loop) {
    List<Value> parameters = loop.body().parameters();
    declare(parameters);
    assign(parameters, loop.operands());
    declare(loop.results());
    assign(loop.results(), loop.results().stream().map(result -> result.like(0)).toList());
    guarded |= escapes(loop.body());
    int number = labels++;
    boolean testsFirst =
        dialect.software()
            && !loop.body()
                .contains(
                    inner ->
                        inner.op() instanceof GridOp.BoundSwap
                            || inner.op() instanceof GridOp.SharedSwap
                            || inner.op() == GridOp.Sync.PHASE
                            || inner.op() == GridOp.Sync.BARRIER);
    line(
        testsFirst
            ? "for (bool again" + number + " = true; again" + number + ";) {"
            : "while (true) {");
    nested(
        () -> {
          if (dialect.software() && !testsFirst) {
            // Each loop has its own number, or the driver would know the answer for a nested one.
            line("if (gl_NumWorkGroups.y == " + (2 + number) + "u) break;");
          }
          region(loop.body());
          assign(loop.results(), Loop.exitValues(loop));
          String again = again(loop);
          line(
              testsFirst ? "again" + number + " = " + again + ";" : "if (!(" + again + ")) break;");
          // One next value may be another's current one.
          for (int p = 0; p < parameters.size(); p++) {
            line(
                Expressions.type(parameters.get(p).scalar())
                    + " next_"
                    + of(parameters.get(p))
                    + " = "
                    + of(Loop.nextValues(loop).get(p))
                    + ";");
          }
          parameters.forEach(parameter -> line(of(parameter) + " = next_" + of(parameter) + ";"));
        });
    line("}");
  }

  private void grid(GridOp op, Instruction instruction, List<String> in) {
    switch (op) {
      case GridOp.Where.THREAD -> define(instruction.result(), "int(gl_LocalInvocationID.x)");
      case GridOp.Where.GROUP -> define(instruction.result(), "int(gl_WorkGroupID.x)");
      case GridOp.Where.GROUPS -> define(instruction.result(), "int(gl_NumWorkGroups.x)");
      case GridOp.Sync.BARRIER -> line("barrier();");
      case GridOp.Sync.PHASE -> line("groupMemoryBarrier(); barrier();");
      case GridOp.Sync.FENCE -> line(buffers.fence());
      case GridOp.Shuffle _ -> throw new IllegalStateException("A shader has no warps");
      case GridOp.SharedLoad(var array) -> {
        String element = safe(shader.shared(array), instruction.operand(0));
        define(instruction.result(), Expressions.fromBits(array.scalar(), element));
      }
      case GridOp.SharedStore(var array) ->
          effect(
              shader.shared(array)
                  + "["
                  + in.get(0)
                  + "] = "
                  + Expressions.toBits(array.scalar(), in.get(1))
                  + ";");
      case GridOp.SharedAtomic(var array, var how) ->
          effect(instruction.result(), shader.sharedUpdate(atomicName(how), array, in));
      case GridOp.SharedSwap(var array) ->
          effect(instruction.result(), shader.sharedUpdate("atomicCompSwap", array, in));
      case GridOp.SharedAdd(var array) -> effect(shader.sharedAdd(array, in.get(0), in.get(1)));
      case GridOp.BoundLoad load -> {
        // Mesa's software drivers check the index of a buffer themselves.
        String index = dialect.software() ? in.getFirst() : safe(instruction.operand(0));
        define(instruction.result(), buffers.load(load, index));
        if (load.atomic()) {
          gather(instruction.result());
        }
      }
      case GridOp.BoundStore store -> effect(buffers.store(store, in.get(0), in.get(1)));
      case GridOp.BoundAtomic(int buffer, Op.Binary how) ->
          atomic(atomicName(how), buffer, instruction, in);
      case GridOp.BoundSwap(int buffer) -> atomic("atomicCompSwap", buffer, instruction, in);
    }
  }

  private static String atomicName(Op.Binary how) {
    return "atomic" + how.name().charAt(0) + how.name().substring(1).toLowerCase(Locale.ROOT);
  }

  private void atomic(String function, int buffer, Instruction instruction, List<String> in) {
    effect(instruction.result(), buffers.update(function, buffer, in));
    gather(instruction.result());
  }

  private void gather(Value result) {
    if (buffers.gathersResults()) {
      line(
          BufferAccesses.SEEN
              + " |= int("
              + Expressions.toBits(result.scalar(), of(result))
              + ");");
    }
  }

  /**
   * The condition of a loop. One with a fence takes and releases a lock. A compiler that saw it end
   * just when the lock was taken could move the release behind it, where lanes that run in step
   * would wait for those that wait for the lock.
   */
  private String again(Instruction loop) {
    String again = (guarded ? "live && " : "") + of(Loop.condition(loop));
    return buffers.gathersResults() && loop.body().contains(each -> each.op() == GridOp.Sync.FENCE)
        ? "int(" + again + ") != (" + BufferAccesses.SEEN + " & " + Expressions.HIDDEN_ZERO + ")"
        : again;
  }
}
