package dev.weft.internal.front.bytecode;

import java.io.Serializable;
import java.lang.classfile.Instruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.InaccessibleObjectException;
import java.util.ArrayList;
import java.util.List;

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

  public static boolean isLambda(Class<?> type) {
    return type.isHidden() && type.isSynthetic();
  }

  /**
   * Asks a lambda object what it runs.
   *
   * @throws Unreadable if it will not say
   */
  public static Lambda of(Object lambda) {
    Class<?> type = lambda.getClass();
    Class<?> implemented = type.getInterfaces()[0];
    if (!(lambda instanceof Serializable)) {
      throw new Unreadable(
          "a captured lambda must be Serializable, and this "
              + implemented.getSimpleName()
              + " is not; give it an interface that extends Serializable, or write it inside the kernel");
    }
    try {
      var replace = type.getDeclaredMethod("writeReplace");
      replace.setAccessible(true);
      var form = (SerializedLambda) replace.invoke(lambda);
      ClassDesc owner =
          form.getImplClass().startsWith("[")
              ? ClassDesc.ofDescriptor(form.getImplClass())
              : ClassDesc.ofInternalName(form.getImplClass());
      ClassFiles host = ClassFiles.of(type.getNestHost());
      return new Lambda(
          implemented,
          form.getFunctionalInterfaceMethodName(),
          host.resolve(MethodTypeDesc.ofDescriptor(form.getInstantiatedMethodType()))
              .parameterList(),
          form.getImplMethodKind(),
          host.resolve(owner),
          form.getImplMethodName(),
          MethodTypeDesc.ofDescriptor(form.getImplMethodSignature()));
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw Unreadable.closed(type.getNestHost(), e);
    }
  }

  /** The field in which a lambda object keeps one of its captured values. */
  public static String captureField(int position) {
    return "arg$" + (position + 1);
  }

  public Method method() {
    return Method.find(owner, target, signature.descriptorString());
  }

  /**
   * The names in a chain of record accessors, as {@code Sphere::radius} or {@code s ->
   * s.center().x()} is; empty if this does anything else.
   */
  public List<String> accessorPath() {
    if (kind != MethodHandleInfo.REF_invokeStatic) {
      return signature.parameterCount() == 0 ? List.of(target) : List.of();
    }
    List<String> path = new ArrayList<>();
    for (Block.Step step : method().graph().entry().steps()) {
      Instruction instruction = step.instruction();
      if (instruction instanceof InvokeInstruction call
          && call.typeSymbol().parameterCount() == 0) {
        path.add(call.name().stringValue());
      } else if (instruction instanceof FieldInstruction field) {
        path.add(field.name().stringValue());
      } else if (instruction instanceof ReturnInstruction) {
        return signature.parameterCount() == 1 ? path : List.of();
      } else if (!(instruction instanceof LoadInstruction) && !isBoxing(instruction)) {
        break;
      }
    }
    return List.of();
  }

  private static boolean isBoxing(Instruction instruction) {
    return instruction instanceof InvokeInstruction call
        && call.name().equalsString("valueOf")
        && call.owner().asInternalName().startsWith("java/lang/");
  }
}
