package dev.weft.tests.cudasim;

/** PTX that the simulator does not take. The message goes to the driver's log. */
final class InvalidPtx extends RuntimeException {
  InvalidPtx(String why) {
    super(why);
  }
}
