package dev.weft.internal.intrinsic;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BinnedSumsTest {
  private final Random random = new Random(1);

  /** The words of a sum, grouped at random. */
  private long[] words(List<Double> terms) {
    long[] words = new long[BinnedSums.WORDS];
    if (terms.size() == 1) {
      Arrays.setAll(words, q -> BinnedSums.word(Double.doubleToRawLongBits(terms.getFirst()), q));
    } else {
      int cut = random.nextInt(1, terms.size());
      long[] left = words(terms.subList(0, cut));
      long[] right = words(terms.subList(cut, terms.size()));
      Arrays.setAll(words, q -> BinnedSums.merge(left[q], right[q]));
    }
    return words;
  }

  private Double sum(Double... terms) {
    long[] words = words(List.of(terms));
    return BinnedSums.value(words[0], words[1], words[2], words[3]);
  }

  @Test
  void oneTermComesBackWhole() {
    for (long exponent = 0; exponent < 2047; exponent++) {
      double term =
          Double.longBitsToDouble((random.nextLong() & ~(0x7FFL << 52)) | (exponent << 52));
      assertThat(sum(term)).isEqualTo((Double) term);
    }
  }

  @Test
  void orderAndGroupingDoNotMatterAndLittleIsLost() {
    for (int trial = 0; trial < 300; trial++) {
      int middle = random.nextInt(-900, 900);
      int spread = random.nextInt(1, 120);
      List<Double> terms =
          new ArrayList<>(
              Stream.generate(
                      () -> Math.scalb(random.nextGaussian(), middle + random.nextInt(spread)))
                  .limit(50)
                  .toList());
      long[] first = words(terms);
      Collections.shuffle(terms, random);
      assertThat(words(terms)).isEqualTo(first);
      double exact =
          terms.stream()
              .map(BigDecimal::new)
              .reduce(BigDecimal.ZERO, BigDecimal::add)
              .doubleValue();
      double largest = terms.stream().mapToDouble(Math::abs).max().orElseThrow();
      assertThat(Math.abs(sum(terms.toArray(Double[]::new)) - exact))
          .isLessThan(16 * Math.ulp(largest));
    }
  }

  @Test
  void zerosInfinitiesAndNans() {
    Double[] special = {
      0.0,
      -0.0,
      1.0,
      -1.0,
      Double.POSITIVE_INFINITY,
      Double.NEGATIVE_INFINITY,
      Double.NaN,
      Double.MIN_VALUE,
      Double.MAX_VALUE
    };
    for (Double a : special) {
      for (Double b : special) {
        assertThat(sum(a, b)).as("%s + %s", a, b).isEqualTo((Double) (a + b));
      }
    }
  }

  @Test
  void aFloatHasTheWordsOfItsDouble() {
    int[] special = {
      0,
      Integer.MIN_VALUE,
      1,
      0x7F800000,
      0xFF800000,
      0x7FC00000,
      0xFFC00001,
      0x7F7FFFFF,
      0x3F800000
    };
    IntStream.concat(IntStream.of(special), random.ints(20_000))
        .forEach(
            bits -> {
              for (int q = 0; q < BinnedSums.WORDS; q++) {
                assertThat((long) BinnedSums.floatWord(bits, q))
                    .isEqualTo(
                        BinnedSums.word(Double.doubleToRawLongBits(Float.intBitsToFloat(bits)), q));
              }
            });
  }
}
