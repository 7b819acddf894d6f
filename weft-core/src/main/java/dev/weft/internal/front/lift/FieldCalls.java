package dev.weft.internal.front.lift;

import dev.weft.Cell;
import dev.weft.Field;
import dev.weft.internal.front.bytecode.Lambda;
import dev.weft.internal.front.capture.CapturedDomains.Cells;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Extents;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.FieldPart;
import dev.weft.internal.runtime.model.HostCell;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Element;
import dev.weft.internal.storage.layout.NodeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** The methods of fields and of their cells, in a kernel. */
final class FieldCalls {
  private FieldCalls() {}

  static Val call(View field, Call call) {
    Context cx = field.cx();
    List<Val> rest = call.rest();
    return switch (call.name()) {
      case "get" ->
          View.withIndex(
              cx,
              rest,
              index -> new CellAccess(field, field.locate(index, field.rank())).get(false));
      case "copyCell" ->
          Calls.helper(cx, Substitutes.class, "copyCell", call.arguments().toArray(new Val[0]));
      case "getClamped" -> View.withIndex(cx, rest, index -> clamped(field, index));
      case "sample" -> DomainCalls.defaultMethod(cx, Field.class, call);
      case "at" ->
          View.withIndex(cx, rest, index -> cell(field, field.locate(index, field.rank())));
      case "length" ->
          View.withIndex(
              cx,
              rest,
              index ->
                  new Val.Num(
                      cx.b.emit(new FieldOp.Length(field.place()), list(field, index)).getFirst()));
      case "clearList" ->
          View.withIndex(
              cx,
              rest,
              index -> {
                var _ =
                    cx.innerLoops.change(new FieldOp.Deactivate(field.place()), list(field, index));
                return Val.Struct.NOTHING;
              });
      case "truncate" ->
          View.withIndex(
              cx,
              rest.subList(0, rest.size() - 1),
              index -> truncate(field, index, rest.getLast()));
      case "slice" ->
          Calls.helper(cx, FieldPart.class, "sliceOf", call.arguments().toArray(new Val[0]));
      case "getOr", "set", "add", "append" ->
          View.withIndex(
              cx,
              rest.subList(0, rest.size() - 1),
              index -> withValue(field, call.name(), index, rest.getLast()));
      case "isList" -> Hosts.primitive(field.cells().node().kind() == NodeKind.DYNAMIC);
      case "member" ->
          cx.onObject(call.argument(1), "take a member by", component -> member(field, component));
      default -> throw DomainCalls.hostOnly(cx, call);
    };
  }

  private static Val withValue(View field, String method, List<Value> index, Val value) {
    field.requireUsable();
    if (method.equals("getOr")) {
      field.requireRank(field.rank(), index.size());
      return field
          .cx()
          .either(
              field.contains(index),
              () -> new CellAccess(field, field.fromZero(index)).get(false),
              () -> value);
    }
    if (method.equals("add")) {
      require(field, element(field).type()::requireNumeric);
    }
    List<Value> leaves = CellAccess.flatten(field, value);
    if (method.equals("append")) {
      return append(field, index, leaves);
    }
    var cell = new CellAccess(field, field.locate(index, field.rank()));
    if (method.equals("set")) {
      cell.set(leaves, false);
    } else {
      cell.add(leaves);
    }
    return Val.Struct.NOTHING;
  }

  static Element element(View field) {
    return Objects.requireNonNull(field.cells().element());
  }

  /** Makes one of the host's checks of a layout a fault on this path. */
  private static void require(View field, Runnable check) {
    try {
      check.run();
    } catch (IllegalArgumentException e) {
      String message = String.valueOf(e.getMessage());
      throw field.fail(IllegalArgumentException::new, _ -> message);
    }
  }

  private static Val clamped(View field, List<Value> index) {
    Builder b = field.cx().b;
    field.requireRank(field.rank(), index.size());
    field.requireUsable();
    List<Value> nearest = new ArrayList<>();
    Value any = Value.TRUE;
    for (int axis = 0; axis < index.size(); axis++) {
      Value first = field.origin().get(axis);
      Value last = b.add(b.add(first, field.sizes().get(axis)), -1);
      nearest.add(b.binary(Op.Binary.MAX, b.binary(Op.Binary.MIN, index.get(axis), last), first));
      any = b.and(any, b.nonZero(field.sizes().get(axis)));
    }
    return new CellAccess(field, field.locate(nearest, any)).get(false);
  }

  /** Checks the index of a list, and gives it a last coordinate of zero. */
  private static List<Value> list(View field, List<Value> index) {
    if (field.cells().node().kind() != NodeKind.DYNAMIC) {
      throw field.fail(IllegalArgumentException::new, Faults::notAList);
    }
    List<Value> at = field.locate(index, field.rank() - 1);
    at.add(Value.i32(0));
    return at;
  }

  private static Val truncate(View field, List<Value> index, Val length) {
    Context cx = field.cx();
    var _ = Calls.helper(cx, Extents.class, "ofList", length);
    List<Value> at = list(field, index);
    at.set(at.size() - 1, length.value());
    return cx.either(
        cx.b.less(length.value(), field.sizes().getLast()),
        () -> {
          var _ = cx.innerLoops.change(new FieldOp.Deactivate(field.place()), at);
          return Val.Struct.NOTHING;
        },
        () -> Val.Struct.NOTHING);
  }

  private static Val append(View field, List<Value> index, List<Value> leaves) {
    Context cx = field.cx();
    List<Value> at = list(field, index);
    Value element = new CellAccess(field, at).append(leaves);
    List<Value> details = new ArrayList<>(index);
    details.add(field.sizes().getLast());
    Kind.Domain kind = field.kind();
    int given = index.size();
    cx.check(
        cx.b.less(Value.i32(-1), element),
        details,
        IllegalStateException::new,
        (numbers, binding) ->
            Faults.fullList(
                View.name(kind, binding), View.ints(numbers, 0, given), (int) numbers[given]));

    return new Val.Num(cx.b.add(element, field.origin().getLast()));
  }

  private static Val member(View field, Val component) {
    Val.Struct closure = Hosts.closure(field.cx(), component);
    Lambda lambda = closure == null ? null : ((Kind.Closure) closure.kind()).lambda();
    Element[] element = {element(field)};
    var suffix = new StringBuilder(field.kind().suffix());
    require(
        field,
        () -> {
          for (String name : HostField.memberPath(lambda)) {
            element[0] = element[0].member(name);
            suffix.append('.').append(name);
          }
        });
    Kind.Domain kind = field.kind();
    var cells = new Cells(field.cells().tree(), field.cells().node(), element[0]);
    var part =
        new Kind.Domain(
            kind.type(), kind.slot(), suffix.toString(), kind.status(), kind.axes(), cells);
    return new View(field.cx(), part, field.origin(), field.sizes()).toVal();
  }

  private static Val cell(View field, List<Value> at) {
    List<Val> parts = new ArrayList<>(List.of(field.toVal()));
    at.forEach(coordinate -> parts.add(new Val.Num(coordinate)));
    return new Val.Struct(new Kind.Cell(field.kind()), parts, null);
  }

  static Val onCell(Context cx, Call call) {
    if (call.name().matches("getAnd(And|Or|Xor|Update)")) {
      return DomainCalls.defaultMethod(cx, Cell.class, call);
    }
    Val self = call.argument(0);
    if (self instanceof Val.Struct cell && cell.kind() instanceof Kind.Cell) {
      List<Val> parts = cell.parts();
      return onCell(
          View.of(cx, parts.getFirst()),
          parts.subList(1, parts.size()).stream().map(Val::value).toList(),
          call);
    }
    Function<String, Val> part =
        name -> Instances.read(cx, self, ClassFields.find(HostCell.class, name));
    return cx.dispatch(
        part.apply("field"),
        captured -> {
          View field = View.of(cx, captured);
          return View.withIndex(
              cx,
              List.of(part.apply("index")),
              index -> onCell(field, field.locate(index, field.rank()), call));
        });
  }

  private static Val onCell(View field, List<Value> at, Call call) {
    var cell = new CellAccess(field, at);
    switch (call.name()) {
      case "get" -> {
        return cell.get(true);
      }
      case "set" -> cell.set(CellAccess.flatten(field, call.argument(1)), true);
      case "compareAndSet" -> {
        require(field, element(field).type()::requireScalar);
        return field
            .cx()
            .flag(
                cell.compareAndSet(
                    CellAccess.flatten(field, call.argument(1)),
                    CellAccess.flatten(field, call.argument(2))));
      }
      case "add", "getAndAdd", "min", "max" -> {
        require(field, element(field).type()::requireNumeric);
        Combiner how =
            call.name().equals("min")
                ? Combiner.MIN
                : call.name().equals("max") ? Combiner.MAX : Combiner.ADD;
        List<Value> old = cell.update(CellAccess.flatten(field, call.argument(1)), how);
        return call.name().equals("getAndAdd") ? cell.build(old) : Val.Struct.NOTHING;
      }
      default -> throw DomainCalls.hostOnly(field.cx(), call);
    }
    return Val.Struct.NOTHING;
  }
}
