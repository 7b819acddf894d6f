package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Strings, printing, throwing and results: all that a kernel leaves to the host to put together.
 */
final class Reports {
  /** Stand-ins, since the program may replace the real streams between launches. */
  private static final PrintStream OUT = new PrintStream(OutputStream.nullOutputStream());

  private static final PrintStream ERROR = new PrintStream(OutputStream.nullOutputStream());

  private Reports() {}

  /** A static field of {@link System}. */
  static Val stream(Context cx, String name) {
    if (name.equals("lineSeparator")) {
      return Hosts.constant(cx, System.lineSeparator());
    }
    if (!name.equals("out") && !name.equals("err")) {
      throw cx.refuse(
          "a kernel cannot do input, or read the system's state; do that before the launch, and capture the result");
    }
    return Hosts.constant(cx, name.equals("out") ? OUT : ERROR);
  }

  /** The concatenation of values of these static types. */
  static Val text(Context cx, List<Class<?>> types, List<Val> parts) {
    List<Val> printable = new ArrayList<>();
    parts.forEach(part -> printable.add(printable(cx, part)));
    return new Val.Struct(new Kind.Text(List.copyOf(types)), printable, null);
  }

  /** The string that a static method of the JDK, with these parameters, makes of its arguments. */
  static Val render(
      Context cx, Class<?> owner, String name, MethodType parameters, List<Val> arguments) {
    List<Val> parts = new ArrayList<>();
    var descriptions =
        new Descriptions(cx, name.equals("format") ? arguments.get(arguments.size() - 2) : null);
    for (Val argument : arguments) {
      parts.add(
          parameters.parameterType(parts.size()).isArray()
              ? descriptions.frozen(argument)
              : printable(cx, argument));
    }
    return new Val.Struct(
        new Kind.Rendered(owner, name, parameters.changeReturnType(String.class)), parts, null);
  }

  /** What the one argument of a method such as {@code print} or {@code append} reads as. */
  static Val argumentText(Context cx, Call call, Val argument) {
    return call.jdkType().parameterType(0) == char[].class
        ? render(cx, String.class, "valueOf", call.jdkType(), List.of(argument))
        : text(cx, List.of(call.parameter(0)), List.of(argument));
  }

  private static Val printable(Context cx, Val value) {
    return new Descriptions(cx, null).of(value);
  }

  static Val onStream(Context cx, Call call, Val.Host stream) {
    if (!OUT.equals(stream.sample()) && !ERROR.equals(stream.sample())) {
      throw cx.refuse(
          "a kernel cannot do output to a captured stream; name System.out or System.err in the kernel itself");
    }
    return call.name().equals("flush")
        ? Val.Struct.NOTHING
        : print(cx, ERROR.equals(stream.sample()), call, call.rest());
  }

  static Val print(Context cx, boolean error, Call call, List<Val> arguments) {
    boolean formatted = call.name().equals("printf") || call.name().equals("format");
    if (!formatted && !(call.name().equals("print") || call.name().equals("println"))) {
      throw cx.refuse(
          "a kernel cannot do output with " + call.name() + "; use println, print or printf");
    }
    List<Val> parts = new ArrayList<>();
    if (formatted) {
      parts.add(render(cx, String.class, "format", call.jdkType(), arguments));
    } else if (!arguments.isEmpty()) {
      parts.add(argumentText(cx, call, arguments.getFirst()));
    }
    if (call.name().equals("println")) {
      parts.add(Hosts.constant(cx, System.lineSeparator()));
    }
    Val whole = text(cx, Collections.nCopies(parts.size(), Object.class), parts);
    var recipes = new Recipes(cx);
    int site =
        cx.site(
            error ? Site.Purpose.PRINT_ERROR : Site.Purpose.PRINT_OUT,
            recipes.of(whole, Object.class));
    var _ = cx.b.emit(new Op.Report(site), recipes.details());
    return formatted ? call.argument(0) : Val.Struct.NOTHING;
  }

  /** An exception, whose constructor the host runs if it is thrown. */
  static Val exception(Context cx, Method constructor, List<Val> arguments) {
    try {
      Constructor<?> reflected =
          constructor
              .owner()
              .getDeclaredConstructor(
                  constructor.classFile().resolve(constructor.signature()).parameterArray());
      if (!reflected.trySetAccessible()) {
        throw cx.refuse(
            "the constructor of "
                + constructor.owner().getName()
                + " cannot be reached; open its package");
      }
      // An assertion's detail may be any object, of which only the text is kept.
      boolean detail = constructor.owner() == AssertionError.class && arguments.size() == 1;
      return new Val.Struct(
          new Kind.Thrown(reflected),
          detail ? List.of(printable(cx, arguments.getFirst())) : arguments,
          null);
    } catch (NoSuchMethodException e) {
      throw cx.refuse(
          constructor.owner().getName()
              + " differs from its class file; rebuild and restart the program");
    }
  }

  /** Lifts a method of an exception that the kernel made or caught, which only the host builds. */
  static @Nullable Val onException(Context cx, Call call) {
    return switch (call.name()) {
      case "toString" -> text(cx, List.of(Object.class), call.arguments());
      case "getMessage" -> new Val.Struct(new Kind.Message(), call.arguments(), null);
      default -> {
        if (!call.resolve()
            .selectIn(call.argument(0).type())
            .owner()
            .getName()
            .startsWith("java.")) {
          yield null;
        }
        throw cx.refuse(
            "a kernel cannot call "
                + call.name()
                + " on an exception; use its class, getMessage or toString, or catch it around the launch");
      }
    };
  }

  /** Lifts a {@code throw}. The result is only for the caller to throw. */
  static RuntimeException raise(Context cx, Val reference) {
    Val exception = cx.nonNull(reference, "throw");
    if (cx.unwinding.catching.isEmpty()) {
      return throwOne(cx, exception, Throwable.class);
    }
    var _ =
        cx.dispatch(
            exception,
            one -> {
              throw throwOne(cx, one, one.type());
            });
    return new IllegalStateException("A throw did not stop its path");
  }

  private static RuntimeException throwOne(Context cx, Val exception, Class<?> type) {
    if (!Unwinding.isRaised(exception)) {
      return stop(cx, Site.Purpose.THROW, exception, type);
    } else if (!cx.unwinding.catches(type)) {
      return stop(cx, Site.Purpose.RETHROW, exception, type);
    }
    cx.unwinding.throwUnless(Value.FALSE, exception);
    return new Unwind(Unwind.Reason.STOPPED);
  }

  /**
   * Ends the iteration, and hands an object to the host. The result is only for the caller to
   * throw.
   */
  static RuntimeException stop(Context cx, Site.Purpose purpose, Val object, Class<?> type) {
    var recipes = new Recipes(cx);
    Site.Recipe recipe = recipes.of(object, Object.class);
    cx.check(Value.FALSE, recipes.details(), type, purpose, recipe);
    return new IllegalStateException("A failed check did not stop its path");
  }
}
