package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.ClassFiles;
import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.ir.Verifier;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lifts static methods over raw memory, such as those of {@link dev.weft.internal.storage.tree},
 * into functions that kernels or the host call.
 */
public final class Routines {
  /** The routines that other routines call rather than inline, since they are long and shared. */
  private static final Set<String> SHARED =
      Set.of("claim", "install", "allocate", "take", "lockLog", "probe", "insert", "rehash");

  private static final ClassValue<Map<String, Function>> LIFTED =
      new ClassValue<>() {
        @Override
        protected Map<String, Function> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private Routines() {}

  /** The function for a static method. It is shared, so nothing may change it. */
  public static Function get(Class<?> owner, String name) {
    Map<String, Function> lifted = LIFTED.get(owner);
    if (!lifted.containsKey(name)) {
      lifted.putIfAbsent(name, lift(ClassFiles.of(owner).named(name)));
    }
    return Objects.requireNonNull(lifted.get(name));
  }

  /** Builds the code of a static method in place, and returns its result. */
  public static Value inline(Builder b, Class<?> owner, String name, Value... arguments) {
    Region body = get(owner, name).body();
    var copier = new Rewriter(b);
    copier.bind(body.parameters(), List.of(arguments));
    return copier.inline(body).getFirst();
  }

  private static Function lift(Method method) {
    var cx = new Context(null, new Lessons(false));
    List<Val> arguments = new ArrayList<>();
    for (ClassDesc parameter : method.signature().parameterList()) {
      arguments.add(
          new Val.Num(cx.b.parameter(Type.of(Scalar.computing(Calls.erased(parameter))))));
    }
    Val result = Activation.call(cx, method, arguments);
    if (!cx.sites.isEmpty()) {
      throw new IllegalStateException("The routine " + method + " can fault");
    }
    String name = method.owner().getSimpleName() + "." + method.name();
    return Verifier.verify(
        DeadCode.remove(
            cx.b.finish(
                name, result instanceof Val.Num number ? List.of(number.value()) : List.of())));
  }

  /** Lifts a call of something that routines are built from, or returns null for any other call. */
  static @Nullable Val intrinsic(Context cx, Call call) {
    Class<?> owner = call.owner();
    Op op;
    if (owner == Raw.class) {
      return raw(cx.b, call);
    } else if (owner == Libc.class) {
      op =
          call.name().equals("callAt")
              ? new Op.CallIndirect()
              : new Op.CallC(call.name(), call.name().equals("calloc"));
    } else if (owner == Thread.class && call.name().equals("onSpinWait") && cx.isRoutine()) {
      op = Op.Signal.SPIN;
    } else if (owner.getPackage() == Raw.class.getPackage() && SHARED.contains(call.name())) {
      op = new Op.Call(get(owner, call.name()), Op.Sharing.NONE);
    } else {
      return null;
    }
    return first(cx.b.emit(op, call.arguments().stream().map(Val::value).toList()));
  }

  private static Val raw(Builder b, Call call) {
    List<Value> operands = new ArrayList<>(call.arguments().stream().map(Val::value).toList());
    if (call.name().equals("zero")) {
      return first(b.emit(Op.Signal.ZERO, operands));
    }
    operands.add(1, Value.i64(0));
    Op op =
        switch (call.name()) {
          case "get" -> new Op.Load(Scalar.I64, 1, 0, Op.Order.PLAIN, Op.ANY_SPACE);
          case "acquire" -> new Op.Load(Scalar.I64, 1, 0, Op.Order.ATOMIC, Op.ANY_SPACE);
          case "acquireInt" -> new Op.Load(Scalar.I32, 1, 0, Op.Order.ATOMIC, Op.ANY_SPACE);
          case "getInt" -> new Op.Load(Scalar.I32, 1, 0, Op.Order.PLAIN, Op.ANY_SPACE);
          case "set", "setInt" -> new Op.Store(0, Op.Order.PLAIN, Op.ANY_SPACE, -1);
          case "prefetch" -> new Op.Prefetch(0);
          case "release" -> new Op.Store(0, Op.Order.RELEASE, Op.ANY_SPACE, -1);
          case "getAndAdd" -> new Op.Atomic(Op.Binary.ADD, 0);
          case "compareAndSet", "compareAndSetInt" -> new Op.CompareAndSet(0);
          default ->
              throw new IllegalStateException("Raw." + call.name() + " is for the host only");
        };
    List<Value> results = b.emit(op, operands);
    return op instanceof Op.CompareAndSet
        ? new Val.Num(b.select(results.getFirst(), Value.i32(1), Value.i32(0)))
        : first(results);
  }

  private static Val first(List<Value> results) {
    return results.isEmpty() ? Val.Struct.NOTHING : new Val.Num(results.getFirst());
  }
}
