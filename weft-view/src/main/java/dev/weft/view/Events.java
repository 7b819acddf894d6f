package dev.weft.view;

import dev.weft.math.Vec2;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.lwjgl.glfw.GLFW;

/**
 * Gathers a window's events between frames, and passes them to its panel too. Presses are kept
 * until they are taken, so that a slow frame misses none.
 */
final class Events {
  private final Panel panel;

  /** By GLFW's code, since two keys can be one {@link Key}. */
  private final Map<Integer, Key> keysHeld = new HashMap<>();

  private final Set<Key> pressed = EnumSet.noneOf(Key.class);

  /** A bit for each of GLFW's buttons. */
  private int buttonsHeld;

  private int buttonsPressed;
  private Vec2 pointer;
  private Vec2 motion = Vec2.ZERO;
  private float scroll;

  Events(long window, Panel panel) {
    this.panel = panel;
    double[] x = new double[1];
    double[] y = new double[1];
    GLFW.glfwGetCursorPos(window, x, y);
    pointer = new Vec2((float) x[0], (float) y[0]);
    GLFW.glfwSetCursorPosCallback(window, this::onMove);
    GLFW.glfwSetMouseButtonCallback(window, this::onButton);
    GLFW.glfwSetScrollCallback(window, this::onScroll);
    GLFW.glfwSetKeyCallback(window, this::onKey);
    GLFW.glfwSetCharCallback(window, (w, code) -> panel.listener().charCallback(w, code));
    GLFW.glfwSetCursorEnterCallback(window, (w, in) -> panel.listener().cursorEnterCallback(w, in));
    GLFW.glfwSetWindowFocusCallback(window, (w, on) -> panel.listener().windowFocusCallback(w, on));
  }

  /** What happened since the last call, given where in the window the picture is. */
  Input take(Vec2 corner, float scale) {
    Set<Key> down = EnumSet.noneOf(Key.class);
    down.addAll(pressed);
    down.addAll(keysHeld.values());
    int buttons = buttonsHeld | buttonsPressed;
    var input =
        new Input(
            pointer.sub(corner).div(scale),
            motion.div(scale),
            scroll,
            (buttons & 1 << GLFW.GLFW_MOUSE_BUTTON_LEFT) != 0,
            (buttons & 1 << GLFW.GLFW_MOUSE_BUTTON_MIDDLE) != 0,
            (buttons & 1 << GLFW.GLFW_MOUSE_BUTTON_RIGHT) != 0,
            down,
            Set.copyOf(pressed));
    pressed.clear();
    buttonsPressed = 0;
    motion = Vec2.ZERO;
    scroll = 0;
    return input;
  }

  private void onMove(long window, double x, double y) {
    panel.listener().cursorPosCallback(window, x, y);
    var place = new Vec2((float) x, (float) y);
    // Once a drag has ended, the rest of the frame's motion is no part of it.
    if (buttonsHeld != 0 || buttonsPressed == 0) {
      motion = motion.add(place.sub(pointer));
    }
    pointer = place;
  }

  private void onButton(long window, int button, int action, int modifiers) {
    panel.listener().mouseButtonCallback(window, button, action, modifiers);
    if (action == GLFW.GLFW_RELEASE) {
      buttonsPressed |= buttonsHeld & 1 << button;
      buttonsHeld &= ~(1 << button);
    } else if (!panel.covers(pointer)) {
      // Nor is the motion on the way to where a drag starts.
      motion = (buttonsHeld | buttonsPressed) == 0 ? Vec2.ZERO : motion;
      buttonsHeld |= 1 << button;
      buttonsPressed |= 1 << button;
    }
  }

  private void onScroll(long window, double x, double y) {
    panel.listener().scrollCallback(window, x, y);
    scroll += panel.covers(pointer) ? 0 : (float) y;
  }

  private void onKey(long window, int code, int scanCode, int action, int modifiers) {
    panel.listener().keyCallback(window, code, scanCode, action, modifiers);
    if (action == GLFW.GLFW_RELEASE) {
      keysHeld.remove(code);
    } else if (action == GLFW.GLFW_PRESS && !panel.isTyping()) {
      Key key = key(code);
      if (code == GLFW.GLFW_KEY_ESCAPE) {
        GLFW.glfwSetWindowShouldClose(window, true);
      } else if (key != null) {
        keysHeld.put(code, key);
        pressed.add(key);
      }
    }
  }

  private static @Nullable Key key(int code) {
    // GLFW's codes for letters and digits are their characters.
    if (code >= GLFW.GLFW_KEY_A && code <= GLFW.GLFW_KEY_Z) {
      return Key.valueOf(Character.toString(code));
    }
    if (code >= GLFW.GLFW_KEY_0 && code <= GLFW.GLFW_KEY_9) {
      return Key.valueOf("DIGIT_" + Character.toString(code));
    }
    return switch (code) {
      case GLFW.GLFW_KEY_SPACE -> Key.SPACE;
      case GLFW.GLFW_KEY_ENTER, GLFW.GLFW_KEY_KP_ENTER -> Key.ENTER;
      case GLFW.GLFW_KEY_TAB -> Key.TAB;
      case GLFW.GLFW_KEY_BACKSPACE -> Key.BACKSPACE;
      case GLFW.GLFW_KEY_LEFT -> Key.LEFT;
      case GLFW.GLFW_KEY_RIGHT -> Key.RIGHT;
      case GLFW.GLFW_KEY_UP -> Key.UP;
      case GLFW.GLFW_KEY_DOWN -> Key.DOWN;
      case GLFW.GLFW_KEY_LEFT_SHIFT, GLFW.GLFW_KEY_RIGHT_SHIFT -> Key.SHIFT;
      case GLFW.GLFW_KEY_LEFT_CONTROL, GLFW.GLFW_KEY_RIGHT_CONTROL -> Key.CONTROL;
      case GLFW.GLFW_KEY_LEFT_ALT, GLFW.GLFW_KEY_RIGHT_ALT -> Key.ALT;
      default -> null;
    };
  }
}
