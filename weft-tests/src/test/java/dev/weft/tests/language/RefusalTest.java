package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.nextLine;
import static dev.weft.tests.language.Kernels.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.KernelCompileException;
import dev.weft.math.Vec2;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.File;
import java.io.PrintStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("ReturnValueIgnored")
class RefusalTest {
  private static int counter;

  static final class Tally {
    int count;

    synchronized int locked() {
      return count;
    }
  }

  record Link(int value, Link next) {}

  static int fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
  }

  static void count() {
    counter++;
  }

  @OnCompiledDevices
  void theMessageHasTheLineTheCallsAndARemedy(Device device) {
    String direct = nextLine();
    Throwable refusal = catchThrowable(() -> device.forEach(4, _ -> counter++));
    assertThat(refusal)
        .hasMessageStartingWith(
            direct
                + ": a kernel cannot assign the static field counter; keep the value in a Field");
    assertThat(refusal.getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals("theMessageHasTheLineTheCallsAndARemedy"));
    String caller = nextLine();
    String message = refused(device, "counter", _ -> count());
    assertThat(message)
        .containsSubsequence("in " + RefusalTest.class.getName() + ".count(", caller);
    String inLibrary = nextLine();
    assertThat(refused(device, "BigInteger.pow cannot be compiled", i -> BigInteger.TEN.pow(i)))
        .startsWith(inLibrary);
    assertThat(device.stats().compilations()).isZero();
  }

  @OnCompiledDevices
  void inputAndOutput(Device device) {
    PrintStream stream = System.out;
    refused(device, "input or output", _ -> new File("absent").exists());
    refused(device, "input or output", _ -> IO.readln());
    refused(device, "cannot do input", _ -> System.in.markSupported());
    refused(device, "captured stream", i -> stream.println(i));
    refused(device, "System.nanoTime has no bytecode", _ -> System.nanoTime());
  }

  @OnCompiledDevices
  void locksAndSharedGenerators(Device device) {
    Tally tally = new Tally();
    var lock = new ReentrantLock();
    var atomic = new AtomicInteger();
    var random = new Random(1);
    var splittable = new SplittableRandom(1);
    refused(
        device,
        "cannot take locks",
        _ -> {
          synchronized (tally) {
            Objects.requireNonNull(tally);
          }
        });
    refused(device, "is synchronized", _ -> tally.locked());
    refused(device, "threads, locks", _ -> lock.isLocked());
    refused(device, "field's atomics", _ -> atomic.incrementAndGet());
    refused(device, "Maths.randomFloat", _ -> random.nextFloat());
    refused(device, "Maths.randomFloat", _ -> new Random().nextFloat());
    refused(device, "Maths.randomFloat", _ -> Math.random());
    VarHandle cell = MethodHandles.arrayElementVarHandle(int[].class);
    refused(device, "bits[k] |= mask", i -> cell.getAndBitwiseOr(new int[4], i, 1));
    refused(device, "the inside of java.util.SplittableRandom", _ -> splittable.nextInt());
  }

  @OnCompiledDevices
  void aCollectionIsNamedAsTheKernelMadeIt(Device device) {
    Map<String, Runnable> launches =
        Map.of(
            "cannot hold this ArrayList",
            () -> device.forEach(2, _ -> new ArrayList<Object>().add(new ArrayList<Integer>())),
            "cannot hold this HashMap",
            () -> device.forEach(2, _ -> new HashSet<Object>().add(new HashMap<Long, Long>())),
            "ArrayList that a kernel made cannot outlive",
            () -> device.serial(() -> new ArrayList<Integer>()),
            "HashSet that a kernel made cannot outlive",
            () -> device.serial(() -> new HashSet<Integer>()));
    launches.forEach(
        (message, launch) ->
            assertThatThrownBy(launch::run)
                .isInstanceOf(KernelCompileException.class)
                .hasMessageContaining(message)
                .hasMessageNotContainingAny("Growing", "dev.weft.internal"));
  }

  @OnCompiledDevices
  void thingsThatGrow(Device device) {
    List<Integer> list = new ArrayList<>();
    Map<Integer, Integer> map = new HashMap<>();
    refused(device, "cannot make a new TreeSet", i -> new TreeSet<Integer>().add(i));
    refused(device, "cannot hold this Tally", _ -> new ArrayList<Tally>().add(new Tally()));
    refused(device, "this iterator of a new HashSet", _ -> new HashSet<Integer>().iterator());
    refused(device, "append to a list field", i -> list.add(i));
    refused(device, "but cannot call put", i -> map.put(i, i));
    refused(
        device,
        "more objects alive",
        i -> {
          Link chain = null;
          for (int n = 0; n < i; n++) {
            chain = new Link(n, chain);
          }
        });
    refused(
        device,
        "array of numbers or of records",
        i -> {
          Tally[] tallies = new Tally[4];
          for (int n = 0; n < i; n++) {
            tallies[n] = new Tally();
          }
        });
    refused(
        device,
        "more objects alive",
        i -> {
          var text = new StringBuilder();
          for (int n = 0; n < i; n++) {
            text.append(n);
          }
        });
  }

  @OnCompiledDevices
  @SuppressWarnings({"BoxedPrimitiveEquality", "ReferenceEquality"})
  void identityThatIsNotKept(Device device) {
    Field<Integer> x = device.field(Integer.class, 4);
    Vec2[] points = {Vec2.ONE, Vec2.ZERO};
    refused(device, "== on two Integer boxes", i -> x.set(i, x.get(i) == x.get(0) ? 1 : 0));
    refused(device, "use equals", i -> x.set(i, points[i & 1] == points[0] ? 1 : 0));
    refused(device, "hashCode has no bytecode", i -> x.set(i, new Tally().hashCode()));
  }

  @OnCompiledDevices
  void assignmentsToCapturedObjects(Device device) {
    Tally tally = new Tally();
    Object[] objects = new Object[4];
    int[][] rows = new int[4][1];
    refused(device, "cannot assign Tally.count of a captured object", i -> tally.count = i);
    refused(device, "cannot store an object in a captured Object[]", i -> objects[i] = i);
    refused(device, "cannot store an object in a captured int[][]", i -> rows[i] = new int[1]);
  }

  @OnEveryDevice
  void whatOnlyLooksLikeThePlainRaceCompiles(Device device) {
    int[] s = {0, 5};
    Field<Integer> t = device.field(Integer.class);
    Field<Integer> u = device.field(Integer.class);
    device.serial(() -> t.set(t.get() + s[0]++ + 1));
    device.forEach(
        9,
        i -> {
          u.set(s[1] + 1);
          if (i == 3) {
            s[0] += t.get();
          }
        });
    device.forEach(9, _ -> t.set(u.get() + 1));
    assertThat(List.of(s[0], t.get(), u.get())).containsExactly(2, 7, 6);
  }

  @OnCompiledDevices
  void librariesThatCannotBeRead(Device device) {
    String text = "12";
    refused(device, "cannot call String.split", _ -> text.split(",", -1));
    refused(device, "only print or throw this string", i -> ("n" + 0.5 * i).length());
    refused(device, "reflection", _ -> text.getClass().getMethods());
  }

  @OnCompiledDevices
  void theHostsOperations(Device device) {
    Field<Integer> x = device.field(Integer.class, 4);
    refused(device, "toInts works only on the host", _ -> x.toInts());
    refused(device, "field works only on the host", _ -> device.field(Integer.class, 4));
    refused(device, "close works only on the host", _ -> x.close());
  }

  @OnCompiledDevices
  void arraysBeyondTheLimits(Device device) {
    Object[] many = Stream.generate(Object::new).limit(1025).toArray();
    refused(device, "an array of objects or of rows", i -> Arrays.fill(new Vec2[i], null));
    refused(device, "must be known at launch", i -> device.constant(i));
    refused(device, "can take 262,144 bytes, not 262,152", _ -> Arrays.fill(new int[65_537], 1));
    refused(device, "can take 262,144 bytes", i -> (new long[Integer.MAX_VALUE])[i]++);
    refused(
        device, "can take 262,144 bytes", i -> (new byte[1 << 30][1 << 30][1 << 30])[i][i][i]++);
    refused(device, "can have 1024 elements, not 1025", i -> (new Object[1025])[i] = null);
    refused(device, "can choose among 1024 captured", i -> Objects.requireNonNull(many[i]));
    refused(
        device,
        "an array of 1024 elements, not 5000",
        _ -> IO.println(Arrays.toString(new int[5000])));
  }

  /** A constructor is always inlined. */
  static final class Doubling {
    final int value;

    Doubling(int depth, int x) {
      value =
          depth == 0 ? x * x + 1 : new Doubling(depth - 1, new Doubling(depth - 1, x).value).value;
    }
  }

  @OnCompiledDevices
  void codeBeyondTheLimits(Device device) {
    int[] out = new int[4];
    refused(device, "nest more than 128 deep", i -> out[i] = new Doubling(i, 0).value);
    assertThatThrownBy(() -> device.forEach(4, i -> out[i] = new Doubling(16, i).value))
        .isInstanceOf(KernelCompileException.class)
        .hasMessageContainingAll("RefusalTest.java:", "too large to compile");
  }

  @OnCompiledDevices
  void anObjectThatWouldOutliveItsIteration(Device device) {
    assertThatThrownBy(() -> device.serial(Tally::new))
        .isInstanceOf(KernelCompileException.class)
        .hasMessageContainingAll("RefusalTest.java:", "Tally that a kernel made cannot outlive");
  }

  @Test
  void jvmRefusesNothing() {
    try (Device device = Device.open("jvm")) {
      List<Integer> list = new ArrayList<>();
      int[] s = {0};
      int before = counter;
      device.forEach(
          5,
          i -> {
            list.add(fib(i));
            s[0] += i;
            count();
          });
      assertThat(list).containsExactly(0, 1, 1, 2, 3);
      assertThat(List.of(s[0], counter - before)).containsExactly(10, 5);
    }
  }
}
