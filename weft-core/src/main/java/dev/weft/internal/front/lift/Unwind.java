package dev.weft.internal.front.lift;

/** Leaves the code that is being lifted, for a reason that is no error. */
final class Unwind extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Where it is caught. */
  enum Reason {
    /** This path always faults, so there is no more of it to lift. */
    STOPPED,
    /** The loop that is being unrolled ends on a value that is not known yet. */
    CANNOT_UNROLL,
    /** There is something new among the {@link Lessons}, so lifting must start again. */
    RESTART
  }

  final Reason reason;

  Unwind(Reason reason) {
    super(reason.name(), null, false, false);
    this.reason = reason;
  }

  /** Goes on unwinding, unless this is what the caller catches. */
  void require(Reason caught) {
    if (reason != caught) {
      throw this;
    }
  }
}
