package dev.weft.view;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The frame that is being drawn, and the rules for when and by whom. */
final class Picture {
  final int width;
  final int height;

  private final Thread owner = Thread.currentThread();

  /** Rows from the top, of 0xRRGGBB. */
  private final int[] pixels;

  private boolean inFrame;
  private @Nullable DepthBuffer depthBuffer;

  /** The camera of the solids that are in the depth buffer, and not yet among the pixels. */
  private @Nullable Camera pending;

  Picture(int width, int height) {
    this.width = width;
    this.height = height;
    pixels = new int[width * height];
  }

  void requireOwner() {
    if (!Thread.currentThread().equals(owner)) {
      throw new IllegalStateException(
          "A viewer can be used only by the thread that opened it, which is " + owner);
    }
  }

  void requireFrame() {
    requireOwner();
    if (!inFrame) {
      throw new IllegalStateException(
          "There is no frame to draw in; do this inside while (viewer.nextFrame())");
    }
  }

  void start(int background) {
    inFrame = true;
    fill(background);
  }

  void fill(int colour) {
    Arrays.fill(pixels(), colour);
  }

  /** The pixels, with all that has been drawn so far. */
  int[] pixels() {
    requireFrame();
    if (pending != null && depthBuffer != null) {
      depthBuffer.moveOnto(pixels);
      pending = null;
    }
    return pixels;
  }

  /** Solids hide each other for as long as one camera draws them and nothing flat comes between. */
  DepthBuffer solids(Camera camera) {
    requireFrame();
    if (!camera.equals(pending)) {
      var _ = pixels();
    }
    if (depthBuffer == null) {
      depthBuffer = new DepthBuffer(width, height);
    }
    pending = camera;
    return depthBuffer;
  }

  int[] finish() {
    int[] finished = pixels();
    inFrame = false;
    return finished;
  }

  void abandon() {
    inFrame = false;
  }
}
