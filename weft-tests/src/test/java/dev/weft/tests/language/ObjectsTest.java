package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.sameAsJava;

import dev.weft.Device;
import dev.weft.tests.OnEveryDevice;
import java.io.Serializable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

@SuppressWarnings("IntLongMath")
class ObjectsTest {
  static final class Mixer {
    long state;

    int next() {
      state = state * 6364136223846793005L + 1442695040888963407L;
      return (int) (state >>> 33);
    }
  }

  interface Scaled {
    int base();

    default int scaled() {
      return twice() + 1;
    }

    private int twice() {
      return 2 * base();
    }
  }

  abstract static class Animal<T extends Number> implements Scaled {
    final int legs;

    Animal(int legs) {
      this.legs = legs;
    }

    abstract T weight(T load);

    @Override
    public int base() {
      return legs;
    }
  }

  static class Dog extends Animal<Integer> {
    Dog() {
      super(4);
    }

    @Override
    Integer weight(Integer load) {
      return load + legs;
    }
  }

  static final class Puppy extends Dog {
    @Override
    Integer weight(Integer load) {
      return super.weight(load) / 2;
    }

    @Override
    public int scaled() {
      return -super.scaled();
    }
  }

  static final class Outer {
    int shared;

    final class Inner {
      int bump(int by) {
        return shared += by;
      }
    }
  }

  record Span(int low, int high) {
    Span {
      if (low > high) {
        int swapped = low;
        low = high;
        high = swapped;
      }
    }

    Span(int point) {
      this(point, point);
    }
  }

  record Mixed(Span span, float f, double d, long l, boolean b, char c, Thread.State state) {}

  record Pair<A, B>(A first, B second) {}

  interface Tagged {
    default int tag() {
      return 7;
    }
  }

  interface Step extends IntUnaryOperator, Serializable {}

  static int total(int... terms) {
    int total = 0;
    for (int term : terms) {
      total = total * 3 + term;
    }
    return total;
  }

  static <T> T fold(T start, int turns, UnaryOperator<T> step) {
    T value = start;
    for (int t = 0; t < turns; t++) {
      value = step.apply(value);
    }
    return value;
  }

  @OnEveryDevice
  void mutableObjectsAndTheirAliases(Device device) {
    sameAsJava(
        device,
        i -> {
          Mixer a = new Mixer();
          Mixer b = new Mixer();
          Mixer chosen = i % 2 == 0 ? a : b;
          chosen.state = i;
          int[] bins = new int[8];
          for (int n = 0; n < i % 20; n++) {
            bins[chosen.next() & 7] += n;
            chosen = chosen == a ? b : a;
          }
          return bins[i & 7] + a.state - b.state;
        });
  }

  @OnEveryDevice
  void objectsThatOneTurnHandsToTheNext(Device device) {
    sameAsJava(
        device,
        i -> {
          Mixer best = null;
          for (int n = 0; n < i % 13; n++) {
            Mixer candidate = new Mixer();
            candidate.state = n * 37 % 11;
            if (best == null || candidate.state > best.state) {
              best = candidate;
            }
          }
          return best == null ? -1 : best.next();
        });
  }

  @OnEveryDevice
  void bridgesDefaultsAndSuperCalls(Device device) {
    Animal<Integer> captured = new Puppy();
    sameAsJava(
        device,
        i -> {
          Animal<Integer> animal = i % 3 == 0 ? new Dog() : i % 3 == 1 ? new Puppy() : captured;
          return animal.weight(i) * 100
              + animal.scaled()
              + (animal.getClass() == Dog.class ? 1 : 0);
        });
  }

  @OnEveryDevice
  void innerAnonymousAndLocalClasses(Device device) {
    sameAsJava(
        device,
        i -> {
          class Local {
            int shifted(int by) {
              return i << by;
            }
          }
          Outer outer = new Outer();
          Scaled anonymous =
              new Scaled() {
                @Override
                public int base() {
                  return outer.new Inner().bump(i);
                }
              };
          return anonymous.scaled() + anonymous.scaled() + outer.shared + new Local().shifted(2);
        });
  }

  @OnEveryDevice
  void methodAndConstructorReferences(Device device) {
    sameAsJava(
        device,
        i -> {
          BiFunction<Integer, Integer, Span> make = Span::new;
          ToIntFunction<Span> unbound = Span::high;
          IntSupplier bound = new Span(i)::low;
          IntFunction<int[]> array = int[]::new;
          IntBinaryOperator spread = ObjectsTest::total;
          Function<Integer, Long> widening = Long::reverse;
          return unbound.applyAsInt(make.apply(i, 500))
              + bound.getAsInt()
              + array.apply(3).length
              + spread.applyAsInt(i, 2)
              + widening.apply(i);
        });
  }

  @OnEveryDevice
  void genericsVarargsAndComposedLambdas(Device device) {
    Step captured = x -> x * x;
    sameAsJava(
        device,
        i -> {
          Pair<Integer, Long> pair =
              fold(
                  new Pair<>(i, 1L), i % 9, p -> new Pair<>(p.first() + 1, p.second() * p.first()));
          IntUnaryOperator step =
              i % 2 == 0 ? captured.andThen(x -> x + i) : IntUnaryOperator.identity();
          return pair.second() + step.applyAsInt(total()) + total(i, 1, step.applyAsInt(i));
        });
  }

  @OnEveryDevice
  void aLambdaHasTheInterfacesThatItWasCastTo(Device device) {
    sameAsJava(
        device,
        i -> {
          IntSupplier plain = () -> i;
          IntSupplier marked = (IntSupplier & Tagged & Serializable) () -> -i;
          return ((Tagged) marked).tag()
              + marked.getAsInt()
              + (plain instanceof Serializable ? 100 : 0)
              + (marked instanceof Serializable ? 1000 : 0);
        });
  }

  @OnEveryDevice
  void recordsCompareAndHashByValue(Device device) {
    Mixed captured = mixed(3);
    sameAsJava(
        device,
        i ->
            mixed(i).hashCode() * 4L
                + (mixed(i).equals(mixed(i % 12)) ? 1 : 0)
                + (captured.equals(mixed(i)) ? 2 : 0));
  }

  private static Mixed mixed(int i) {
    return new Mixed(
        new Span(i % 4, 2),
        i % 3 == 0 ? Float.NaN : -0f,
        i % 2,
        i % 6,
        i % 2 == 0,
        (char) (i % 3),
        i % 2 == 0 ? Thread.State.NEW : Thread.State.BLOCKED);
  }

  @OnEveryDevice
  @SuppressWarnings("ReferenceEquality")
  void recordsKeepTheirIdentity(Device device) {
    Span captured = new Span(1);
    Span alias = captured;
    sameAsJava(
        device,
        i -> {
          Span last = captured;
          int same = 0;
          for (int n = 0; n < i % 9; n++) {
            Span next = n % 3 == i % 2 ? last : new Span(1);
            same = same * 4 + (next == last ? 1 : 0) + (next == alias ? 2 : 0);
            last = next;
          }
          return same;
        });
  }

  @OnEveryDevice
  void boxesOfEveryKind(Device device) {
    Long captured = 5L;
    sameAsJava(
        device,
        i -> {
          Number number =
              switch (i % 6) {
                case 0 -> Byte.valueOf((byte) i);
                case 1 -> Short.valueOf((short) (i * 99));
                case 2 -> Integer.valueOf(i);
                case 3 -> captured;
                case 4 -> Float.valueOf(i * 1e9f);
                default -> Double.valueOf(-i / 3.0);
              };
          Integer sum = null;
          for (int n = 0; n < i % 4; n++) {
            sum = sum == null ? n : sum + n;
          }
          return number.longValue()
              + number.byteValue()
              + number.intValue()
              + number.hashCode()
              + (number.equals(captured) ? 1 : 0)
              + (sum == null ? -1 : sum.compareTo(1));
        });
  }
}
