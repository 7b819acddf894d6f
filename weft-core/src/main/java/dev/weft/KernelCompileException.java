package dev.weft;

/**
 * A kernel cannot be compiled. It is thrown before anything runs, and its message gives the source
 * line, the calls that led there and a remedy.
 */
public final class KernelCompileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public KernelCompileException(String message) {
    super(message);
  }
}
