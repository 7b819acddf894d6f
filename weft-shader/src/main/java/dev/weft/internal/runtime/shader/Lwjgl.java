package dev.weft.internal.runtime.shader;

import java.util.function.Supplier;

/** Sets LWJGL up, before any other of its classes is used. */
public final class Lwjgl {
  private static final String BACKEND = "org.lwjgl.system.memoryBackend";

  private Lwjgl() {}

  /**
   * Runs the opening of a device.
   *
   * @param remedy what to install if a library is missing
   */
  public static <T> T open(String device, String remedy, Supplier<T> opening) {
    // The default reaches memory through Unsafe, about which the JDK warns.
    System.getProperties().putIfAbsent(BACKEND, "ffm");
    try {
      return opening.get();
    } catch (LinkageError e) {
      var failure =
          unavailable(
              device,
              "a library cannot be loaded (" + (e.getCause() == null ? e : e.getCause()) + ")",
              remedy);
      failure.initCause(e);
      throw failure;
    }
  }

  /** The exception for a device that this machine cannot offer. */
  public static IllegalArgumentException unavailable(String device, String cause, String remedy) {
    return new IllegalArgumentException(
        "The " + device + " device cannot be opened: " + cause + ". " + remedy);
  }
}
