package dev.weft.tests.language;

import static dev.weft.Axes.*;
import static dev.weft.math.Maths.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Length;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.Tape;
import dev.weft.io.Checkpoint;
import dev.weft.io.Npy;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** Backgrounds, arrays in records, and members of floats that share an exponent. */
@SuppressWarnings("ArrayRecordComponent")
class StoredFormsTest {
  private record Air(float heat, double mass, short kind, char mark, float wet) {}

  private record Site(byte kind, @Length(40) float[] f, @Length(2) Vec2[] ends) {}

  private record Unsized(float[] f) {}

  private static final Air OUTSIDE = new Air(-3.5f, 1e-300, (short) -2, 'z', 0);

  @TempDir Path directory;

  @OnEveryDevice
  void cellsStartFromTheBackground(Device device) {
    Node blocks = device.root().pointer(I, 4);
    Field<Air> air = blocks.dense(I, 2).place(Air.class, OUTSIDE);
    device.forEach(100, _ -> air.add(2, new Air(1, 0, (short) 1, (char) 1, 2)));
    device.serial(() -> air.member(Air::heat).at(6).max(-9f));
    air.member(Air::mass).add(7, 2.0);
    assertThat(air.get(2)).isEqualTo(new Air(96.5f, 1e-300, (short) 98, (char) ('z' + 100), 200));
    assertThat(air.member(Air::heat).toFloats())
        .containsExactly(-3.5f, -3.5f, 96.5f, -3.5f, -3.5f, -3.5f, -3.5f, -3.5f);
    assertThat(device.serial(() -> air.get(7).mass())).isEqualTo(2.0);
    blocks.deactivate(1);
    assertThat(device.serial(() -> air.get(2))).isEqualTo(OUTSIDE);
    assertThat(air.background()).contains(OUTSIDE);
    assertThat(air.member(Air::wet).background()).isEmpty();
  }

  @OnEveryDevice
  void copiesActivateWhatIsNotTheBackground(Device device) throws IOException {
    Field<Float> sparse = device.root().bitmasked(I, 3).place(Float.class, 3f);
    Field<Float> dense = device.root().dense(I, 3).place(Float.class, 7f);
    assertThat(dense.toFloats()).containsOnly(7f);
    sparse.copyFrom(new float[] {3, 0, 3});
    dense.copyFrom(sparse);
    assertThat(sparse.activeValues()).containsExactly(0f);
    assertThat(dense.toFloats()).containsExactly(3, 0, 3);
    assertThatThrownBy(() -> device.root().pointer(I, 3).place(Float.class).copyFrom(sparse))
        .hasMessageContaining("their backgrounds differ");
    dense.set(2, 0f);
    Npy.save(directory.resolve("a.npy"), dense);
    Npy.load(directory.resolve("a.npy"), sparse);
    assertThat(sparse.activeValues()).containsExactly(0f, 0f);
  }

  @OnCompiledDevices
  void aDerivativeIsNotLostInABackground(Device device) {
    Field<Float> x = device.field(Float.class, 3);
    Field<Float> phi = device.root().bitmasked(I, 3).place(Float.class, 3f);
    Field<Float> loss = device.field(Float.class);
    assertThatThrownBy(
            () -> {
              try (Tape tape = device.tape()) {
                tape.watch(x);
                x.forEach(i -> phi.set(i, 2 * x.get(i)));
                x.forEach(i -> loss.add(phi.get(i)));
                tape.backward(loss);
              }
            })
        .hasMessageContaining("background");
  }

  private static Field<Site> sites(Device device) {
    Field<Site> sites = device.field(Site.class, 20);
    sites.forEach(
        i -> {
          float[] f = new float[40];
          for (int q = 0; q < f.length; q++) {
            f[q] = i * 100 + q;
          }
          sites.set(i, new Site((byte) i, f, new Vec2[] {vec2(i, 1), vec2(2, i)}));
        });
    return sites;
  }

  @OnEveryDevice
  void anArrayInARecordIsAValue(Device device) {
    Field<Site> sites = sites(device);
    sites.forEach(i -> sites.get(i).f()[0] = -1);
    assertThat(sites.sum(i -> sites.get(i).f()[i] + sites.get(i).ends()[i & 1].y()))
        .isEqualTo(19_190 + 10 + 100);
    assertThat(sites.member(Site::f).get(3)).hasSize(40).startsWith(300, 301);
    assertThat(sites.scalars()).hasSize(45);
    assertThatThrownBy(
            () -> {
              device.serial(() -> sites.member(Site::f).set(0, new float[41]));
              device.sync();
            })
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("length 41 where @Length is 40");
    assertThatThrownBy(() -> device.field(Unsized.class, 1)).hasMessageContaining("@Length");
  }

  @OnEveryDevice
  void checkpointsKeepBoth(Device device) throws IOException {
    Path path = directory.resolve("state.npz");
    Field<Air> air = device.root().hash(I, 99).place(Air.class, OUTSIDE);
    air.member(Air::heat).set(5, 0f);
    Checkpoint.save(path, Map.of("air", air, "sites", sites(device)));
    try (Checkpoint saved = Checkpoint.load(device, path, Air.class, Site.class)) {
      assertThat(saved.field("air", Air.class).toList()).isEqualTo(air.toList());
      assertThat(saved.field("air", Air.class).activeCount()).isEqualTo(1);
      assertThat(saved.field("sites", Site.class).toFloats()).isEqualTo(sites(device).toFloats());
    }
    air.parent().activate(7);
    Checkpoint.restore(path, Map.of("air", air));
    assertThat(air.activeCount()).isEqualTo(1);
    Field<Air> plain = device.root().hash(I, 99).place(Air.class);
    assertThatThrownBy(() -> Checkpoint.restore(path, Map.of("air", plain)))
        .hasMessageContaining("background of 'air' differs");
    assertThatThrownBy(() -> Checkpoint.save(path, Map.of("air", air.slice(0, 5))))
        .hasMessageContaining("whole fields");
    Field<Vec3> shared = device.root().dense(I, 1).place(Quant.sharedExponent(Vec3.class, 5, 8));
    assertThatThrownBy(() -> Checkpoint.save(path, Map.of("x", shared.member(Vec3::x))))
        .hasMessageContaining("shares its exponent");
  }

  @OnEveryDevice
  void racingWritesToFloatsThatShareAnExponentAllLand(Device device) {
    Field<Vec3> v = device.root().dense(I, 50).place(Quant.sharedExponent(Vec3.class, 6, 14));
    device.forEach(
        50,
        2,
        (i, which) -> {
          if (which == 0) {
            v.member(Vec3::x).set(i, (float) i);
          } else {
            v.member(Vec3::z).add(i, -2f);
          }
        });
    v.member(Vec3::y).set(7, 0.5f);
    assertThat(v.get(7)).isEqualTo(vec3(7, 0.5f, -2));
    assertThat(v.sum(i -> v.member(Vec3::x).get(i) + v.get(i).z())).isEqualTo(1225 - 100);
  }
}
