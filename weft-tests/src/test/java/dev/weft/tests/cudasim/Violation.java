package dev.weft.tests.cudasim;

/** A misuse of the driver or the card. It is an error, so that no handler takes it for a fault. */
public final class Violation extends AssertionError {
  Violation(String what) {
    super(what);
  }

  static void unless(boolean allowed, String what) {
    if (!allowed) {
      throw new Violation(what);
    }
  }
}
