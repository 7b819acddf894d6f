package dev.weft.tests.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Processes;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** What the cases in a job have in common. */
final class Sharing {
  private Sharing() {}

  /**
   * Asserts that a program gives on the job's device, with some options, what it does on {@code
   * jvm}.
   */
  static void sameAsJvm(String options, Function<Device, List<Object>> program) {
    List<Object> expected;
    try (Device jvm = Device.open(options.contains("exact=on") ? "jvm:exact=on" : "jvm")) {
      expected = program.apply(jvm);
    }
    try (Device device = Device.open("mpi:" + options)) {
      assertThat(program.apply(device).toArray()).isEqualTo(expected.toArray());
      assertThat(device.profile().toString()).doesNotContain("on one process");
    }
  }

  /** What the second process sends while some work is done. It has a neighbour on either side. */
  static Processes.Traffic traffic(Device device, Runnable work) {
    Processes.Traffic before = device.processes().traffic();
    work.run();
    Processes.Traffic own = device.processes().traffic().since(before);
    return new Processes.Traffic(
        of(device, 1, own.bytes()), of(device, 1, own.messages()), own.meetings());
  }

  /** One process's number, on all, so that all pass or fail together. */
  static long of(Device device, int process, long own) {
    return device.processes().fromAll(own)[process];
  }

  /** The most memory that any process has in use. */
  static long mostBytes(Device device) {
    return Arrays.stream(device.processes().fromAll(device.stats().bytesInUse()))
        .max()
        .orElseThrow();
  }
}
