package dev.weft.internal.runtime.opengl;

import static org.lwjgl.egl.EGL10.EGL_EXTENSIONS;
import static org.lwjgl.egl.EGL10.EGL_NONE;
import static org.lwjgl.egl.EGL10.EGL_NO_CONTEXT;
import static org.lwjgl.egl.EGL10.EGL_NO_DISPLAY;
import static org.lwjgl.egl.EGL10.EGL_NO_SURFACE;
import static org.lwjgl.egl.EGL10.EGL_PBUFFER_BIT;
import static org.lwjgl.egl.EGL10.EGL_SURFACE_TYPE;
import static org.lwjgl.egl.EGL10.eglChooseConfig;
import static org.lwjgl.egl.EGL10.eglCreateContext;
import static org.lwjgl.egl.EGL10.eglDestroyContext;
import static org.lwjgl.egl.EGL10.eglInitialize;
import static org.lwjgl.egl.EGL10.eglMakeCurrent;
import static org.lwjgl.egl.EGL10.eglQueryString;
import static org.lwjgl.egl.EGL12.EGL_RENDERABLE_TYPE;
import static org.lwjgl.egl.EGL12.eglBindAPI;
import static org.lwjgl.egl.EGL12.eglReleaseThread;
import static org.lwjgl.egl.EGL14.EGL_OPENGL_API;
import static org.lwjgl.egl.EGL14.EGL_OPENGL_BIT;
import static org.lwjgl.egl.EGL15.EGL_CONTEXT_MAJOR_VERSION;
import static org.lwjgl.egl.EGL15.EGL_CONTEXT_MINOR_VERSION;
import static org.lwjgl.egl.EGL15.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
import static org.lwjgl.egl.EGL15.EGL_CONTEXT_OPENGL_PROFILE_MASK;
import static org.lwjgl.egl.EGL15.EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY;
import static org.lwjgl.egl.EGL15.EGL_LOSE_CONTEXT_ON_RESET;
import static org.lwjgl.egl.EGL15.EGL_NO_RESET_NOTIFICATION;
import static org.lwjgl.glfw.GLFW.GLFW_CONTEXT_ROBUSTNESS;
import static org.lwjgl.glfw.GLFW.GLFW_CONTEXT_VERSION_MAJOR;
import static org.lwjgl.glfw.GLFW.GLFW_CONTEXT_VERSION_MINOR;
import static org.lwjgl.glfw.GLFW.GLFW_FALSE;
import static org.lwjgl.glfw.GLFW.GLFW_LOSE_CONTEXT_ON_RESET;
import static org.lwjgl.glfw.GLFW.GLFW_OPENGL_CORE_PROFILE;
import static org.lwjgl.glfw.GLFW.GLFW_OPENGL_PROFILE;
import static org.lwjgl.glfw.GLFW.GLFW_VISIBLE;
import static org.lwjgl.glfw.GLFW.glfwCreateWindow;
import static org.lwjgl.glfw.GLFW.glfwDefaultWindowHints;
import static org.lwjgl.glfw.GLFW.glfwDestroyWindow;
import static org.lwjgl.glfw.GLFW.glfwInit;
import static org.lwjgl.glfw.GLFW.glfwMakeContextCurrent;
import static org.lwjgl.glfw.GLFW.glfwWindowHint;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.lwjgl.PointerBuffer;
import org.lwjgl.egl.EGL;
import org.lwjgl.egl.EXTDeviceEnumeration;
import org.lwjgl.egl.EXTDeviceQuery;
import org.lwjgl.egl.EXTPlatformBase;
import org.lwjgl.egl.EXTPlatformDevice;
import org.lwjgl.opengl.GL;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.Platform;

/** Makes an OpenGL 4.3 context that has nothing to show, current on this thread. */
final class Contexts {
  private Contexts() {}

  /**
   * Through EGL if that is wanted and there is one, and otherwise in a hidden window.
   *
   * @param card the number of one of EGL's devices, or -1 for the first that works, hardware first
   * @return what destroys it
   */
  static synchronized Runnable create(boolean egl, int card) {
    Runnable destroy;
    if (egl && hasEgl()) {
      // By itself, LWJGL would look for the library that draws on X11, which a server may not have.
      Configuration.OPENGL_EXPLICIT_INIT.set(true);
      if (GL.getFunctionProvider() == null) {
        GL.create(EGL.getFunctionProvider());
      }
      destroy = onEgl(card);
    } else {
      destroy = inWindow();
    }
    GL.createCapabilities();
    return () -> {
      GL.setCapabilities(null);
      destroy.run();
    };
  }

  private static boolean hasEgl() {
    try {
      return Platform.get() == Platform.LINUX
          && String.valueOf(eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS))
              .contains("EGL_EXT_platform_device");
    } catch (LinkageError missing) {
      return false;
    }
  }

  private static Runnable onEgl(int card) {
    List<Long> devices = new ArrayList<>();
    try (MemoryStack stack = MemoryStack.stackPush()) {
      PointerBuffer found = stack.mallocPointer(64);
      IntBuffer count = stack.callocInt(1);
      EXTDeviceEnumeration.eglQueryDevicesEXT(found, count);
      IntStream.range(0, count.get(0)).forEach(device -> devices.add(found.get(device)));
    }
    if (card >= devices.size()) {
      throw new IllegalArgumentException(
          "OpenGL has no card " + card + "; from 0, it has " + devices.size());
    }
    List<Long> candidates =
        card >= 0
            ? List.of(devices.get(card))
            : devices.stream().sorted(Comparator.comparing(Contexts::isSoftware)).toList();
    for (long device : candidates) {
      // A display is shared by all its contexts in the process, and so is never terminated.
      long display =
          EXTPlatformBase.eglGetPlatformDisplayEXT(
              EXTPlatformDevice.EGL_PLATFORM_DEVICE_EXT, device, (int[]) null);
      long context =
          display != EGL_NO_DISPLAY
                  && eglInitialize(display, new int[1], new int[1])
                  && eglBindAPI(EGL_OPENGL_API)
              ? context(display)
              : EGL_NO_CONTEXT;
      if (context != EGL_NO_CONTEXT
          && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        return () -> {
          eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
          eglDestroyContext(display, context);
          eglReleaseThread();
        };
      }
    }
    throw OpenGlProvider.unavailable(
        "none of EGL's " + candidates.size() + " devices offers OpenGL 4.3");
  }

  private static boolean isSoftware(long device) {
    return String.valueOf(EXTDeviceQuery.eglQueryDeviceStringEXT(device, EGL_EXTENSIONS))
        .contains("EGL_MESA_device_software");
  }

  /** One that reports a reset of the GPU, if the driver can make such a one. */
  private static long context(long display) {
    long config;
    try (MemoryStack stack = MemoryStack.stackPush()) {
      PointerBuffer found = stack.callocPointer(1);
      eglChooseConfig(
          display,
          stack.ints(
              EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE),
          found,
          stack.callocInt(1));
      config = found.get(0);
    }
    for (int strategy : new int[] {EGL_LOSE_CONTEXT_ON_RESET, EGL_NO_RESET_NOTIFICATION}) {
      int[] attributes = {
        EGL_CONTEXT_MAJOR_VERSION,
        4,
        EGL_CONTEXT_MINOR_VERSION,
        3,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
        strategy,
        EGL_NONE
      };
      long context =
          config == 0
              ? EGL_NO_CONTEXT
              : eglCreateContext(display, config, EGL_NO_CONTEXT, attributes);
      if (context != EGL_NO_CONTEXT) {
        return context;
      }
    }
    return EGL_NO_CONTEXT;
  }

  private static Runnable inWindow() {
    if (Platform.get() == Platform.MACOSX || !glfwInit()) {
      throw OpenGlProvider.unavailable("there is neither EGL nor a display with OpenGL 4.3");
    }
    glfwDefaultWindowHints();
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);
    long window = glfwCreateWindow(1, 1, "Weft", 0, 0);
    glfwDefaultWindowHints();
    if (window == 0) {
      throw OpenGlProvider.unavailable("the display does not offer OpenGL 4.3");
    }
    glfwMakeContextCurrent(window);
    if (GL.getFunctionProvider() == null) {
      GL.create();
    }
    return () -> glfwDestroyWindow(window);
  }
}
