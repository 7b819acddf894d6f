package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.refused;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.tests.OnCompiledDevices;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Long lists of objects, linked structures, maps, and what a kernel makes to hold things. */
class ContainersTest {
  enum Grade {
    LOW,
    HIGH
  }

  static class Loan {
    final String owner;
    final int[] payments;
    double amount;
    char code;
    Grade grade;

    Loan(int n) {
      owner = "owner " + n;
      payments = new int[] {n, -n};
      amount = 3.0 * n;
      code = (char) (n * 997);
      grade = n % 5 == 0 ? null : Grade.values()[n % 2];
    }

    long due() {
      return (long) amount
          + payments[1]
          + code
          + (grade == Grade.HIGH ? 5 : 0)
          + owner.charAt(owner.length() - 1);
    }
  }

  static final class Mortgage extends Loan {
    Mortgage(int n) {
      super(n);
    }

    @Override
    long due() {
      return -super.due();
    }
  }

  static final class Tree {
    final int key;
    final Tree left;
    final Tree right;
    final List<Tree> children = new ArrayList<>();

    Tree(int from, int to) {
      key = (from + to) / 2;
      left = from < key ? new Tree(from, key) : null;
      right = key + 1 < to ? new Tree(key + 1, to) : null;
      Stream.of(left, right).filter(Objects::nonNull).forEach(children::add);
    }

    int near(int wanted) {
      int count = 1;
      for (Tree child : children) {
        count +=
            Math.abs(child.key - wanted) < 2 * Math.abs(child.key - key) ? child.near(wanted) : 0;
      }
      return count;
    }
  }

  record Step(int cell, float cost) {}

  @OnCompiledDevices
  @SuppressWarnings("ReferenceEquality")
  void aLongListIsReadAtEachLaunchAndCompiledForItsClasses(Device device) {
    List<Loan> loans = new ArrayList<>(IntStream.range(0, 2000).mapToObj(Loan::new).toList());
    Loan seventh = loans.get(7);
    loans.set(9, seventh);
    Kernels.Formula due =
        i ->
            loans.get(i) == null
                ? 1
                : loans.get(i).due() + loans.size() + (loans.get(i) == seventh ? 1L << 40 : 0);
    sameAsJava(device, due);
    long compiled = device.stats().compilations();
    seventh.amount = -1;
    loans.add(0, new Loan(77));
    sameAsJava(device, due);
    assertThat(device.stats().compilations()).isEqualTo(compiled);
    loans.set(3, new Mortgage(3));
    loans.set(4, null);
    sameAsJava(device, due);
  }

  @OnCompiledDevices
  void theArraysOfManyObjectsCanBeWrittenButTheirFieldsCannot(Device device) {
    Loan[] loans = IntStream.range(0, 1500).mapToObj(Loan::new).toArray(Loan[]::new);
    device.forEach(loans.length, i -> loans[i].payments[0] *= 2);
    assertThat(loans[1499].payments).containsExactly(2998, -1499);
    refused(device, "cannot assign Loan.amount", i -> loans[i].amount = 0);
    assertThat(
            faults(
                device,
                IllegalStateException.class,
                i -> {
                  if (i == 6) {
                    throw new IllegalStateException(loans[i].owner);
                  }
                }))
        .hasMessage("owner 6");
  }

  @OnCompiledDevices
  void aLargeTreeIsWalkedByLoopsAndByRecursion(Device device) {
    var root = new Tree(0, 3000);
    sameAsJava(
        device,
        i -> {
          int steps = 0;
          for (Tree at = root;
              at != null && at.key != 4 * i;
              at = 4 * i < at.key ? at.left : at.right) {
            steps++;
          }
          return steps + 100L * root.near(3 * i);
        });
  }

  @OnCompiledDevices
  void mapsAndSetsAreReadAtEachLaunch(Device device) {
    Map<String, Integer> settings = new HashMap<>(Map.of("gain", 3));
    Map<Integer, Long> prices = new TreeMap<>(Map.of(-2, 5L, 7, 9L, 500, -1L));
    List<Integer> keys = List.of(7, 8);
    Set<Grade> grades = EnumSet.of(Grade.HIGH);
    Kernels.Formula formula =
        i -> {
          long total =
              settings.get("gain") * prices.getOrDefault(i - 2, 1L)
                  + prices.getOrDefault(keys.get(i % 2), 0L);
          for (Map.Entry<Integer, Long> entry : prices.entrySet()) {
            total = 3 * total + entry.getKey() * entry.getValue();
          }
          return grades.contains(Grade.values()[i % 2]) ? total : -total;
        };
    sameAsJava(device, formula);
    settings.put("gain", 4);
    prices.put(1, 8L);
    grades.add(Grade.LOW);
    sameAsJava(device, formula);
    Set<Integer> byLastDigit = new TreeSet<>(Comparator.comparingInt(n -> n % 10));
    refused(
        device, "cannot tell how this TreeSet compares", i -> IO.println(byLastDigit.contains(i)));
  }

  @OnCompiledDevices
  void collectionsThatAKernelMakes(Device device) {
    sameAsJava(
        device,
        i -> {
          List<Integer> list = new ArrayList<>();
          Deque<Step> line = new ArrayDeque<>();
          Queue<Step> best = new PriorityQueue<>(Comparator.comparingDouble(Step::cost));
          Map<Integer, Integer> counts = new HashMap<>();
          for (int n = 0; n < i % 13; n++) {
            list.add(n / 2, n * i % 5);
            line.push(new Step(n, n * i % 3));
            counts.merge(n * i % 4, 1, Integer::sum);
          }
          list.remove(Integer.valueOf(2));
          Collections.sort(list);
          while (!line.isEmpty()) {
            best.add(line.pollLast());
          }
          long hash = list.hashCode() + 7L * counts.getOrDefault(0, -1);
          while (!best.isEmpty()) {
            hash = 31 * hash + best.poll().cell();
          }
          return hash;
        });
    assertThat(
            faults(
                device,
                OutOfMemoryError.class,
                i -> {
                  List<Integer> list = new ArrayList<>();
                  while (list.size() < 1018 + i) {
                    list.add(i);
                  }
                }))
        .hasMessageContaining("can have 1024 elements");
  }

  @OnCompiledDevices
  void theLengthOfALocalArrayMayBeCapturedOrDependOnData(Device device) {
    for (int[][] rows : List.of(new int[][] {{1, 2, 3}, {4}}, new int[][] {{5, 6}})) {
      sameAsJava(
          device,
          i -> {
            int[][] grid = new int[rows.length][rows[0].length];
            grid[i % rows.length][1] = i;
            int[] varying = Arrays.copyOf(rows[i % rows.length], i % 5);
            return Arrays.hashCode(grid[0]) + 31L * Arrays.hashCode(varying);
          });
    }
    assertThat(faults(device, OutOfMemoryError.class, i -> Arrays.fill(new int[1018 + i], 1)))
        .hasMessageContaining("can have 1024 elements, not 1025");
  }

  @OnCompiledDevices
  void valuesAndGeneratorsOfTheJdk(Device device) {
    String genes = "GATTACA".repeat(200);
    Duration step = Duration.ofMillis(1500);
    sameAsJava(
        device,
        i -> {
          var random = new Random(i);
          Step[] steps = {new Step(0, i % 3), new Step(1, 1), new Step(2, i % 2)};
          Arrays.sort(steps, Comparator.comparingDouble(Step::cost));
          return random.nextLong()
              + random.nextInt(1 + i)
              + "ACGT".indexOf(genes.charAt(i))
              + 5L * ("n" + (7 - i)).hashCode()
              + step.toMillis()
              + 11L * steps[1].cell()
              + Double.doubleToLongBits(StrictMath.cos(i % 9));
        });
  }
}
