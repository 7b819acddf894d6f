package dev.weft.tests;

import java.security.Provider;
import java.security.SecureRandomSpi;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Stands in for {@code SecureRandom}, which names temporary files, when {@code tools/emulate} runs
 * the tests under Wine 8. The JDK's own takes its seed from a call that crashes there.
 */
public final class RandomForWine extends Provider {
  public RandomForWine() {
    super("RandomForWine", "1", "Random numbers for the names of files");
    putService(new Service(this, "SecureRandom", "Plain", Plain.class.getName(), null, null));
  }

  public static final class Plain extends SecureRandomSpi {
    @Override
    protected void engineSetSeed(byte[] seed) {}

    @Override
    protected void engineNextBytes(byte[] bytes) {
      ThreadLocalRandom.current().nextBytes(bytes);
    }

    @Override
    protected byte[] engineGenerateSeed(int length) {
      byte[] seed = new byte[length];
      engineNextBytes(seed);
      return seed;
    }
  }
}
