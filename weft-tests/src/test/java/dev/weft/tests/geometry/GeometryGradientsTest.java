package dev.weft.tests.geometry;

import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.geometry.Shapes.cloud;
import static dev.weft.tests.geometry.Shapes.field;
import static dev.weft.tests.geometry.Shapes.torus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.GradientCheck;
import dev.weft.Tape;
import dev.weft.geometry.Isosurface;
import dev.weft.geometry.NearestPoints;
import dev.weft.geometry.Neighbours;
import dev.weft.geometry.TriangleMesh;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.geometry.Shapes.Surface;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AutoClose;

/** Gradients through builds and queries, against central differences on {@code jvm}. */
class GeometryGradientsTest {
  @AutoClose static final SharedDevices DEVICES = new SharedDevices();

  private static Device device(DeviceName name) {
    assumeFalse(
        List.of("opengl", "cpu:lanes=1").contains(name.text()),
        "these adjoints take long to compile, and vulkan and cpu cover the same passes");
    return DEVICES.get(name);
  }

  /** A loss is the sum of the terms that a simulation gives. */
  private static <T> void check(
      Device device, Function<Device, Field<T>> input, Function<Field<T>, Field<Float>> terms) {
    Field<T> x = input.apply(device);
    Field<Float> loss = device.field(Float.class);
    float[] gradient;
    try (Tape tape = device.tape().watch(x)) {
      Field<Float> each = terms.apply(x);
      each.forEach(i -> loss.add(each.get(i)));
      tape.backward(loss);
      gradient = tape.gradient(x).toFloats();
    }
    double size = 0;
    try (Device host = Device.open("jvm")) {
      Field<T> moved = input.apply(host);
      float[] start = moved.toFloats();
      for (int n = 0; n < start.length; n += 1 + start.length / 30) {
        double slope = 0;
        for (float step : new float[] {0x1p-11f, -0x1p-11f}) {
          float[] values = start.clone();
          values[n] += step;
          moved.copyFrom(values);
          Field<Float> each = terms.apply(moved);
          slope += each.sum(i -> each.get(i)) / step / 2;
        }
        assertThat((double) gradient[n]).isCloseTo(slope, within(0.01 + Math.abs(slope) / 50));
        size += Math.abs(slope);
      }
    }
    assertThat(size).isGreaterThan(1);
  }

  @OnCompiledDevices
  void byPoints(DeviceName name) {
    Device device = device(name);
    check(
        device,
        d -> field(d, Vec3.class, cloud(1, 40, 1)),
        x -> {
          Field<Float> terms = x.device().field(Float.class, x.size(0));
          try (var near = Neighbours.periodic(x, 0.7f, vec3(1.5f, 0, 1.5f));
              var tree = NearestPoints.of(x)) {
            near.forEach(
                (i, around) -> {
                  float[] sum = {0};
                  tree.nearest(x.get(i), 3, (_, _, d) -> sum[0] += d.length());
                  terms.set(i, around.fold(sum[0], (s, _, d) -> s + bump(d.length())));
                });
          }
          return terms;
        });
  }

  @OnCompiledDevices
  void throughStepsThatEachRebuild(DeviceName name) {
    Device device = device(name);
    Field<Vec3> x = field(device, Vec3.class, cloud(4, 40, 1));
    Field<Vec3> start = field(device, Vec3.class, x.toList());
    Field<Float> loss = device.field(Float.class);
    Neighbours<Vec3> near = Neighbours.of(x, 0.7f);
    IntConsumer step =
        _ -> {
          near.rebuild();
          near.forEach(
              (i, around) ->
                  x.add(i, around.fold(Vec3.ZERO, (s, _, d) -> s.sub(d.mul(bump(d.length()))))));
        };
    Consumer<Tape> simulate =
        tape -> {
          x.copyFrom(start);
          tape.steps(5, step);
          x.forEach(i -> loss.add(x.get(i).lengthSquared() / 40));
        };
    GradientCheck.of(loss, simulate, start).require(0.03);
  }

  private static float bump(float distance) {
    return (0.7f - distance) * (0.7f - distance);
  }

  @OnCompiledDevices
  void byVertices(DeviceName name) {
    Device device = device(name);
    Surface ring = torus(5);
    check(
        device,
        d -> field(d, Vec3.class, ring.vertices()),
        vertices -> {
          Device on = vertices.device();
          Field<Vec3> places = field(on, Vec3.class, cloud(2, 30, 1));
          Field<Float> terms = on.field(Float.class, 30);
          try (var mesh = TriangleMesh.of(vertices, field(on, IVec3.class, ring.triangles()))) {
            terms.forEach(
                q -> {
                  Vec3 p = places.get(q).mul(vec3(1, 1, 0.3f));
                  TriangleMesh.Hit hit = mesh.cast(p, p.withZ(0.05f), 9);
                  float ray = hit.exists() ? hit.distance() + hit.point().z() : 0;
                  terms.set(q, mesh.signedDistance(p, 9) + ray);
                });
          }
          return terms;
        });
  }

  @OnCompiledDevices
  void byTheValuesOfAGrid(DeviceName name) {
    Device device = device(name);
    check(
        device,
        d -> {
          Field<Float> grid = d.field(Float.class, 3, 3, 3);
          grid.copyFrom(cloud(3, 27, 1).stream().map(p -> p.x() + Math.signum(p.x()) / 5).toList());
          return grid;
        },
        grid -> {
          try (Isosurface surface = Isosurface.ofDistance(grid, 0, 1)) {
            Field<Vec3> vertices = surface.vertices();
            Field<Float> terms = grid.device().field(Float.class, vertices.size(0));
            terms.forEach(v -> terms.set(v, vertices.get(v).length()));
            return terms;
          }
        });
  }
}
