package dev.weft.internal.front.lift;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.intrinsic.DoubleExtras;
import dev.weft.internal.intrinsic.DoubleMath;
import dev.weft.internal.intrinsic.FloatMath;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.transform.autodiff.Powers;
import dev.weft.math.Maths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The derivatives of the functions whose code works on bits, as {@link Hint}s around that code. A
 * rule is an expression, linear in the arguments, that has the function's derivative:
 *
 * <pre>sin(x)  =>  c = along(x, 0); along(sin(c), cos(c) * x)</pre>
 */
final class Derivatives {
  /**
   * The methods that are constant between their jumps, although their code reads bits or returns a
   * zero argument as it is.
   */
  private static final Set<String> STEPS = Set.of("sign", "signum", "round", "getExponent", "ulp");

  private static final Set<String> SLOPES = Set.of("copySign", "nextUp", "nextDown", "nextAfter");

  private final Context cx;
  private final Builder b;

  /** The first argument, without its derivative. */
  private final Value x;

  private Derivatives(Context cx, Value x) {
    this.cx = cx;
    this.b = cx.b;
    this.x = x;
  }

  /** Lifts a call with its rule, or returns null if it has none. */
  static @Nullable Val call(Context cx, Method method, List<Val> arguments) {
    Class<?> owner = method.owner();
    boolean scalar =
        owner == FloatMath.class
            || owner == DoubleMath.class
            || owner == DoubleExtras.class
            || (owner == Maths.class && isSignOfFloat(method, arguments))
            || (owner == Math.class
                && (STEPS.contains(method.name()) || SLOPES.contains(method.name())));
    // The key that Algorithms sorts a float by is only compared, although it is stored.
    boolean key = method.name().equals("order") && owner.getName().startsWith("dev.weft.Numbers$");
    if (scalar
        ? arguments.stream().map(Val::value).allMatch(new IndexAnalysis()::isInvariant)
        : !key && !Decompositions.hasRule(method)) {
      return null;
    }
    cx.hinting = false;
    try {
      return scalar
          ? new Val.Num(scalar(cx, method, arguments.stream().map(Val::value).toList()))
          : key
              ? Activation.call(cx, method, arguments)
              : Decompositions.call(cx, method, arguments.getFirst());
    } finally {
      cx.hinting = true;
    }
  }

  private static boolean isSignOfFloat(Method method, List<Val> arguments) {
    return method.name().equals("sign")
        && arguments.getFirst() instanceof Val.Num number
        && number.value().scalar().isFloat();
  }

  /** Marks a value that is about to go where its derivative cannot. */
  static Value opaque(Context cx, Hint why, Value value) {
    return !cx.hinting || new IndexAnalysis().isInvariant(value)
        ? value
        : why.on(cx.b, value, Value.i32(cx.site(Site.Purpose.THROW, (_, _) -> null)));
  }

  /** A value without its derivative. */
  static Value fixed(Builder b, Value value) {
    return value.isConstant() ? value : Hint.ALONG.on(b, value, value.like(0), value.like(0));
  }

  private static Value scalar(Context cx, Method method, List<Value> arguments) {
    Builder b = cx.b;
    List<Value> at = arguments.stream().map(argument -> fixed(b, argument)).toList();
    Value result = Activation.call(cx, method, at.stream().<Val>map(Val.Num::new).toList()).value();
    if (STEPS.contains(method.name())) {
      return result;
    }
    var rules = new Derivatives(cx, at.getFirst());
    List<Value> slopes =
        at.size() == 1
            ? List.of(rules.slope(method.name(), result))
            : rules.slopes(method.name(), at.get(1), result);
    Value linear = rules.linear(method.name(), arguments, at, slopes);
    Value curved =
        rules.curved(
            linear, arguments, rules.curvatures(method.name(), at.getLast(), result, slopes));
    Value hinted = Hint.ALONG.on(b, result, linear, curved);
    Value exponent =
        switch (method.name()) {
          case "cbrt" -> rules.number(1.0 / 3);
          case "pow" -> arguments.get(1);
          default -> null;
        };
    return exponent != null && exponent.isConstant()
        ? Hint.POWER.on(b, hinted, arguments.getFirst(), exponent)
        : hinted;
  }

  /** A function's rule. {@code at} holds its arguments without their derivatives. */
  private Value linear(String name, List<Value> arguments, List<Value> at, List<Value> slopes) {
    List<Value> terms = new ArrayList<>();
    for (int a = 0; a < slopes.size(); a++) {
      Value slope = slopes.get(a);
      Value argument = arguments.get(a);
      Value steep = isSteep(name, a, at.getLast(), slope);
      if (!steep.is(0)) {
        // What is marked is zero at the steep point, as the operand of a square root is.
        boolean atZero = name.equals("cbrt") || name.equals("pow");
        argument = Hint.STEEP.on(b, atZero ? argument : b.sub(argument, at.get(a)), steep);
        slope = b.select(steep, number(name.equals("acos") || a == 1 ? -1 : 1), slope);
      }
      terms.add(b.mul(slope, argument));
    }
    Value linear = terms.stream().reduce(b::add).orElseThrow();
    return name.equals("cbrt") ? orRootOfCube(arguments.getFirst(), linear) : linear;
  }

  /**
   * A rule with the next terms of the Taylor series. Each factor there is a zero that has a
   * derivative, so that an infinite curvature spoils no first derivative.
   */
  private Value curved(Value linear, List<Value> arguments, List<Value> curvatures) {
    Value sum = linear;
    for (int c = 0; c < curvatures.size(); c++) {
      Value one = arguments.get(c / 2);
      Value other = arguments.get((c + 1) / 2);
      if (!one.isConstant() && !other.isConstant()) {
        Value factor = c == 1 ? curvatures.get(c) : b.mul(curvatures.get(c), number(0.5));
        sum = b.add(sum, b.mul(change(b, b.mul(factor, one)), change(b, other)));
      }
    }
    return sum;
  }

  /** A zero with the derivative of a value. */
  static Value change(Builder b, Value value) {
    return Hint.ALONG.on(b, value.like(0), value, value);
  }

  /**
   * The second derivatives by the first argument and then, if there are two, by both and by the
   * second.
   */
  private List<Value> curvatures(String name, Value y, Value result, List<Value> slopes) {
    Value s = slopes.getFirst();
    Value t = slopes.getLast();
    return switch (name) {
      case "sin", "cos" -> List.of(negative(result));
      case "sinh", "cosh" -> List.of(result);
      case "tan" -> List.of(b.mul(b.add(result, result), s));
      case "tanh" -> List.of(negative(b.mul(b.add(result, result), s)));
      case "asin", "acos" -> List.of(b.mul(b.mul(x, s), square(s)));
      case "asinh", "acosh" -> List.of(negative(b.mul(b.mul(x, s), square(s))));
      case "atan" -> List.of(negative(b.mul(b.add(x, x), square(s))));
      case "atanh" -> List.of(b.mul(b.add(x, x), square(s)));
      case "exp", "expm1" -> List.of(s);
      case "exp2" -> List.of(b.mul(s, number(Math.log(2))));
      case "log", "log2", "log10" -> List.of(negative(over(s, x)));
      case "log1p" -> List.of(negative(square(s)));
      case "cbrt" -> List.of(over(b.mul(s, number(-2.0 / 3)), x));
      case "atan2" ->
          List.of(
              b.mul(b.add(s, s), t), b.sub(square(t), square(s)), negative(b.mul(b.add(s, s), t)));
      case "hypot" -> {
        Value length = b.select(isZero(result), number(1), result);
        yield List.of(
            over(square(t), length), negative(over(b.mul(s, t), length)), over(square(s), length));
      }
      case "pow" -> {
        Value factor = b.mul(y, b.sub(y, number(1)));
        Value log = b.select(isZero(result), number(0), function("log", x));
        yield List.of(
            b.select(isZero(factor), number(0), b.mul(factor, lowerPower(b.sub(y, number(1))))),
            b.add(lowerPower(y), b.mul(s, log)),
            b.mul(t, log));
      }
      case "nextUp", "nextDown", "nextAfter", "copySign", "remainder", "IEEEremainder" -> List.of();
      default -> throw new IllegalStateException(name + " has no second derivative rule");
    };
  }

  /** The condition that a function is finite, and its slope by an argument is not. */
  private Value isSteep(String name, int argument, Value y, Value slope) {
    return switch (name) {
      case "asin", "acos", "acosh" -> b.isInfinite(slope);
      case "cbrt" -> isZero(x);
      case "atan2" -> b.and(isZero(x), isZero(y));
      case "pow" ->
          argument == 0
              ? b.and(isZero(x), b.and(b.less(number(0), y), b.less(y, number(1))))
              : Value.FALSE;
      default -> Value.FALSE;
    };
  }

  /** Where {@code r} is zero, {@code cbrt(k * r * r * r)} has the slope {@code cbrt(k)}. */
  private Value orRootOfCube(Value product, Value linear) {
    Map<Value, Double> factors = Powers.factors(product);
    for (Value base : List.copyOf(factors.keySet())) {
      if (factors.remove(base, 3.0)) {
        Value rest = Powers.times(b, number(1), factors, factor -> fixed(b, factor));
        Value side = b.cast(x.scalar(), base);
        return b.select(isZero(side), b.mul(function("cbrt", rest), side), linear);
      }
    }
    return linear;
  }

  private Value isZero(Value p) {
    return b.equal(p, number(0));
  }

  private Value slope(String name, Value result) {
    Value one = number(1);
    return switch (name) {
      case "sin" -> function("cos", x);
      case "cos" -> negative(function("sin", x));
      case "tan" -> b.add(one, square(result));
      case "asin" -> over(one, root(oneLessSquare()));
      case "acos" -> over(number(-1), root(oneLessSquare()));
      case "atan" -> over(one, b.add(one, square(x)));
      case "sinh" -> function("cosh", x);
      case "cosh" -> function("sinh", x);
      // One less the result's square would cancel to nothing.
      case "tanh" -> square(over(one, function("cosh", x)));
      case "asinh" -> over(one, length(x, one));
      case "acosh" -> over(one, b.mul(root(b.sub(x, one)), root(b.add(x, one))));
      case "atanh" -> over(one, oneLessSquare());
      case "exp" -> result;
      case "expm1" -> function("exp", x);
      case "exp2" -> b.mul(result, number(Math.log(2)));
      case "log" -> over(one, x);
      case "log2" -> over(number(1 / Math.log(2)), x);
      case "log10" -> over(number(1 / Math.log(10)), x);
      case "log1p" -> over(one, b.add(one, x));
      case "cbrt" -> over(number(1.0 / 3), square(result));
      case "nextUp", "nextDown" -> one;
      default -> throw new IllegalStateException(name + " has no derivative rule");
    };
  }

  /** The slopes by the first argument and, unless that is zero, by the second. */
  private List<Value> slopes(String name, Value y, Value result) {
    Value zero = number(0);
    return switch (name) {
      case "atan2" -> {
        Value length = length(x, y);
        yield List.of(over(over(y, length), length), negative(over(over(x, length), length)));
      }
      case "hypot" -> {
        // At the origin its slopes are zero, as that of abs is.
        Value length = b.select(isZero(result), number(1), result);
        yield List.of(over(x, length), over(y, length));
      }
      case "pow" ->
          List.of(
              b.select(b.equal(y, zero), zero, b.mul(y, lowerPower(y))),
              b.select(b.equal(result, zero), zero, b.mul(result, function("log", x))));
      case "remainder", "IEEEremainder" ->
          List.of(number(1), b.unary(Op.Unary.RINT, over(b.sub(result, x), y)));
      case "copySign" ->
          List.of(b.select(b.less(bits(x, result), bits(x, x)), number(-1), number(1)));
      case "nextAfter" -> List.of(number(1));
      default -> throw new IllegalStateException(name + " has no derivative rule");
    };
  }

  /** The bits in which two floats differ. */
  private Value bits(Value p, Value q) {
    Scalar integer = p.scalar().asInteger();
    return b.binary(
        Op.Binary.XOR,
        b.convert(Op.Conversion.BITS, integer, p),
        b.convert(Op.Conversion.BITS, integer, q));
  }

  private Value lowerPower(Value exponent) {
    Value lower = b.sub(exponent, number(1));
    return lower.equals(number(1)) ? x : function("pow", x, lower);
  }

  private Value function(String name, Value... arguments) {
    boolean single = x.scalar() == Scalar.F32;
    String type = single ? "F" : "D";
    return Calls.helper(
            cx,
            single ? FloatMath.class : DoubleMath.class,
            name,
            "(" + type.repeat(arguments.length) + ")" + type,
            Arrays.stream(arguments).<Val>map(Val.Num::new).toList())
        .value();
  }

  /** The hypotenuse, without overflow or underflow in the squares. */
  private Value length(Value p, Value q) {
    Value larger = b.binary(Op.Binary.MAX, b.unary(Op.Unary.ABS, p), b.unary(Op.Unary.ABS, q));
    return b.mul(larger, root(b.add(square(over(p, larger)), square(over(q, larger)))));
  }

  private Value oneLessSquare() {
    return b.mul(b.sub(number(1), x), b.add(number(1), x));
  }

  private Value number(double value) {
    return Value.floating(x.type(), value);
  }

  private Value over(Value p, Value q) {
    return b.binary(Op.Binary.DIV, p, q);
  }

  private Value square(Value p) {
    return b.mul(p, p);
  }

  private Value root(Value p) {
    return b.unary(Op.Unary.SQRT, p);
  }

  private Value negative(Value p) {
    return b.unary(Op.Unary.NEGATE, p);
  }
}
