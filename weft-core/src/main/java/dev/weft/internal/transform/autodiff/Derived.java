package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import java.util.BitSet;
import java.util.List;

/**
 * A program made from a kernel. Its arguments start with the kernel's.
 *
 * @param uses what each of its trees is, by number
 * @param words how many arguments it takes
 */
public record Derived(Program program, List<Use> uses, int words) {
  /** The program, for when the trees with these numbers are wrapped. As it stands, none is. */
  public Program wrapping(BitSet wrapped) {
    return wrapped.isEmpty() ? program : Linker.wrapping(this, wrapped);
  }

  /** What a tree is to the launch. The first four belong to one of the kernel's trees. */
  public enum Role {
    /** That tree as it was before the launch. */
    VALUE,
    /** That tree as the launch left it. */
    AFTER,
    /** Its adjoints or tangents. */
    DERIVATIVE,
    /** Zeroed words in each of its cells, for an {@link Audit}. */
    CLAIMS,
    /** The {@link Log} that the launch wrote. */
    JOURNAL,
    /** A {@link Log} with any contents. */
    STACK,
    /** A zeroed {@link Log} of two words. */
    COUNTERS
  }

  /**
   * One tree of a program.
   *
   * @param tree the number of the kernel's tree that it belongs to, or zero
   * @param reads the {@link Parts} that the program reads
   */
  public record Use(Role role, int tree, TreeRef ref, BitSet reads, boolean written) {}
}
