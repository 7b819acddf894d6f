package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.ClassFiles;
import dev.weft.internal.front.bytecode.Lambda;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Boxes;
import java.io.Serializable;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.LambdaMetafactory;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The uses of {@code invokedynamic} that compilers make. */
final class Bootstraps {
  private Bootstraps() {}

  static Val call(Context cx, ClassFiles from, InvokeDynamicInstruction instruction, State state) {
    MethodTypeDesc signature = instruction.typeSymbol();
    List<Val> arguments = state.pop(signature.parameterCount());
    List<ConstantDesc> constants = instruction.bootstrapArgs();
    String name = instruction.name().stringValue();
    String factory = instruction.bootstrapMethod().owner().displayName();
    return switch (factory) {
      case "LambdaMetafactory" -> {
        var target = (DirectMethodHandleDesc) constants.get(1);
        var lambda =
            new Lambda(
                from.resolve(signature.returnType()),
                name,
                from.resolve((MethodTypeDesc) constants.get(2)).parameterList(),
                target.refKind(),
                from.resolve(target.owner()),
                target.methodName(),
                MethodTypeDesc.ofDescriptor(target.lookupDescriptor()));
        yield new Val.Struct(new Kind.Closure(lambda, markers(from, constants)), arguments, null);
      }
      case "StringConcatFactory" -> concatenate(cx, signature, constants, arguments);
      case "ObjectMethods" -> recordMethod(cx, from.type(), name, arguments);
      case "SwitchBootstraps" -> {
        ClassDesc selector = signature.parameterType(0);
        if (selector.isPrimitive()
            && !constants.stream().allMatch(label -> isTotal(from, label, selector))) {
          throw cx.refuse(
              "a kernel cannot match a primitive against another type; compare it instead");
        }
        yield cx.dispatch(
            arguments.getFirst(),
            object -> firstCase(cx, from, constants, object, arguments.get(1).value()));
      }
      default ->
          throw cx.refuse(
              "a kernel cannot link a call through " + factory + "; call the method directly");
    };
  }

  /** After the flags of {@link LambdaMetafactory#altMetafactory}, only markers are classes. */
  private static List<Class<?>> markers(ClassFiles from, List<ConstantDesc> constants) {
    List<Class<?>> markers = new ArrayList<>();
    if (constants.size() > 3
        && ((Integer) constants.get(3) & LambdaMetafactory.FLAG_SERIALIZABLE) != 0) {
      markers.add(Serializable.class);
    }
    for (ConstantDesc constant : constants) {
      if (constant instanceof ClassDesc marker) {
        markers.add(from.resolve(marker));
      }
    }
    return markers;
  }

  private static Val concatenate(
      Context cx, MethodTypeDesc signature, List<ConstantDesc> constants, List<Val> arguments) {
    String recipe =
        constants.isEmpty() ? "\1".repeat(arguments.size()) : (String) constants.getFirst();
    List<Class<?>> types = new ArrayList<>();
    List<Val> parts = new ArrayList<>();
    int argument = 0;
    int constant = 1;
    for (String piece : recipe.splitWithDelimiters("[\1\2]", 0)) {
      boolean dynamic = piece.equals("\1");
      types.add(dynamic ? Calls.erased(signature.parameterType(argument)) : Object.class);
      parts.add(
          dynamic
              ? arguments.get(argument++)
              : Hosts.constant(
                  cx,
                  (piece.equals("\2") ? constants.get(constant++).toString() : piece).intern()));
    }
    return Reports.text(cx, types, parts);
  }

  private static Val recordMethod(Context cx, Class<?> type, String name, List<Val> arguments) {
    Val self = arguments.getFirst();
    List<Field> fields = ClassFields.of(type).instance;
    if (name.equals("toString")) {
      List<Class<?>> types = new ArrayList<>();
      List<Val> parts = new ArrayList<>();
      for (Field field : fields) {
        types.addAll(List.of(Object.class, field.getType()));
        String before = parts.isEmpty() ? type.getSimpleName() + "[" : ", ";
        parts.addAll(
            List.of(
                Hosts.constant(cx, (before + field.getName() + "=").intern()),
                Instances.read(cx, self, field)));
      }
      types.add(Object.class);
      parts.add(
          Hosts.constant(cx, (fields.isEmpty() ? type.getSimpleName() + "[]" : "]").intern()));
      return Reports.text(cx, types, parts);
    }
    if (name.equals("hashCode")) {
      Value hash = Value.i32(0);
      for (Field field : fields) {
        Val part =
            Calls.helper(
                cx,
                Objects.class,
                "hashCode",
                "(Ljava/lang/Object;)I",
                List.of(boxed(cx, self, field)));
        hash = cx.b.add(cx.b.mul(hash, 31), part.value());
      }
      return new Val.Num(hash);
    }
    return cx.dispatch(
        arguments.get(1),
        other ->
            cx.flag(References.is(other, type) ? equal(cx, fields, self, other) : Value.FALSE));
  }

  private static Val boxed(Context cx, Val record, Field field) {
    Val value = Instances.read(cx, record, field);
    return field.getType().isPrimitive() ? Hosts.box(Boxes.wrap(field.getType()), value) : value;
  }

  private static Value equal(Context cx, List<Field> fields, Val self, Val other) {
    Value all = Value.TRUE;
    for (Field field : fields) {
      all =
          cx.b.and(
              all,
              cx.b.nonZero(
                  Calls.helper(
                          cx,
                          Substitutes.class,
                          "equal",
                          boxed(cx, self, field),
                          boxed(cx, other, field))
                      .value()));
    }
    return all;
  }

  private static boolean isTotal(ClassFiles from, ConstantDesc label, ClassDesc primitive) {
    if (label instanceof DynamicConstantDesc<?> described) {
      return described.constantName().equals(primitive.descriptorString());
    }
    return label instanceof ClassDesc type
        && Boxes.unwrap(from.resolve(type)) == Calls.erased(primitive);
  }

  /** The position of the first label, from {@code restart} on, that an object matches. */
  private static Val firstCase(
      Context cx, ClassFiles from, List<ConstantDesc> labels, Val object, Value restart) {
    Builder b = cx.b;
    Value position = Value.i32(object == Val.Null.NULL ? -1 : labels.size());
    for (int l = labels.size() - 1; l >= 0 && object != Val.Null.NULL; l--) {
      Value taken =
          b.and(matches(cx, from, labels.get(l), object), b.less(restart, Value.i32(l + 1)));
      position = b.select(taken, Value.i32(l), position);
    }
    return new Val.Num(position);
  }

  private static Value matches(Context cx, ClassFiles from, ConstantDesc label, Val object) {
    if (object instanceof Val.Num) {
      // Among record patterns with guards, javac switches on a primitive component by its own type.
      return Value.TRUE;
    }
    if (label instanceof ClassDesc type) {
      return Value.of(References.is(object, from.resolve(type)));
    }
    if (label instanceof DynamicConstantDesc<?> primitive
        && primitive.constantType().equals(ConstantDescs.CD_Class)) {
      throw cx.refuse("a kernel cannot match an object against a primitive type; match its box");
    }
    if (object instanceof Val.Struct constant && constant.kind() instanceof Kind.Constant) {
      Object name = label;
      if (label instanceof DynamicConstantDesc<?> described) {
        Object owner = ((DynamicConstantDesc<?>) described.bootstrapArgs()[1]).bootstrapArgs()[1];
        name = owner.equals(object.type().getName()) ? described.bootstrapArgs()[2] : "";
      }
      for (Object one : object.type().getEnumConstants()) {
        if (((Enum<?>) one).name().equals(name)) {
          return cx.b.equal(constant.value(0), Hosts.ordinal(one));
        }
      }
    } else if (label instanceof Integer number
        && object instanceof Val.Struct box
        && box.kind() instanceof Kind.Box) {
      return cx.b.equal(box.value(0), Value.i32(number));
    } else if (label instanceof String text && object.type() == String.class) {
      return Value.of(text.equals(Strings.known(cx, object)));
    }
    return Value.FALSE;
  }
}
