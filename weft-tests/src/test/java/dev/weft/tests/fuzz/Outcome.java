package dev.weft.tests.fuzz;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a launch ended.
 *
 * @param result what a reduction or {@code serial} gave, or null
 * @param fault null if it returned
 */
record Outcome(Object result, Throwable fault) {
  private static final Pattern PLACE = Pattern.compile("\\w+\\.java:\\d+$");

  /** Whether another device's outcome is as good as this one of the reference. */
  boolean allows(Outcome other) {
    if (fault == null || other.fault == null) {
      // Double.equals tells the zeros apart and takes all NaNs as one.
      return fault == null && other.fault == null && Objects.deepEquals(result, other.result);
    }
    if (fault.getClass() != other.fault.getClass()) {
      // Some of the JDK's lists let their array throw, where List promises only its superclass.
      return fault instanceof ArrayIndexOutOfBoundsException
          && other.fault.getClass() == IndexOutOfBoundsException.class
          && other.fault.getStackTrace()[0].getMethodName().equals("checkIndex");
    }
    String expected = Objects.toString(fault.getMessage(), "");
    String actual = Objects.toString(other.fault.getMessage(), "");
    if (expected.startsWith("user ")) {
      return expected.equals(actual);
    }
    // HotSpot drops the message of a fault that compiled code raises often, and with it the line.
    Matcher place = PLACE.matcher(expected);
    return !place.find() || actual.endsWith(place.group());
  }

  @Override
  public String toString() {
    return fault != null ? fault.toString() : result != null ? result.toString() : "no fault";
  }
}
