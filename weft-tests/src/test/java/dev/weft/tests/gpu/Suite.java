package dev.weft.tests.gpu;

import dev.weft.Device;
import dev.weft.tests.mpi.InJob;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs the tests that take a device on one device, where there is no Maven. */
public final class Suite {
  private static final List<String> PACKAGES =
      List.of("language", "layout", "algorithms", "gradients", "fuzz", "gpu");

  private Suite() {}

  /**
   * Takes the device; and then perhaps a pattern to find in {@code Class#method}, and packages, of
   * which an empty one stands for all.
   */
  public static void main(String[] args) {
    System.setProperty("weft.devices", args[0]);

    Pattern chosen = Pattern.compile(args.length > 1 ? args[1] : "");
    var request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(
                (args.length > 2 ? Stream.of(args).skip(2) : PACKAGES.stream())
                    .map(
                        name ->
                            DiscoverySelectors.selectPackage(
                                name.isEmpty() ? "dev.weft.tests" : "dev.weft.tests." + name))
                    .toList())
            .filters(
                (PostDiscoveryFilter)
                    test ->
                        FilterResult.includedIf(
                            (test.getType() == TestDescriptor.Type.CONTAINER || needsJob(test))
                                && isChosen(test, chosen)))
            .build();
    var listener = new SummaryGeneratingListener();
    // While one device is open, its driver need not start afresh for each test.
    try (Device _ = Device.open(args[0])) {
      LauncherFactory.create().execute(request, listener);
    }
    TestExecutionSummary summary = listener.getSummary();
    var out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
    summary.printFailuresTo(out, 4);
    out.println(
        summary.getTestsSucceededCount()
            + " passed, "
            + summary.getTotalFailureCount()
            + " failed, "
            + summary.getTestsAbortedCount()
            + " skipped");
    System.exit(summary.getTotalFailureCount() == 0 ? 0 : 1);
  }

  private static boolean isChosen(TestDescriptor test, Pattern chosen) {
    return !(test.getSource().orElse(null) instanceof MethodSource source)
        || chosen.matcher(source.getClassName() + "#" + source.getMethodName()).find();
  }

  /** Such a test opens its own devices, and runs nowhere else. */
  private static boolean needsJob(TestDescriptor test) {
    return test.getSource().orElse(null) instanceof MethodSource source
        && source.getJavaClass().isAnnotationPresent(InJob.class);
  }
}
