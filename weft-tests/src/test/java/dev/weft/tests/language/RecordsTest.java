package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Algorithms;
import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.Checkpoint;
import dev.weft.math.Index;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** Records whose constructors do more than store their arguments. */
class RecordsTest {
  record Doubled(float v) {
    Doubled {
      v *= 2;
    }
  }

  record Body(float mass) {
    Body {
      if (!(mass > 0)) {
        throw new IllegalArgumentException("no mass");
      }
    }
  }

  record Unit(float x, float y) {
    Unit(float x, float y) {
      float length = (float) Math.sqrt(x * x + y * y);
      this.x = x / length;
      this.y = y / length;
    }
  }

  record Both(Doubled doubled, Body body) {}

  record Counted(int n) {
    static final AtomicInteger MADE = new AtomicInteger();

    Counted {
      MADE.incrementAndGet();
    }
  }

  record Shy(int n) {
    @Override
    public int n() {
      return n + 100;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // The copy of the array is what is tested.
  record Copying(int[] numbers) {
    Copying {
      numbers = numbers.clone();
    }
  }

  @OnEveryDevice
  void weftsOwnCopiesMoveAnyComponents(Device device, @TempDir Path folder) throws IOException {
    float[] stored = {3, 0, 5, -1, 7, 2};
    Field<Both> x = device.field(Both.class, 3);
    x.copyFrom(stored);
    Field<Both> sparse = device.root().pointer(Axes.I, 3).place(Both.class);
    sparse.copyFrom(x);
    assertThat(sparse.toFloats()).isEqualTo(stored);
    try (Device other = Device.open("jvm")) {
      Field<Both> far = other.field(Both.class, 3);
      far.copyFrom(sparse);
      assertThat(far.toFloats()).isEqualTo(stored);
    }
    Checkpoint.save(folder.resolve("x.npz"), Map.of("x", sparse));
    sparse.parent().deactivateAll();
    Checkpoint.restore(folder.resolve("x.npz"), Map.of("x", sparse));
    assertThat(sparse.toFloats()).isEqualTo(stored);

    Field<Integer> keys = device.field(Integer.class, 3);
    keys.copyFrom(new int[] {2, 1, 0});
    Algorithms.sortByKey(keys, x);
    assertThat(x.toFloats()).containsExactly(7, 2, 5, -1, 3, 0);
    Field<Boolean> flags = device.field(Boolean.class, 3);
    flags.copyFrom(List.of(false, true, true));
    assertThat(Algorithms.compact(x, flags, x)).isEqualTo(2);
    x.copyCell(Index.of(2), sparse, Index.of(2));
    assertThat(x.toFloats()).containsExactly(5, -1, 3, 0, 7, 2);
  }

  @OnEveryDevice
  void whatTheHostStoredComesBackUnchanged(Device device) {
    List<Unit> units = IntStream.range(1, 200).mapToObj(n -> new Unit(n, 37)).toList();
    assertThat(units).anyMatch(unit -> !new Unit(unit.x(), unit.y()).equals(unit));
    Field<Unit> x = device.field(Unit.class, units.size());
    Field<Unit> y = device.field(Unit.class, units.size());
    x.copyFrom(units);
    x.forEach(i -> y.set(i, x.get(i)));
    assertThat(y.toList()).isEqualTo(units);

    Field<Doubled> filled = device.field(Doubled.class, 2);
    filled.fill(new Doubled(11));
    Doubled[] from = {new Doubled(12), new Doubled(13)};
    Doubled[] to = new Doubled[2];
    device.forEach(2, i -> to[i] = i == 0 ? from[1] : filled.get(i));
    assertThat(to).extracting(Doubled::v).containsExactly(26f, 22f);
    assertThat(device.serial(() -> filled.get(0)).v()).isEqualTo(22);
  }

  @OnEveryDevice
  void copyingRunsNoConstructor(Device device) {
    Field<Counted> x = device.field(Counted.class, 5);
    Counted one = new Counted(1);
    int before = Counted.MADE.get();
    x.fill(one);
    device.field(Counted.class, 5).copyFrom(x);
    assertThat(Counted.MADE).hasValue(before);
  }

  @OnEveryDevice
  void theHostNamesARecordThatItCannotMake(Device device) {
    assertThatIllegalStateException()
        .isThrownBy(() -> device.field(Body.class, 1).get(0))
        .withMessageContainingAll("Body", "[0.0]", "rejects")
        .withCauseInstanceOf(IllegalArgumentException.class);
    Field<Doubled> x = device.field(Doubled.class, 1);
    x.copyFrom(new float[] {0.3f});
    assertThatIllegalStateException()
        .isThrownBy(x::toList)
        .withMessageContainingAll("Doubled", "changes");
    assertThat(x.member(Doubled::v).get(0)).isEqualTo(0.3f);
  }

  @OnCompiledDevices
  void aKernelSeesWhatIsStoredAndReturnsNothingElse(Device device) {
    Field<Body> fresh = device.field(Body.class, 4);
    assertThat(fresh.max(i -> fresh.get(i).mass())).isZero();
    assertThat(device.serial(() -> "" + new Doubled(21))).isEqualTo("Doubled[v=42.0]");
    assertThatIllegalStateException()
        .isThrownBy(() -> device.serial(() -> new Doubled(21)))
        .withMessageContaining("Doubled");
  }

  @OnEveryDevice
  void accessorsAndDefensiveCopiesChangeNothing(Device device) {
    Field<Shy> x = device.field(Shy.class, 2);
    x.set(0, new Shy(1));
    device.serial(() -> x.set(1, x.get(0)));
    assertThat(x.toInts()).containsExactly(1, 1);
    assertThat(x.get(1).n()).isEqualTo(101);
    assertThat(device.serial(() -> new Copying(new int[] {4})).numbers()).containsExactly(4);
  }
}
