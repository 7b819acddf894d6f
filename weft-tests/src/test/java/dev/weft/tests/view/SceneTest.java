package dev.weft.tests.view;

import static dev.weft.Axes.IJK;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.view.Shot.BLUE;
import static dev.weft.tests.view.Shot.GREEN;
import static dev.weft.tests.view.Shot.RED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.tests.OnEveryDevice;
import dev.weft.view.Camera;
import dev.weft.view.Scene;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SceneTest {
  /** Where z is 0, one unit is one pixel. */
  private static final Camera CAMERA =
      Camera.lookingAt(vec3(0, 0, 10), Vec3.ZERO, 90, Shot.WIDTH, Shot.HEIGHT);

  @TempDir Path folder;

  private Shot draw(Consumer<Scene> draw) {
    return Shot.of(folder, ui -> draw.accept(ui.scene(CAMERA)));
  }

  @Test
  void aCameraProjectsWhatItsRaysMeet() {
    assertThat(CAMERA.project(vec3(3, 2, 0)).distance(vec2(7.5f, 22.5f))).isLessThan(1e-4f);
    Camera above = Camera.lookingAt(vec3(1, 5, 2), vec3(1, 0, 2), 40, 640, 480);
    Vec2 pixel = vec2(17, 601);
    assertThat(above.project(above.eye().add(above.direction(pixel).mul(7))).distance(pixel))
        .isLessThan(1e-2f);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Camera.lookingAt(Vec3.ONE, Vec3.ONE, 40, 1, 1))
        .withMessageContaining("cannot look at");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Camera.lookingAt(Vec3.ONE, Vec3.ZERO, 180, 1, 1))
        .withMessageContaining("field of view");
  }

  @OnEveryDevice
  void nearerParticlesHideFartherOnesInAnyOrder(Device device) {
    Field<Vec3> places = device.field(Vec3.class, 4);
    places.copyFrom(List.of(vec3(0, 0, 4), vec3(0, 0, -20), vec3(0, 0, 30), vec3(12, 5, 0)));
    Shot shot =
        draw(
            scene -> {
              scene.particles(places, 1.5f, i -> i == 0 ? RED : GREEN);
              scene.sphere(vec3(0, 0, -3), 6, BLUE);
            });
    assertThat("" + shot.hue(20, 10) + shot.hue(24, 10) + shot.hue(27, 10) + shot.hue(32, 5))
        .isEqualTo("RB.G");
    assertThat(shot.at(17, 7)).as("the lit side").isGreaterThan(shot.at(22, 12));
  }

  @OnEveryDevice
  void meshesCutThroughEachOtherAndHaveTwoSides(Device device) {
    Field<Vec3> vertices = device.field(Vec3.class, 6).withOrigin(1);
    vertices.copyFrom(
        List.of(
            vec3(-9, -8, 2),
            vec3(9, -8, -2),
            vec3(0, 9, 0),
            vec3(-9, -8, -2),
            vec3(9, -8, 2),
            vec3(0, 9, 0)));
    Field<IVec3> triangles = device.field(IVec3.class, 2);
    triangles.copyFrom(List.of(ivec3(1, 2, 3), ivec3(6, 5, 4)));
    Shot shot = draw(scene -> scene.mesh(vertices, triangles, i -> i <= 3 ? RED : GREEN));
    assertThat("" + shot.hue(17, 13) + shot.hue(22, 13) + shot.hue(12, 3)).isEqualTo("RG.");
    assertThat(shot.at(22, 13) >> 8).as("a back is lit too").isGreaterThan(120);

    triangles.set(1, ivec3(1, 2, 0));
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> draw(scene -> scene.mesh(vertices, triangles, RED)))
        .withMessage("Triangle 1 has the vertex 0, but there are 6 vertices, from 1");
  }

  @OnEveryDevice
  void aFloorThatPassesBehindTheEyeFillsTheLowerHalfWithoutCracks(Device device) {
    Field<Vec3> floor = device.field(Vec3.class, 8, 8);
    floor.forEach((i, j) -> floor.set(i, j, vec3(300 * i - 1050, -2, 300 * j - 1050)));
    int[] pixels = draw(scene -> scene.surface(floor, RED)).pixels();
    assertThat(Arrays.copyOfRange(pixels, 0, 400)).containsOnly(0);
    assertThat(Arrays.copyOfRange(pixels, 400, 800)).containsOnly(pixels[799]).doesNotContain(0);
  }

  @OnEveryDevice
  void aPointThatIsNotFiniteTakesOnlyItsOwnTrianglesAway(Device device) {
    Field<Vec3> sheet = device.field(Vec3.class, 5, 3);
    sheet.forEach((i, j) -> sheet.set(i, j, vec3(10 * i - 20, 10 * j - 10, 0)));
    sheet.set(1, 1, vec3(Float.NaN));
    Shot shot = draw(scene -> scene.surface(sheet, (_, _) -> GREEN));
    assertThat("" + shot.hue(10, 10) + shot.hue(21, 10) + shot.hue(35, 3)).isEqualTo(".GG");
  }

  @OnEveryDevice
  void linesAreHiddenAndCutAtTheEye(Device device) {
    Field<Vec3> ends = device.field(Vec3.class, 4);
    ends.copyFrom(List.of(vec3(-15, 0, 0), vec3(15, 0, 0), vec3(0, -5, 0), vec3(0, -5, 50)));
    Shot shot =
        draw(
            scene -> {
              scene.sphere(Vec3.ZERO, 2, GREEN);
              scene.lines(ends, 2, RED);
            });
    assertThat("" + shot.hue(8, 10) + shot.hue(20, 10) + shot.hue(20, 19) + shot.hue(20, 2))
        .isEqualTo("RGR.");
  }

  @OnEveryDevice
  void blocksAreTheBoxesOfActiveCells(Device device) {
    Node blocks = device.root().hash(IJK, 1 << 20).withOrigin(-100, -100, -100);
    blocks.place(Float.class).set(-2, 0, -1, 1f);
    Shot box = draw(scene -> scene.box(vec3(-8, 0, -3), vec3(-4, 5, 0), 1, RED));
    assertThat(box.redArea()).isGreaterThan(15);
    assertThat(draw(scene -> scene.blocks(blocks, vec3(4, 5, 3), RED)).pixels())
        .isEqualTo(box.pixels());
  }

  @Test
  void flatAndSolidDrawingCoverEachOtherInOrder() {
    Shot shot =
        Shot.of(
            folder,
            ui -> {
              ui.clear(BLUE);
              ui.scene(ui.orbit(vec3(0, 0, 10), Vec3.ZERO, 90)).sphere(Vec3.ZERO, 6, RED);
              ui.canvas().circle(vec2(1, 0.5f), 0.2f, GREEN);
              ui.scene(CAMERA).sphere(vec3(0, 0, -90), 15, RED);
            });
    assertThat("" + shot.hue(20, 10) + shot.hue(22, 10) + shot.hue(25, 10) + shot.hue(35, 10))
        .isEqualTo("RGRB");
  }
}
