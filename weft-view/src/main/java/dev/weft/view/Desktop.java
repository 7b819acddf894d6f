package dev.weft.view;

/** Opens windows if the machine can. Nothing native is loaded where there is plainly no display. */
final class Desktop {
  /** The message says what is missing. */
  static final class Unavailable extends Exception {
    Unavailable(String reason) {
      super(reason);
    }

    Unavailable(String reason, Throwable cause) {
      super(reason, cause);
    }
  }

  private Desktop() {}

  static Window openWindow(String title, int width, int height, int fps) throws Unavailable {
    String system = System.getProperty("os.name");
    if (!system.startsWith("Mac")
        && !system.startsWith("Windows")
        && isUnset("DISPLAY")
        && isUnset("WAYLAND_DISPLAY")) {
      throw new Unavailable("DISPLAY and WAYLAND_DISPLAY are not set");
    }
    try {
      return Window.open(title, width, height, fps);
    } catch (LinkageError e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new Unavailable("a library did not load: " + cause.getMessage(), e);
    }
  }

  static boolean isUnset(String variable) {
    String value = System.getenv(variable);
    return value == null || value.isBlank();
  }
}
