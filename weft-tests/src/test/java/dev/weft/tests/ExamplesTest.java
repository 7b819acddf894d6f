package dev.weft.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.examples.Examples;
import dev.weft.examples.Fluid;
import dev.weft.examples.Fluid.Particle;
import dev.weft.math.Vec3;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExamplesTest {
  @TempDir Path folder;

  private record Result(int status, String out, String err) {}

  @Test
  void listsTheExamplesWhenNoneIsNamed() {
    Result result = run();
    assertThat(result.status()).isZero();
    assertThat(result.out())
        .contains(
            "usage:",
            "dambreak",
            "fractal",
            "snow",
            "smoke",
            "cloth",
            "pathtracer",
            "life",
            "poisson",
            "tsdf",
            "throw");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          flood                          | unknown example 'flood'; choose from fractal, life
          --frames 3                     | name an example before --frames
          dambreak --frames              | --frames needs a value
          dambreak --frames --out x      | --frames needs a value
          dambreak --frames many         | --frames needs a whole number from 1 to 999999999, not 'many'
          dambreak --frames 0            | not '0'
          dambreak --frames -4           | not '-4'
          dambreak --frames 99999999999  | not '99999999999'
          dambreak --out                 | --out needs a value
          dambreak --fast                | unknown argument '--fast'
          """)
  void refusesBadArguments(String args, String message) {
    assertRefused(run(args.split(" ")), message);
  }

  @Test
  void refusesAFolderThatCannotBeWritten() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    Path below = file.resolve("frames");
    assertRefused(run("dambreak", "--out", file.toString()), file + ": not a folder");
    assertRefused(run("dambreak", "--out", below.toString()), "cannot write to " + below);
  }

  @Test
  void reportsAFrameThatCannotBeWritten() throws IOException {
    Path inTheWay = Files.createDirectory(folder.resolve("0001.png"));
    Result result = run("fractal", "--out", folder.toString());
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).hasLineCount(1).contains("cannot write " + inTheWay);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fractal",
        "life",
        "smoke",
        "cloth",
        "snow",
        "pathtracer",
        "poisson",
        "tsdf",
        "throw"
      })
  void picturesChangeFromFrameToFrame(String example) throws IOException {
    int[][] frames = twoFrames(example);
    assertThat(Arrays.stream(frames[1]).anyMatch(rgb -> rgb == 0xFFFF00FF)).as("a NaN").isFalse();
    assertThat(Arrays.equals(frames[0], frames[1])).isFalse();
  }

  @Test
  void damBreakShowsMovingWaterOnTheLeft() throws IOException {
    int[][] frames = twoFrames("dambreak");
    assertThat(Arrays.equals(frames[0], frames[1])).isFalse();
    assertThat(blueness(frames[0][350 * 800 + 220])).isGreaterThan(60);
    assertThat(blueness(frames[0][350 * 800 + 600])).isLessThan(20);
  }

  @OnCompiledDevices
  void waterFallsAndRunsForwardOnASparseGrid(Device device) {
    var fluid = new Fluid(device, 8);
    Vec3 before = centreOfMass(fluid);
    fluid.advance(0.3f);
    Vec3 after = centreOfMass(fluid);
    assertThat(after.y()).isBetween(0.2f, before.y() - 0.15f);
    assertThat(after.x()).isGreaterThan(before.x() + 0.05f);
    Domain grid = fluid.grid();
    long cells = (long) grid.size(0) * grid.size(1) * grid.size(2);
    assertThat(grid.activeCount()).isBetween(1L, cells / 2);
  }

  @OnCompiledDevices
  @SlowInSoftware
  void waterStaysInTheTankAndSettlesWithItsVolume(Device device) {
    var fluid = new Fluid(device, 8);
    for (int look = 0; look < 12; look++) {
      fluid.advance(0.5f);
      assertThat(fluid.particles().toList())
          .allMatch(p -> p.position().isFinite() && p.velocity().length() < 15)
          .allMatch(p -> p.position().min(Fluid.TANK.sub(p.position())).minComponent() >= 0);
    }
    float depth = Fluid.COLUMN.product() / Fluid.TANK.xz().product();
    assertThat(centreOfMass(fluid).y()).isCloseTo(depth / 2, withinPercentage(10));
  }

  private static Vec3 centreOfMass(Fluid fluid) {
    List<Particle> particles = fluid.particles().toList();
    Vec3 sum = particles.stream().map(Particle::position).reduce(Vec3.ZERO, Vec3::add);
    return sum.div(particles.size());
  }

  private int[][] twoFrames(String example) throws IOException {
    Result result = run(example, "--frames", "2", "--out", folder.toString());
    assertThat(result.status()).isZero();
    assertThat(result.out()).contains("frame 1/2", "frame 2/2", "wrote 2 frames to " + folder);
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("0001.png", "0002.png");
    return new int[][] {pixels("0001.png"), pixels("0002.png")};
  }

  private int[] pixels(String name) throws IOException {
    BufferedImage image = ImageIO.read(folder.resolve(name).toFile());
    assertThat(List.of(image.getWidth(), image.getHeight())).containsExactly(800, 500);
    return image.getRGB(0, 0, 800, 500, null, 0, 800);
  }

  /** Blue minus red. */
  private static int blueness(int rgb) {
    return (rgb & 0xFF) - (rgb >> 16 & 0xFF);
  }

  private static void assertRefused(Result result, String message) {
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).hasLineCount(1).contains(message);
  }

  private static Result run(String... args) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int status =
        Examples.run(
            List.of(args), new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
    return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
  }
}
