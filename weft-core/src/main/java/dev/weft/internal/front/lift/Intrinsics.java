package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.bytecode.Unreadable;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.intrinsic.DoubleMath;
import dev.weft.internal.intrinsic.PhaseLoop;
import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.Buffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The static methods that become instructions or other code, and the methods that cannot be lifted.
 */
final class Intrinsics {
  private static final Set<String> TRANSCENDENTAL =
      Set.of(
          "sin",
          "cos",
          "tan",
          "asin",
          "acos",
          "atan",
          "atan2",
          "exp",
          "expm1",
          "log",
          "log10",
          "log1p",
          "pow",
          "sinh",
          "cosh",
          "tanh",
          "cbrt",
          "hypot",
          "IEEEremainder");

  private static final List<String> INPUT_OUTPUT =
      List.of(
          "java.io.", "java.nio.file.", "java.nio.channels.", "java.net.", "java.util.logging.");

  private Intrinsics() {}

  /** Lifts a call, or returns null if its own bytecode should be. */
  static @Nullable Val staticCall(Context cx, Call call) {
    Class<?> owner = call.owner();
    String name = call.name();
    if (owner == Math.class || owner == StrictMath.class) {
      return math(cx, call);
    } else if (owner == String.class
        && name.equals("valueOf")
        && call.argument(0) instanceof Val.Host text
        && text.type() == String.class) {
      return text;
    } else if (Streams.makes(call)) {
      return Streams.make(cx, call);
    } else if (owner == Growables.class && call.resolve().isNative()) {
      return GrowableCalls.intrinsic(cx, call);
    } else if (owner == StreamStages.class && call.resolve().isNative()) {
      return Streams.intrinsic(cx, call);
    } else if (Boxes.isBox(owner)
        && !call.arguments().isEmpty()
        && call.signature().parameterType(0).equals(ConstantDescs.CD_String)
        && name.matches("parse.*|valueOf")) {
      return parse(cx, call);
    } else if (rendersText(call)) {
      return Reports.render(cx, owner, name, call.jdkType(), call.arguments());
    } else if (owner == Arrays.class) {
      return ArrayCalls.call(cx, call);
    } else if (owner == Substitutes.class && name.equals("boxed")) {
      return ArrayCalls.boxed(cx, call);
    } else if (owner == Substitutes.class && name.equals("identical")) {
      return cx.flag(References.knownSame(cx, call.argument(0), call.argument(1)));
    } else if (owner == Character.class && name.equals("digit")) {
      return Characters.call(cx, call);
    } else if (Boxes.isBox(owner)) {
      return box(cx, call);
    } else if (owner == RandomStream.class && name.equals("next")) {
      return random(cx);
    } else if (owner == SerialLoops.class && name.equals("sum")) {
      return new Val.Num(
          cx.b.binary(Op.Binary.SUM, call.argument(0).value(), call.argument(1).value()));
    } else if (owner == PhaseLoop.class) {
      return cx.phases.call(call);
    } else if (owner == Walks.class) {
      return DomainCalls.walk(cx, call);
    } else if (owner.isEnum() && name.equals("values") && call.arguments().isEmpty()) {
      Hosts.initialise(cx, owner);
      List<Val> constants = new ArrayList<>();
      for (Object constant : owner.getEnumConstants()) {
        constants.add(Hosts.constant(cx, constant));
      }
      return Instances.create(cx, owner.arrayType(), constants);
    } else if (name.equals("$jacocoInit")) {
      return ArrayAccess.PROBES;
    } else if (name.startsWith("$SWITCH_TABLE$")) {
      return Hosts.table(LargeStack.onCaller(() -> switchTable(owner, name)));
    }
    return switch (owner.getName() + "." + name) {
      case "java.lang.IO.println", "java.lang.IO.print" ->
          Reports.print(cx, false, call, call.arguments());
      // Kotlin's checks for null read the stack, to trim a trace and to name the method.
      case "kotlin.jvm.internal.Intrinsics.sanitizeStackTrace" -> call.argument(0);
      case "kotlin.jvm.internal.Intrinsics.createParameterIsNullExceptionMessage" ->
          Calls.helper(cx, Substitutes.class, "nullParameter", call.argument(0));
      case "java.lang.System.arraycopy" -> ArrayCalls.arraycopy(cx, call);
      case "java.nio.ByteOrder.nativeOrder" -> Hosts.constant(cx, ByteOrder.nativeOrder());
      case "java.lang.Enum.valueOf" -> ConstantCalls.ofStatic(cx, call);
      case "jdk.internal.util.ArraysSupport.mismatch" -> ArrayCalls.mismatch(cx, call);
      case "jdk.internal.util.Preconditions.checkIndex" ->
          call.parameter(0) == int.class
                  && !(call.argument(2) instanceof Val.Host formatter
                      && !formatter.equals(
                          Hosts.readStatic(cx, ClassFields.find(Buffer.class, "IOOBE_FORMATTER"))))
              ? Calls.helper(
                  cx, Substitutes.class, "checkIndex", call.argument(0), call.argument(1))
              : null;
      case "java.util.List.of" -> JdkObjects.listOf(cx, call);
      case "java.util.Comparator.naturalOrder" ->
          Calls.helper(cx, Substitutes.class, "naturalOrder");
      case "java.util.Collections.reverseOrder" ->
          call.arguments().isEmpty()
              ? Calls.helper(cx, Substitutes.class, "reverseOrder")
              : Calls.helper(cx, Substitutes.class, "reversed", call.argument(0));
      case "java.util.Objects.equals" ->
          Calls.helper(cx, Substitutes.class, "equal", call.argument(0), call.argument(1));
      case "java.util.Objects.checkIndex" ->
          call.parameter(0) == int.class
              ? Calls.helper(
                  cx, Substitutes.class, "checkIndex", call.argument(0), call.argument(1))
              : null;
      case "java.util.Objects.requireNonNull" ->
          call.arguments().size() == 1
              ? cx.onObject(call.argument(0), "use", object -> object)
              : null;
      default -> Routines.intrinsic(cx, call);
    };
  }

  private static Val parse(Context cx, Call call) {
    Val number = ConstantCalls.ofStatic(cx, call);
    if (number == null) {
      throw cx.refuse(
          "a kernel can parse only a constant or a captured string; parse them before the launch, and capture the numbers");
    }
    return number;
  }

  private static boolean rendersText(Call call) {
    Class<?> owner = call.owner();
    return call.signature().returnType().equals(ConstantDescs.CD_String)
        && (Boxes.isBox(owner)
            || owner == Arrays.class
            || (owner == String.class && !call.name().equals("join")));
  }

  /** Eclipse's compiler keeps the table of a switch on enums behind a method that caches it. */
  private static int[] switchTable(Class<?> owner, String name) {
    try {
      var method = owner.getDeclaredMethod(name);
      method.setAccessible(true);
      return (int[]) method.invoke(null);
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw Unreadable.closed(owner, e);
    }
  }

  private static @Nullable Val math(Context cx, Call call) {
    if (TRANSCENDENTAL.contains(call.name())) {
      if (call.owner() == StrictMath.class) {
        return null;
      }
      return Calls.helper(
          cx, DoubleMath.class, call.name(), call.signature().descriptorString(), call.arguments());
    }
    Op op =
        switch (call.name()) {
          case "abs" -> Op.Unary.ABS;
          case "sqrt" -> Op.Unary.SQRT;
          case "floor" -> Op.Unary.FLOOR;
          case "ceil" -> Op.Unary.CEIL;
          case "rint" -> Op.Unary.RINT;
          case "min" -> Op.Binary.MIN;
          case "max" -> Op.Binary.MAX;
          case "fma" -> Op.Ternary.FMA;
          case "random" ->
              throw cx.refuse(
                  "Math.random shares one generator among all threads; use Maths.randomFloat or Maths.randomDouble");
          default -> null;
        };
    List<Value> operands = call.arguments().stream().map(Val::value).toList();
    if (op != null) {
      return new Val.Num(cx.b.emit(op, operands).getFirst());
    }
    boolean floors = call.name().equals("floorDiv") || call.name().equals("floorMod");
    return floors && operands.get(0).type().equals(operands.get(1).type())
        ? byPowerOfTwo(cx.b, call.name(), operands.get(0), operands.get(1))
        : null;
  }

  private static @Nullable Val byPowerOfTwo(Builder b, String name, Value x, Value y) {
    if (!y.isConstant() || y.bits() <= 0 || Long.bitCount(y.bits()) != 1) {
      return null;
    }
    return new Val.Num(
        name.equals("floorMod")
            ? b.and(x, y.like(y.bits() - 1))
            : b.binary(Op.Binary.SHIFT_RIGHT, x, y.like(Long.numberOfTrailingZeros(y.bits()))));
  }

  private static @Nullable Val box(Context cx, Call call) {
    if (call.arguments().size() != 1 || !(call.argument(0) instanceof Val.Num(Value x))) {
      return null;
    }
    Builder b = cx.b;
    return switch (call.name()) {
      case "valueOf" -> Hosts.box(call.owner(), call.argument(0));

      case "bitCount" -> new Val.Num(b.cast(Scalar.I32, b.unary(Op.Unary.BIT_COUNT, x)));
      case "numberOfLeadingZeros" ->
          new Val.Num(b.cast(Scalar.I32, b.unary(Op.Unary.LEADING_ZEROS, x)));
      case "numberOfTrailingZeros" ->
          new Val.Num(b.cast(Scalar.I32, b.unary(Op.Unary.TRAILING_ZEROS, x)));
      case "floatToRawIntBits", "doubleToRawLongBits" ->
          new Val.Num(
              b.convert(
                  Op.Conversion.BITS,
                  x.scalar().asInteger(),
                  Derivatives.opaque(cx, Hint.BITS, x)));
      case "intBitsToFloat" -> new Val.Num(b.convert(Op.Conversion.BITS, Scalar.F32, x));
      case "longBitsToDouble" -> new Val.Num(b.convert(Op.Conversion.BITS, Scalar.F64, x));
      default -> call.owner() == Character.class ? Characters.call(cx, call) : null;
    };
  }

  /** The next 64 random bits of the iteration. */
  static Val random(Context cx) {
    Val key = cx.phases.randomKey() instanceof Val own ? own : iterationKey(cx);
    Value position = cx.world.draws;
    cx.world.draws = cx.b.add(position, 1);
    return Calls.helper(cx, RandomStream.class, "draw", key, new Val.Num(position));
  }

  private static Val iterationKey(Context cx) {
    Val key = new Val.Num(cx.b.argument(Abi.RANDOM_KEY, Scalar.I64));
    for (Value coordinate : cx.loopIndex) {
      key =
          Calls.helper(
              cx,
              RandomStream.class,
              "absorb",
              key,
              new Val.Num(cx.b.cast(Scalar.I64, coordinate)));
    }
    return key;
  }

  static void refuseIfImpossible(Context cx, Method method, List<Val> arguments) {
    String owner = method.owner().getName();
    // A generator without a seed takes one from a counter that all threads share.
    boolean own =
        method.isStatic()
            ? owner.equals("java.util.Random") && !method.name().equals("seedUniquifier")
            : RawAccess.isPrivateAtomic(arguments.getFirst());
    if (owner.startsWith("java.") && !own && !owner.equals("java.util.concurrent.TimeUnit")) {
      if (INPUT_OUTPUT.stream().anyMatch(owner::startsWith) || owner.equals("java.lang.IO")) {
        throw cx.refuse(
            "a kernel cannot do input or output, as "
                + method
                + " does; it can only print with println");
      } else if (owner.equals("java.util.Random")
          || owner.equals("java.util.concurrent.ThreadLocalRandom")) {
        throw cx.refuse(
            "a kernel cannot share a generator among its iterations; use Maths.randomFloat and its kin, or make a Random with a seed inside the kernel");
      } else if (owner.startsWith("java.util.concurrent.") || owner.equals("java.lang.Thread")) {
        throw cx.refuse(
            "a kernel cannot use threads, locks or their atomics, as "
                + method
                + " does; use a field's atomics, or a plain update of an array such as count[0]++, which is atomic in a kernel");
      } else if (owner.startsWith("java.util.stream.")
          || owner.startsWith("java.util.Spliterator")) {
        throw cx.refuse(
            "a kernel cannot use collectors, spliterators or a stream that it did not start; start a stream from a range, an array or a list, or write a loop");
      }
    }
    if (method.isNative() || method.isAbstract()) {
      throw cx.refuse(
          method
              + " has no bytecode, so a kernel cannot call it; call it before the launch, and capture the result");
    }
  }
}
