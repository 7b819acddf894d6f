package dev.weft.view;

import java.io.PrintStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where a viewer's frames go.
 *
 * <p>Any of {@link #frames}, {@link #out} and {@link #animation} asks for files instead of a
 * window. With none of them there is a window if there can be one, and files otherwise.
 */
public final class ViewerBuilder {
  /** The command line that {@link #arguments} takes. */
  public static final String USAGE =
      "[--frames N] [--out DIR] [--animation FILE] [--fps N] [--window] [--set LABEL=VALUE]";

  private static final int MOST_PIXELS = 8192;
  private static final int MOST_FRAMES = 999_999_999;
  private static final int MOST_FPS = 1000;

  private final String title;
  private final int width;
  private final int height;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private int frames;
  private int defaultFrames = 60;
  private int fps = 60;
  private boolean window;
  private @Nullable Path folder;
  private @Nullable Path animation;
  private PrintStream log = System.out;

  ViewerBuilder(String title, int width, int height) {
    if (title.isBlank()) {
      throw new IllegalArgumentException("A viewer needs a title");
    }
    this.title = title;
    this.width = within("The width", width, MOST_PIXELS);
    this.height = within("The height", height, MOST_PIXELS);
  }

  /** Ends after this many frames. */
  public ViewerBuilder frames(int count) {
    frames = within("The number of frames", count, MOST_FRAMES);
    return this;
  }

  /** The length of a run that has no window and no {@link #frames}. It is 60 unless set. */
  public ViewerBuilder defaultFrames(int count) {
    defaultFrames = within("The number of frames", count, MOST_FRAMES);
    return this;
  }

  /**
   * Writes {@code 0001.png}, {@code 0002.png} and so on to this folder. A run with neither a window
   * nor an animation uses {@code out/TITLE} unless this is set.
   */
  public ViewerBuilder out(Path folder) {
    this.folder = Objects.requireNonNull(folder, "folder");
    return this;
  }

  /**
   * Writes an animation that loops: a {@code .gif}, or in full colour a {@code .png} or {@code
   * .apng}. The file appears when the viewer is closed.
   */
  public ViewerBuilder animation(Path file) {
    AnimationFile.requireKnownFormat(file);
    animation = file;
    return this;
  }

  /** The frames in a second of the animation, and the most in a window. It is 60 unless set. */
  public ViewerBuilder fps(int framesPerSecond) {
    fps = within("The frame rate", framesPerSecond, MOST_FPS);
    return this;
  }

  /** Insists on a window, beside any files that {@link #out} and {@link #animation} ask for. */
  public ViewerBuilder window() {
    window = true;
    return this;
  }

  /**
   * Gives a widget of the first frame another first value: a number, {@code true} or {@code false}.
   */
  public ViewerBuilder set(String label, String value) {
    settings.put(Objects.requireNonNull(label, "label"), Objects.requireNonNull(value, "value"));
    return this;
  }

  /** Where to report the frames that are written. It is {@code System.out} unless set. */
  public ViewerBuilder log(PrintStream log) {
    this.log = Objects.requireNonNull(log, "log");
    return this;
  }

  /**
   * Applies a command line of the form {@link #USAGE}. Each option calls the method of its name.
   *
   * @throws ViewerOptionException if an option is unknown or has a bad value
   */
  public ViewerBuilder arguments(String... arguments) {
    int next = 0;
    while (next < arguments.length) {
      String option = arguments[next++];
      switch (option) {
        case "--frames" -> frames(number(option, valueAt(arguments, next++), MOST_FRAMES));
        case "--fps" -> fps(number(option, valueAt(arguments, next++), MOST_FPS));
        case "--out" -> out(path(option, valueAt(arguments, next++)));
        case "--animation" -> animation(path(option, valueAt(arguments, next++)));
        case "--set" -> setting(valueAt(arguments, next++));
        case "--window" -> window();
        default ->
            throw new ViewerOptionException(
                "unknown argument '" + option + "'; the options are " + USAGE);
      }
    }
    return this;
  }

  /**
   * Opens the viewer. Folders are made and tried now, before any frame is computed.
   *
   * @throws ViewerOptionException if a file cannot be made, or a window that {@link #window} asked
   *     for cannot be opened
   */
  public Viewer open() {
    var picture = new Picture(width, height);
    var outlets = new Outlets(this::open);
    int limit = limit(outlets.hasWindow());
    return new Viewer(picture, new Widgets(settings), outlets, limit == 0 ? Long.MAX_VALUE : limit);
  }

  /** The frames in the run, or zero if that is up to the user. */
  private int limit(boolean hasWindow) {
    return (frames == 0 && !hasWindow) ? defaultFrames : frames;
  }

  private void open(Outlets outlets) {
    Window shown = openWindow();
    outlets.window = shown;
    Path where = folder == null && animation == null && shown == null ? defaultFolder() : folder;
    try {
      if (where != null || animation != null) {
        outlets.recorder =
            new FrameWriter(where, animation, width, height, fps, limit(shown != null), log);
      }
    } catch (RuntimeException e) {
      outlets.close();
      throw e;
    }
  }

  private @Nullable Window openWindow() {
    if (!window && (frames != 0 || folder != null || animation != null)) {
      return null;
    }
    try {
      return Desktop.openWindow(title, width, height, fps);
    } catch (Desktop.Unavailable e) {
      if (window) {
        throw new ViewerOptionException("cannot open a window: " + e.getMessage(), e);
      }
      log.println("no window (" + e.getMessage() + "), so frames go to " + defaultFolder());
      return null;
    }
  }

  private Path defaultFolder() {
    return Path.of("out", title.strip().replaceAll("[^A-Za-z0-9_-]+", "-"));
  }

  private void setting(String text) {
    int equals = text.lastIndexOf('=');
    if (equals < 1) {
      throw new ViewerOptionException("--set needs LABEL=VALUE, not '" + text + "'");
    }
    set(text.substring(0, equals), text.substring(equals + 1));
  }

  private static String valueAt(String[] arguments, int position) {
    String value = position < arguments.length ? arguments[position] : "";
    if (value.isEmpty() || value.startsWith("--")) {
      throw new ViewerOptionException(arguments[position - 1] + " needs a value");
    }
    return value;
  }

  private static int number(String option, String text, int most) {
    int number = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
    if (number == 0 || number > most) {
      throw new ViewerOptionException(
          option + " needs a whole number from 1 to " + most + ", not '" + text + "'");
    }
    return number;
  }

  private static Path path(String option, String text) {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new ViewerOptionException(option + " needs a path: " + e.getReason(), e);
    }
  }

  private static int within(String what, int value, int most) {
    if (value < 1 || value > most) {
      throw new IllegalArgumentException(what + " must be from 1 to " + most + ", not " + value);
    }
    return value;
  }
}
