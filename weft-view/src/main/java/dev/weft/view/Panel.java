package dev.weft.view;

import dev.weft.math.Vec2;
import dev.weft.view.Widget.Button;
import dev.weft.view.Widget.Slider;
import dev.weft.view.Widget.Text;
import dev.weft.view.Widget.Toggle;
import imgui.ImGui;
import imgui.flag.ImGuiCond;
import imgui.flag.ImGuiSliderFlags;
import imgui.flag.ImGuiWindowFlags;
import imgui.gl3.ImGuiImplGl3;
import imgui.glfw.ImGuiImplGlfw;
import imgui.internal.ImGuiContext;
import java.util.List;

/**
 * A window's Dear ImGui. A frame's widgets are drawn together once it is finished, so the program's
 * own code, which may throw, never runs while Dear ImGui is half way through a frame.
 */
final class Panel implements AutoCloseable {
  private static final float MARGIN = 8;
  private static final float SLIDER_WIDTH = 140;
  private static final int SLIDER_FLAGS =
      ImGuiSliderFlags.AlwaysClamp | ImGuiSliderFlags.NoRoundToFormat;

  private final String title;

  /** A copy, since the binding gives out one wrapper for all contexts. */
  private final ImGuiContext context = new ImGuiContext(ImGui.createContext().ptr);

  private final ImGuiImplGlfw platform;
  private final ImGuiImplGl3 renderer = new ImGuiImplGl3();
  private Vec2 corner = Vec2.ZERO;
  private Vec2 size = Vec2.ZERO;
  private boolean typing;

  /** The window's OpenGL context must be current, here and in every other method that draws. */
  Panel(long window, String title) {
    this.title = title.replace('\0', ' ') + "###panel";
    ImGui.setCurrentContext(context);
    // Otherwise it leaves a file in the working folder.
    ImGui.getIO().setIniFilename(null);
    platform = new GlfwBackend(window);
    renderer.init("#version 150");
  }

  /** Where to send this window's events, which can arrive while another window is polling. */
  ImGuiImplGlfw listener() {
    ImGui.setCurrentContext(context);
    return platform;
  }

  boolean covers(Vec2 place) {
    Vec2 offset = place.sub(corner);
    return offset.minComponent() >= 0 && size.sub(offset).minComponent() > 0;
  }

  /** Whether keys are going into a widget. */
  boolean isTyping() {
    return typing;
  }

  /** Draws a texture between two corners, and the widgets over it. */
  void draw(int texture, Vec2 from, Vec2 to, List<Widget> widgets) {
    ImGui.setCurrentContext(context);
    renderer.newFrame();
    platform.newFrame();
    ImGui.newFrame();
    ImGui.getBackgroundDrawList().addImage(texture, from.x(), from.y(), to.x(), to.y());
    size = Vec2.ZERO;
    if (!widgets.isEmpty()) {
      ImGui.setNextWindowPos(MARGIN, MARGIN, ImGuiCond.Once);
      ImGui.setNextWindowBgAlpha(0.75f);
      if (ImGui.begin(title, ImGuiWindowFlags.AlwaysAutoResize)) {
        ImGui.pushItemWidth(SLIDER_WIDTH);
        widgets.forEach(Panel::draw);
        ImGui.popItemWidth();
      }
      corner = new Vec2(ImGui.getWindowPosX(), ImGui.getWindowPosY());
      size = new Vec2(ImGui.getWindowWidth(), ImGui.getWindowHeight());
      ImGui.end();
    }
    ImGui.render();
    renderer.renderDrawData(ImGui.getDrawData());
    typing = ImGui.getIO().getWantTextInput();
  }

  private static void draw(Widget widget) {
    switch (widget) {
      case Slider s when s.whole -> {
        int[] value = {(int) s.value};
        ImGui.sliderInt(s.label, value, (int) s.min, (int) s.max, "%d", SLIDER_FLAGS);
        s.value = value[0];
      }
      case Slider s -> {
        float[] value = {(float) s.value};
        ImGui.sliderFloat(s.label, value, (float) s.min, (float) s.max, "%.4g", SLIDER_FLAGS);
        // The user can type anything.
        s.value = Float.isNaN(value[0]) ? s.value : value[0];
      }
      case Toggle t -> t.on ^= ImGui.checkbox(t.label, t.on);
      case Button b -> b.clicked = ImGui.button(b.label);
      case Text t -> ImGui.textUnformatted(t.line());
    }
  }

  @Override
  public void close() {
    ImGui.setCurrentContext(context);
    renderer.shutdown();
    platform.shutdown();
    ImGui.destroyContext(context);
  }
}
