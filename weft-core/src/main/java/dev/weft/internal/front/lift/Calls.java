package dev.weft.internal.front.lift;

import dev.weft.Device;
import dev.weft.internal.front.bytecode.ClassFiles;
import dev.weft.internal.front.bytecode.Lambda;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.runtime.model.HostCell;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** Finds what a call runs, and lifts that. */
final class Calls {
  /** A method as a call names it. Intrinsics go by this, so that their classes need not be read. */
  record Call(Class<?> owner, String name, MethodTypeDesc signature, List<Val> arguments) {
    Method resolve() {
      return Method.find(owner, name, signature.descriptorString());
    }

    Val argument(int position) {
      return arguments.get(position);
    }

    /** The arguments after the receiver. */
    List<Val> rest() {
      return arguments.subList(1, arguments.size());
    }

    Call on(Val receiver) {
      List<Val> all = new ArrayList<>(arguments);
      all.set(0, receiver);
      return new Call(owner, name, signature, all);
    }

    /** The signature of a method of the JDK. */
    MethodType jdkType() {
      return MethodType.fromMethodDescriptorString(signature.descriptorString(), null);
    }

    /** A parameter's class if it is primitive, and otherwise {@code Object}. */
    Class<?> parameter(int position) {
      return erased(signature.parameterType(position));
    }
  }

  private Calls() {}

  /** A primitive's class, or {@code Object} for any reference. */
  static Class<?> erased(ClassDesc type) {
    return type.isPrimitive()
        ? Objects.requireNonNull(Class.forPrimitiveName(type.displayName()))
        : Object.class;
  }

  static void instruction(Context cx, ClassFiles from, InvokeInstruction instruction, State state) {
    Opcode opcode = instruction.opcode();
    MethodTypeDesc signature = instruction.typeSymbol();
    List<Val> arguments =
        state.pop(signature.parameterCount() + (opcode == Opcode.INVOKESTATIC ? 0 : 1));
    var call =
        new Call(
            from.resolve(instruction.owner().asSymbol()),
            instruction.name().stringValue(),
            signature,
            arguments);
    if (call.owner() == VarHandle.class || call.owner() == MethodHandle.class) {
      throw cx.refuse(
          call.owner() == VarHandle.class
              ? "a kernel cannot use a VarHandle; use a field's atomics, or a plain update of an array such as bits[k] |= mask, which is atomic in a kernel"
              : "a kernel cannot call a MethodHandle; capture a lambda or a method reference that calls its method");
    }
    if (call.name().equals("<init>")) {
      var object = (Val.Mutable) arguments.getFirst();
      Val made = Instances.initialise(cx, object, call.resolve(), call.rest());
      state.replaceAll(value -> object.equals(value) ? made : value);
      return;
    }
    if (call.name().equals("addSuppressed") && Unwinding.isRaised(call.argument(0))) {
      Val both =
          cx.dispatch(
              call.argument(0),
              first ->
                  new Val.Struct(
                      new Kind.Suppressing(first.type()),
                      call.on(first).arguments(),
                      Instances.newIdentity(cx)));
      state.replaceAll(value -> call.argument(0).equals(value) ? both : value);
      return;
    }
    Val result =
        opcode == Opcode.INVOKESTATIC || opcode == Opcode.INVOKESPECIAL
            ? direct(cx, call)
            : virtual(cx, call);
    if (!signature.returnType().descriptorString().equals("V")) {
      state.push(result);
    }
  }

  /** Calls a static method of Weft's own. */
  static Val helper(
      Context cx, Class<?> owner, String name, String descriptor, List<Val> arguments) {
    return Activation.call(cx, Method.find(owner, name, descriptor), arguments);
  }

  /** Calls the one static method of Weft's own that has this name. */
  static Val helper(Context cx, Class<?> owner, String name, Val... arguments) {
    return Activation.call(cx, ClassFiles.of(owner).named(name), List.of(arguments));
  }

  /** Calls a method of the first argument. */
  static Val virtual(Context cx, Class<?> owner, String name, String descriptor, Val... arguments) {
    return virtual(
        cx, new Call(owner, name, MethodTypeDesc.ofDescriptor(descriptor), List.of(arguments)));
  }

  private static Val direct(Context cx, Call call) {
    Val result = Intrinsics.staticCall(cx, call);
    if (result != null) {
      return result;
    }
    Method method = call.resolve();
    if (method.isStatic()) {
      Hosts.initialiseForUse(cx, method.owner());
    }
    return inline(cx, method, call.arguments());
  }

  static Val virtual(Context cx, Call call) {
    Val receiver = call.argument(0);
    return receiver instanceof Val.Choice || receiver == Val.Null.NULL
        ? cx.onObject(receiver, "invoke " + call.name() + " on", object -> on(cx, call.on(object)))
        : on(cx, call);
  }

  private static Val on(Context cx, Call call) {
    Val receiver = call.argument(0);
    Class<?> type = receiver.type();
    Val result = JdkObjects.call(cx, call);
    if (result != null) {
      return result;
    } else if (HostDomain.class.isAssignableFrom(type)) {
      return DomainCalls.call(cx, call);
    } else if (type == HostCell.class) {
      return FieldCalls.onCell(cx, call);
    } else if (Device.class.isAssignableFrom(type)) {
      return DomainCalls.onDevice(cx, call);
    }
    Method declared = call.resolve();
    if (receiver instanceof Val.Struct constant
        && constant.kind() instanceof Kind.Constant
        && isOverriddenByConstant(declared, type)) {
      return Hosts.forEachConstant(
          cx,
          constant,
          one ->
              inline(
                  cx,
                  declared.selectIn(one.type()),
                  call.on(Hosts.constant(cx, one.sample())).arguments()));
    }
    Val.Struct closure = Hosts.closure(cx, receiver);
    if (closure != null && closure.kind() instanceof Kind.Closure(Lambda lambda, var markers)) {
      Class<?> holder = type;
      for (Class<?> marker : markers) {
        holder = !call.owner().isAssignableFrom(holder) ? marker : holder;
      }
      Method selected = declared.selectIn(holder);
      return selected.isAbstract()
              && lambda.name().equals(call.name())
              && lambda.parameters().size() == call.rest().size()
          ? apply(cx, lambda, closure.parts(), call)
          : inline(cx, selected, call.arguments());
    }
    return inline(
        cx,
        GrowableCalls.apparent(type) == type
            ? declared.selectIn(type)
            : GrowableCalls.select(cx, type, declared),
        call.arguments());
  }

  private static boolean isOverriddenByConstant(Method declared, Class<?> type) {
    Method common = declared.selectIn(type);
    return Arrays.stream(type.getEnumConstants())
        .anyMatch(constant -> declared.selectIn(constant.getClass()) != common);
  }

  static Val inline(Context cx, Method method, List<Val> arguments) {
    if (method.owner() == Object.class && method.name().equals("clone")) {
      return cx.dispatch(arguments.getFirst(), object -> Instances.copy(cx, object));
    } else if (method.owner() == Collection.class
        && method.name().matches("stream|parallelStream")) {
      return Streams.overCollection(cx, arguments.getFirst());
    }
    Intrinsics.refuseIfImpossible(cx, method, arguments);
    return Activation.call(cx, method, arguments);
  }

  /** Runs a lambda, converting arguments and result as its class would. */
  private static Val apply(Context cx, Lambda lambda, List<Val> captured, Call call) {
    boolean hasReceiver =
        lambda.kind() != MethodHandleInfo.REF_invokeStatic
            && lambda.kind() != MethodHandleInfo.REF_newInvokeSpecial;
    List<Val> arguments = new ArrayList<>(captured);
    for (int a = 0; a < call.rest().size(); a++) {
      int position = arguments.size() - (hasReceiver ? 1 : 0);
      Class<?> wanted =
          position < 0 ? Object.class : erased(lambda.signature().parameterType(position));
      Val given = call.rest().get(a);
      Val cast =
          given instanceof Val.Num ? given : References.cast(cx, given, lambda.parameters().get(a));
      arguments.add(adapt(cx, cast, call.parameter(a), wanted));
    }
    var target = new Call(lambda.owner(), lambda.target(), lambda.signature(), arguments);
    Class<?> wanted = erased(call.signature().returnType());
    if (lambda.kind() == MethodHandleInfo.REF_newInvokeSpecial) {
      return adapt(cx, Instances.construct(cx, target.resolve(), arguments), Object.class, wanted);
    }
    Val result =
        hasReceiver && lambda.kind() != MethodHandleInfo.REF_invokeSpecial
            ? virtual(cx, target)
            : direct(cx, target);
    return adapt(cx, result, erased(lambda.signature().returnType()), wanted);
  }

  /** Boxes, unboxes or widens a value. */
  static Val adapt(Context cx, Val value, Class<?> from, Class<?> to) {
    if (to == void.class) {
      return Val.Struct.NOTHING;
    } else if (!to.isPrimitive()) {
      return from.isPrimitive() ? Hosts.box(Boxes.wrap(from), value) : value;
    } else if (from.isPrimitive()) {
      return new Val.Num(cx.b.cast(Scalar.computing(to), value.value()));
    }
    return cx.onObject(
        value,
        "unbox",
        box -> new Val.Num(cx.b.cast(Scalar.computing(to), ((Val.Struct) box).value(0))));
  }
}
