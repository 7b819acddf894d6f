package dev.weft.internal.front.capture;

/** One read of captured state. It holds nothing of the launch that it was recorded in. */
@FunctionalInterface
interface Step {
  /** Fills in part of a binding, and says whether the kernel still fits. */
  boolean apply(Binding binding);
}
