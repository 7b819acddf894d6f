package dev.weft.internal.lower.simt;

import dev.weft.Profile;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.Entry;
import dev.weft.internal.lower.Lowering;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.transform.Schedule;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lowers a program for a grid, with one iteration to a thread, or with a block of threads for each
 * if it has {@link PhaseSpreading phases}.
 *
 * <p>An add that nothing else in the launch can see is summed over the group first if its cell is
 * the same in every iteration, or if it lies near the group's block. A few others are {@link
 * WarpAdds summed over the warp}. Any other add is atomic.
 */
final class GridLowering extends Lowering {
  /** Local arrays of more than this go to a buffer, since drivers keep them on small stacks. */
  private static final int PRIVATE_BYTES = 2048;

  /** A thread that gathers totals runs up to so many iterations, so that few atomics follow. */
  private static final int GATHERING_TRIPS = 64;

  /** A thread takes several iterations only while their own loops go round at most so often. */
  private static final int MOST_TURNS = 1 << 14;

  private static final Value SHARED = Value.i32(Op.AddMode.SHARED.ordinal());

  /** A total that a thread keeps. */
  private record Running(Op.Binary how, Variables.Variable variable) {
    void fold(Value value) {
      variable.set(
          variable
              .b()
              .binary(how, variable.get(), variable.b().cast(variable.get().scalar(), value)));
    }
  }

  private final Role role;
  private final ThreadBlock group;
  private final boolean pointers;
  private final Variables variables;
  private final WarpAdds warpAdds;
  private final Set<Profile.AddStrategy> adds = EnumSet.noneOf(Profile.AddStrategy.class);
  private final List<Runnable> epilogue = new ArrayList<>();

  /** For each add to an invariant cell: whether it ran, and then its sums. */
  private final Map<Instruction, List<Running>> registers = new HashMap<>();

  private final Map<Instruction, TileStaging> tiled = new HashMap<>();
  private @Nullable GroupArrays groupArrays;
  private @Nullable Running reduction;
  private Combiner combiner = Combiner.ADD;

  /**
   * Takes the axis along which a warp's iterations lie, or -1 if its adds are not to be combined.
   */
  private GridLowering(
      Builder b,
      Program program,
      Role role,
      Preparations preparations,
      ThreadBlock group,
      boolean pointers,
      int innermost) {
    super(b, program, new GridPooling(b, role, preparations));
    this.role = role;
    this.group = group;
    this.pointers = pointers;
    variables = new Variables(b, 0);
    warpAdds =
        new WarpAdds(
            b,
            variables,
            program.iteration().body(),
            effects,
            innermost,
            innermost < 0 ? 1 : group.warp());
  }

  /**
   * A lowered program.
   *
   * @param grouped whether all of a group's threads work on one iteration
   * @param trips the most iterations that a thread should run
   */
  record Result(
      Function kernel,
      int group,
      boolean grouped,
      int scratchBytes,
      int trips,
      Set<Profile.AddStrategy> adds,
      List<Profile.Staged> staged) {}

  /** Takes the loop order and the effects of the whole program, even if this is its probe. */
  static Result run(
      Program program,
      List<Integer> order,
      Role role,
      Preparations preparations,
      Abilities abilities,
      boolean shares) {
    if (program.iteration().body().contains(each -> each.op() instanceof FieldOp.PhaseStart)) {
      return groups(GroupArrays.compact(program), role, preparations, abilities, shares);
    }
    var b = new Builder();
    Traversal entries = program.entries();
    int scratch = scratchBytes(program);
    SharedTiles sharedTiles =
        SharedTiles.find(program, shares && role == Role.PROVIDED ? abilities.sharedBytes() : 0);
    // Some drivers allow a thread's loops only so many iterations in all.
    long turns = turns(program.iteration().body(), new IndexAnalysis(program.iteration().body()));
    boolean brief =
        !(program.space() instanceof Program.Once)
            && role == Role.PROVIDED
            && scratch == 0
            && turns <= MOST_TURNS / 2;
    boolean whole =
        entries != null
            && entries.mode() == Traversal.Mode.BLOCKS
            && entries.boxCells() <= 64
            && !sharedTiles.all().isEmpty();
    int threads =
        whole
            ? 64
            : entries != null
                ? new Tiling(entries.boxCells()).group()
                : program.space() instanceof Program.Once
                    ? 1
                    : scratch > 0 ? 64 : brief ? abilities.pace().group() : Ranges.GROUP;
    var pass =
        new GridLowering(
            b,
            program,
            role,
            preparations,
            new ThreadBlock(b, threads, abilities.warp()),
            abilities.pointers(),
            order.isEmpty() || !sharedTiles.all().isEmpty() ? -1 : order.getLast());
    program.iteration().body().forEachNested(pass::declare);
    boolean gathers = !pass.registers.isEmpty() || (pass.reduction != null && entries == null);
    int wanted = !brief ? 1 : gathers ? GATHERING_TRIPS : abilities.pace().trips();
    int trips = Math.clamp(MOST_TURNS / Math.max(turns, 1), 1, wanted);
    if (entries == null) {
      Ranges.forEach(
          b,
          order.size(),
          threads,
          trips > 1,
          index -> b.faultScope(() -> pass.iteration(Schedule.restore(order, index), null)),
          pass::releaseAdds);
      pass.reduce(threads);
    } else if (sharedTiles.all().isEmpty()) {
      pass.entries(((Program.Cells) program.space()).tree(), entries);
    } else {
      pass.entries(((Program.Cells) program.space()).tree(), entries, sharedTiles);
    }
    pass.epilogue.forEach(Runnable::run);
    return new Result(
        b.finish("kernel", List.of()),
        threads,
        false,
        scratch,
        trips,
        pass.adds,
        sharedTiles.all().stream()
            .map(sharedTile -> new Profile.Staged(sharedTile.extent(), sharedTile.added()))
            .toList());
  }

  /**
   * At most how often a region's loops go round; more than {@link #MOST_TURNS} if that is unknown.
   */
  private static long turns(Region region, IndexAnalysis indices) {
    long total = 0;
    for (Instruction each : region.instructions()) {
      long inner = each.regions().stream().mapToLong(nested -> turns(nested, indices)).sum();
      if (each.op() != Op.Control.LOOP) {
        total += inner;
      } else if (indices.counted(each) instanceof CountedLoop loop
          && loop.start().isConstant()
          && loop.limit().isConstant()) {
        long trips = loop.trips(new Builder(), loop.start(), loop.limit()).bits();
        total += (Math.max(trips, 0) + 1) * (inner + 1);
      } else {
        total += MOST_TURNS + 1;
      }
    }
    return Math.min(total, MOST_TURNS + 1);
  }

  private static int scratchBytes(Program program) {
    return program.localBytes() > PRIVATE_BYTES ? program.localBytes() : 0;
  }

  private static Result groups(
      Program program, Role role, Preparations preparations, Abilities abilities, boolean shares) {
    var b = new Builder();
    Region body = program.iteration().body();
    var block = new ThreadBlock(b, PhaseSpreading.threads(program, abilities), abilities.warp());
    var pass = new GridLowering(b, program, role, preparations, block, abilities.pointers(), -1);
    body.forEachNested(pass::declare);
    int room =
        abilities.sharedBytes()
            - PhaseSpreading.SHARED_BYTES
            - (pass.registers.isEmpty() ? 0 : block.bytesForTotals());
    int scratch = scratchBytes(program);
    var arrays = new GroupArrays(b, block, body, abilities.pointers(), shares ? room : 0, scratch);
    pass.groupArrays = arrays;
    Value index = b.add(b.value(GridOp.Where.GROUP), Given.Axis.BEGIN.of(b, 0));
    b.faultScope(() -> pass.iteration(List.of(index), null));
    pass.epilogue.forEach(Runnable::run);
    return new Result(
        PhaseSpreading.run(DeadCode.remove(b.finish("kernel", List.of())), block.size()),
        block.size(),
        true,
        scratch + Math.ceilDiv(arrays.scratchBytes(), block.size()),
        1,
        pass.adds,
        List.of());
  }

  static boolean isInLoop(Instruction instruction, IndexAnalysis indices) {
    return indices.parent(instruction) instanceof Instruction outer
        && (outer.op() == Op.Control.LOOP || isInLoop(outer, indices));
  }

  private void releaseAdds() {
    warpAdds.release((add, index, terms) -> addTo(add, index, terms, SHARED));
  }

  private void declare(Instruction instruction) {
    if (instruction.op() instanceof FieldOp.Contribute(Combiner how)) {
      combiner = how;
      reduction = running(Op.Binary.of(how), Type.of(Scalar.F64));
    } else if (instruction.op() instanceof FieldOp.Add add && effects.canAccumulate(instruction)) {
      List<Running> totals = new ArrayList<>(List.of(running(Op.Binary.MAX, Type.I32)));
      // Without loops, a thread has too few terms for floats to drift.
      boolean wide = program.iteration().body().contains(each -> each.op() == Op.Control.LOOP);
      add.slots()
          .forEach(
              slot ->
                  totals.add(
                      running(
                          add.how(),
                          Type.of(wide && slot.scalar().isFloat() ? Scalar.F64 : slot.scalar()))));
      registers.put(instruction, totals);
    }
  }

  private Running running(Op.Binary how, Type type) {
    return new Running(how, variables.create(new Op.Accumulator(0, type, how).identity()));
  }

  private void entries(TreeRef tree, Traversal traversal) {
    var tiling = new Tiling(traversal.boxCells());
    tiling.forEach(
        b,
        (number, cell, inside) -> {
          b.faultScope(
              () ->
                  b.when(
                      inside,
                      () ->
                          new Entry(
                                  b,
                                  tree,
                                  traversal,
                                  Given.INPUT.i64(b),
                                  Tiling.offset(b, traversal, number))
                              .visit(cell, this::iteration)));
          releaseAdds();
          // Entries are listed in any order, so terms are rounded together only within one of them.
          int cells = tiling.cells();
          reduce(tiling.entriesPerTile() == 1 ? tiling.group() : Integer.lowestOneBit(cells));
        });
  }

  /** Gives each group one entry at a time, and keeps the cells around it in shared memory. */
  private void entries(TreeRef tree, Traversal traversal, SharedTiles sharedTiles) {
    Tiling.stride(
        b,
        Tiling.count(b),
        number -> {
          var entry =
              new Entry(
                  b, tree, traversal, Given.INPUT.i64(b), Tiling.offset(b, traversal, number));
          if (traversal.mode() == Traversal.Mode.BLOCKS) {
            withPatches(
                sharedTiles,
                entry,
                Value.i32(traversal.boxCells()),
                cell -> entry.visit(cell, this::iteration));
            return;
          }
          // The 64 elements of one entry would not pay for a shared tile, so the first of several
          // does
          // for all.
          Value left =
              b.sub(
                  new Words(b, tree.argument(b, TreeRef.BASE)).constant(entry.position()),
                  entry.first());
          b.when(
              b.not(b.nonZero(b.and(entry.first(), Value.i32(SharedTiles.LIST_RUN - 1)))),
              () ->
                  withPatches(
                      sharedTiles,
                      entry,
                      b.binary(Op.Binary.MIN, left, Value.i32(SharedTiles.LIST_RUN)),
                      cell -> {
                        List<Value> index = new ArrayList<>(entry.start());
                        index.set(index.size() - 1, b.add(entry.first(), cell));
                        iteration(index, null);
                      }));
        });
  }

  private void withPatches(
      SharedTiles sharedTiles, Entry entry, Value cells, Consumer<Value> visit) {
    var copier = new Rewriter(b);
    copier.bind(sharedTiles.corners().body().parameters(), entry.start());
    List<Value> corners = copier.inline(sharedTiles.corners().body());
    List<TileStaging> all = new ArrayList<>();
    for (SharedTiles.Tile sharedTile : sharedTiles.all()) {
      all.add(
          new TileStaging(b, group, sharedTile, corners.subList(0, sharedTile.extent().size())));
      corners = corners.subList(sharedTile.extent().size(), corners.size());
      sharedTile.accesses().forEach(access -> tiled.put(access, all.getLast()));
      all.getLast()
          .fill(
              index ->
                  cell(
                      new FieldOp.Read(sharedTile.place(), sharedTile.slots(), false),
                      index,
                      List.of()));
    }
    b.effect(GridOp.Sync.BARRIER);
    b.faultScope(() -> group.forEach(cells, visit));
    b.effect(GridOp.Sync.BARRIER);
    for (TileStaging shared : all) {
      if (shared.sharedTile().added()) {
        var add = new FieldOp.Add(shared.sharedTile().place(), shared.sharedTile().slots());
        b.faultScope(() -> shared.empty((index, sums) -> addTo(add, index, sums, SHARED)));
      }
    }
    reduce(group.size());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    TileStaging shared = tiled.get(instruction);
    if (instruction.op() == Op.Binary.SUM) {
      return b.emit(Op.Binary.ADD, get(instruction.operands()));
    } else if (instruction.op() instanceof FieldOp.PhaseStart) {
      return b.emit(instruction.op(), get(instruction.operands()));
    } else if (groupArrays != null
        && FieldOp.Local.of(instruction.op()) instanceof FieldOp.Local array
        && array.shared()) {
      return groupArrays.access(instruction, array, get(instruction.operands()));
    } else if (shared == null) {
      return super.rewrite(instruction);
    }
    var op = (FieldOp.CellOp) instruction.op();
    List<Value> operands = get(instruction.operands());
    List<Value> index = operands.subList(0, op.place().node().rank());
    return b.choose(
        shared.holds(index),
        () -> {
          if (op instanceof FieldOp.Read) {
            return shared.read(op.slots(), index);
          }
          adds.add(Profile.AddStrategy.COPIES);
          shared.add(op.slots(), index, operands.subList(index.size(), operands.size()));
          return List.of();
        },
        () -> super.rewrite(instruction));
  }

  /** Hands in the reduction of each run of so many threads, and starts again. */
  private void reduce(int width) {
    if (reduction != null) {
      Op.Binary how = reduction.how();
      Value total = group.total(how, reduction.variable().get(), width);
      b.when(group.leads(width), () -> Totals.fold(b, combiner, total));
      reduction.variable().set(new Op.Accumulator(0, total.type(), how).identity());
    }
  }

  @Override
  protected void contribute(Combiner how, Value term) {
    Objects.requireNonNull(reduction).fold(term);
  }

  @Override
  protected List<Value> local(FieldOp op, FieldOp.Local array, List<Value> operands) {
    if (program.localBytes() <= PRIVATE_BYTES || Variables.owns(array)) {
      return b.emit(op, operands);
    }
    Value lane =
        b.add(b.mul(b.value(GridOp.Where.GROUP), group.size()), b.value(GridOp.Where.THREAD));
    return interleaved(
        op,
        array,
        operands,
        Given.SCRATCH.i64(b),
        b.mul(b.value(GridOp.Where.GROUPS), group.size()),
        lane);
  }

  @Override
  protected int narrowestStore() {
    return pointers ? 8 : 32;
  }

  @Override
  protected List<Value> cell(FieldOp.CellOp op, List<Value> index, List<Value> values) {
    if (role == Role.PROBE && op instanceof FieldOp.Activate) {
      NodeLayout node = op.place().node();
      var _ = walker(op.place()).cell(node, index, node.lastLinkedDepth(), true);
      return List.of();
    }
    return super.cell(op, index, values);
  }

  @Override
  protected void add(Instruction instruction, List<Value> index, List<Value> values) {
    var add = (FieldOp.Add) instruction.op();
    List<Running> running = registers.get(instruction);
    adds.add(running == null ? Profile.AddStrategy.ATOMIC : Profile.AddStrategy.REGISTER);
    if (running == null) {
      if (!warpAdds.hold(instruction, index, values)) {
        addTo(add, index, values, SHARED);
      }
      return;
    }
    running.getFirst().fold(Value.i32(1));
    for (int v = 0; v < values.size(); v++) {
      running.get(v + 1).fold(values.get(v));
    }
    epilogue.add(
        () -> {
          List<Value> totals =
              running.stream()
                  .map(each -> group.total(each.how(), each.variable().get(), group.size()))
                  .toList();
          Value ran = b.and(group.leads(group.size()), b.less(Value.i32(0), totals.getFirst()));
          List<Value> sums =
              IntStream.range(0, values.size())
                  .mapToObj(v -> b.cast(values.get(v).scalar(), totals.get(v + 1)))
                  .toList();
          atEnd(ran, index, at -> addTo(add, at, sums, SHARED));
        });
  }
}
