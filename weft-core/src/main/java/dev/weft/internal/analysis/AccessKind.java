package dev.weft.internal.analysis;

/** What an access does, as far as races go. */
public enum AccessKind {
  READ("reads"),
  ATOMIC_READ("reads"),
  WRITE("writes"),
  /** An add, or any atomic change. */
  UPDATE("updates");

  private final String verb;

  AccessKind(String verb) {
    this.verb = verb;
  }

  public String verb() {
    return verb;
  }

  /**
   * Whether the order of two iterations that do these to one place can change what they see or
   * leave.
   */
  public boolean conflictsWith(AccessKind other) {
    return this == WRITE
        || other == WRITE
        || (this == READ && other == UPDATE)
        || (this == UPDATE && other == READ);
  }
}
