package dev.weft.tests.language;

import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.vec3;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec2;
import dev.weft.math.Index;
import dev.weft.math.Mat3;
import dev.weft.math.Maths;
import dev.weft.math.Vec3;
import dev.weft.tests.OnCompiledDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Code in the style of real simulations and renderers, against the {@code jvm} device. */
class ProgramsTest {
  record Ray(Vec3 origin, Vec3 direction) {
    Vec3 at(float t) {
      return origin.add(direction.mul(t));
    }
  }

  sealed interface Material {}

  record Matte(Vec3 albedo) implements Material {}

  record Mirror(float tint) implements Material {}

  record Lamp(Vec3 glow) implements Material {}

  record Sphere(Vec3 center, float radius, Material material) {
    Optional<Hit> hit(Ray ray, float nearest) {
      Vec3 to = center.sub(ray.origin());
      float along = to.dot(ray.direction());
      float square = along * along - to.lengthSquared() + radius * radius;
      float t = along - Maths.sqrt(square);
      return square < 0 || t < 1e-3f || t > nearest
          ? Optional.empty()
          : Optional.of(new Hit(t, ray.at(t).sub(center).div(radius), material));
    }
  }

  record Hit(float distance, Vec3 normal, Material material) {}

  /** A node of a tree that is stored as a heap, over spheres in order of x. */
  record Slab(float low, float high) {}

  static final class IntStack {
    private final int[] items = new int[32];
    private int size;

    void push(int item) {
      items[size++] = item;
    }

    int pop() {
      return items[--size];
    }

    boolean isEmpty() {
      return size == 0;
    }
  }

  record Scene(List<Sphere> spheres, List<Slab> slabs) {
    Hit trace(Ray ray) {
      Hit best = null;
      var stack = new IntStack();
      stack.push(1);
      while (!stack.isEmpty()) {
        int node = stack.pop();
        float nearest = best == null ? 100 : best.distance();
        float a = (slabs.get(node).low() - ray.origin().x()) / ray.direction().x();
        float b = (slabs.get(node).high() - ray.origin().x()) / ray.direction().x();
        if (Math.max(a, b) < 0 || Math.min(a, b) > nearest) {
          continue;
        }
        if (node >= spheres.size()) {
          best = spheres.get(node - spheres.size()).hit(ray, nearest).orElse(best);
        } else {
          stack.push(2 * node);
          stack.push(2 * node + 1);
        }
      }
      return best;
    }

    Vec3 radiance(Ray ray, int bounces) {
      Hit hit = trace(ray);
      if (hit == null || bounces == 0) {
        return vec3(0.2f, 0.3f, 0.5f);
      }
      Vec3 weight;
      Vec3 onward;
      switch (hit.material()) {
        case Lamp(Vec3 glow) -> {
          return glow;
        }
        case Mirror(float tint) -> {
          weight = Vec3.ONE.mul(tint);
          onward = ray.direction().reflect(hit.normal());
        }
        case Matte(Vec3 albedo) -> {
          weight = albedo;
          do {
            onward = vec3(randomFloat(), randomFloat(), randomFloat()).mul(2).sub(1);
          } while (onward.lengthSquared() > 1);
          onward = onward.add(hit.normal()).normalize();
        }
      }
      return weight.mul(radiance(new Ray(ray.at(hit.distance()), onward), bounces - 1));
    }
  }

  record Snow(Mat3 deformation, float volume) {}

  private static void assertSameAsJvm(Device device, Function<Device, float[]> program) {
    try (Device oracle = Device.open("jvm")) {
      float[] expected = program.apply(oracle);
      assertThat(IntStream.range(0, expected.length).mapToObj(n -> expected[n]).distinct())
          .hasSizeGreaterThan(20);
      device.seed(0);
      assertThat(program.apply(device)).isEqualTo(expected);
    }
  }

  @OnCompiledDevices
  void aPathTracerWithATreeOfBounds(Device device) {
    List<Sphere> spheres = new ArrayList<>();
    Slab[] slabs = new Slab[32];
    for (int s = 0; s < 16; s++) {
      Material material =
          s % 5 == 0
              ? new Lamp(Vec3.ONE)
              : s % 2 == 0 ? new Mirror(0.9f) : new Matte(vec3(0.8f, s / 16f, 0.1f));
      spheres.add(new Sphere(vec3(s / 2f - 4, s % 4 - 1.5f, 5 + s % 3), 0.8f, material));
      slabs[16 + s] = new Slab(s / 2f - 4.8f, s / 2f - 3.2f);
    }
    for (int node = 15; node > 0; node--) {
      slabs[node] = new Slab(slabs[2 * node].low(), slabs[2 * node + 1].high());
    }
    Scene scene = new Scene(spheres, Arrays.asList(slabs));
    assertSameAsJvm(
        device,
        on -> {
          Field<Vec3> image = on.field(Vec3.class, 24, 21);
          image.forEach(
              (x, y) -> {
                for (int sample = 0; sample < 8; sample++) {
                  Vec3 direction =
                      vec3((x + randomFloat()) / 16 - 0.75f, y / 30f - 0.35f, 1).normalize();
                  image.set(
                      x, y, image.get(x, y).add(scene.radiance(new Ray(Vec3.ZERO, direction), 2)));
                }
              });
          return image.toFloats();
        });
  }

  @OnCompiledDevices
  void snowThatYieldsByItsSingularValues(Device device) {
    assertSameAsJvm(
        device,
        on -> {
          Field<Snow> snow = on.field(Snow.class, 101);
          snow.forEach(
              p -> {
                Vec3 shear = vec3(randomFloat(), randomFloat(), randomFloat()).sub(0.5f);
                var svd = Mat3.IDENTITY.add(shear.outer(vec3(0.3f, 0.1f, -0.2f))).svd();
                Vec3 clamped = svd.sigma();
                float volume = 1;
                for (int axis = 0; axis < 3; axis++) {
                  float limited = Math.clamp(clamped.get(axis), 0.975f, 1.0045f);
                  volume *= clamped.get(axis) / limited;
                  clamped = clamped.with(axis, limited);
                }
                snow.set(
                    p,
                    new Snow(svd.u().mul(Mat3.diagonal(clamped)).mul(svd.v().transpose()), volume));
              });
          return snow.toFloats();
        });
  }

  @OnCompiledDevices
  void clothWithACapturedListOfSprings(Device device) {
    List<IVec2> springs =
        List.of(ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1), ivec2(2, 2));
    assertSameAsJvm(
        device,
        on -> {
          Field<Vec3> x = on.field(Vec3.class, 9, 11);
          Field<Vec3> force = on.field(Vec3.class, 9, 11);
          x.forEach((i, j) -> x.set(i, j, vec3(i, j, randomFloat())));
          x.forEachIndex(
              at -> {
                for (IVec2 spring : springs) {
                  Index other = at.add(spring);
                  if (x.contains(other)) {
                    Vec3 apart = x.get(other).sub(x.get(at));
                    force.add(
                        at, apart.normalize().mul(apart.length() - spring.toFloat().length()));
                  }
                }
              });
          return force.toFloats();
        });
  }

  @OnCompiledDevices
  void multigridOfAnyRank(Device device) {
    for (int rank : new int[] {1, 3, 5}) {
      assertSameAsJvm(
          device,
          on -> {
            int[] shape = new int[rank];
            Arrays.fill(shape, rank == 1 ? 32 : rank == 3 ? 4 : 2);
            Field<Float> coarse = on.field(Float.class, shape);
            Field<Float> fine =
                on.field(Float.class, Arrays.stream(shape).map(n -> 2 * n).toArray());
            fine.forEachIndex(at -> fine.set(at, randomFloat()));
            coarse.forEachIndex(
                at -> {
                  for (int corner = 0; corner < 1 << at.rank(); corner++) {
                    int[] coordinates = new int[at.rank()];
                    for (int axis = 0; axis < coordinates.length; axis++) {
                      coordinates[axis] = 2 * at.get(axis) + (corner >> axis & 1);
                    }
                    Index child = Index.of(coordinates);
                    float residual = -2 * fine.rank() * fine.get(child);
                    for (int axis = 0; axis < fine.rank(); axis++) {
                      residual +=
                          fine.getOr(child.shift(axis, 1), 0f)
                              + fine.getClamped(child.shift(axis, -1));
                    }
                    coarse.set(at, coarse.get(at) + residual);
                  }
                });
            return coarse.toFloats();
          });
    }
  }
}
