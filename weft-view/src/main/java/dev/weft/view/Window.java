package dev.weft.view;

import dev.weft.math.Vec2;
import imgui.ImGui;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.lwjgl.PointerBuffer;
import org.lwjgl.glfw.Callbacks;
import org.lwjgl.glfw.GLFW;
import org.lwjgl.opengl.GL;
import org.lwjgl.opengl.GL32C;
import org.lwjgl.opengl.GLCapabilities;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.system.Platform;

/**
 * A GLFW window that shows finished pixels under a panel of widgets.
 *
 * <p>GLFW and LWJGL's table of OpenGL functions belong to the whole process, and a device or
 * another window may be using them. So they are set up only if nobody has, and never torn down.
 */
final class Window implements AutoCloseable {
  private final long handle;
  private final int width;
  private final int height;
  private final long nanosPerFrame;
  private final GLCapabilities capabilities;
  private final int texture;
  private final Panel panel;
  private final Events events;
  private long due = System.nanoTime();

  private Window(long handle, String title, int width, int height, int fps) {
    this.handle = handle;
    this.width = width;
    this.height = height;
    nanosPerFrame = 1_000_000_000L / fps;
    GLFW.glfwMakeContextCurrent(handle);
    GLFW.glfwSwapInterval(1);
    capabilities = GL.createCapabilities();
    texture = GL32C.glGenTextures();
    GL32C.glBindTexture(GL32C.GL_TEXTURE_2D, texture);
    GL32C.glTexParameteri(GL32C.GL_TEXTURE_2D, GL32C.GL_TEXTURE_MIN_FILTER, GL32C.GL_LINEAR);
    GL32C.glTexParameteri(GL32C.GL_TEXTURE_2D, GL32C.GL_TEXTURE_WRAP_S, GL32C.GL_CLAMP_TO_EDGE);
    GL32C.glTexParameteri(GL32C.GL_TEXTURE_2D, GL32C.GL_TEXTURE_WRAP_T, GL32C.GL_CLAMP_TO_EDGE);
    panel = new Panel(handle, title);
    events = new Events(handle, panel);
  }

  static Window open(String title, int width, int height, int fps) throws Desktop.Unavailable {
    loadLibraries();
    if (Platform.get() == Platform.LINUX && Desktop.isUnset("WAYLAND_DISPLAY")) {
      // Otherwise GLFW tries Wayland first, whose library prints an error.
      GLFW.glfwInitHint(GLFW.GLFW_PLATFORM, GLFW.GLFW_PLATFORM_X11);
    }
    if (!GLFW.glfwInit()) {
      throw new Desktop.Unavailable(lastError());
    }
    GLFW.glfwDefaultWindowHints();
    // The oldest version that macOS offers with shaders that the other systems take too.
    GLFW.glfwWindowHint(GLFW.GLFW_CONTEXT_VERSION_MAJOR, 3);
    GLFW.glfwWindowHint(GLFW.GLFW_CONTEXT_VERSION_MINOR, 2);
    GLFW.glfwWindowHint(GLFW.GLFW_OPENGL_PROFILE, GLFW.GLFW_OPENGL_CORE_PROFILE);
    GLFW.glfwWindowHint(GLFW.GLFW_OPENGL_FORWARD_COMPAT, GLFW.GLFW_TRUE);
    GLFW.glfwWindowHint(GLFW.GLFW_SCALE_TO_MONITOR, GLFW.GLFW_TRUE);
    long handle = GLFW.glfwCreateWindow(width, height, title, MemoryUtil.NULL, MemoryUtil.NULL);
    if (handle == MemoryUtil.NULL) {
      throw new Desktop.Unavailable(lastError());
    }
    try {
      return new Window(handle, title, width, height, fps);
    } catch (IllegalStateException e) {
      GLFW.glfwDestroyWindow(handle);
      throw new Desktop.Unavailable("OpenGL did not start: " + e.getMessage(), e);
    }
  }

  private static void loadLibraries() {
    if (Configuration.MEMORY_BACKEND.get() == null) {
      // The default uses sun.misc.Unsafe, about which the JDK prints warnings.
      Configuration.MEMORY_BACKEND.set("ffm");
    }
    if (Platform.get() == Platform.MACOSX && Configuration.GLFW_LIBRARY_NAME.get() == null) {
      // This build of GLFW does without -XstartOnFirstThread.
      Configuration.GLFW_LIBRARY_NAME.set("glfw_async");
    }
    if (GL.getFunctionProvider() == null) {
      GL.create();
    }
    ImGui.init();
  }

  private static String lastError() {
    try (MemoryStack stack = MemoryStack.stackPush()) {
      PointerBuffer description = stack.callocPointer(1);
      int code = GLFW.glfwGetError(description);
      String text = MemoryUtil.memUTF8Safe(description.get(0));
      return text == null ? "GLFW error " + code : text;
    }
  }

  /** Shows a frame, lets the user change its widgets, and waits until the next one is due. */
  void show(int[] pixels, List<Widget> widgets) {
    GLFW.glfwPollEvents();
    makeCurrent();
    GL32C.glBindTexture(GL32C.GL_TEXTURE_2D, texture);
    GL32C.glTexImage2D(
        GL32C.GL_TEXTURE_2D,
        0,
        GL32C.GL_RGB8,
        width,
        height,
        0,
        GL32C.GL_BGRA,
        GL32C.GL_UNSIGNED_INT_8_8_8_8_REV,
        pixels);
    GL32C.glClear(GL32C.GL_COLOR_BUFFER_BIT);
    Placement placement = placement();
    Vec2 size = new Vec2(width, height).mul(placement.scale());
    panel.draw(texture, placement.corner(), placement.corner().add(size), widgets);
    GLFW.glfwSwapBuffers(handle);
    long now = System.nanoTime();
    due += nanosPerFrame;
    if (due - now > 0) {
      LockSupport.parkNanos(due - now);
    } else {
      // Slow frames earn no burst of quick ones.
      due = now;
    }
    GLFW.glfwPollEvents();
  }

  Input takeInput() {
    Placement placement = placement();
    return events.take(placement.corner(), placement.scale());
  }

  boolean wasClosed() {
    return GLFW.glfwWindowShouldClose(handle);
  }

  /** Where the picture is in the window, which the user may have given any size. */
  private record Placement(Vec2 corner, float scale) {}

  private Placement placement() {
    int[] across = new int[1];
    int[] down = new int[1];
    GLFW.glfwGetWindowSize(handle, across, down);
    // A minimised window may have no size.
    Vec2 room = new Vec2(across[0], down[0]).max(1);
    var size = new Vec2(width, height);
    float scale = room.div(size).minComponent();
    return new Placement(room.sub(size.mul(scale)).div(2), scale);
  }

  private void makeCurrent() {
    GLFW.glfwMakeContextCurrent(handle);
    GL.setCapabilities(capabilities);
  }

  @Override
  public void close() {
    makeCurrent();
    Callbacks.glfwFreeCallbacks(handle);
    panel.close();
    GL.setCapabilities(null);
    GLFW.glfwDestroyWindow(handle);
  }
}
