package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.CapturedDomains.Cells;
import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a loop inside a kernel finds the cells that were active when it began.
 *
 * <p>It walks the tree as it goes, which needs no memory, unless its body may change which of those
 * cells are active. Then lifting starts again, and {@link SerialLoops} lists the cells first.
 */
final class InnerLoops {
  /** The coordinates in the list of a one-thread kernel, and in that of each parallel iteration. */
  private static final int SERIAL_ROOM = 1 << 18;

  private static final int PARALLEL_ROOM = 1 << 13;

  /** A loop whose body is being lifted. The trace is that of its call, or null for the launch. */
  private static final class Visit {
    final Cells cells;
    final @Nullable Trace trace;

    /** The cell that it is at, counted from zero. */
    List<Value> at = List.of();

    Visit(Cells cells, @Nullable Trace trace) {
      this.cells = cells;
      this.trace = trace;
    }
  }

  private final Context cx;
  private final List<Visit> visits = new ArrayList<>();

  /** The loops that count on another loop's cell being active, and the trees that may lose it. */
  private final List<Visit> trusting = new ArrayList<>();

  private final Set<TreeRef> deactivated = new HashSet<>();

  /** The loops that hold calls which are not inlined, and the trees that have been changed. */
  private final Set<Visit> calling = new LinkedHashSet<>();

  private final Set<TreeRef> changed = new HashSet<>();

  private int room = SERIAL_ROOM;

  InnerLoops(Context cx) {
    this.cx = cx;
  }

  /** Notes the launch's own loop, and its index counted from zero. */
  void launch(@Nullable Cells cells, List<Value> at) {
    room = PARALLEL_ROOM;
    if (cells != null) {
      visits.add(new Visit(cells, null));
      visits.getLast().at = at;
    }
  }

  /** Lifts a call of {@link SerialLoops} on a domain. */
  Val lift(View view, Supplier<Val> loop) {
    Cells cells = view.kind().cells();
    if (cells == null || cells.node().isAlwaysActive()) {
      return loop.get();
    }
    visits.add(new Visit(cells, cx.trace));
    try {
      return loop.get();
    } finally {
      visits.removeLast();
    }
  }

  /**
   * Notes a call that is not inlined. What it changes may have been lifted for another call, so the
   * loops round it list their cells if the kernel changes their tree anywhere.
   */
  void noteCall() {
    visits.stream().filter(visit -> visit.trace != null).forEach(calling::add);
    listCalling();
  }

  private void listCalling() {
    calling.stream().filter(visit -> changed.contains(visit.cells.tree())).forEach(this::mustList);
  }

  /** Lifts one of the methods of {@link Walks} about the innermost loop, or returns null. */
  @Nullable Val call(View view, Call call) {
    return switch (call.name()) {
      case "mustList" -> Hosts.primitive(cx.lessons.listedLoops.contains(visits.getLast().trace));
      case "sparseDepth" -> Hosts.primitive(view.cells().node().lastSparseDepth() + 1);
      case "list" -> {
        FieldOp.Local list = cx.memory.takeOwn(Scalar.I32, room);
        yield Val.Struct.of(new Kind.Local(int[].class, list, room, list), List.of(Value.i32(0)));
      }
      case "visit" -> {
        visits.getLast().at = Hosts.byValue(cx, call.argument(1)).values();
        yield Val.Struct.NOTHING;
      }
      case "requireUnchanged" -> {
        int most = room / view.rank();
        cx.check(
            cx.b.nonZero(call.argument(1).value()),
            List.of(),
            IllegalStateException::new,
            view.message(name -> Faults.changedInLoop(name, most)));
        yield Val.Struct.NOTHING;
      }
      default -> null;
    };
  }

  /** Builds an operation that changes a cell or a list. Its operands start with the index. */
  List<Value> change(FieldOp.CellOp op, List<Value> operands) {
    TreeRef tree = op.place().tree();
    NodeLayout node = op.place().node();
    List<Value> at = operands.subList(0, node.rank());
    cx.captures().changes().noteTree(tree.id());
    if (op instanceof FieldOp.Deactivate) {
      deactivated.add(tree);
    }
    changed.add(tree);
    listCalling();
    for (Visit visit : visits) {
      if (visit.trace == null || visit.cells.tree() != tree || isOneList(visit.cells.node())) {
        continue;
      }
      if (op instanceof FieldOp.Deactivate) {
        if (removesOthers(visit, node, at)) {
          mustList(visit);
        }
      } else if (sharedSparseLevels(visit, node) > 0) {
        activate(visit, op, at);
      }
    }
    trusting.stream()
        .filter(visit -> deactivated.contains(visit.cells.tree()))
        .forEach(this::mustList);
    return cx.b.emit(op, operands);
  }

  /** A walk reads a list's length before it visits any element. */
  private static boolean isOneList(NodeLayout node) {
    return node.isTop() && node.kind() == NodeKind.DYNAMIC;
  }

  /** A walk has no more use for the cell that it is at, unless that is a table's entry. */
  private static boolean removesOthers(Visit visit, NodeLayout node, List<Value> at) {
    NodeLayout walked = visit.cells.node();
    boolean own = node == walked && at.equals(visit.at) && !isOnPath(NodeKind.HASH, walked);
    return walked.path().stream().anyMatch(level -> level.node() == node)
        && (!own || node.kind() == NodeKind.DYNAMIC);
  }

  private static boolean isOnPath(NodeKind kind, NodeLayout node) {
    return node.path().stream().anyMatch(level -> level.node().kind() == kind);
  }

  private void activate(Visit visit, FieldOp.CellOp op, List<Value> at) {
    NodeLayout node = op.place().node();
    int levels = sharedSparseLevels(visit, node);
    if (op instanceof FieldOp.Append && node == visit.cells.node()) {
      mustList(visit);
    } else if (!isAt(visit, node, at, levels)) {
      if (visits.stream()
          .noneMatch(
              other -> other.cells.tree() == op.place().tree() && isAt(other, node, at, levels))) {
        mustList(visit);
      }
      trusting.add(visit);
    }
  }

  /** How many levels lead to the last sparse one that a node shares with a loop's, or zero. */
  private static int sharedSparseLevels(Visit visit, NodeLayout node) {
    List<Level> walked = visit.cells.node().path();
    int levels = 0;
    for (int d = 0; d < Math.min(walked.size(), node.path().size()); d++) {
      NodeLayout above = node.path().get(d).node();
      if (above == walked.get(d).node() && above.kind() != NodeKind.DENSE) {
        levels = d + 1;
      }
    }
    return levels;
  }

  /** Whether a cell of a node surely lies, for some levels, in the cells that a loop is at. */
  private static boolean isAt(Visit visit, NodeLayout node, List<Value> at, int levels) {
    List<Level> walked = visit.cells.node().path();
    for (int d = 0; d < levels; d++) {
      Level level = node.path().get(d);
      if (d >= walked.size()
          || visit.at.isEmpty()
          || level.node() != walked.get(d).node()
          || !level.digits().equals(walked.get(d).digits())
          || level.digits().stream()
              .anyMatch(
                  digit -> !at.get(digit.position()).equals(visit.at.get(digit.position())))) {
        return false;
      }
    }
    return true;
  }

  private void mustList(Visit visit) {
    if (cx.lessons.listedLoops.add(Objects.requireNonNull(visit.trace))) {
      throw new Unwind(Unwind.Reason.RESTART);
    }
  }
}
