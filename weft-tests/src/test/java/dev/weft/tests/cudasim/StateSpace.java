package dev.weft.tests.cudasim;

import java.util.Locale;

/** Where an address leads. A generic one leads to the space in whose window it lies. */
enum StateSpace {
  GENERIC(0),
  GLOBAL(0),
  PARAM(0),
  SHARED(1L << 60),
  LOCAL(2L << 60);

  /** What a generic address adds to one in this space. */
  final long window;

  StateSpace(long window) {
    this.window = window;
  }

  static StateSpace of(Statement statement) {
    String named = statement.takeOneOf("global", "param", "shared", "local");
    return named.isEmpty() ? GENERIC : valueOf(named.toUpperCase(Locale.ROOT));
  }

  static StateSpace at(long generic) {
    long window = generic & -SHARED.window;
    return window == SHARED.window ? SHARED : window == LOCAL.window ? LOCAL : GLOBAL;
  }
}
