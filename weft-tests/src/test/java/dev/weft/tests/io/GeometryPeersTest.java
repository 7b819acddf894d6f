package dev.weft.tests.io;

import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.vec3;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.Isosurface;
import dev.weft.geometry.NearestPoints;
import dev.weft.geometry.Neighbours;
import dev.weft.geometry.TriangleMesh;
import dev.weft.io.MeshFile;
import dev.weft.io.Npy;
import dev.weft.math.Complex;
import dev.weft.math.DComplex;
import dev.weft.math.DMat3;
import dev.weft.math.DQuat;
import dev.weft.math.DVec3;
import dev.weft.math.Quat;
import dev.weft.math.Vec3;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Geometry and rotations against SciPy, trimesh and scikit-image, by way of files. */
class GeometryPeersTest {
  @TempDir Path folder;
  @AutoClose final Device cpu = Device.open("cpu");

  @BeforeEach
  void requirePeers() throws Exception {
    List<String> missing =
        Programs.python(
            folder,
            """
            from importlib.util import find_spec
            for name in "scipy", "trimesh", "rtree", "skimage":
                if not find_spec(name): print(name)
            """);
    assumeTrue(missing.isEmpty(), missing + " are not in .cache/readers; .ci/run installs them");
  }

  /** Runs assertions, with a function that loads what {@link #save} saved. */
  private void python(String script) throws Exception {
    String start = "load = lambda name: np.load(name + '.npy')\nrng = np.random.default_rng(1)\n";
    assertThat(Programs.python(folder, start + script + "print('done')")).endsWith("done");
  }

  private void save(String name, Field<?> field) throws IOException {
    Npy.save(folder.resolve(name + ".npy"), field);
  }

  private <T> Field<T> load(String name, Class<T> type) throws IOException {
    return Npy.load(cpu, folder.resolve(name + ".npy"), type);
  }

  @Test
  void neighboursAreThoseOfAKdTree() throws Exception {
    // Clustered, and on a lattice, so that floats and doubles agree on every distance.
    python("np.save('x', (np.floor(rng.random((8000, 3)) ** 2 * 1024) / 1024).astype('f4'))\n");
    Field<Vec3> x = load("x", Vec3.class);
    Field<Long> sums = cpu.field(Long.class, x.size(0));
    Field<Float> gaps = cpu.field(Float.class, x.size(0), 7);
    for (boolean repeats : new boolean[] {false, true}) {
      var near = repeats ? Neighbours.periodic(x, 0.05f, Vec3.ONE) : Neighbours.of(x, 0.05f);
      var tree = repeats ? NearestPoints.periodic(x, Vec3.ONE) : NearestPoints.of(x);
      near.forEach((i, around) -> sums.set(i, around.fold(0L, (sum, j, _) -> sum + j)));
      tree.forEach(i -> tree.nearest(x.get(i), 7, (rank, _, d) -> gaps.set(i, rank, d.length())));
      save("sums" + repeats, sums);
      save("gaps" + repeats, gaps);
    }
    python(
        """
        from scipy.spatial import cKDTree
        x = load("x")
        for name, period in ("false", None), ("true", 1):
            tree = cKDTree(x, boxsize=period)
            assert [sum(each) for each in tree.query_ball_point(x, 0.05)] == list(load("sums" + name))
            np.testing.assert_allclose(load("gaps" + name), tree.query(x, 7)[0], rtol=1e-6)
        """);
  }

  @Test
  void meshFilesAndQueriesAgreeWithTrimesh() throws Exception {
    python(
        """
        import trimesh
        mesh = trimesh.creation.icosphere(3)
        mesh.vertices *= 1 + 0.3 * np.sin(7 * mesh.vertices[:, :1]) * np.cos(5 * mesh.vertices[:, 1:2])
        mesh.export("a.obj", include_normals=True)
        mesh.export("b.stl")
        mesh.export("c.stl", "stl_ascii")
        np.save("x", rng.uniform(-1.3, 1.3, (300, 3)).astype("f4"))
        """);
    Field<Vec3> x = load("x", Vec3.class);
    Field<Float> answers = cpu.field(Float.class, 2, x.size(0));
    for (String name : List.of("a.obj", "b.stl", "c.stl")) {
      MeshFile file = MeshFile.read(folder.resolve(name));
      var mesh = TriangleMesh.of(file.positions(cpu), file.triangles(cpu));
      x.forEach(
          i -> {
            answers.set(0, i, mesh.signedDistance(x.get(i), 9));
            answers.set(1, i, mesh.cast(x.get(i), x.get(i).yzx().normalize(), 9).distance());
          });
      save(name, answers);
      assertThat(file.positions(cpu).size(0)).isEqualTo(642);
      MeshFile.save(folder.resolve("back_" + name), file.positions(cpu), file.triangles(cpu));
    }
    python(
        """
        import trimesh
        mesh, x = trimesh.load("a.obj"), load("x").astype(float)
        signed = trimesh.proximity.closest_point(mesh, x)[1] * np.where(mesh.contains(x), -1, 1)
        points, rays, _ = mesh.ray.intersects_location(x, np.roll(x, -1, 1))
        first = np.full(len(x), np.inf)
        np.minimum.at(first, rays, np.linalg.norm(points - x[rays], axis=1))
        for name in "a.obj", "b.stl", "c.stl":
            np.testing.assert_allclose(load(name), [signed, first], atol=2e-5)
            back = trimesh.load("back_" + name)
            assert back.is_watertight and abs(back.volume - mesh.volume) < 1e-5
        facets = np.fromfile("back_b.stl", [("normal", "3f4"), ("rest", "V38")], offset=84)
        np.testing.assert_allclose(facets["normal"], mesh.face_normals, atol=1e-5)
        """);
  }

  @Test
  void marchingCubesHasTheVerticesOfScikitImage() throws Exception {
    Field<Float> grid = cpu.field(Float.class, 37, 30, 41);
    grid.forEach3(
        at -> {
          Vec3 p = at.toFloat().sub(vec3(18, 14.5f, 20.2f));
          grid.set(at, p.length() - 11 + 3 * sin(p.mul(0.5f)).product());
        });
    save("grid", grid);
    try (Isosurface surface = Isosurface.ofDistance(grid, 0.3f, 0.5f)) {
      MeshFile.save(folder.resolve("a.obj"), surface.vertices(), surface.triangles());
    }
    python(
        """
        import trimesh
        from scipy.spatial import cKDTree
        from skimage.measure import marching_cubes
        ours = trimesh.load("a.obj", process=False)
        vertices, faces, _, _ = marching_cubes(load("grid"), 0.3, spacing=[0.5] * 3, method="lorensen")
        theirs = trimesh.Trimesh(vertices, faces, process=False)
        assert ours.is_volume and ours.vertices.shape == vertices.shape
        assert len(ours.faces) == len(faces)
        assert cKDTree(ours.vertices).query(vertices)[0].max() < 1e-5
        assert abs(ours.volume / abs(theirs.volume) - 1) < 2e-3
        """);
  }

  record Turns(DQuat q, DQuat product, DQuat between, DQuat fromMatrix, DVec3 back, DVec3 moved) {}

  @Test
  void quaternionsAndComplexNumbersAgreeWithScipyAndNumpy() throws Exception {
    python(
        """
        v = rng.normal(size=(200, 3))
        v *= np.append([0, 1e-30, 9e-5, 3.1415], 10 ** rng.uniform(-5, 0.8, 196))[:, None] / np.linalg.norm(v, axis=1)[:, None]
        v[100:] = rng.normal(size=(100, 3)) * 2
        np.save("v", v)
        """);
    Field<DVec3> v = load("v", DVec3.class);
    Field<Turns> turns = cpu.field(Turns.class, 200);
    Field<DMat3> matrices = cpu.field(DMat3.class, 200);
    Field<DComplex> doubles = cpu.field(DComplex.class, 200, 6);
    Field<Complex> floats = cpu.field(Complex.class, 200);
    Field<Vec3> rough = cpu.field(Vec3.class, 200);
    v.forEach(
        n -> {
          DQuat q = DQuat.rotation(v.get(n));
          DQuat r = DQuat.rotation(v.get(199 - n));
          matrices.set(n, q.toMatrix());
          turns.set(
              n,
              new Turns(
                  q,
                  q.mul(r.mul(3).inverse()).normalize(),
                  q.slerp(r, 0.3),
                  DQuat.rotation(q.toMatrix()),
                  q.toRotationVector(),
                  q.rotate(v.get(199 - n))));
          rough.set(n, Quat.rotation(v.get(n).toFloat()).rotate(Vec3.ONE));
          DComplex z = new DComplex(v.get(n).x(), v.get(n).y());
          DComplex w = new DComplex(v.get(n).z(), 1);
          DComplex[] all = {
            z.mul(w).sub(z.conjugate()), z.div(w), z.exp(), w.log(), z.sqrt(), z.pow(1.7)
          };
          for (int k = 0; k < all.length; k++) {
            doubles.set(n, k, all[k]);
          }
          floats.set(n, z.toFloat().mul(1e30f).div(w.toFloat().mul(1e30f)));
        });
    save("turns", turns);
    save("matrices", matrices);
    save("rough", rough);
    save("doubles", doubles);
    save("floats", floats);
    python(
        """
        from numpy.testing import assert_allclose as close
        from scipy.spatial.transform import Rotation, Slerp
        v, turns = load("v"), load("turns")
        q, r = Rotation.from_rotvec(v), Rotation.from_rotvec(v[::-1])
        between = Rotation.concatenate(
            [Slerp([0, 1], Rotation.concatenate([a, b]))(0.3) for a, b in zip(q, r)])
        for name, exact in dict(q=q, product=q * r.inv(), between=between, fromMatrix=q).items():
            ours = np.stack([turns[name][part] for part in "xyzw"], 1)
            ours *= np.sign((ours * exact.as_quat()).sum(1))[:, None]
            close(ours, exact.as_quat(), atol=1e-14)
        close(turns["back"], q.as_rotvec(), rtol=1e-12)
        close(turns["moved"], q.apply(v[::-1].copy()), atol=1e-14)
        close(load("matrices"), q.as_matrix(), atol=1e-14)
        close(load("rough"), q.apply([1, 1, 1]), atol=3e-6)
        z, w = v[:, 0] + 1j * v[:, 1], v[:, 2] + 1j
        exact = [z * w - z.conj(), z / w, np.exp(z), np.log(w), np.sqrt(z), z**1.7]
        close(load("doubles").view(complex).T, exact, rtol=1e-13)
        close(load("floats").view("c8"), z / w, rtol=1e-6)
        """);
  }
}
