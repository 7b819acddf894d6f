package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.transform.autodiff.Derived.Role;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Splits a program in two: one that also writes the results of some accesses to a {@link Log}, and
 * one that takes them from there, and so does the same whatever the order of its iterations.
 *
 * <pre>
 * n = list.append(c, v)  =>  n = list.append(c, v); log(n)   and   n = logged; list.set(c, n, v)
 * </pre>
 *
 * <p>Results outside loops have fixed positions, and the others follow in the order that they come.
 * Where rows are not fixed, a row starts with its iteration's index.
 */
final class Journal {
  private final Program program;
  private final Linker linker;
  private final Sites sites;
  private final Map<Instruction, Integer> positions = new HashMap<>();
  private final Set<Instruction> looped = new HashSet<>();
  private final FieldOp.Local cursor;
  private int fixedWords;

  /**
   * Besides what needs it, it logs all that the program reads from the trees in {@code sampled}.
   */
  Journal(Program program, Hazards accesses, BitSet sampled, Linker linker, Sites sites) {
    this.program = program;
    this.linker = linker;
    this.sites = sites;
    cursor = new FieldOp.Local(program.localBytes(), Scalar.I32, 1);
    Region body = program.iteration().body();
    fixedWords = Log.hasFixedRows(program.space()) ? 0 : body.parameters().size();
    body.forEachNested(
        instruction -> {
          boolean logged =
              accesses.needsJournal(instruction)
                  || (instruction.op() instanceof CellOp op
                      && op.isQuery()
                      && sampled.get(op.place().tree().id()));
          if (logged && accesses.isInLoop(instruction)) {
            looped.add(instruction);
          } else if (logged) {
            positions.put(instruction, fixedWords);
            fixedWords += words(instruction);
          }
        });
  }

  static int words(Instruction instruction) {
    return instruction.results().stream().mapToInt(Log::words).sum();
  }

  boolean isEmpty() {
    return positions.isEmpty() && looped.isEmpty();
  }

  /** The words that every row needs. */
  int fixedWords() {
    return fixedWords;
  }

  /** Whether a row may need more. */
  boolean grows() {
    return !looped.isEmpty();
  }

  Program writer() {
    var pass = new Writer();
    List<Value> index = pass.parameters();
    pass.row = Log.row(pass.builder(), linker, sites, program.space(), index);
    pass.begin();
    for (int axis = 0; axis < index.size() && !Log.hasFixedRows(program.space()); axis++) {
      pass.log.write(Value.i32(axis), pass.row, index.get(axis));
    }
    return pass.finish(program.space(), index);
  }

  /** If rows are not fixed, it loops over as many as the argument {@code rows} says. */
  Program reader(int rows) {
    var pass = new Reader();
    if (Log.hasFixedRows(program.space())) {
      List<Value> index = pass.parameters();
      pass.row = Log.row(pass.builder(), linker, sites, program.space(), index);
      pass.begin();
      return pass.finish(program.space(), index);
    }
    pass.row = pass.builder().parameter(Type.I32);
    pass.begin();
    List<Value> index = new ArrayList<>();
    for (int axis = 0; axis < program.iteration().body().parameters().size(); axis++) {
      index.add(pass.log.read(Value.i32(axis), pass.row, Scalar.I32));
    }
    return pass.finish(new Program.Box(List.of(rows)), index);
  }

  private abstract class Pass extends Rewriter {
    final Log log = new Log(b, linker, Role.JOURNAL, sites);
    Value row = Value.i32(0);

    Pass() {
      super(new Builder());
    }

    /** Builds what replaces a logged access, whose words start at a position. */
    abstract List<Value> logged(Instruction access, Value position);

    Builder builder() {
      return b;
    }

    List<Value> parameters() {
      return program.iteration().body().parameters().stream()
          .map(parameter -> b.parameter(parameter.type()))
          .toList();
    }

    void begin() {
      b.effect(new Op.Check(sites.diverged()), b.within(row, log.rows()));
      if (grows()) {
        b.effect(new FieldOp.LocalStore(cursor), Value.i32(0), Value.i32(fixedWords));
      }
    }

    Program finish(Program.Space space, List<Value> index) {
      Region body = program.iteration().body();
      bind(body.parameters(), index);
      return new Program(
          DeadCode.remove(b.finish(program.iteration().name(), inline(body))),
          space,
          program.localBytes() + (grows() ? 8 : 0));
    }

    @Override
    protected List<Value> rewrite(Instruction instruction) {
      Integer fixed = positions.get(instruction);
      if (fixed != null) {
        return logged(instruction, Value.i32(fixed));
      } else if (!looped.contains(instruction)) {
        return super.rewrite(instruction);
      }
      Value position = b.value(new FieldOp.LocalLoad(cursor), Value.i32(0));
      b.effect(new FieldOp.LocalStore(cursor), Value.i32(0), b.add(position, words(instruction)));
      return logged(instruction, position);
    }
  }

  private final class Writer extends Pass {
    @Override
    List<Value> logged(Instruction access, Value position) {
      List<Value> results = b.emit(access.op(), get(access.operands()));
      var _ =
          b.choose(
              looped.contains(access) ? log.holds(position, words(access)) : Value.TRUE,
              () -> {
                Value at = position;
                for (Value result : results) {
                  log.write(at, row, result);
                  at = b.add(at, Log.words(result));
                }
                return List.of();
              },
              () -> {
                var _ =
                    new Log(b, linker, Role.COUNTERS, sites)
                        .update(Combiner.MAX, Log.SHORTFALL, b.add(position, words(access)));
                return List.of();
              });
      return results;
    }
  }

  private final class Reader extends Pass {
    @Override
    List<Value> logged(Instruction access, Value position) {
      if (looped.contains(access)) {
        log.require(position, words(access));
      }
      List<Value> results = new ArrayList<>();
      for (Value result : access.results()) {
        results.add(log.read(position, row, result.scalar()));
        position = b.add(position, Log.words(result));
      }
      List<Value> operands = get(access.operands());
      switch (access.op()) {
        case FieldOp.Append(var place, var slots) -> {
          int last = place.node().rank() - 1;
          operands.set(last, results.getFirst());
          b.when(
              b.within(results.getFirst(), place.tree().size(b, place.node(), last)),
              () -> b.emit(new FieldOp.Write(place, slots, false), operands));
        }
        case FieldOp.Swap(var place, var slots) -> {
          operands.remove(place.node().rank());
          b.when(results.getFirst(), () -> b.emit(new FieldOp.Write(place, slots, true), operands));
        }
        case FieldOp.Update update -> {
          var _ = b.emit(update, operands);
        }
        case FieldOp.Read read when !read.atomic() -> follow(results, b.emit(read, operands));
        default -> {}
      }
      return results;
    }

    /** The read itself stays, but only as the place that derivatives come from. */
    private void follow(List<Value> logged, List<Value> read) {
      for (int r = 0; r < logged.size(); r++) {
        if (read.get(r).scalar().isFloat()) {
          logged.set(r, Hint.ALONG.on(b, logged.get(r), read.get(r)));
        }
      }
    }
  }
}
