package dev.weft.internal.runtime.model;

import dev.weft.internal.front.bytecode.ClassFiles;
import dev.weft.internal.front.bytecode.Unreadable;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** The wording of the faults that the host and compiled kernels both raise. */
public final class Faults {
  public static final String RESCALE_TO_PART =
      "rescale needs a whole domain to go to, not a region or a slice";

  private Faults() {}

  public static String outOfBounds(String name, int[] index, int[] origin, int[] shape) {
    String from =
        Arrays.stream(origin).anyMatch(o -> o != 0) ? " from origin " + tuple(origin) : "";
    return "Index " + tuple(index) + " is outside " + name + " of shape " + tuple(shape) + from;
  }

  public static String wrongRank(String name, int expected, int actual) {
    return "An index of rank " + actual + " was used on " + name + ", which needs rank " + expected;
  }

  public static String noAxis(String name, int axis, int rank) {
    return "There is no axis " + axis + " in " + name + " of rank " + rank;
  }

  public static String notAList(String name) {
    return name + " is not a list: place it in a dynamic node";
  }

  public static String fullList(String name, int[] index, int maxLength) {
    String which = index.length == 0 ? "" : " at " + tuple(index);
    return "The list" + which + " of " + name + " is full, at its maxLength of " + maxLength;
  }

  public static String changedInLoop(String name, int most) {
    return "A loop inside a kernel changed which cells of "
        + name
        + " are active, which it can do only among "
        + most
        + " sparse cells: launch that loop from the host";
  }

  public static String cannotDeactivate(String name) {
    return "The cells of "
        + name
        + " cannot be deactivated one by one:"
        + " deactivate a bitmasked, pointer or hash node, or use clearList";
  }

  public static String originOverflows(String name, int[] origin) {
    return "From origin " + tuple(origin) + ", the indices of " + name + " overflow an int";
  }

  public static String readOnly(String name) {
    return name + " wraps read-only memory";
  }

  public static String otherDevice(String name) {
    return name + " belongs to another device: copy it with copyFrom";
  }

  public static String tuple(int[] values) {
    StringJoiner text = new StringJoiner(", ", "(", ")");
    for (int value : values) {
      text.add(Integer.toString(value));
    }
    return text.toString();
  }

  /** Whether a class is Weft's or the JDK's, so that its lines mean little to the user. */
  public static boolean isLibrary(String className) {
    return className.startsWith("java.")
        || className.startsWith("jdk.")
        || className.startsWith("dev.weft.internal.")
        || className.startsWith("dev.weft.math.")
        || className.matches("dev\\.weft\\.[^.]+");
  }

  /** Whether a frame is one to name in a message. */
  public static boolean isUsers(StackTraceElement frame) {
    return isUsers(frame.getClassName());
  }

  public static boolean isUsers(String className) {
    return !isLibrary(className) && !className.startsWith("kotlin.");
  }

  /** A kernel's name, given its first line. Weft's own are named for what the user called. */
  public static String kernelName(StackTraceElement first) {
    return first.getClassName().startsWith(Faults.class.getPackageName())
        ? first.getMethodName().replaceAll("^lambda\\$|\\$.*", "")
        : place(first);
  }

  /** Ends a message with the innermost of the user's lines among these frames. */
  public static String located(String message, StackTraceElement[] frames) {
    for (StackTraceElement frame : frames) {
      if (isUsers(frame)) {
        return message + ", at " + place(frame);
      }
    }
    return message;
  }

  /** The innermost line of the user's code among some frames. */
  public static String line(List<StackTraceElement> frames) {
    return frames.stream()
        .filter(Faults::isUsers)
        .findFirst()
        .map(Faults::place)
        .orElse("a line of Weft's own");
  }

  /** A cell of a field, given its index from zero. */
  public static String cell(HostField<?> field, int[] index) {
    return "cell "
        + tuple(
            IntStream.range(0, index.length)
                .map(axis -> index[axis] + field.origin(axis))
                .toArray())
        + " of "
        + field.name();
  }

  /** Ends a message with the line of the user's code that is running now. */
  static String here(String message) {
    return located(
        message,
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(
                stack ->
                    stack
                        .filter(frame -> isUsers(frame.toStackTraceElement()))
                        .limit(1)
                        .flatMap(frame -> inSource(frame).stream())
                        .toArray(StackTraceElement[]::new)));
  }

  /** The JVM gives the code of Kotlin's inline functions lines that are in no file. */
  private static List<StackTraceElement> inSource(StackWalker.StackFrame frame) {
    try {
      if (String.valueOf(frame.getFileName()).endsWith(".kt")) {
        return ClassFiles.of(frame.getDeclaringClass())
            .frames(frame.getMethodName(), frame.getLineNumber());
      }
    } catch (Unreadable e) {
      // The JVM's own line is better than none.
    }
    return List.of(frame.toStackTraceElement());
  }

  /** {@code File.java:12}, or what is known of it. */
  public static String place(StackTraceElement frame) {
    String file = frame.getFileName() == null ? frame.getClassName() : frame.getFileName();
    return frame.getLineNumber() < 0
        ? file + " in " + frame.getMethodName()
        : file + ":" + frame.getLineNumber();
  }
}
