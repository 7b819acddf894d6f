package dev.weft.tests.view;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.view.Shot.BLUE;
import static dev.weft.tests.view.Shot.GREEN;
import static dev.weft.tests.view.Shot.RED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.tests.OnEveryDevice;
import dev.weft.view.Canvas;
import dev.weft.view.ColourMap;
import dev.weft.view.Viewer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CanvasTest {
  @TempDir Path folder;

  record Body(float mass, Vec2 place) {}

  /** One unit is one pixel. */
  private Shot draw(Consumer<Canvas> draw) {
    return Shot.of(
        folder,
        ui -> {
          ui.canvas().region(Vec2.ZERO, vec2(Shot.WIDTH, Shot.HEIGHT));
          draw.accept(ui.canvas());
        });
  }

  @OnEveryDevice
  void anImageOfThePicturesSizeIsCopiedExactly(Device device) {
    Field<Vec3> image = device.field(Vec3.class, Shot.HEIGHT, Shot.WIDTH);
    image.forEach((row, column) -> image.set(row, column, vec3(row, column, 200).div(255)));
    Shot shot = Shot.of(folder, ui -> ui.image(image));
    for (int n = 0; n < Shot.WIDTH * Shot.HEIGHT; n++) {
      assertThat(shot.at(n % 40, n / 40)).isEqualTo((n / 40) << 16 | (n % 40) << 8 | 200);
    }
  }

  @OnEveryDevice
  void anImageKeepsItsProportionsAndShowsNaN(Device device) {
    Field<Vec3> image = device.field(Vec3.class, 2, 2);
    image.copyFrom(List.of(vec3(7, -1, 0), GREEN, BLUE, vec3(0, Float.NaN, 0)));
    Shot shot = Shot.of(folder, ui -> ui.image(image));
    assertThat(List.of(shot.at(9, 0), shot.at(10, 0), shot.at(29, 9), shot.at(30, 9)))
        .containsExactly(0, 0xFF0000, 0x00FF00, 0);
    assertThat(List.of(shot.at(19, 10), shot.at(20, 10))).containsExactly(0x0000FF, 0xFF00FF);
  }

  @OnEveryDevice
  void aHeatMapHasYUpAndFindsItsFiniteRange(Device device) {
    Field<Float> heat = device.field(Float.class, 2, 2).withOrigin(-5, 3);
    heat.copyFrom(new float[] {10, 30, 20, Float.NaN});
    Shot shot = draw(canvas -> canvas.heatMap(heat, ColourMap.VIRIDIS));
    assertThat(List.of(shot.at(15, 15), shot.at(15, 5), shot.at(25, 15), shot.at(25, 5)))
        .containsExactly(0x440154, 0xfde725, 0x21918c, 0xFF00FF);
    heat.fill(3f);
    assertThat(draw(canvas -> canvas.heatMap(heat, ColourMap.GREY)).at(20, 10)).isEqualTo(0x808080);
  }

  @OnEveryDevice
  void cellsSmallerThanAPixelAreAveraged(Device device) {
    Field<Integer> bits = device.root().dense(IJ, 80, 40).place(Quant.unsigned(1));
    bits.forEach((i, j) -> bits.set(i, j, i + j));
    assertThat(draw(canvas -> canvas.heatMap(bits, ColourMap.GREY, 0, 1)).pixels())
        .containsOnly(0x808080);
  }

  @OnEveryDevice
  void inactiveCellsAreLeftOutAndBlocksAreOutlined(Device device) {
    Node blocks = device.root().pointer(IJ, 4, 2);
    Field<Float> heat = blocks.dense(IJ, 2).place(Float.class);
    heat.set(2, 2, 1f);
    Shot cells = draw(canvas -> canvas.cells(heat, (i, j) -> heat.get(i, j) > 0 ? RED : BLUE));
    assertThat("" + cells.hue(12, 7) + cells.hue(17, 2) + cells.hue(22, 2) + cells.hue(12, 12))
        .isEqualTo("RB..");
    Shot outline = draw(canvas -> canvas.blocks(blocks, vec2(8.5f), RED));
    assertThat("" + outline.hue(8, 7) + outline.hue(12, 7) + outline.hue(12, 11)).isEqualTo("R.R");
    assertThat(outline.redArea()).isCloseTo(4 * 8.5, withinPercentage(10));
  }

  @OnEveryDevice
  void aGridFarLargerThanMemoryIsDrawn(Device device) {
    Shot shot =
        draw(c -> c.cells(device.range(1 << 30, 1 << 29), (i, _) -> i < 1 << 28 ? RED : GREEN));
    assertThat(shot.redArea()).isEqualTo(200);
  }

  @OnEveryDevice
  void circlesComeFromListsViewsAndSparseFields(Device device) {
    Field<Body> bodies = device.root().dynamic(I, 1 << 30).place(Body.class).withOrigin(7);
    Field<Vec2> places = bodies.member(Body::place);
    assertThat(draw(canvas -> canvas.circles(places, 3, RED)).pixels()).containsOnly(0);
    bodies.append(new Body(1, vec2(10, 5)));
    bodies.append(new Body(1, vec2(Float.NaN, 5)));
    bodies.append(new Body(2, vec2(30, 15)));
    Shot shot = draw(c -> c.circles(places, 4, i -> bodies.get(i).mass() > 1 ? GREEN : RED));
    assertThat("" + shot.hue(10, 15) + shot.hue(30, 5) + shot.hue(0, 19)).isEqualTo("RG.");
    assertThat(shot.redArea()).isCloseTo(Math.PI * 16, withinPercentage(3));

    Field<Vec2> few = device.root().bitmasked(I, 8).place(Vec2.class);
    few.set(5, vec2(20, 10));
    assertThat(draw(canvas -> canvas.circles(few, 4, RED)).redArea())
        .isCloseTo(Math.PI * 16, withinPercentage(3));
  }

  @OnEveryDevice
  void linesJoinPairsAndPathsJoinAll(Device device) {
    Field<Vec2> ends = device.field(Vec2.class, 4);
    ends.copyFrom(List.of(vec2(5, 5), vec2(35, 5), vec2(35, 15), vec2(5, 15)));
    Shot lines = draw(canvas -> canvas.lines(ends, 2, i -> i == 1 ? GREEN : RED));
    assertThat("" + lines.hue(8, 14) + lines.hue(32, 14) + lines.hue(35, 10) + lines.hue(20, 5))
        .isEqualTo("RG.R");
    assertThat(draw(canvas -> canvas.path(ends, 2, RED)).hue(35, 10)).isEqualTo('R');
  }

  @Test
  void aLineCoversItsAreaHoweverThinOrLong() {
    assertThat(draw(c -> c.line(vec2(-1e9f, 10), vec2(1e9f, 10), 3, RED)).redArea())
        .isCloseTo(120, withinPercentage(1));
    assertThat(draw(c -> c.line(vec2(-20, -15), vec2(60, 45), 0.5f, RED)).redArea())
        .isCloseTo(0.5 * Math.hypot(20, 20 / 0.75), withinPercentage(5));
    assertThat(draw(c -> c.circle(vec2(20, 10), 1e30f, RED)).redArea()).isEqualTo(800);
  }

  @Test
  void manyShapesAreDrawnInOrder() {
    try (Device device = Device.open("jvm")) {
      Field<Vec2> pile = device.field(Vec2.class, 1000);
      pile.fill(vec2(20, 10));
      assertThat(draw(c -> c.circles(pile, 50, i -> i == 999 ? GREEN : RED)).pixels())
          .containsOnly(0x00FF00);
    }
  }

  @OnEveryDevice
  void drawingCompilesOnceAndFreesWhatItTook(Device device) {
    Field<Vec2> places = device.root().dynamic(I, 10_000).place(Vec2.class);
    long compilations = 0;
    try (Viewer ui = Shot.quiet().frames(4).out(folder).open()) {
      while (ui.nextFrame()) {
        places.set(500 * (int) ui.frame(), Vec2.ONE);
        ui.canvas().circles(places, 0.1f, vec3(ui.frame() / 4f));
        compilations = ui.frame() == 0 ? device.stats().compilations() : compilations;
      }
    }
    assertThat(device.stats().compilations()).isEqualTo(compilations);
    places.close();
    assertThat(device.stats().bytesInUse()).isZero();
  }

  @Test
  void refusesWhatCannotBeDrawn() {
    try (Device device = Device.open("jvm")) {
      Field<Float> cube = device.field(Float.class, 2, 2, 2).named("cube");
      refuses(c -> c.heatMap(cube, ColourMap.GREY), "heatMap needs rank 2, but cube");
      refuses(c -> c.heatMap(device.field(Float.class, 2, 2), ColourMap.GREY, 1, 1), "that differ");
      refuses(c -> c.circles(device.field(Vec2.class, 2, 2), 1, RED), "circles needs rank 1");
      refuses(c -> c.circle(Vec2.ZERO, Float.NaN, RED), "A radius must be finite");
      refuses(c -> c.lines(device.field(Vec2.class, 3), 1, RED), "two ends for each line");
      refuses(c -> c.region(Vec2.ONE, Vec2.ZERO), "run up and right");
      refuses(c -> c.blocks(device.range(1000, 1000), Vec2.ONE, RED), "nearer the root");
      Field<Vec2> vast = device.root().hash(I, 1 << 30).place(Vec2.class);
      refuses(c -> c.circles(vast, 1, RED), "circles draws at most 67108864");
    }
  }

  private void refuses(Consumer<Canvas> draw, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> draw(draw))
        .withMessageContaining(message);
  }
}
