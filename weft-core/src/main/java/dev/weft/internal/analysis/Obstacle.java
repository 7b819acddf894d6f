package dev.weft.internal.analysis;

/** Why a launch in a batch has to run when it is called. */
public enum Obstacle {
  MAY_FAULT("it may fault: an index, a condition or an enum depends on data, or is out of range"),
  ENDLESS("it has a loop that only data can end"),
  SHARED_UPDATES("it has atomic updates: to shared or packed cells, or exact adds"),
  CHANGES_ACTIVITY("it may activate or deactivate cells"),
  ANSWERS("it prints, or returns a value"),
  OTHER_MEMORY("it uses memory that a batch cannot follow"),
  LONG("it does too much work to gain, or to be interrupted soon enough"),
  BRIEF("it is over sooner than it could be held"),
  LARGE("it needs nearly all the stack or the buffers that the device has"),
  UNSTEADY("its indices depend on values that change from launch to launch"),
  REDUCES("the host needs its result"),
  HOST_MEMORY("it uses wrapped memory, a long array, or an array that it writes");

  private final String reason;

  Obstacle(String reason) {
    this.reason = reason;
  }

  /** Whether the launch can still run together with those before it. */
  public boolean allowsClosing() {
    return this == REDUCES || this == HOST_MEMORY;
  }

  public String reason() {
    return reason;
  }
}
