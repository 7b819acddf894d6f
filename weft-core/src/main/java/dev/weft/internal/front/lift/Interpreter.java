package dev.weft.internal.front.lift;

import dev.weft.Components;
import dev.weft.internal.front.bytecode.ClassFiles;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.transform.NanTracing;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Lifts the instructions of one class that do not jump. */
final class Interpreter {
  private final Context cx;
  private final ClassFiles from;

  Interpreter(Context cx, ClassFiles from) {
    this.cx = cx;
    this.from = from;
  }

  /** How many of the JVM's slots a value takes. */
  static int width(Val value) {
    return value instanceof Val.Num number && number.value().scalar().bits() == 64 ? 2 : 1;
  }

  void execute(Instruction instruction, State state) {
    Opcode opcode = instruction.opcode();
    switch (opcode.kind()) {
      case LOAD ->
          state.push(Objects.requireNonNull(state.locals[((LoadInstruction) instruction).slot()]));
      case STORE -> state.locals[((StoreInstruction) instruction).slot()] = state.pop();
      case INCREMENT -> {
        var increment = (IncrementInstruction) instruction;
        Value old = Objects.requireNonNull(state.locals[increment.slot()]).value();
        state.locals[increment.slot()] = new Val.Num(cx.b.add(old, increment.constant()));
      }
      case CONSTANT ->
          state.push(
              opcode == Opcode.ACONST_NULL
                  ? Val.Null.NULL
                  : constant(((ConstantInstruction) instruction).constantValue()));
      case STACK -> shuffle(opcode, state);
      case CONVERT -> state.push(Operators.convert(cx.b, opcode, state.popValue()));
      case OPERATOR ->
          state.push(
              opcode == Opcode.ARRAYLENGTH
                  ? ArrayAccess.length(cx, state.pop())
                  : Operators.operate(cx, opcode, state));
      case FIELD_ACCESS -> field((FieldInstruction) instruction, state);
      case INVOKE -> Calls.instruction(cx, from, (InvokeInstruction) instruction, state);
      case INVOKE_DYNAMIC ->
          state.push(Bootstraps.call(cx, from, (InvokeDynamicInstruction) instruction, state));
      case NEW_OBJECT ->
          state.push(
              Instances.allocate(
                  cx, from.resolve(((NewObjectInstruction) instruction).className().asSymbol())));
      case NEW_PRIMITIVE_ARRAY ->
          newArray(
              ((NewPrimitiveArrayInstruction) instruction).typeKind().upperBound().arrayType(),
              1,
              state);
      case NEW_REF_ARRAY ->
          newArray(
              ((NewReferenceArrayInstruction) instruction).componentType().asSymbol().arrayType(),
              1,
              state);
      case NEW_MULTI_ARRAY -> {
        var multi = (NewMultiArrayInstruction) instruction;
        newArray(multi.arrayType().asSymbol(), multi.dimensions(), state);
      }
      case ARRAY_LOAD -> {
        Value index = state.popValue();
        state.push(ArrayAccess.load(cx, state.pop(), index));
      }
      case ARRAY_STORE -> {
        List<Val> operands = state.pop(3);
        ArrayAccess.store(cx, operands.get(0), operands.get(1).value(), operands.get(2));
      }
      case TYPE_CHECK -> {
        Class<?> type = from.resolve(((TypeCheckInstruction) instruction).type().asSymbol());
        Val value = state.pop();
        state.push(
            opcode == Opcode.CHECKCAST
                ? References.cast(cx, value, type)
                : cx.flag(References.isInstance(cx, value, type)));
      }
      case MONITOR ->
          throw cx.refuse(
              "a kernel cannot take locks; use a field's atomics instead of synchronized");
      case DISCONTINUED_JSR, DISCONTINUED_RET ->
          throw cx.refuse("this class uses subroutines; compile it for Java 7 or later");
      case NOP, RETURN, TABLE_SWITCH, LOOKUP_SWITCH, BRANCH, THROW_EXCEPTION -> {}
    }
  }

  /** The condition on which a jump is taken. */
  Value test(Opcode jump, State state) {
    return switch (jump) {
      case GOTO, GOTO_W -> Value.TRUE;
      case IFNULL -> References.same(cx, state.pop(), Val.Null.NULL);
      case IFNONNULL -> cx.b.not(References.same(cx, state.pop(), Val.Null.NULL));
      case IF_ACMPEQ -> References.same(cx, state.pop(), state.pop());
      case IF_ACMPNE ->
          cx.b.not(
              isShortcutOfEquals()
                  ? References.knownSame(cx, state.pop(), state.pop())
                  : References.same(cx, state.pop(), state.pop()));
      default -> Operators.integerTest(cx.b, jump, state);
    };
  }

  /** A data class's {@code equals} starts by comparing identities, which only saves time. */
  private boolean isShortcutOfEquals() {
    Trace at = Objects.requireNonNull(cx.trace);
    Class<?> owner = at.method().owner();
    return at.position() == 2
        && at.method().name().equals("equals")
        && !owner.isRecord()
        && Components.isComposite(owner);
  }

  private Val constant(ConstantDesc constant) {
    if (constant instanceof Number number) {
      Scalar scalar = Scalar.computing(Boxes.unwrap(number.getClass()));
      // The library's functions give a constant where their result is undefined.
      boolean made =
          Double.isNaN(number.doubleValue())
              && cx.trace != null
              && Faults.isLibrary(cx.trace.method().owner().getName())
              && cx.location() >= 0;
      return new Val.Num(
          made
              ? NanTracing.madeAt(scalar, cx.location())
              : Value.constant(Type.of(scalar), Boxes.bits(number)));
    } else if (constant instanceof String text) {
      return Hosts.constant(cx, text.intern());
    } else if (constant instanceof ClassDesc type) {
      return Hosts.constant(cx, from.resolve(type));
    } else if (constant instanceof DynamicConstantDesc<?> dynamic
        && dynamic.constantName().startsWith("$jacoco")) {
      return ArrayAccess.PROBES;
    }
    throw cx.refuse("a kernel cannot use the constant " + constant + "; call the method directly");
  }

  private void newArray(ClassDesc type, int dimensions, State state) {
    List<Value> lengths = state.pop(dimensions).stream().map(Val::value).toList();
    state.push(LocalArrays.allocate(cx, from.resolve(type), lengths));
  }

  private void field(FieldInstruction instruction, State state) {
    Field field =
        ClassFields.find(
            from.resolve(instruction.owner().asSymbol()), instruction.name().stringValue());
    switch (instruction.opcode()) {
      case GETSTATIC -> state.push(Hosts.readStatic(cx, field));
      case GETFIELD -> state.push(Instances.read(cx, state.pop(), field));
      case PUTFIELD -> {
        Val value = state.pop();
        Instances.write(cx, state.pop(), field, value);
      }
      default ->
          throw cx.refuse(
              "a kernel cannot assign the static field "
                  + field.getName()
                  + "; keep the value in a Field, and add to it atomically");
    }
  }

  private static void shuffle(Opcode opcode, State state) {
    int moved =
        opcode == Opcode.POP2
                || opcode == Opcode.DUP2
                || opcode == Opcode.DUP2_X1
                || opcode == Opcode.DUP2_X2
            ? 2
            : 1;
    int skipped =
        switch (opcode) {
          case DUP_X1, DUP2_X1, SWAP -> 1;
          case DUP_X2, DUP2_X2 -> 2;
          default -> 0;
        };
    List<Val> top = popSlots(state, moved);
    List<Val> under = popSlots(state, skipped);
    if (opcode != Opcode.POP && opcode != Opcode.POP2) {
      state.stack.addAll(top);
      state.stack.addAll(under);
      state.stack.addAll(opcode == Opcode.SWAP ? List.of() : top);
    }
  }

  private static List<Val> popSlots(State state, int slots) {
    List<Val> popped = new ArrayList<>(2);
    for (int left = slots; left > 0; left -= width(popped.getFirst())) {
      popped.addFirst(state.pop());
    }
    return popped;
  }
}
