package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The values of a lowered, counted loop that change by the same amount in each iteration. */
public final class Inductions {
  /** What it says of {@link #walkers} holds over so many iterations. */
  public static final int LONGEST_RUN = 4096;

  private static final Op INDEX = new Op.Convert(Op.Conversion.INDEX, Scalar.I64);

  /** An index with a longer step could go round from one end of the ints to the other in a run. */
  private static final int LONGEST_STEP = 1 << 16;

  private final CountedLoop counted;
  private final IndexAnalysis indices;
  private final Region body;
  private final Map<Value, Polynomial> inductions = new HashMap<>();
  private final Map<Value, Polynomial> walkers = new LinkedHashMap<>();

  public Inductions(CountedLoop counted, IndexAnalysis indices) {
    this.counted = counted;
    this.indices = indices;
    body = counted.loop().body();
    for (int p = 0; p < body.parameters().size(); p++) {
      if (CountedLoop.step(counted.loop(), p, indices) instanceof Polynomial step) {
        inductions.put(body.parameters().get(p), step);
      }
    }
    body.forEachNested(this::findWalkers);
  }

  /** The step of the loop's parameter at a position, if it has one. */
  public @Nullable Polynomial step(int position) {
    return inductions.get(body.parameters().get(position));
  }

  /** The widened indices that have steps, with those. */
  public Map<Value, Polynomial> walkers() {
    return walkers;
  }

  /**
   * An index whose step is not known may be taken to step without wrapping only if it is always
   * used.
   */
  private void findWalkers(Instruction access) {
    if (!(access.op() instanceof Op.Memory)) {
      return;
    }
    for (Value atom : indices.polynomial(access.operand(1)).atoms()) {
      Polynomial step =
          atom.isA(INDEX) && !isOutside(atom) && atom.operand(0).scalar() == Scalar.I32
              ? stepOf(atom.operand(0))
              : null;
      if (step != null
          && ((step.isConstant() && Math.abs(step.constant()) <= LONGEST_STEP)
              || ((access.op() instanceof Op.Load || access.op() instanceof Op.Store)
                  && counted.alwaysRuns(access, indices)))) {
        walkers.put(atom, step);
      }
    }
  }

  private boolean isOutside(Value value) {
    return !indices.isWithin(value.region(), body);
  }

  /** How much an i32 grows in each iteration; null unless that is always the same. */
  private @Nullable Polynomial stepOf(Value value) {
    Polynomial.Affine form = indices.polynomial(value).affine(this::isOutside);
    if (form == null || !inductions.keySet().containsAll(form.coefficients().keySet())) {
      return null;
    }
    return form.coefficients().entrySet().stream()
        .map(term -> term.getValue().times(Objects.requireNonNull(inductions.get(term.getKey()))))
        .reduce(Polynomial.constant(Scalar.I32, 0), Polynomial::plus);
  }

  /**
   * How many bytes the offset of an access moves in each iteration; null unless that is a constant.
   */
  public @Nullable Long stride(Instruction access) {
    Polynomial.Affine form = indices.polynomial(access.operand(1)).affine(this::isOutside);
    if (form == null) {
      return null;
    }
    long total = 0;
    for (Map.Entry<Value, Polynomial> term : form.coefficients().entrySet()) {
      Polynomial step = walkers.get(term.getKey());
      if (step == null || !step.isConstant() || !term.getValue().isConstant()) {
        return null;
      }
      total += step.constant() * term.getValue().constant();
    }
    return total;
  }
}
