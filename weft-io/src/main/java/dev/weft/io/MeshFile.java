package dev.weft.io;

import static dev.weft.io.FileFormatException.naming;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The vertices and triangles of an OBJ or STL file, which have been read and checked. The extension
 * gives the format.
 *
 * {@snippet :
 * MeshFile part = MeshFile.read(Path.of("part.stl"));
 * MeshFile.save(Path.of("part.obj"), part.positions(device), part.triangles(device));
 * }
 */
public final class MeshFile {
  private final List<Vec3> vertices = new ArrayList<>();
  private final PlyFaces faces = new PlyFaces();

  private MeshFile() {}

  /**
   * Reads a file. Polygons become triangles, and all else but vertices is passed over. An OBJ keeps
   * its vertices in their order; the equal corners of an STL become one vertex.
   */
  public static MeshFile read(Path path) throws IOException {
    boolean isObj = isObj(path);
    return naming(
        path,
        () -> {
          var file = new MeshFile();
          if (isObj) {
            Obj.read(Source.requireFile(path), file.vertices, file.faces);
          } else {
            Stl.read(Source.requireFile(path), file.vertices, file.faces);
          }
          return file;
        });
  }

  private static boolean isObj(Path path) {
    String name = path.toString().toLowerCase(Locale.ROOT);
    if (!name.endsWith(".obj") && !name.endsWith(".stl")) {
      throw new IllegalArgumentException(
          path + " must end in .obj or .stl; Ply and PlyFile are for .ply");
    }
    return name.endsWith(".obj");
  }

  /** A new dense field of rank 1. */
  public Field<Vec3> positions(Device device) {
    Field<Vec3> field = device.field(Vec3.class, vertices.size());
    field.copyFrom(vertices);
    return field;
  }

  /** A new dense field of rank 1, whose corners number the {@link #positions} from 0. */
  public Field<IVec3> triangles(Device device) {
    Field<IVec3> field = device.field(IVec3.class, faces.triangleCount());
    field.copyFrom(faces.corners());
    return field;
  }

  /**
   * Saves the active cells of {@code triangles} as an OBJ or a binary STL. Their corners number the
   * positions from 0 in row-major order, so those must be dense or one list.
   *
   * @throws IllegalArgumentException if a triangle has a corner that is not a vertex, or positions
   *     of rank 1 do not start at 0
   */
  public static void save(Path path, Field<Vec3> positions, Field<IVec3> triangles)
      throws IOException {
    boolean isObj = isObj(path);
    // This checks the layouts and the devices.
    var _ = Ply.of(positions).withTriangles(triangles);
    if (positions.rank() == 1 && positions.origin(0) != 0) {
      throw new IllegalArgumentException(
          "%s starts at %d, but a file's corners count from 0. If these do, save withOrigin(0)"
              .formatted(positions, positions.origin(0)));
    }
    List<Vec3> vertices = new ArrayList<>();
    List<IVec3> corners = new ArrayList<>();
    positions
        .device()
        .aside(
            () -> {
              vertices.addAll(positions.activeValues());
              corners.addAll(triangles.activeValues());
            });
    for (IVec3 triangle : corners) {
      if (triangle.minComponent() < 0 || triangle.maxComponent() >= vertices.size()) {
        throw new IllegalArgumentException(
            "A triangle has the corners " + triangle + " among " + vertices.size() + " vertices");
      }
    }
    Output.replace(
        positions.device(),
        path,
        0,
        file -> {
          var out = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16);
          if (isObj) {
            Obj.write(vertices, corners, out);
          } else {
            Stl.write(vertices, corners, out);
          }
          out.flush();
        });
  }
}
