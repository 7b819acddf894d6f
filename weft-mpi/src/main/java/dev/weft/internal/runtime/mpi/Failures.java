package dev.weft.internal.runtime.mpi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;

/** Exceptions as bytes, so that every process can throw what one of them met. */
final class Failures {
  private static final ObjectInputFilter ONLY_EXCEPTIONS =
      ObjectInputFilter.allowFilter(
          type ->
              Throwable.class.isAssignableFrom(type)
                  || Object.class.getModule().equals(type.getModule()),
          ObjectInputFilter.Status.REJECTED);

  private Failures() {}

  /** Its text comes first, for an exception that cannot be copied. */
  static byte[] encode(Throwable failure) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(failure.toString());
      out.writeObject(failure);
    } catch (IOException unserialisable) {
      // The stream says so to its reader.
    }
    return bytes.toByteArray();
  }

  static Throwable decode(byte[] bytes) {
    String text = "";
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      in.setObjectInputFilter(ONLY_EXCEPTIONS);
      text = (String) in.readObject();
      return (Throwable) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      return new IllegalStateException("Another process failed with " + text, e);
    }
  }
}
