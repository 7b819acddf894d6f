package dev.weft.internal.front.bytecode;

import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a lambda or a method reference runs. The target takes the captured values, then the
 * arguments.
 *
 * @param implemented the functional interface
 * @param name the name of its abstract method
 * @param parameters the classes that it casts that method's arguments to
 * @param kind one of the {@code REF_} constants of {@link MethodHandleInfo}
 */
public record Lambda(
    Class<?> implemented,
    String name,
    List<Class<?>> parameters,
    int kind,
    Class<?> owner,
    String target,
    MethodTypeDesc signature) {

  private static final Set<String> BOXES =
      Stream.of(
              "Boolean",
              "Byte",
              "Short",
              "Character",
              "Integer",
              "Long",
              "Float",
              "Double",
              "Number")
          .map("java/lang/"::concat)
          .collect(Collectors.toSet());

  public static boolean isLambda(Class<?> type) {
    return type.isHidden() && type.isSynthetic();
  }

  /**
   * Finds what a lambda object runs: from its serialised form if it has one that can be had, and
   * otherwise from the code of its class.
   *
   * @throws Unreadable if neither tells
   */
  public static Lambda of(Object lambda) {
    Class<?> type = lambda.getClass();
    try {
      var replace = type.getDeclaredMethod("writeReplace");
      if (replace.trySetAccessible()) {
        return of(type, (SerializedLambda) replace.invoke(lambda));
      }
    } catch (ReflectiveOperationException notSerializable) {
      // Its code tells as much.
    }
    return ofCode(type);
  }

  private static Lambda of(Class<?> type, SerializedLambda form) {
    ClassDesc owner =
        form.getImplClass().startsWith("[")
            ? ClassDesc.ofDescriptor(form.getImplClass())
            : ClassDesc.ofInternalName(form.getImplClass());
    ClassFiles host = ClassFiles.of(type.getNestHost());
    return new Lambda(
        type.getInterfaces()[0],
        form.getFunctionalInterfaceMethodName(),
        host.resolve(MethodTypeDesc.ofDescriptor(form.getInstantiatedMethodType())).parameterList(),
        form.getImplMethodKind(),
        host.resolve(owner),
        form.getImplMethodName(),
        MethodTypeDesc.ofDescriptor(form.getImplMethodSignature()));
  }

  /**
   * Each public method of a lambda's class loads the captured values, casts and converts its
   * arguments, calls the target, and converts the result.
   */
  private static Lambda ofCode(Class<?> type) {
    var method =
        Arrays.stream(type.getDeclaredMethods())
            .filter(each -> Modifier.isPublic(each.getModifiers()))
            .findFirst()
            .orElseThrow();
    List<Instruction> code =
        HiddenCode.instructions(
            type,
            method.getName(),
            MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .descriptorString());
    InvokeInstruction call = code == null ? null : target(code);
    if (code == null
        || call == null
        || call.owner().name().equalsString("java/lang/invoke/MethodHandle")) {
      throw new Unreadable(
          "the JVM does not tell what this captured "
              + type.getInterfaces()[0].getSimpleName()
              + " runs; write the lambda inside the kernel, or give it an interface that extends Serializable");
    }
    ClassFiles host = ClassFiles.of(type.getNestHost());
    List<Class<?>> parameters = new ArrayList<>(List.of(method.getParameterTypes()));
    for (int i = 0, parameter = 0; i < code.size(); i++) {
      if (code.get(i) instanceof LoadInstruction load && load.slot() > 0) {
        if (code.get(i + 1) instanceof TypeCheckInstruction cast) {
          parameters.set(parameter, host.resolve(cast.type().asSymbol()));
        }
        parameter++;
      }
    }
    int kind =
        switch (call.opcode()) {
          case INVOKESTATIC -> MethodHandleInfo.REF_invokeStatic;
          case INVOKESPECIAL ->
              call.name().equalsString("<init>")
                  ? MethodHandleInfo.REF_newInvokeSpecial
                  : MethodHandleInfo.REF_invokeSpecial;
          default -> MethodHandleInfo.REF_invokeVirtual;
        };
    return new Lambda(
        type.getInterfaces()[0],
        method.getName(),
        List.copyOf(parameters),
        kind,
        host.resolve(call.owner().asSymbol()),
        call.name().stringValue(),
        call.typeSymbol());
  }

  /**
   * The one call that is no conversion. If all look like one, the target is {@code valueOf}, unless
   * that only boxes what a method such as {@code byteValue} has given.
   */
  private static @Nullable InvokeInstruction target(List<Instruction> code) {
    List<InvokeInstruction> calls =
        code.stream()
            .filter(InvokeInstruction.class::isInstance)
            .map(InvokeInstruction.class::cast)
            .toList();
    List<InvokeInstruction> others =
        calls.stream().filter(call -> !isBoxing(call) && !isUnboxing(call)).toList();
    if (!others.isEmpty()) {
      return others.size() == 1 ? others.getFirst() : null;
    }
    boolean boxesResult =
        calls.size() == 2
            && isBoxing(calls.getLast())
            && calls
                .getFirst()
                .typeSymbol()
                .returnType()
                .equals(calls.getLast().typeSymbol().parameterType(0));
    return calls.stream()
        .filter(call -> calls.size() == 1 || isBoxing(call) != boxesResult)
        .findFirst()
        .orElse(null);
  }

  /** The field in which a lambda object keeps one of its captured values. */
  public static String captureField(int position) {
    return "arg$" + (position + 1);
  }

  public Method method() {
    return Method.find(owner, target, signature.descriptorString());
  }

  /** The components that it selects, as {@link Accessors#path} tells them. */
  public List<String> accessorPath() {
    return Accessors.path(this);
  }

  private static boolean isBoxing(Instruction instruction) {
    return instruction instanceof InvokeInstruction call
        && call.name().equalsString("valueOf")
        && BOXES.contains(call.owner().asInternalName())
        && call.typeSymbol().parameterType(0).isPrimitive();
  }

  private static boolean isUnboxing(InvokeInstruction call) {
    return call.opcode() == Opcode.INVOKEVIRTUAL
        && call.name().stringValue().endsWith("Value")
        && BOXES.contains(call.owner().asInternalName());
  }
}
