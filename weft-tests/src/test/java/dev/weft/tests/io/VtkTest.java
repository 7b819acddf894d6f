package dev.weft.tests.io;

import static dev.weft.Axes.IJ;
import static dev.weft.tests.io.Samples.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.Vtk;
import dev.weft.math.Index;
import dev.weft.math.Mat3;
import dev.weft.math.Vec2;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.io.Samples.Tag;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VtkTest {
  @TempDir Path folder;

  @OnEveryDevice
  void vtkFindsEachValueAtItsPlace(Device device) throws Exception {
    Field<Mat3> stress = device.field(Mat3.class, 30, 31, 33).withOrigin(-2, 0, 5);
    stress.copyFrom(ramp(30 * 31 * 33 * 9));
    Field<Tag> tags = device.field(Tag.class, 30, 31, 33).withOrigin(-2, 0, 5);
    tags.set(-1, 2, 8, new Tag(true, 0.1, 'A'));
    Vtk.of("stress", stress).with("tag", tags).withSpacing(0.5, 1, 2).save(folder.resolve("a.vti"));

    Field<Vec2> wind = device.root().hash(IJ, 1 << 30).place(Vec2.class).withOrigin(-9, -9);
    wind.set(1001, 2000, new Vec2(3, 4));
    Vtk.of("wind speed", wind)
        .within(Index.of(1000, 2000), Index.of(1002, 2002))
        .asCells()
        .save(folder.resolve("b.vti"));

    String script =
        """
        from vtkmodules.util.numpy_support import vtk_to_numpy
        from vtkmodules.vtkIOXML import vtkXMLImageDataReader
        def read(name):
            reader = vtkXMLImageDataReader(file_name=name)
            reader.Update()
            return reader.GetOutput()
        grid = read("a.vti")
        data, point = grid.GetPointData(), grid.FindPoint(-0.5, 2, 16)
        print(grid.GetExtent(), grid.GetSpacing())
        print([data.GetArray("tag." + name).GetValue(point) for name in ("alive", "weight", "letter")])
        stress = vtk_to_numpy(data.GetArray("stress")).reshape(33, 31, 30, 9).transpose(2, 1, 0, 3)
        print(np.array_equal(stress.ravel(), np.arange(stress.size)))
        grid = read("b.vti")
        wind = grid.GetCellData().GetVectors()
        print(grid.GetBounds(), wind.GetName(), vtk_to_numpy(wind).tolist())
        """;
    assertThat(Programs.python(folder, script))
        .containsExactly(
            "(-2, 27, 0, 30, 5, 37) (0.5, 1.0, 2.0)",
            "[1, 0.1, 65]",
            "True",
            "(1000.0, 1002.0, 2000.0, 2002.0, 0.0, 0.0) wind speed "
                + "[[0.0, 0.0, 0.0], [3.0, 4.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]]");
  }

  @Test
  void badArgumentsNameTheCause() {
    try (Device device = Device.open("jvm")) {
      Field<Float> field = device.field(Float.class, 2, 2);
      Vtk grid = Vtk.of("a", field);
      assertThatThrownBy(() -> Vtk.of("a", device.field(Float.class)))
          .hasMessageContaining("1 to 3 axes");
      assertThatThrownBy(() -> grid.with("a", field)).hasMessageContaining("already an array");
      assertThatThrownBy(() -> grid.with("<", field)).hasMessageContaining("cannot name an array");
      assertThatThrownBy(() -> grid.with("b", field.withOrigin(1, 1)))
          .hasMessageContaining("needs the device, shape and origin");
      assertThatThrownBy(() -> grid.withSpacing(1, 0)).hasMessageContaining("positive");
      assertThatThrownBy(() -> grid.within(Index.of(0, 0), Index.of(3, 1)))
          .hasMessageContaining("not inside");
    }
  }
}
