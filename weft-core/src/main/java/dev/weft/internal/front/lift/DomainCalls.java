package dev.weft.internal.front.lift;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Kernel;
import dev.weft.internal.front.capture.CapturedDomains.Cells;
import dev.weft.internal.front.capture.CapturedDomains.Status;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.CellFold;
import dev.weft.internal.runtime.model.DomainPart;
import dev.weft.internal.runtime.model.Extents;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.FieldPart;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.HostNode;
import dev.weft.internal.runtime.model.HostRange;
import dev.weft.internal.runtime.model.Rescaling;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The methods of devices, ranges and nodes, and those that fields share with them, in a kernel. */
final class DomainCalls {
  private DomainCalls() {}

  static RuntimeException hostOnly(Context cx, Call call) {
    return cx.refuse(call.name() + " works only on the host; call it before or after the launch");
  }

  static Val onDevice(Context cx, Call call) {
    return switch (call.name()) {
      case "constant" -> new Val.Num(Pinning.constant(cx, call.argument(1).value()));
      case "forEach" -> defaultMethod(cx, Device.class, call);
      case "serial" ->
          call.signature().returnType().isPrimitive()
              ? Calls.virtual(cx, Kernel.Action.class, "run", "()V", call.argument(1))
              : Calls.virtual(
                  cx, Kernel.Query.class, "get", "()Ljava/lang/Object;", call.argument(1));
      case "range" -> {
        if (call.rest().size() == 2) {
          List<Value> sizes =
              ints(
                  cx,
                  Calls.helper(cx, Extents.class, "between", call.argument(1), call.argument(2)));
          yield View.withIndex(cx, List.of(call.argument(1)), from -> range(cx, from, sizes));
        }
        if (!call.signature().parameterType(0).isArray()) {
          yield defaultMethod(cx, Device.class, call);
        }
        List<Value> sizes = ints(cx, call.argument(1));
        sizes.forEach(size -> Calls.helper(cx, Extents.class, "ofSize", new Val.Num(size)));
        yield range(cx, Collections.nCopies(sizes.size(), Value.i32(0)), sizes);
      }
      default -> throw hostOnly(cx, call);
    };
  }

  /** Lifts the body that the API's own interface gives a method. */
  static Val defaultMethod(Context cx, Class<?> owner, Call call) {
    return Calls.helper(
        cx, owner, call.name(), call.signature().descriptorString(), call.arguments());
  }

  private static List<Value> ints(Context cx, Val array) {
    return ArrayAccess.elements(cx, array).stream().map(Val::value).toList();
  }

  private static Val range(Context cx, List<Value> origin, List<Value> sizes) {
    List<Integer> axes = IntStream.range(0, sizes.size()).boxed().toList();
    return new View(
            cx, new Kind.Domain(HostRange.class, -1, "", Status.RANGE, axes, null), origin, sizes)
        .toVal();
  }

  static Val call(Context cx, Call call) {
    View view = View.of(cx, call.argument(0));
    return switch (call.name()) {
      case "rank" -> Hosts.primitive(view.rank());
      case "size" -> onAxis(view, view.sizes(), call.argument(1).value());
      case "origin" -> onAxis(view, view.origin(), call.argument(1).value());
      case "shape" ->
          Instances.create(cx, int[].class, view.sizes().stream().<Val>map(Val.Num::new).toList());
      case "contains" ->
          View.withIndex(
              cx,
              call.rest(),
              index -> {
                view.requireRank(view.rank(), index.size());
                return cx.flag(view.contains(index));
              });
      case "isActive" ->
          View.withIndex(
              cx, call.rest(), index -> cx.flag(isActive(view, view.locate(index, view.rank()))));
      case "activate", "deactivate" ->
          View.withIndex(cx, call.rest(), index -> changeActivity(view, call.name(), index));
      case "rescale" ->
          cx.onObject(
              call.argument(2),
              "rescale to",
              other ->
                  View.withIndex(
                      cx, List.of(call.argument(1)), index -> rescale(view, index, other)));
      case "withOrigin" -> withOrigin(view, ints(cx, call.argument(1)));
      case "parent" -> parent(view);
      case "activeCount" -> loop(view, "count", view.toVal());
      case "forEach", "forEachIndex" ->
          loop(view, "forEach", view.toVal(), adapter(view, call, "body"));
      case "forEach2", "forEach3", "reduce" -> defaultMethod(cx, Domain.class, call);
      case "reduceByIndex" ->
          Calls.helper(cx, CellFold.class, "serial", call.arguments().toArray(new Val[0]));
      case "region" ->
          view.kind().type() == HostField.class
              ? Calls.helper(
                  cx, FieldPart.class, "regionOfField", call.arguments().toArray(new Val[0]))
              : Calls.helper(
                  cx, DomainPart.class, "regionOf", call.arguments().toArray(new Val[0]));
      case "isSparse" ->
          Hosts.primitive(
              view.kind().cells() instanceof Cells cells && !cells.node().isAlwaysActive());
      case "box" -> {
        List<Value> sizes = ints(cx, call.argument(2));
        yield View.withIndex(cx, List.of(call.argument(1)), first -> range(cx, first, sizes));
      }
      case "isOnHost" -> Hosts.primitive(false);
      case "nameAfter" -> Val.Struct.NOTHING;
      case "requireOpen" -> {
        view.requireUsable();
        yield Val.Struct.NOTHING;
      }
      case "sum", "sumByIndex" -> reduce(view, call, Combiner.ADD);
      case "min", "minByIndex" -> reduce(view, call, Combiner.MIN);
      case "max", "maxByIndex" -> reduce(view, call, Combiner.MAX);
      case "equals" -> cx.flag(References.same(cx, call.argument(0), call.argument(1)));
      case "device" -> Hosts.captured(cx, cx.captures().device());
      default -> {
        if (view.kind().type() != HostField.class) {
          throw hostOnly(cx, call);
        }
        yield FieldCalls.call(view, call);
      }
    };
  }

  private static Val onAxis(View view, List<Value> values, Value axis) {
    Context cx = view.cx();
    Kind.Domain kind = view.kind();
    int rank = view.rank();
    cx.check(
        rank == 0 ? Value.FALSE : cx.b.within(axis, Value.i32(rank)),
        List.of(axis),
        IndexOutOfBoundsException::new,
        (details, binding) -> Faults.noAxis(View.name(kind, binding), (int) details[0], rank));
    Value chosen = values.getFirst();
    for (int a = 1; a < rank; a++) {
      chosen = cx.b.select(cx.b.equal(axis, Value.i32(a)), values.get(a), chosen);
    }
    return new Val.Num(chosen);
  }

  private static Value isActive(View view, List<Value> at) {
    Cells cells = view.kind().cells();
    if (cells == null || cells.node().isAlwaysActive()) {
      return Value.TRUE;
    }
    return view.cx()
        .b
        .emit(new FieldOp.IsActive(view.place(), cells.node().path().size() - 1), at)
        .getFirst();
  }

  private static Val changeActivity(View view, String how, List<Value> index) {
    NodeKind kind = view.cells().node().kind();
    if (how.equals("deactivate") && (kind == NodeKind.DENSE || kind == NodeKind.DYNAMIC)) {
      throw view.fail(IllegalArgumentException::new, Faults::cannotDeactivate);
    }
    List<Value> at = view.locate(index, view.rank());
    var _ =
        view.cx()
            .innerLoops
            .change(
                how.equals("activate")
                    ? new FieldOp.Activate(view.place())
                    : new FieldOp.Deactivate(view.place()),
                at);
    return Val.Struct.NOTHING;
  }

  private static Val rescale(View from, List<Value> index, Val other) {
    Context cx = from.cx();
    if (!HostDomain.class.isAssignableFrom(other.type())) {
      throw from.fail(IllegalArgumentException::new, _ -> Faults.RESCALE_TO_PART);
    }
    View to = View.of(cx, other);
    from.requireRank(from.rank(), index.size());
    List<Value> offsets = from.fromZero(index);
    List<Value> result = new ArrayList<>();
    for (int position = 0; position < to.rank(); position++) {
      int own = from.kind().axes().indexOf(to.kind().axes().get(position));
      if (own >= 0) {
        List<Value> sizes = withoutCommonFactor(from.sizes().get(own), to.sizes().get(position));
        Val offset =
            Calls.helper(
                cx,
                Rescaling.class,
                "offset",
                new Val.Num(offsets.get(own)),
                new Val.Num(sizes.get(0)),
                new Val.Num(sizes.get(1)));
        result.add(cx.b.add(offset.value(), to.origin().get(position)));
      }
    }
    return View.index(cx, result);
  }

  /** Sizes in one tree are multiples of its top node's, so their ratio is a constant. */
  private static List<Value> withoutCommonFactor(Value a, Value b) {
    boolean scaledA = a.isA(Op.Binary.MUL);
    boolean scaledB = b.isA(Op.Binary.MUL);
    Value x = scaledA ? a.operand(1) : Value.i32(1);
    Value y = scaledB ? b.operand(1) : Value.i32(1);
    boolean common =
        (scaledA ? a.operand(0) : a).equals(scaledB ? b.operand(0) : b)
            && x.bits() > 0
            && y.bits() > 0;
    return common && Math.max(x.bits(), y.bits()) % Math.min(x.bits(), y.bits()) == 0
        ? List.of(x, y)
        : List.of(a, b);
  }

  private static Val withOrigin(View view, List<Value> origin) {
    Builder b = view.cx().b;
    view.requireUsable();
    view.requireRank(view.rank(), origin.size());
    Kind.Domain kind = view.kind();
    int rank = view.rank();
    for (int axis = 0; axis < rank; axis++) {
      Value end =
          b.add(b.cast(Scalar.I64, origin.get(axis)), b.cast(Scalar.I64, view.sizes().get(axis)));
      view.cx()
          .check(
              b.less(end, Value.i64((1L << 31) + 1)),
              origin,
              IllegalArgumentException::new,
              (details, binding) ->
                  Faults.originOverflows(View.name(kind, binding), View.ints(details, 0, rank)));
    }
    return new View(view.cx(), kind, origin, view.sizes()).toVal();
  }

  private static Val parent(View view) {
    Context cx = view.cx();
    Cells cells = view.cells();
    NodeLayout node = cells.element() != null ? cells.node() : cells.node().parent();
    if (node == null) {
      throw cx.refuse("a kernel cannot use the root; use one of its children");
    }
    List<Integer> axes = Arrays.stream(node.indexAxes()).boxed().toList();
    List<Value> origin = new ArrayList<>();
    List<Value> sizes = new ArrayList<>();
    for (int position = 0; position < axes.size(); position++) {
      int own = cells.node().position(axes.get(position));
      Level.Digit digit = node == cells.node() ? null : digit(cells.node().path().getLast(), own);
      Val ratio = Hosts.primitive(digit == null ? 1 : digit.size());
      origin.add(
          Calls.helper(
                  cx,
                  Math.class,
                  "floorDiv",
                  "(II)I",
                  List.of(new Val.Num(view.origin().get(own)), ratio))
              .value());
      sizes.add(cells.tree().size(cx.b, node, position));
    }
    return new View(
            cx,
            new Kind.Domain(
                HostNode.class, -1, "", Status.TREE, axes, new Cells(cells.tree(), node, null)),
            origin,
            sizes)
        .toVal();
  }

  private static Level.@Nullable Digit digit(Level level, int position) {
    return level.digits().stream()
        .filter(digit -> digit.position() == position)
        .findFirst()
        .orElse(null);
  }

  private static Val reduce(View view, Call call, Combiner how) {
    return loop(
        view,
        "reduce",
        view.toVal(),
        adapter(view, call, "term"),
        Hosts.constant(view.cx(), how),
        Hosts.primitive(how.identity()));
  }

  private static Val loop(View view, String helper, Val... arguments) {
    view.requireUsable();
    Context cx = view.cx();
    return cx.innerLoops.lift(view, () -> Calls.helper(cx, SerialLoops.class, helper, arguments));
  }

  /** The call's lambda as one that takes an index. */
  private static Val adapter(View view, Call call, String prefix) {
    String type = call.signature().parameterType(0).displayName();
    char rank = type.charAt(type.length() - 1);
    if (rank == 'N') {
      return call.argument(1);
    }
    view.requireRank(view.rank(), rank - '0');
    return Calls.helper(view.cx(), SerialLoops.class, prefix + rank, call.argument(1));
  }

  /** The methods of {@link Walks}. */
  static Val walk(Context cx, Call call) {
    View view = View.of(cx, call.argument(0));
    Val answer = cx.innerLoops.call(view, call);
    if (answer != null) {
      return answer;
    }
    Cells cells = view.kind().cells();
    boolean dense = cells == null || cells.node().isAlwaysActive();
    if (call.name().equals("depth")) {
      return Hosts.primitive(dense ? 0 : Objects.requireNonNull(cells).node().path().size());
    }
    int depth = (int) call.argument(1).value().bits();
    Level level = view.cells().node().path().get(depth);
    if (call.arguments().size() == 2) {
      return Hosts.primitive(level.node().kind() == NodeKind.HASH);
    }
    if (call.argument(2) instanceof Val.Num(Value position)) {
      Level.Digit digit = digit(level, (int) position.bits());
      int number = digit == null ? -1 : level.digits().indexOf(digit);
      return switch (call.name()) {
        case "digit" -> Hosts.primitive(number);
        case "step" -> Hosts.primitive(digit == null ? 0 : digit.below());
        default ->
            new Val.Num(
                digit == null ? Value.i32(1) : view.cells().tree().size(cx.b, level, number));
      };
    }
    List<Value> at = new ArrayList<>(Hosts.byValue(cx, call.argument(2)).values());
    call.arguments().stream().skip(3).limit(2).forEach(argument -> at.add(argument.value()));
    return switch (call.name()) {
      case "room" ->
          new Val.Num(cx.b.emit(new FieldOp.TableRoom(view.place(), depth), at).getFirst());
      case "key" ->
          new Val.Num(
              cx.b
                  .emit(
                      new FieldOp.TableKey(
                          view.place(), depth, (int) call.argument(5).value().bits()),
                      at)
                  .getFirst());
      case "table" -> new Val.Num(cx.b.emit(new FieldOp.Table(view.place(), depth), at).getFirst());
      case "length" ->
          level.node().kind() == NodeKind.DYNAMIC
              ? new Val.Num(cx.b.emit(new FieldOp.Length(view.place()), at).getFirst())
              : Hosts.primitive(Integer.MAX_VALUE);
      default ->
          cx.flag(
              level.node().kind() == NodeKind.DENSE || level.node().kind() == NodeKind.DYNAMIC
                  ? Value.TRUE
                  : cx.b.emit(new FieldOp.IsActive(view.place(), depth), at).getFirst());
    };
  }
}
