package dev.weft.internal.front.bytecode;

import dev.weft.Components;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandleInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells from its code which component a lambda selects. */
public final class Accessors {
  private Accessors() {}

  /**
   * The components in a chain of accessors, as {@code Sphere::radius} or {@code s ->
   * s.center().x()} is, or in Kotlin a reference to a property; empty if the lambda does anything
   * else.
   */
  public static List<String> path(Lambda lambda) {
    MethodTypeDesc signature = lambda.signature();
    if (lambda.kind() != MethodHandleInfo.REF_invokeStatic) {
      return signature.parameterCount() == 0
          ? List.of(component(lambda.owner(), lambda.target(), signature))
          : List.of();
    }
    Method method = lambda.method();
    if (signature.parameterCount() == 1) {
      return chain(method);
    }
    Class<?> property = wrapsProperty(method) ? propertyOf(method) : null;
    return property == null
        ? List.of()
        : chain(Method.find(property, "get", "(Ljava/lang/Object;)Ljava/lang/Object;"));
  }

  private static List<String> chain(Method method) {
    List<String> path = new ArrayList<>();
    for (Block.Step step : method.graph().entry().steps()) {
      switch (step.instruction()) {
        case InvokeInstruction call when isAccessor(call) ->
            path.add(
                component(
                    method.classFile().resolve(call.owner().asSymbol()),
                    call.name().stringValue(),
                    call.typeSymbol()));
        case FieldInstruction field when field.opcode() == Opcode.GETFIELD ->
            path.add(field.name().stringValue());
        case ReturnInstruction _ -> {
          return path;
        }
        case Instruction other -> {
          if (!isIncidental(other)) {
            return List.of();
          }
        }
      }
    }
    return List.of();
  }

  private static boolean isAccessor(InvokeInstruction call) {
    return call.opcode() != Opcode.INVOKESTATIC && call.typeSymbol().parameterCount() == 0;
  }

  /** Loads, casts, boxing, and Kotlin's checks for null, which take the name of what they check. */
  private static boolean isIncidental(Instruction instruction) {
    return switch (instruction) {
      case LoadInstruction _ -> true;
      case ConstantInstruction constant -> constant.constantValue() instanceof String;
      case InvokeInstruction call ->
          call.owner().asInternalName().startsWith("java/lang/")
              ? call.name().equalsString("valueOf")
              : call.owner().name().equalsString("kotlin/jvm/internal/Intrinsics")
                  && call.name().stringValue().startsWith("checkNotNull");
      default -> instruction.opcode() == Opcode.CHECKCAST || instruction.opcode() == Opcode.DUP;
    };
  }

  /** A record's accessor has its component's name. A data class's getter reads only its field. */
  private static String component(Class<?> owner, String accessor, MethodTypeDesc signature) {
    if (owner.isRecord() || !Components.isComposite(owner)) {
      return accessor;
    }
    List<Instruction> code =
        Method.find(owner, accessor, signature.descriptorString()).graph().instructions();
    return code.size() == 3 && code.get(1) instanceof FieldInstruction field
        ? field.name().stringValue()
        : accessor;
  }

  /** Kotlin passes a property as a lambda that captures its reference and only invokes that. */
  private static boolean wrapsProperty(Method method) {
    MethodTypeDesc signature = method.signature();
    List<Instruction> work =
        method.graph().instructions().stream().filter(each -> !isIncidental(each)).toList();
    return signature.parameterCount() == 2
        && signature.parameterType(0).packageName().equals("kotlin.reflect")
        && work.size() == 2
        && work.getFirst() instanceof InvokeInstruction call
        && call.name().equalsString("invoke");
  }

  /**
   * The class of the reference that such a lambda captures. It is known if the lambda is only ever
   * made from that class's single instance, and otherwise null.
   */
  private static @Nullable Class<?> propertyOf(Method wrapper) {
    Set<Optional<ClassDesc>> sources = new HashSet<>();
    Optional<ClassDesc> onTop = Optional.empty();
    for (CodeElement element : wrapper.classFile().code()) {
      if (element instanceof InvokeDynamicInstruction site && makes(site, wrapper)) {
        sources.add(onTop);
      }
      if (element instanceof FieldInstruction get
          && get.opcode() == Opcode.GETSTATIC
          && get.typeSymbol().equals(get.owner().asSymbol())) {
        onTop = Optional.of(get.typeSymbol());
      } else if (!(element instanceof Instruction cast && cast.opcode() == Opcode.CHECKCAST)) {
        onTop = Optional.empty();
      }
    }
    return sources.size() == 1
        ? sources.iterator().next().map(wrapper.classFile()::resolve).orElse(null)
        : null;
  }

  private static boolean makes(InvokeDynamicInstruction site, Method target) {
    return site.bootstrapArgs().stream()
        .anyMatch(
            argument ->
                argument instanceof DirectMethodHandleDesc handle
                    && handle.methodName().equals(target.name()));
  }
}
