package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says whether two lowered accesses of one iteration can reach the same bytes. */
public final class Aliasing {
  /**
   * The bytes that a plain access reaches: so many scalars, from a constant distance past some
   * address.
   */
  public record Extent(
      Instruction access, Polynomial address, long from, Scalar scalar, int count) {
    public boolean isLoad() {
      return access.op() instanceof Op.Load;
    }

    /** Whether it reads memory that nothing changes. */
    public boolean isStable() {
      return access.op() instanceof Op.Load load && load.order() == Op.Order.STABLE;
    }

    public long end() {
      return from + (long) count * scalar.bytes();
    }

    public boolean isSamePlace(Extent other) {
      return address.equals(other.address)
          && from == other.from
          && scalar == other.scalar
          && count == other.count;
    }
  }

  private final AddressAnalysis addresses = AddressAnalysis.relative();
  private final Set<Integer> privateBases;

  /** Takes the arguments that are the bases of memory that no other base leads to. */
  public Aliasing(Set<Integer> privateBases) {
    this.privateBases = privateBases;
  }

  /** Null for anything but a plain load or store. */
  public @Nullable Extent extent(Instruction access) {
    Scalar scalar;
    int count;
    if (access.op() instanceof Op.Load load && load.order() != Op.Order.ATOMIC) {
      scalar = load.scalar();
      count = load.count();
    } else if (access.op() instanceof Op.Store store && store.order() == Op.Order.PLAIN) {
      scalar = access.operand(2).scalar();
      count = access.operands().size() - 2;
    } else {
      return null;
    }
    Polynomial address = addresses.of(access);
    long from = address.constant() + ((Op.Memory) access.op()).displacement();
    return new Extent(access, address.withoutConstant(), from, scalar, count);
  }

  /**
   * The accesses of some code, in order; null if it does anything but those, arithmetic, branches,
   * checks and polls.
   */
  public @Nullable List<Extent> extents(Region region) {
    List<Extent> all = new ArrayList<>();
    boolean other =
        region.contains(
            instruction -> {
              Op op = instruction.op();
              Extent extent = extent(instruction);
              if (extent != null) {
                all.add(extent);
              }
              return extent == null
                  && !(op instanceof Op.Pure
                      || op instanceof Op.Check
                      || op == Op.Control.IF
                      || op == Op.Signal.POLL);
            });
    return other ? null : all;
  }

  /** Whether the order of two accesses can matter. It takes each value to be the same at both. */
  public boolean conflict(Extent one, Extent other) {
    if (one.isStable() || other.isStable() || (one.isLoad() && other.isLoad())) {
      return false;
    } else if (one.address().equals(other.address())) {
      return one.from() < other.end() && other.from() < one.end();
    }
    return !areInSeparateMemory(one, other);
  }

  /** Whether two accesses are apart whatever their indices. */
  public boolean areInSeparateMemory(Extent one, Extent other) {
    Value root = Access.root(one.access().operand(0));
    Value otherRoot = Access.root(other.access().operand(0));
    return !root.equals(otherRoot) && isPrivate(root) && isPrivate(otherRoot);
  }

  private boolean isPrivate(Value base) {
    return base.op() instanceof Op.Argument argument && privateBases.contains(argument.number());
  }
}
