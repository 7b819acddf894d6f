package dev.weft.tests.gpu;

import dev.weft.Device;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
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

  /** Takes the device, and then perhaps a pattern for the names of the classes. */
  public static void main(String[] args) {
    System.setProperty("weft.devices", args[0]);

    var request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(
                PACKAGES.stream()
                    .map(name -> DiscoverySelectors.selectPackage("dev.weft.tests." + name))
                    .toList())
            .filters(ClassNameFilter.includeClassNamePatterns(args.length > 1 ? args[1] : ".*Test"))
            .filters(
                (PostDiscoveryFilter)
                    test ->
                        FilterResult.includedIf(test.getType() == TestDescriptor.Type.CONTAINER))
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
}
