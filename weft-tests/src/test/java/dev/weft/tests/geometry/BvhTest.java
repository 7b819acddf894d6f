package dev.weft.tests.geometry;

import static dev.weft.Axes.I;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.geometry.Shapes.cloud;
import static dev.weft.tests.geometry.Shapes.field;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.Aabb;
import dev.weft.geometry.Bvh;
import dev.weft.math.Vec3;
import dev.weft.tests.OnEveryDevice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A hierarchy of balls against a loop over them all, on the same device. */
class BvhTest {
  private static final float RADIUS = 0.1f;
  private static final float MISS = Float.POSITIVE_INFINITY;

  record Answers(long overlaps, float ray, float gap) {}

  @AutoClose final Device host = Device.open("jvm");

  private static float meet(Vec3 centre, Vec3 origin, Vec3 direction) {
    float ahead = centre.sub(origin).dot(direction);
    float miss = origin.add(direction.mul(ahead)).distanceSquared(centre);
    return ahead - sqrt(RADIUS * RADIUS - miss);
  }

  private static void check(Bvh bvh, Field<Vec3> balls) {
    Device device = balls.device();
    Field<Vec3> places = field(device, Vec3.class, cloud(1, 100, 1.2f));
    Field<Answers> quick = device.field(Answers.class, 100);
    Field<Answers> slow = device.field(Answers.class, 100);
    places.forEach(
        q -> {
          Vec3 p = places.get(q);
          Vec3 way = p.yzx().normalize();
          long[] overlaps = {0};
          bvh.overlapping(Aabb.around(p, 0.2f), b -> overlaps[0] += (b + 1L) * (b + 1));
          Bvh.Found hit = bvh.cast(p, way, 1.5f, b -> meet(balls.get(b), p, way));
          Bvh.Found near = bvh.nearest(p, 0.5f, b -> balls.get(b).distance(p));
          quick.set(
              q,
              new Answers(
                  overlaps[0],
                  hit.exists() ? meet(balls.get(hit.index()), p, way) : hit.distance(),
                  near.distance()));
        });
    places.forEach(
        q -> {
          Vec3 p = places.get(q);
          long overlaps = 0;
          float ray = MISS;
          float gap = MISS;
          for (int b = 0; b < balls.size(0); b++) {
            Vec3 centre = balls.get(b);
            overlaps +=
                centre.sub(p).abs().maxComponent() <= 0.2f + RADIUS ? (b + 1L) * (b + 1) : 0;
            float t = meet(centre, p, p.yzx().normalize());
            ray = t >= 0 && t <= 1.5f ? Math.min(ray, t) : ray;
            gap = centre.distance(p) <= 0.5f ? Math.min(gap, centre.distance(p)) : gap;
          }
          slow.set(q, new Answers(overlaps, ray, gap));
        });
    assertThat(quick.toList()).isEqualTo(slow.toList());
  }

  private static Bvh of(Field<Vec3> balls) {
    return Bvh.of(balls, b -> Aabb.around(balls.get(b), RADIUS));
  }

  @OnEveryDevice
  void queriesAreRightAfterABuildARefitAndARebuild(Device device) {
    List<Vec3> centres = new ArrayList<>(cloud(2, 600, 1));
    centres.addAll(Collections.nCopies(40, vec3(0.5f)));
    centres.addAll(List.of(vec3(Float.NaN), vec3(0, MISS, 0)));
    Field<Vec3> balls = field(device, Vec3.class, centres);
    try (Bvh bvh = of(balls)) {
      check(bvh, balls);
      balls.copyFrom(cloud(3, centres.size(), 1));
      bvh.refit();
      check(bvh, balls);
      balls.set(7, vec3(3e38f, -3e38f, 0));
      bvh.rebuild();
      check(bvh, balls);
    }
  }

  @Test
  void smallSizes() {
    for (int count = 0; count < 80; count += 1 + count / 10) {
      Field<Vec3> balls = field(host, Vec3.class, cloud(count, count, 0.5f));
      check(of(balls), balls);
    }
  }

  @Test
  void theDeepestTreeFitsItsStack() {
    List<Vec3> centres = new ArrayList<>();
    for (int level = 0; level < 63; level++) {
      centres.addAll(Collections.nCopies(5, Vec3.ZERO.with(level % 3, Math.scalb(1f, -level / 3))));
    }
    Field<Vec3> balls = field(host, Vec3.class, centres);
    check(of(balls), balls);
  }

  @Test
  void aQueryLooksAtFewThings() {
    List<Vec3> centres = new ArrayList<>(cloud(4, 3000, 10));
    // Each of these alone would put all the others in one cell of the curve.
    centres.addAll(List.of(vec3(1e30f), vec3(-1e20f, 0, 0), vec3(0, 1e9f, 0)));
    Field<Vec3> balls = field(host, Vec3.class, centres);
    Bvh bvh = of(balls);
    int[] looks = {0};
    for (Vec3 p : cloud(5, 100, 10)) {
      Bvh.Distance counted =
          b -> {
            looks[0]++;
            return balls.get(b).distance(p);
          };
      assertThat(bvh.nearest(p, MISS, counted).exists()).isTrue();
      assertThat(bvh.nearest(vec3(Float.NaN), MISS, counted).exists()).isFalse();
      assertThat(bvh.cast(p, vec3(Float.NaN), MISS, counted).exists()).isFalse();
    }
    assertThat(looks[0] / 100).isLessThan(12);
  }

  @Test
  void aRefitRefusesAListOfAnotherLength() {
    Field<Vec3> balls = host.root().dynamic(I, 100).place(Vec3.class).named("balls");
    Bvh bvh = of(balls);
    balls.append(Vec3.ONE);
    assertThatThrownBy(bvh::refit)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("balls", "from 0 to 1", "needs a rebuild");
    bvh.rebuild();
    assertThat(bvh.nearest(Vec3.ZERO, 5, _ -> 2)).isEqualTo(new Bvh.Found(0, 2));
  }
}
