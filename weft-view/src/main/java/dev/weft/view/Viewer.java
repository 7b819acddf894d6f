package dev.weft.view;

import dev.weft.Field;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/**
 * A sequence of pictures with controls, shown in a window or written to files.
 *
 * {@snippet :
 * try (Viewer ui = Viewer.open("waves", 800, 500, args)) {
 *   while (ui.nextFrame()) {
 *     float k = ui.slider("stiffness", 1, 1000, 400);
 *     height.forEach((i, j) -> step(i, j, k));
 *     ui.canvas().heatMap(height, ColourMap.VIRIDIS);
 *   }
 * }
 * }
 *
 * <p>Each frame starts blank, and later drawing covers earlier drawing. Colours are sRGB, from 0 to
 * 1; one that holds a NaN is drawn magenta. Widgets are known by their labels, and appear in the
 * frames that call them. With no window they keep their first values, and nothing is pressed.
 *
 * <p>A viewer belongs to the thread that opened it.
 */
public final class Viewer implements AutoCloseable {
  private static final Vec3 BACKGROUND = new Vec3(0.07f, 0.08f, 0.1f);
  private static final float FIELD_OF_VIEW = 35;

  private final Picture picture;
  private final Readback readback = new Readback();
  private final Canvas canvas;
  private final Widgets widgets;
  private final Orbit orbit = new Orbit();
  private final Outlets outlets;
  private final long frames;

  private Input input;
  private long frame = -1;
  private boolean ended;
  private boolean closed;

  Viewer(Picture picture, Widgets widgets, Outlets outlets, long frames) {
    this.picture = picture;
    this.widgets = widgets;
    this.outlets = outlets;
    this.frames = frames;
    canvas = new Canvas(picture, readback);
    input = Input.idle(picture.width, picture.height);
  }

  /**
   * Opens a window or, if there can be none or the arguments ask for files, writes frames.
   *
   * @param arguments a command line, as {@link ViewerBuilder#arguments} takes it
   */
  public static Viewer open(String title, int width, int height, String... arguments) {
    return builder(title, width, height).arguments(arguments).open();
  }

  /** Starts to set up a viewer whose picture has this many pixels. */
  public static ViewerBuilder builder(String title, int width, int height) {
    return new ViewerBuilder(title, width, height);
  }

  /**
   * Shows or writes the frame that was just drawn, and starts another.
   *
   * @return false once the window is closed or the last frame is written
   * @throws java.io.UncheckedIOException if a frame cannot be written
   */
  public boolean nextFrame() {
    picture.requireOwner();
    if (closed) {
      throw new IllegalStateException("The viewer is closed");
    }
    if (ended) {
      return false;
    }
    // Stays set if finishing throws, so that no frame is ever shown twice or skipped.
    ended = true;
    if (frame >= 0) {
      finishFrame();
    }
    if (frame + 1 == frames || outlets.wasClosed()) {
      return false;
    }
    ended = false;
    frame++;
    input = outlets.takeInput(input, widgets);
    widgets.startFrame();
    picture.start(Colours.pack(BACKGROUND));
    return true;
  }

  private void finishFrame() {
    int[] pixels = picture.finish();
    readback.dropUnused();
    widgets.finishFrame();
    outlets.show(pixels, widgets);
  }

  /** The number of the frame that is being drawn, from 0. */
  public long frame() {
    return frame;
  }

  public int width() {
    return picture.width;
  }

  public int height() {
    return picture.height;
  }

  public boolean hasWindow() {
    return outlets.hasWindow();
  }

  /** Covers the whole picture with a colour. */
  public void clear(Vec3 colour) {
    picture.fill(Colours.pack(colour));
  }

  /**
   * Draws a field that is indexed by row from the top, then column. It is scaled to fit the
   * picture, and keeps its proportions.
   */
  public void image(Field<Vec3> colours) {
    canvas.image(colours);
  }

  /** Where to draw in two dimensions. */
  public Canvas canvas() {
    return canvas;
  }

  /** Where to draw in three dimensions, as this camera sees them. */
  public Scene scene(Camera camera) {
    return new Scene(picture, readback, camera);
  }

  /** As {@link #orbit(Vec3, Vec3, float)}, with a field of view of 35 degrees. */
  public Camera orbit(Vec3 eye, Vec3 target) {
    return orbit(eye, target, FIELD_OF_VIEW);
  }

  /**
   * A camera that the mouse moves away from this pose: the left button turns it about the target,
   * the other buttons slide it, and the wheel takes it closer. The pose may change between frames.
   *
   * @param fieldOfView in degrees, from the top of the picture to the bottom
   */
  public Camera orbit(Vec3 eye, Vec3 target, float fieldOfView) {
    picture.requireFrame();
    return orbit.camera(frame, input, eye, target, fieldOfView, picture.width, picture.height);
  }

  /** Shows a slider and returns its value, which starts as {@code initial}. */
  public float slider(String label, float min, float max, float initial) {
    picture.requireFrame();
    return (float) widgets.slider(label, min, max, initial);
  }

  /** As {@link #slider}, for whole numbers. */
  public int intSlider(String label, int min, int max, int initial) {
    picture.requireFrame();
    return (int) widgets.slider(label, min, max, initial);
  }

  /** Shows a check box and returns its value, which starts as {@code initial}. */
  public boolean toggle(String label, boolean initial) {
    picture.requireFrame();
    return widgets.toggle(label, initial);
  }

  /** Shows a button, and says whether it was clicked since the last frame. */
  public boolean button(String label) {
    picture.requireFrame();
    return widgets.button(label);
  }

  /** Shows a line among the widgets. When frames are written, it is logged with the frame. */
  public void text(String line) {
    picture.requireFrame();
    widgets.text(line);
  }

  /** The mouse at the start of this frame. What it does to the widgets is left out. */
  public Mouse mouse() {
    picture.requireFrame();
    Vec2 position = canvas.placeOf(input.pointer());
    return new Mouse(
        position,
        position.sub(canvas.placeOf(input.pointer().sub(input.motion()))),
        new Vec2(input.pointer().y(), input.pointer().x()).sub(0.5f),
        input.scroll(),
        input.left(),
        input.middle(),
        input.right());
  }

  /** Whether a key is held, or was at any time since the last frame. */
  public boolean isDown(Key key) {
    picture.requireFrame();
    return input.down().contains(key);
  }

  /** Whether a key went down since the last frame. */
  public boolean wasPressed(Key key) {
    picture.requireFrame();
    return input.pressed().contains(key);
  }

  /**
   * Closes the window and completes the animation. A frame that {@link #nextFrame} has not finished
   * is dropped. Idempotent.
   */
  @Override
  public void close() {
    picture.requireOwner();
    if (closed) {
      return;
    }
    closed = true;
    picture.abandon();
    try (readback;
        outlets) {
      // Each is closed, even if another fails.
    }
  }
}
