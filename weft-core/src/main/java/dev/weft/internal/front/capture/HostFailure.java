package dev.weft.internal.front.capture;

/** Carries, through the lifter, an exception that a launch would have thrown without compiling. */
public final class HostFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final RuntimeException failure;

  HostFailure(RuntimeException failure) {
    super(failure);
    this.failure = failure;
  }

  /** What the launch throws. */
  public RuntimeException failure() {
    return failure;
  }
}
