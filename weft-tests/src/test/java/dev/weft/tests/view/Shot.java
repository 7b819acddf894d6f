package dev.weft.tests.view;

import dev.weft.math.Vec3;
import dev.weft.view.Viewer;
import dev.weft.view.ViewerBuilder;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import javax.imageio.ImageIO;

/** One small frame, drawn on black and read back from its file. */
record Shot(BufferedImage image) {
  static final int WIDTH = 40;
  static final int HEIGHT = 20;
  static final Vec3 RED = Vec3.UNIT_X;
  static final Vec3 GREEN = Vec3.UNIT_Y;
  static final Vec3 BLUE = Vec3.UNIT_Z;

  static ViewerBuilder quiet() {
    return Viewer.builder("test", WIDTH, HEIGHT)
        .log(new PrintStream(OutputStream.nullOutputStream()));
  }

  static Shot of(Path folder, Consumer<Viewer> draw) {
    try (Viewer ui = quiet().frames(1).out(folder).open()) {
      while (ui.nextFrame()) {
        ui.clear(Vec3.ZERO);
        draw.accept(ui);
      }
    }
    return read(folder.resolve("0001.png"));
  }

  static Shot read(Path file) {
    try {
      return new Shot(ImageIO.read(file.toFile()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** 0xRRGGBB, so many pixels right and down from the top left corner. */
  int at(int x, int y) {
    return image.getRGB(x, y) & 0xFFFFFF;
  }

  /** The brightest channel of a pixel as R, G or B, or a dot if it is black. */
  char hue(int x, int y) {
    int red = at(x, y) >> 16;
    int green = at(x, y) >> 8 & 0xFF;
    int blue = at(x, y) & 0xFF;
    return at(x, y) == 0 ? '.' : red >= Math.max(green, blue) ? 'R' : green >= blue ? 'G' : 'B';
  }

  int[] pixels() {
    return Arrays.stream(image.getRGB(0, 0, WIDTH, HEIGHT, null, 0, WIDTH))
        .map(argb -> argb & 0xFFFFFF)
        .toArray();
  }

  /** How many pixels' worth of full red there is. */
  double redArea() {
    return Arrays.stream(pixels()).map(rgb -> rgb >> 16).sum() / 255.0;
  }
}
