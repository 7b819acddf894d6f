package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Copies code through a builder. A pass overrides {@link #rewrite} for what it changes. */
public class Rewriter {
  protected final Builder b;
  private final Map<Value, Value> copies = new HashMap<>();

  private final @Nullable Rewriter outer;

  public Rewriter(Builder builder) {
    this.b = builder;
    outer = null;
  }

  /** Makes one more copy of some code. For a value that it has not copied, it takes another's. */
  public Rewriter(Builder builder, Rewriter outer) {
    this.b = builder;
    this.outer = outer;
  }

  /** Copies a whole function, and finishes the builder. */
  public final Function copy(Function function) {
    for (Value parameter : function.body().parameters()) {
      bind(parameter, b.parameter(parameter.type()));
    }
    return b.finish(function.name(), inline(function.body()));
  }

  /** Copies a region whose parameters are bound, and returns what it yields. */
  public List<Value> inline(Region region) {
    for (Instruction instruction : region.instructions()) {
      var _ = copy(instruction);
    }
    return get(region.yields());
  }

  /** Copies one instruction, and returns what replaces its results. */
  public final List<Value> copy(Instruction instruction) {
    int before = b.locate(instruction.location());
    List<Value> results = rewrite(instruction);
    var _ = b.locate(before);
    bind(instruction.results(), results);
    return results;
  }

  /** Builds what replaces an instruction, and returns what replaces its results. */
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof Op.Control control)) {
      return b.emit(instruction.op(), get(instruction.operands()));
    }
    Region body = instruction.body();
    switch (control) {
      case IF -> {
        return b.choose(
            get(instruction.operand(0)),
            () -> inline(body),
            () -> inline(instruction.regions().get(1)));
      }
      case LOOP -> {
        return loop(instruction, get(instruction.operands()));
      }
      case PARALLEL_FOR, UNMASKED_FOR ->
          b.parallelFor(
              control,
              get(instruction.operands()),
              parameters -> {
                bind(body.parameters(), parameters);
                var _ = inline(body);
              });
      case FAULT_SCOPE -> b.faultScope(() -> inline(body));
    }
    return List.of();
  }

  /** Copies a loop, with these values for it to start from. */
  protected final List<Value> loop(Instruction old, List<Value> initials) {
    return loop(old, initials, _ -> {});
  }

  /** The same, for a pass that has the copy carry more. It gets that before the body is built. */
  protected final List<Value> loop(Instruction old, List<Value> initials, Consumer<Loop> opened) {
    List<Value> parameters = old.body().parameters();
    List<Value> next = Loop.nextValues(old);
    Loop loop = b.loop();
    for (int p = 0; p < parameters.size(); p++) {
      Value initial = initials.get(p);
      boolean invariant =
          next.get(p).equals(parameters.get(p))
              || (next.get(p).equals(old.operand(p)) && initial.equals(get(old.operand(p))));
      bind(parameters.get(p), invariant ? initial : loop.carry(initial));
    }

    opened.accept(loop);
    var _ = inline(old.body());
    for (int p = 0; p < parameters.size(); p++) {
      if (loop.carries(get(parameters.get(p)))) {
        loop.next(get(parameters.get(p)), get(next.get(p)));
      }
    }
    loop.end(get(Loop.condition(old)));
    List<Value> results = new ArrayList<>();
    for (Value exit : Loop.exitValues(old)) {
      results.add(loop.export(get(exit)));
    }
    return results;
  }

  public final void bind(Value old, Value copy) {
    copies.put(old, copy);
  }

  public final void bind(List<Value> old, List<Value> copy) {
    for (int v = 0; v < old.size(); v++) {
      copies.put(old.get(v), copy.get(v));
    }
  }

  /** The copy of a constant or an undefined value. */
  protected Value literal(Value old) {
    return old;
  }

  /** The copy of a value. */
  public final Value get(Value old) {
    Value copy = old.region() == null ? literal(old) : copies.get(old);
    if (copy == null && outer != null) {
      return outer.get(old);
    } else if (copy == null) {
      throw new IllegalStateException("A value is used before it is defined: " + old.op());
    }
    return copy;
  }

  public final List<Value> get(List<Value> old) {
    List<Value> copy = new ArrayList<>(old.size());
    for (Value value : old) {
      copy.add(get(value));
    }
    return copy;
  }
}
