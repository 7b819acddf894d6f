package dev.weft.internal.runtime.launch;

import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.runtime.model.DeviceLock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the host does with a launch's messages. Each is one more than a site's number, and then that
 * site's details.
 *
 * @param query whether the launch ends with a message that holds its result
 * @param added the sites of checks that were added after lifting, which have negative numbers
 */
public record Messages(List<Site> sites, Binding binding, boolean query, Map<Integer, Site> added) {
  public Messages(List<Site> sites, Binding binding, boolean query) {
    this(sites, binding, query, Map.of());
  }

  /** Acts on the message of a report. */
  public void print(long[] message) {
    boolean error = site(message).purpose() == Site.Purpose.PRINT_ERROR;
    Object text = build(message);
    if (site(message).purpose() != Site.Purpose.OBSERVE) {
      (error ? System.err : System.out).print(text);
    }
  }

  /**
   * Acts on the message that a launch stopped with: returns its result, or throws its fault. That
   * runs the user's code, so the device may be closed afterwards.
   */
  public @Nullable Object conclude(long[] message) {
    DeviceLock lock = binding.device().lock();
    return lock.canRelease() && binding.device().recorder() == null
        ? lock.<@Nullable Object>released(null, () -> resultOrFault(message))
        : resultOrFault(message);
  }

  private @Nullable Object resultOrFault(long[] message) {
    Site site = site(message);
    if (site.purpose() == Site.Purpose.RETURN) {
      return build(message);
    }
    Throwable fault = site.fault(Arrays.copyOfRange(message, 1, message.length), binding);
    throw Messages.<RuntimeException>asThrown(fault);
  }

  /** Throws as the lambda itself would have, even a checked exception that it had hidden. */
  @SuppressWarnings("unchecked")
  public static <T extends Throwable> RuntimeException asThrown(Throwable fault) throws T {
    throw (T) fault;
  }

  /** Where a message comes from. */
  public Site site(long[] message) {
    int number = (int) message[0] - 1;
    return number < 0 ? Objects.requireNonNull(added.get(number)) : sites.get(number);
  }

  private @Nullable Object build(long[] message) {
    return site(message).recipe().build(Arrays.copyOfRange(message, 1, message.length), binding);
  }
}
