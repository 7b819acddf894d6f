package dev.weft.examples;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJK;
import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.max;
import static dev.weft.math.Maths.min;
import static dev.weft.math.Maths.randomGaussian;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import dev.weft.view.Camera;
import dev.weft.view.ColourMap;
import dev.weft.view.Scene;
import dev.weft.view.Viewer;

/**
 * A noisy depth camera circles a sculpture, and its pictures are fused into a mesh by way of a
 * truncated signed distance field. Drag to look around it. Units are metres.
 *
 * <p>A {@code hash} node costs memory and time only where it is active. These voxels span a cube of
 * 80 kilometres, so nobody has to know beforehand where the surface is.
 */
final class Tsdf {
  static final float VOXEL = 0.01f;

  private static final int BLOCK = 8;
  private static final int REACH = 1 << 19;

  /** Distances are kept only this near the surface. */
  private static final float BAND = 4 * VOXEL;

  private static final float NOISE = 0.004f;
  private static final int PIXELS = 240;

  /** The sum of the distances that were measured, and their number. */
  private record Voxel(float sum, float count) {
    float distance() {
      return sum / count;
    }
  }

  final Node blocks;
  final Field<Vec3> vertices;
  final Field<IVec3> triangles;
  private final Field<Voxel> voxels;

  /** One more than the number of the vertex between a voxel and the next ones, or zero. */
  private final Field<Integer> vertexAt;

  /** Along each pixel's ray, or zero where it met nothing. */
  private final Field<Float> depth;

  Tsdf(Device device) {
    blocks = device.root().hash(IJK, 2 * REACH).withOrigin(-REACH, -REACH, -REACH);
    voxels = blocks.dense(IJK, BLOCK).place(Voxel.class);
    vertexAt = blocks.dense(IJK, BLOCK).place(Integer.class);
    vertices = device.root().dynamic(I, 1 << 22).place(Vec3.class);
    triangles = device.root().dynamic(I, 1 << 23).place(IVec3.class);
    depth = device.field(Float.class, PIXELS, PIXELS);
  }

  static void run(Device device, Viewer ui) {
    var scan = new Tsdf(device);
    while (ui.nextFrame()) {
      if (ui.button("restart")) {
        scan.blocks.deactivateAll();
      }
      Camera sensor = sensor(0.08f * ui.frame());
      scan.fuse(sensor);
      scan.extractMesh();
      Scene scene = ui.scene(ui.orbit(vec3(0.75f, 0.8f, 1.7f), vec3(0, -0.05f, 0)));
      scene.mesh(
          scan.vertices,
          scan.triangles,
          v -> ColourMap.INFERNO.at(0.7f + 0.5f * scan.vertices.get(v).y()));
      scene.sphere(sensor.eye(), 0.02f, vec3(0.5f, 0.9f, 1));
      if (ui.toggle("blocks", true)) {
        scene.blocks(scan.blocks, vec3(BLOCK * VOXEL), vec3(0.2f, 0.27f, 0.36f));
      }
      ui.text(
          "%,d blocks, %,d triangles"
              .formatted(scan.blocks.activeCount(), scan.triangles.length()));
    }
  }

  static Camera sensor(float time) {
    Vec3 eye = vec3(cos(time), sin(1.7f * time), -sin(time)).normalize().mul(1.2f);
    return Camera.lookingAt(eye, Vec3.ZERO, 65, PIXELS, PIXELS);
  }

  /** The distance to the sculpture, which only the sensor knows: two linked rings. */
  static float sculpture(Vec3 point) {
    Vec3 a = point.sub(vec3(0.16f, 0, 0));
    Vec3 b = point.add(vec3(0.16f, 0, 0));
    float upright = vec2(a.xy().length() - 0.32f, a.z()).length();
    float level = vec2(b.xz().length() - 0.32f, b.y()).length();
    return min(upright, level) - 0.11f;
  }

  void fuse(Camera sensor) {
    depth.forEach2(
        pixel -> {
          Vec3 direction = sensor.direction(pixel.toFloat());
          float distance = measure(sensor.eye(), direction);
          depth.set(pixel, distance);
          for (int n = -1; n <= 1 && distance > 0; n++) {
            Vec3 point = sensor.eye().add(direction.mul(distance + n * BAND));
            blocks.activate(point.div(BLOCK * VOXEL).floorToInt());
          }
        });
    voxels.forEach3(
        at -> {
          Vec3 point = at.toFloat().mul(VOXEL);
          float seen = depth.getOr(sensor.project(point).add(0.5f).floorToInt(), 0f);
          float distance = seen == 0 ? BAND : seen - point.distance(sensor.eye());
          // Of what lies deeper behind the surface, this picture says nothing.
          if (distance > -BAND) {
            voxels.add(at, new Voxel(min(distance, BAND), 1));
          }
        });
  }

  private static float measure(Vec3 eye, Vec3 direction) {
    float distance = 0;
    for (int step = 0; step < 100 && distance < 3; step++) {
      float gap = sculpture(eye.add(direction.mul(distance)));
      if (gap < 1e-3f) {
        return distance + NOISE * randomGaussian();
      }
      distance += max(gap, 2e-3f);
    }
    return 0;
  }

  /**
   * Surface nets: a vertex in each cube that the surface cuts, and a square across each cut edge.
   */
  void extractMesh() {
    vertices.clearList();
    triangles.clearList();
    voxels.forEach3(this::placeVertex);
    voxels.forEach3(
        at -> {
          join(at, IVec3.UNIT_X);
          join(at, IVec3.UNIT_Y);
          join(at, IVec3.UNIT_Z);
        });
  }

  /** Where the distance is zero, as a share of the way to a neighbour; NaN if that is unknown. */
  private float crossing(IVec3 from, IVec3 to) {
    float a = voxels.get(from).distance();
    float b = voxels.get(to).distance();
    return (a < 0) != (b < 0) ? a / (a - b) : Float.NaN;
  }

  private void placeVertex(IVec3 at) {
    Vec3 sum = Vec3.ZERO;
    int cuts = 0;
    for (int edge = 0; edge < 12; edge++) {
      IVec3 along = IVec3.ZERO.with(edge / 4, 1);
      IVec3 from = at.add(along.zxy().mul(edge & 1)).add(along.yzx().mul(edge >> 1 & 1));
      float share = crossing(from, from.add(along));
      if (share >= 0) {
        sum = sum.add(from.toFloat().add(along.toFloat().mul(share)));
        cuts++;
      }
    }
    vertexAt.set(at, cuts == 0 ? 0 : 1 + vertices.append(sum.mul(VOXEL / cuts)));
  }

  private void join(IVec3 at, IVec3 along) {
    if (crossing(at, at.add(along)) >= 0) {
      boolean inside = voxels.get(at).distance() < 0;
      IVec3 u = inside ? along.zxy() : along.yzx();
      IVec3 v = inside ? along.yzx() : along.zxy();
      int a = vertexAt.get(at);
      int b = vertexAt.get(at.sub(u));
      int c = vertexAt.get(at.sub(u).sub(v));
      int d = vertexAt.get(at.sub(v));
      if (min(min(a, b), min(c, d)) > 0) {
        triangles.append(ivec3(a, b, c).sub(1));
        triangles.append(ivec3(a, c, d).sub(1));
      }
    }
  }
}
