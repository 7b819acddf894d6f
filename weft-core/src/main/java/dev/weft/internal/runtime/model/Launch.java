package dev.weft.internal.runtime.model;

import dev.weft.Kernel;
import dev.weft.internal.storage.layout.Combiner;
import org.jspecify.annotations.Nullable;

/**
 * A request to run a kernel.
 *
 * @param domain null for a one-thread kernel
 * @param reduction how the lambda's results are folded, if it has any
 * @param counted false for the kernels that Weft launches for its own purposes
 */
public record Launch(
    @Nullable HostDomain domain,
    Kernel kernel,
    Form form,
    @Nullable Combiner reduction,
    boolean counted) {

  /** Which interface of {@link Kernel} is called. */
  public enum Form {
    BODY1(Kernel.Body1.class, "run", "(I)V", 1),
    BODY2(Kernel.Body2.class, "run", "(II)V", 2),
    BODY3(Kernel.Body3.class, "run", "(III)V", 3),
    BODY_N(Kernel.BodyN.class, "run", "(Ldev/weft/math/Index;)V", -1),
    TERM1(Kernel.Term1.class, "at", "(I)D", 1),
    TERM2(Kernel.Term2.class, "at", "(II)D", 2),
    TERM3(Kernel.Term3.class, "at", "(III)D", 3),
    TERM_N(Kernel.TermN.class, "at", "(Ldev/weft/math/Index;)D", -1),
    ACTION(Kernel.Action.class, "run", "()V", 0),
    QUERY(Kernel.Query.class, "get", "()Ljava/lang/Object;", 0);

    public final Class<?> type;
    public final String method;
    public final String descriptor;

    /** How many coordinates it takes, or -1 for one index of any rank. */
    public final int rank;

    Form(Class<?> type, String method, String descriptor, int rank) {
      this.type = type;
      this.method = method;
      this.descriptor = descriptor;
      this.rank = rank;
    }
  }
}
