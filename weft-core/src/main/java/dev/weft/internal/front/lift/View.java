package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.CapturedDomains;
import dev.weft.internal.front.capture.CapturedDomains.Cells;
import dev.weft.internal.front.capture.CapturedDomains.Status;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.TreeDomain;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.math.Index;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A range, a node or a field in a kernel, and the checks of an index into it. */
record View(Context cx, Kind.Domain kind, List<Value> origin, List<Value> sizes) {
  static View of(Context cx, Val domain) {
    if (domain instanceof Val.Struct struct) {
      List<Value> parts = struct.values();
      return new View(
          cx,
          (Kind.Domain) struct.kind(),
          parts.subList(0, parts.size() / 2),
          parts.subList(parts.size() / 2, parts.size()));
    }
    int slot = ((Val.Host) domain).slot();
    CapturedDomains.Captured captured = cx.captures().domains().get(slot);
    Cells cells = captured.cells();
    List<Value> origin = new ArrayList<>();
    List<Value> sizes = new ArrayList<>();
    for (int axis = 0; axis < captured.axes().size(); axis++) {
      origin.add(cx.b.argument(captured.origins() + axis, Scalar.I32));
      sizes.add(
          cells == null
              ? cx.b.argument(captured.sizes() + axis, Scalar.I32)
              : cells.tree().size(cx.b, cells.node(), axis));
    }
    return new View(
        cx,
        new Kind.Domain(domain.type(), slot, "", captured.status(), captured.axes(), cells),
        origin,
        sizes);
  }

  Val toVal() {
    List<Value> parts = new ArrayList<>(origin);
    parts.addAll(sizes);
    return Val.Struct.of(kind, parts);
  }

  int rank() {
    return sizes.size();
  }

  /** A recipe for a message about this domain, given its name. */
  Site.Recipe message(UnaryOperator<String> text) {
    Kind.Domain known = kind;
    return (_, binding) -> text.apply(name(known, binding));
  }

  static String name(Kind.Domain kind, Binding binding) {
    if (kind.slot() < 0) {
      Cells cells = kind.cells();
      return cells == null ? "the range" : "the " + cells.node().kind() + " node";
    }
    return ((HostDomain) binding.object(kind.slot())).name() + kind.suffix();
  }

  RuntimeException fail(Function<String, Throwable> fault, UnaryOperator<String> text) {
    return cx.fail(fault, message(text));
  }

  /** Faults unless this is a range or can be used. */
  void requireUsable() {
    if (kind.status() == Status.CLOSED) {
      int slot = kind.slot();
      throw cx.fail(
          IllegalStateException::new,
          (_, binding) -> ((TreeDomain) binding.object(slot)).whyUnusable());
    } else if (kind.status() == Status.FOREIGN) {
      throw fail(IllegalArgumentException::new, Faults::otherDevice);
    }
  }

  /** Faults if this field wraps read-only memory. */
  void requireWritable() {
    if (cx.captures().domains().isReadOnly(cells().tree())) {
      throw fail(UnsupportedOperationException::new, Faults::readOnly);
    }
  }

  /** The cells of a domain that is not a range; a fault if they cannot be used. */
  Cells cells() {
    requireUsable();
    Cells cells = kind.cells();
    if (cells == null) {
      throw cx.refuse("a kernel cannot change the root; use one of its children");
    }
    return cells;
  }

  /** This domain's node, as the current line uses it. */
  FieldOp.Place place() {
    Cells cells = cells();
    Kind.Domain known = kind;
    int tree = cells.tree().id();
    Site.Recipe message =
        (_, binding) ->
            binding.trees().get(tree).ledger().exhausted(name(known, binding)).getMessage();
    return new FieldOp.Place(
        cells.tree(),
        cells.node(),
        cx.site(Site.Purpose.THROW, cx.located(IllegalStateException::new, message)));
  }

  /** The coordinates that arguments give: plain integers, or one {@link Index}. */
  static Val withIndex(Context cx, List<Val> arguments, Function<List<Value>, Val> action) {
    if (arguments.size() != 1 || arguments.getFirst() instanceof Val.Num) {
      return action.apply(arguments.stream().map(Val::value).toList());
    }
    // Each kind of Index is a record of exactly its coordinates.
    return cx.onObject(
        arguments.getFirst(),
        "use as an index",
        index -> action.apply(Hosts.byValue(cx, index).values()));
  }

  static Val index(Context cx, List<Value> coordinates) {
    Class<?> type = Index.of(new int[coordinates.size()]).getClass();
    return Instances.record(cx, type, coordinates.stream().<Val>map(Val.Num::new).toList());
  }

  void requireRank(int expected, int actual) {
    if (expected != actual) {
      throw fail(IllegalArgumentException::new, name -> Faults.wrongRank(name, expected, actual));
    }
  }

  /** An index of the leading axes, counted from zero. */
  List<Value> fromZero(List<Value> index) {
    List<Value> offsets = new ArrayList<>();
    for (int axis = 0; axis < index.size(); axis++) {
      offsets.add(cx.b.sub(index.get(axis), origin.get(axis)));
    }
    return offsets;
  }

  /** Whether an index of the leading axes lies in the box. */
  Value contains(List<Value> index) {
    Value inside = Value.TRUE;
    List<Value> offsets = fromZero(index);
    for (int axis = 0; axis < index.size(); axis++) {
      inside = cx.b.and(inside, cx.b.within(offsets.get(axis), sizes.get(axis)));
    }
    return inside;
  }

  /** Checks an index of the first {@code rank} axes, and counts it from zero. */
  List<Value> locate(List<Value> index, int rank) {
    requireUsable();
    requireRank(rank, index.size());
    return locate(index, contains(index));
  }

  /** As the other, where {@code inside} is the whole of the check. */
  List<Value> locate(List<Value> index, Value inside) {
    List<Value> offsets = fromZero(index);
    // The offsets are needed anyway, so reporting them keeps fewer values alive than the index.
    List<Value> details = new ArrayList<>(offsets);
    details.addAll(origin);
    details.addAll(sizes);
    int given = index.size();
    int rank = rank();
    Kind.Domain known = kind;
    cx.check(
        inside,
        details,
        IndexOutOfBoundsException::new,
        (numbers, binding) -> {
          int[] from = ints(numbers, given, rank);
          int[] at = ints(numbers, 0, given);
          Arrays.setAll(at, axis -> at[axis] + from[axis]);
          return Faults.outOfBounds(
              name(known, binding), at, from, ints(numbers, given + rank, rank));
        });
    return offsets;
  }

  static int[] ints(long[] numbers, int from, int count) {
    return Arrays.stream(numbers, from, from + count).mapToInt(number -> (int) number).toArray();
  }
}
