package dev.weft.tests;

import dev.weft.Device;

/** A name for {@link Device#open(String)}, with its options. */
public record DeviceName(String text) {
  public Device open() {
    return Device.open(text);
  }

  /** This device with one more option, such as {@code memory=64m}. */
  public DeviceName with(String option) {
    return new DeviceName(text + (text.contains(":") ? "," : ":") + option);
  }

  /** This device with so many threads, if it has any: races need more than a small machine has. */
  public DeviceName withThreads(int threads) {
    return text.startsWith("cpu") ? with("threads=" + threads) : this;
  }

  public boolean isCompiled() {
    return !text.startsWith("jvm");
  }
}
