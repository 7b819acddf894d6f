package dev.weft.internal.lift;

import dev.weft.internal.bytecode.Method;
import dev.weft.internal.capture.Site;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lift.Calls.Call;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;

/** Strings, printing, throwing and results: all that a kernel leaves to the host to put together. */
final class Reports {
  /** Stand-ins, since the program may replace the real streams between launches. */
  private static final PrintStream OUT = new PrintStream(OutputStream.nullOutputStream());

  private static final PrintStream ERROR = new PrintStream(OutputStream.nullOutputStream());

  private Reports() {}

  /** A static field of {@link System}. */
  static Val stream(Context cx, String name) {
    if (!name.equals("out") && !name.equals("err")) {
      throw cx.refuse("a kernel cannot do input, and so cannot use System." + name + "; read before the launch");
    }
    return Hosts.constant(cx, name.equals("out") ? OUT : ERROR);
  }

  /** The concatenation of values of these static types. */
  static Val text(Context cx, List<Class<?>> types, List<Val> parts) {
    List<Val> printable = new ArrayList<>();
    parts.forEach(part -> printable.add(printable(cx, part)));
    return new Val.Struct(new Kind.Text(List.copyOf(types)), printable, null);
  }

  /** {@link String#format}, of a format and an array. */
  static Val format(Context cx, List<Val> formatAndArguments) {
    List<Val> parts = new ArrayList<>(List.of(formatAndArguments.getFirst()));
    ArrayAccess.elements(cx, formatAndArguments.get(1)).forEach(argument -> parts.add(printable(cx, argument)));
    return new Val.Struct(new Kind.Format(parts.size() - 1), parts, null);
  }

  /** The value if the host can make it again, and otherwise its {@code toString}. */
  private static Val printable(Context cx, Val value) {
    if (value instanceof Val.Num || Recipes.canRebuild(value)) {
      return value;
    }
    return cx.dispatch(value, one -> Recipes.canRebuild(one) ? one : Calls.virtual(cx, Object.class, "toString", "()Ljava/lang/String;", one));
  }

  static Val onStream(Context cx, Call call, Val.Host stream) {
    if (stream.sample() != OUT && stream.sample() != ERROR) {
      throw cx.refuse("a kernel cannot do output to a captured stream; name System.out or System.err in the kernel itself");
    }
    return call.name().equals("flush") ? Val.NOTHING : print(cx, stream.sample() == ERROR, call, call.rest());
  }

  static Val print(Context cx, boolean error, Call call, List<Val> arguments) {
    boolean formatted = (call.name().equals("printf") || call.name().equals("format")) && arguments.size() == 2;
    if (!formatted && !(call.name().equals("print") || call.name().equals("println"))) {
      throw cx.refuse("a kernel cannot do output with " + call.name() + "; use println, print or printf");
    }
    List<Class<?>> types = new ArrayList<>();
    List<Val> parts = new ArrayList<>();
    if (!arguments.isEmpty()) {
      types.add(call.parameter(0));
      parts.add(formatted ? format(cx, arguments) : arguments.getFirst());
    }
    if (call.name().equals("println")) {
      types.add(Object.class);
      parts.add(Hosts.constant(cx, System.lineSeparator()));
    }
    var recipes = new Recipes(cx);
    int site = cx.site(error ? Site.Purpose.PRINT_ERROR : Site.Purpose.PRINT_OUT, recipes.of(text(cx, types, parts), Object.class));
    var _ = cx.b.emit(new Op.Report(site), recipes.details());
    return formatted ? call.argument(0) : Val.NOTHING;
  }

  /** An exception, whose constructor the host runs if it is thrown. */
  static Val exception(Context cx, Method constructor, List<Val> arguments) {
    try {
      Constructor<?> reflected = constructor.owner().getDeclaredConstructor(constructor.classFile().resolve(constructor.signature()).parameterArray());
      if (!reflected.trySetAccessible()) {
        throw cx.refuse("the constructor of " + constructor.owner().getName() + " cannot be reached; open its package");
      }
      return new Val.Struct(new Kind.Thrown(reflected), arguments, null);
    } catch (NoSuchMethodException e) {
      throw cx.refuse(constructor.owner().getName() + " differs from its class file; rebuild and restart the program");
    }
  }

  /** Lifts a {@code throw}. The result is only for the caller to throw. */
  static RuntimeException raise(Context cx, Val thrown) {
    return stop(cx, Site.Purpose.THROW, cx.onObject(thrown, "throw", exception -> exception));
  }

  /** Ends the iteration, and hands an object to the host. The result is only for the caller to throw. */
  static RuntimeException stop(Context cx, Site.Purpose purpose, Val object) {
    var recipes = new Recipes(cx);
    Site.Recipe recipe = recipes.of(object, Object.class);
    cx.check(Value.FALSE, recipes.details(), purpose, recipe);
    return new IllegalStateException("A failed check did not stop its path");
  }
}
