package dev.weft.tests.view;

import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.RandomState;
import dev.weft.math.IVec3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.view.ColourMap;
import dev.weft.view.Key;
import dev.weft.view.Scene;
import dev.weft.view.Viewer;
import dev.weft.view.ViewerBuilder;
import dev.weft.view.ViewerOptionException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.metadata.IIOMetadataNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The frame loop, the widgets and the files, without a window. */
class ViewerTest {
  @TempDir Path folder;

  /** Frame n is filled with 0x0A1400 + 50 * n. */
  private static void play(ViewerBuilder builder) {
    try (Viewer ui = builder.open()) {
      while (ui.nextFrame()) {
        ui.clear(vec3(10, 20, 50 * (int) ui.frame()).div(255));
        ui.text("step " + ui.frame());
      }
      assertThat(ui.nextFrame()).isFalse();
    }
  }

  @Test
  void writesNumberedFramesAndLogsTheirText() {
    var log = new ByteArrayOutputStream();
    Path out = folder.resolve("new/frames");
    play(Shot.quiet().defaultFrames(3).out(out).log(new PrintStream(log, true, UTF_8)));
    assertThat(out.toFile().list()).containsExactlyInAnyOrder("0001.png", "0002.png", "0003.png");
    assertThat(Shot.read(out.resolve("0003.png")).pixels()).containsOnly(0x0A1464);
    assertThat(log.toString(UTF_8)).contains("frame 2/3", "step 1", "wrote 3 frames to " + out);
  }

  @Test
  void writesAGifWithItsOwnColoursAndPace() throws IOException {
    Path file = folder.resolve("film.GIF");
    play(Shot.quiet().arguments("--frames", "3", "--fps", "30", "--animation", file.toString()));
    assertThat(folder.toFile().list()).containsExactly("film.GIF");
    ImageReader reader = ImageIO.getImageReadersByFormatName("gif").next();
    try (var stream = ImageIO.createImageInputStream(file.toFile())) {
      reader.setInput(stream);
      assertThat(reader.getNumImages(true)).isEqualTo(3);
      List<String> delays = new ArrayList<>();
      for (int n = 0; n < 3; n++) {
        assertThat(new Shot(reader.read(n)).pixels()).containsOnly(0x0A1400 + 50 * n);
        var tree =
            (IIOMetadataNode) reader.getImageMetadata(n).getAsTree("javax_imageio_gif_image_1.0");
        var control =
            (IIOMetadataNode) tree.getElementsByTagName("GraphicControlExtension").item(0);
        delays.add(control.getAttribute("delayTime"));
      }
      assertThat(delays).containsExactly("3", "3", "4");
    }
  }

  @Test
  void writesAnAnimatedPngThatCountsTheFramesOfAShortRun() throws IOException {
    Path file = folder.resolve("film.png");
    try (Viewer ui = Shot.quiet().frames(9).animation(file).open()) {
      while (ui.nextFrame() && ui.frame() < 3) {
        ui.clear(Shot.RED);
      }
    }
    assertThat(Shot.read(file).pixels()).containsOnly(0xFF0000);
    List<String> chunks = new ArrayList<>();
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).position(8);
    while (bytes.hasRemaining()) {
      byte[] chunk = new byte[4 + bytes.getInt()];
      var checksum = new CRC32();
      bytes.get(chunk);
      checksum.update(chunk);
      assertThat(bytes.getInt()).isEqualTo((int) checksum.getValue());
      String type = new String(chunk, 0, 4, US_ASCII);
      chunks.add(type.startsWith("I") ? type : type + ByteBuffer.wrap(chunk).getInt(4));
    }
    assertThat(String.join(" ", chunks))
        .isEqualTo("IHDR acTL3 fcTL0 IDAT fcTL1 fdAT2 fcTL3 fdAT4 IEND");
  }

  @Test
  void aRunThatFailsToWriteLeavesTheEarlierAnimationWhole() throws IOException {
    Path file = Files.writeString(folder.resolve("film.gif"), "earlier");
    Files.createDirectory(folder.resolve("0002.png"));
    Files.createFile(folder.resolve(".weft-dead.tmp"));
    assertThatExceptionOfType(UncheckedIOException.class)
        .isThrownBy(() -> play(Shot.quiet().frames(3).out(folder).animation(file)))
        .withMessageContaining("cannot write " + folder.resolve("0002.png"));
    assertThat(file).hasContent("earlier");
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("film.gif", "0001.png", "0002.png");
  }

  @Test
  void drawingMovesNoRandomNumbers() {
    try (Device device = Device.open("jvm");
        Viewer ui = Shot.quiet().frames(1).out(folder).open()) {
      Field<Vec3> points = device.field(Vec3.class, 2);
      Field<Vec3> sheet = device.field(Vec3.class, 2, 2);
      while (ui.nextFrame()) {
        ui.image(sheet);
        ui.canvas().heatMap(device.field(Float.class, 2, 2), ColourMap.GREY);
        ui.canvas().circles(device.field(Vec2.class, 2), 1, Vec3.ZERO);
        Scene scene = ui.scene(ui.orbit(new Vec3(0, 0, 5), Vec3.ZERO));
        scene.mesh(points, device.field(IVec3.class, 1), Vec3.ZERO);
        scene.surface(sheet, Vec3.ZERO);
      }
      assertThat(device.randomState()).isEqualTo(new RandomState(0, 0));
    }
  }

  @Test
  void widgetsKeepTheirFirstValuesOrThoseThatWereSet() {
    List<String> seen = new ArrayList<>();
    String[] settings = {"--set", "n=7", "--set", "go=true", "--set", "a = b=true"};
    try (Viewer ui = Shot.quiet().frames(2).out(folder).arguments(settings).open()) {
      while (ui.nextFrame()) {
        float k = ui.slider("k", 1, 1000, 400 + (int) ui.frame());
        int n = ui.intSlider("n", 0, ui.frame() == 0 ? 9 : 5, 2);
        seen.add(k + " " + n + " " + ui.button("go") + " " + ui.toggle("a = b", false));
        assertThat(ui.mouse().position()).isEqualTo(vec2(1, 0.5f));
        assertThat(ui.mouse().left() || ui.isDown(Key.A) || ui.hasWindow()).isFalse();
      }
    }
    assertThat(seen).containsExactly("400.0 7 true true", "400.0 5 false true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          --set k=11            | 'k' needs a number from 0.0 to 10.0, not '11'
          --set k=NaN           | not 'NaN'
          --set k=stiff         | not 'stiff'
          --set on=yes          | 'on' needs true or false, not 'yes'
          --set j=1             | cannot set 'j': the first frame's widgets are [k, on]
          --set k               | --set needs LABEL=VALUE, not 'k'
          --fps 5000            | --fps needs a whole number from 1 to 1000, not '5000'
          --animation film.mp4  | must end in .gif, .png or .apng, unlike 'film.mp4'
          """)
  void refusesBadOptionsBeforeWritingAFrame(String arguments, String message) {
    assertThatExceptionOfType(ViewerOptionException.class)
        .isThrownBy(
            () -> {
              try (Viewer ui = Shot.quiet().out(folder).arguments(arguments.split(" ")).open()) {
                while (ui.nextFrame()) {
                  ui.text(ui.slider("k", 0, 10, 5) + " " + ui.toggle("on", true));
                }
              }
            })
        .withMessageContaining(message);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void refusesBadWidgetsAndSizes() {
    refuses(ui -> ui.slider("k", 0, 1, 2), "starts at 2.0, which is not from 0.0 to 1.0");
    refuses(ui -> ui.slider("k", 0, Float.MAX_VALUE, 2), "must be within");
    refuses(ui -> ui.intSlider("k", Integer.MIN_VALUE, 0, 0), "must be within");
    refuses(ui -> ui.button(" "), "must not be blank");
    refuses(ui -> ui.toggle("k", ui.button("k")), "'k' already labels another kind of widget");
    refuses(_ -> Viewer.builder("large", 100_000, 10), "The width must be from 1 to 8192");
  }

  private void refuses(Consumer<Viewer> use, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Shot.of(folder, use))
        .withMessageContaining(message);
  }

  @Test
  void refusesUseOutsideAFrameOrItsThread() {
    Viewer ui = Shot.quiet().out(folder).open();
    assertThatIllegalStateException()
        .isThrownBy(() -> ui.clear(Shot.RED))
        .withMessageContaining("inside while (viewer.nextFrame())");
    assertThat(ui.nextFrame()).isTrue();
    assertThat(
            CompletableFuture.runAsync(() -> ui.text("hello"), r -> new Thread(r).start())
                .handle((_, e) -> e)
                .join())
        .hasMessageContaining("only by the thread that opened it");
    ui.close();
    ui.close();
    assertThatIllegalStateException().isThrownBy(ui::nextFrame).withMessage("The viewer is closed");
  }
}
