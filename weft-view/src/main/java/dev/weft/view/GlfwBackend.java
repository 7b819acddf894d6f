package dev.weft.view;

import imgui.glfw.ImGuiImplGlfw;
import org.lwjgl.glfw.GLFW;
import org.lwjgl.system.Callback;
import org.lwjgl.system.MemoryUtil;

/** The binding's link between Dear ImGui and GLFW, made safe to shut down. */
final class GlfwBackend extends ImGuiImplGlfw {
  private static final class State extends Data {
    long[] cursors() {
      return mouseCursors;
    }
  }

  /** The caller passes the window's events on. */
  GlfwBackend(long window) {
    init(window, false);
    // It serves only panels that leave the window, and would outlive this object.
    Callback callback = GLFW.glfwSetMonitorCallback(null);
    if (callback != null) {
      callback.free();
    }
  }

  @Override
  protected Data newData() {
    return new State();
  }

  /** The binding destroys every cursor, and throws at one that the desktop's theme did not have. */
  @Override
  public void shutdown() {
    long[] cursors = ((State) data).cursors();
    for (int n = 0; n < cursors.length; n++) {
      if (cursors[n] == MemoryUtil.NULL) {
        cursors[n] = GLFW.glfwCreateStandardCursor(GLFW.GLFW_ARROW_CURSOR);
      }
    }
    super.shutdown();
  }
}
