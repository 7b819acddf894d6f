package dev.weft.view;

import dev.weft.Processes;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a viewer's frames go and its input comes from. In a job of several processes all draw,
 * since reading a field takes them all; but only the first has a window and writes files, and it
 * tells the others what the user has done.
 */
final class Outlets implements AutoCloseable {
  private final Processes processes = Processes.current();
  private final boolean hasWindow;

  @Nullable Window window;
  @Nullable FrameWriter recorder;

  /** Takes what opens the window and the files. */
  Outlets(Consumer<Outlets> opener) {
    processes.onFirst(() -> opener.accept(this));
    hasWindow = processes.fromFirst(window == null ? 0 : 1) != 0;
  }

  boolean hasWindow() {
    return hasWindow;
  }

  void show(int[] pixels, Widgets widgets) {
    processes.onFirst(
        () -> {
          if (recorder != null) {
            recorder.write(pixels, widgets.texts());
          }
          if (window != null) {
            window.show(pixels, widgets.shown());
          }
        });
  }

  boolean wasClosed() {
    return hasWindow && processes.fromFirst((window != null && window.wasClosed()) ? 1 : 0) != 0;
  }

  /** What the user has done since the last frame, of which the widgets take their part. */
  Input takeInput(Input before, Widgets widgets) {
    Input input = window == null ? before : window.takeInput();
    if (!hasWindow || processes.count() == 1) {
      return input;
    }
    var out = ByteBuffer.allocate(Input.BYTES + Double.BYTES * widgets.shown().size());
    input.write(out);
    widgets.write(out);
    var in = ByteBuffer.wrap(processes.fromFirst(out.array()));
    Input first = Input.read(in);
    widgets.read(in);
    return first;
  }

  @Override
  public void close() {
    try (var _ = window;
        var _ = recorder) {
      // Each is closed, even if the other fails.
    }
  }
}
