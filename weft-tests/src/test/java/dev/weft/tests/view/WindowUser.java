package dev.weft.tests.view;

import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static java.awt.event.InputEvent.BUTTON1_DOWN_MASK;
import static java.awt.event.InputEvent.BUTTON3_DOWN_MASK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.view.Camera;
import dev.weft.view.Key;
import dev.weft.view.Mouse;
import dev.weft.view.Viewer;
import dev.weft.view.ViewerOptionException;
import java.awt.AWTException;
import java.awt.Color;
import java.awt.Robot;
import java.awt.event.KeyEvent;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;

/**
 * A program with a viewer, and a user who works it through the X server. With no window manager, a
 * window is at the screen's top left corner. Each check prints its name once it has passed.
 */
final class WindowUser {
  private static final int MOST_FRAMES = 2000;
  private static final Vec3 EYE = vec3(0, 0, 5);

  private final Viewer ui;
  private final Robot robot = new Robot();
  private boolean on;
  private int clicks;
  private float level;
  private int presses;
  private int framesWithMouseDown;
  private Mouse mouse;
  private Camera camera;

  private WindowUser(Viewer ui) throws AWTException {
    this.ui = ui;
  }

  public static void main(String[] args) throws AWTException {
    if (args[0].equals("files")) {
      writeFiles();
      return;
    }
    try (Viewer ui = Viewer.open("first", 400, 200)) {
      assertThat(ui.hasWindow()).isTrue();
      var user = new WindowUser(ui);
      user.look();
      user.workWidgets();
      user.workCamera();
      user.type();
    }
    try (Viewer ui = Shot.quiet().window().out(Path.of("frames")).open()) {
      var user = new WindowUser(ui);
      while (ui.nextFrame() && !user.sees(Color.GREEN, 10, 10)) {
        ui.clear(Shot.GREEN);
        assertThat(ui.frame()).isLessThan(MOST_FRAMES);
      }
    }
    assertThat(Shot.read(Path.of("frames", "000001.png")).pixels()).containsOnly(0x00FF00);
    System.out.println("again");
    System.exit(0);
  }

  private static void writeFiles() {
    try (Viewer ui = Viewer.open("A/B", 8, 8)) {
      while (ui.nextFrame()) {
        ui.clear(vec3(ui.slider("grey", 0, 1, 0.5f)));
      }
    }
    try {
      Viewer.open("wanted", 8, 8, "--window").close();
    } catch (ViewerOptionException e) {
      System.out.println(e.getMessage());
    }
  }

  private boolean frame() {
    if (!ui.nextFrame()) {
      return false;
    }
    on = ui.toggle("on", false);
    clicks += ui.button("click me") ? 1 : 0;
    level = ui.slider("level", 0, 100, 0);
    ui.text("100% of " + ui.intSlider("count", 1, 5, 2));
    presses += ui.wasPressed(Key.DIGIT_3) ? 1 : 0;
    mouse = ui.mouse();
    framesWithMouseDown += mouse.left() ? 1 : 0;
    camera = ui.orbit(EYE, Vec3.ZERO);
    ui.clear(Shot.BLUE);
    ui.canvas().circle(vec2(1.7f, 0.25f), 0.1f, on ? Shot.GREEN : Shot.RED);
    return true;
  }

  private void look() {
    await(() -> sees(Color.RED, 340, 150) && sees(Color.BLUE, 340, 50));
    // The panel covers the picture's corner.
    until("picture", () -> !sees(Color.BLUE, 20, 15));
  }

  private void workWidgets() {
    click(24, 44);
    until("toggle", () -> on && sees(Color.GREEN, 340, 150));
    click(40, 67);
    until("button", () -> clicks > 0);
    click(86, 90);
    until("slider", () -> level > 0);
    assertThat(level).isBetween(40f, 60f);
    assertThat(clicks).isEqualTo(1);
    assertThat(framesWithMouseDown).isZero();
    assertThat(camera.eye()).isEqualTo(EYE);
  }

  private void workCamera() {
    robot.mouseMove(300, 100);
    robot.mousePress(BUTTON1_DOWN_MASK);
    await(() -> mouse.left());
    robot.mouseMove(340, 150);
    await(() -> mouse.position().distance(vec2(1.7f, 0.25f)) < 1e-3f);
    assertThat(mouse.motion().distance(vec2(0.2f, -0.25f))).isLessThan(1e-3f);
    robot.mouseRelease(BUTTON1_DOWN_MASK);
    until("drag", () -> !mouse.left());
    // Dragging right and down turns the world that way, so the eye goes left and up.
    assertThat(camera.eye().x()).isNegative();
    assertThat(camera.eye().y()).isPositive();
    assertThat(camera.eye().length()).isBetween(4.99f, 5.01f);

    robot.mouseWheel(-1);
    await(() -> camera.eye().length() < 4.9f);
    robot.mousePress(BUTTON3_DOWN_MASK);
    await(() -> mouse.right());
    robot.mouseMove(310, 160);
    Vec2 slid = vec2(99.5f + 10, 199.5f - 30);
    until("wheel", () -> camera.project(Vec3.ZERO).distance(slid) < 0.1f);
    robot.mouseRelease(BUTTON3_DOWN_MASK);
  }

  private void type() {
    robot.keyPress(KeyEvent.VK_3);
    robot.keyRelease(KeyEvent.VK_3);
    robot.keyPress(KeyEvent.VK_SHIFT);
    await(() -> ui.isDown(Key.SHIFT));
    robot.keyRelease(KeyEvent.VK_SHIFT);
    until("keys", () -> !ui.isDown(Key.SHIFT));
    assertThat(presses).isEqualTo(1);
    robot.keyPress(KeyEvent.VK_ESCAPE);
    robot.keyRelease(KeyEvent.VK_ESCAPE);
    while (frame()) {
      assertThat(ui.frame()).isLessThan(MOST_FRAMES);
    }
    System.out.println("escape");
  }

  private void click(int x, int y) {
    robot.mouseMove(x, y);
    robot.mousePress(BUTTON1_DOWN_MASK);
    robot.mouseRelease(BUTTON1_DOWN_MASK);
  }

  private boolean sees(Color colour, int x, int y) {
    return robot.getPixelColor(x, y).equals(colour);
  }

  private void await(BooleanSupplier condition) {
    do {
      assertThat(frame()).isTrue();
      assertThat(ui.frame()).as("frames without the expected change").isLessThan(MOST_FRAMES);
    } while (!condition.getAsBoolean());
  }

  private void until(String name, BooleanSupplier condition) {
    await(condition);
    System.out.println(name);
  }
}
