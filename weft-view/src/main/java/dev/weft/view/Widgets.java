package dev.weft.view;

import dev.weft.view.Widget.Button;
import dev.weft.view.Widget.IntSlider;
import dev.weft.view.Widget.Slider;
import dev.weft.view.Widget.Text;
import dev.weft.view.Widget.Toggle;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The values of a viewer's widgets, and the list of those that this frame has called. */
final class Widgets {
  private static final String TRUTH = "true or false";

  /** The first values that were asked for, and that no widget has taken yet. */
  private final Map<String, String> settings;

  private final Map<String, Widget> byLabel = new LinkedHashMap<>();
  private final List<Widget> shown = new ArrayList<>();
  private final Set<String> shownLabels = new HashSet<>();

  Widgets(Map<String, String> settings) {
    this.settings = new LinkedHashMap<>(settings);
  }

  void startFrame() {
    shown.clear();
    shownLabels.clear();
  }

  List<Widget> shown() {
    return shown;
  }

  List<String> texts() {
    return shown.stream().filter(Text.class::isInstance).map(w -> ((Text) w).line()).toList();
  }

  float slider(String label, float min, float max, float initial) {
    // Dear ImGui stops the process at a range that it cannot subtract.
    requireRange(label, min, max, initial, Float.MAX_VALUE / 2);
    Slider old = find(label, Slider.class);
    float value =
        old != null
            ? Math.clamp(old.value()[0], min, max)
            : first(
                label,
                initial,
                "a number from " + min + " to " + max,
                text -> Float.valueOf(text) instanceof Float v && v >= min && v <= max ? v : null);
    show(label, new Slider(label, min, max, old != null ? old.value() : new float[1])).value()[0] =
        value;
    return value;
  }

  int intSlider(String label, int min, int max, int initial) {
    requireRange(label, min, max, initial, Integer.MAX_VALUE / 2);
    IntSlider old = find(label, IntSlider.class);
    int value =
        old != null
            ? Math.clamp(old.value()[0], min, max)
            : first(
                label,
                initial,
                "a whole number from " + min + " to " + max,
                text ->
                    Integer.valueOf(text) instanceof Integer v && v >= min && v <= max ? v : null);
    show(label, new IntSlider(label, min, max, old != null ? old.value() : new int[1])).value()[0] =
        value;
    return value;
  }

  boolean toggle(String label, boolean initial) {
    Toggle toggle = find(label, Toggle.class);
    if (toggle == null) {
      toggle = new Toggle(label, new boolean[] {first(label, initial, TRUTH, Widgets::truth)});
    }
    return show(label, toggle).value()[0];
  }

  /** A click stays until the panel is next drawn, so every call in a frame sees it. */
  boolean button(String label) {
    Button button = find(label, Button.class);
    if (button == null) {
      button = new Button(label, new boolean[] {first(label, false, TRUTH, Widgets::truth)});
    }
    return show(label, button).clicked()[0];
  }

  void text(String line) {
    shown.add(new Text(Objects.requireNonNull(line, "line")));
  }

  /** Forgets this frame's clicks, and refuses a setting whose label was never called. */
  void finishFrame() {
    for (Widget widget : byLabel.values()) {
      if (widget instanceof Button button) {
        button.clicked()[0] = false;
      }
    }
    if (!settings.isEmpty()) {
      throw new ViewerOptionException(
          "cannot set '"
              + settings.keySet().iterator().next()
              + "': the first frame's widgets are "
              + byLabel.keySet());
    }
  }

  private <W extends Widget> @Nullable W find(String label, Class<W> kind) {
    // Dear ImGui takes what follows ## as an identifier, and stops the process at an empty one.
    if (label.isBlank() || label.contains("##") || label.contains("\0")) {
      throw new IllegalArgumentException(
          "A label must not be blank, or hold ## or a NUL, as '" + label + "' does");
    }
    Widget widget = byLabel.get(label);
    if (widget != null && !kind.isInstance(widget)) {
      throw new IllegalArgumentException("'" + label + "' already labels another kind of widget");
    }
    return kind.cast(widget);
  }

  private <W extends Widget> W show(String label, W widget) {
    byLabel.put(label, widget);
    if (shownLabels.add(label)) {
      shown.add(widget);
    }
    return widget;
  }

  /** The value that was set for a label, or else the program's own. */
  private <T> T first(
      String label, T initial, String expected, Function<String, @Nullable T> parser) {
    String text = settings.remove(label);
    if (text == null) {
      return initial;
    }
    T value;
    try {
      value = parser.apply(text);
    } catch (NumberFormatException _) {
      value = null;
    }
    if (value == null) {
      throw new ViewerOptionException("'" + label + "' needs " + expected + ", not '" + text + "'");
    }
    return value;
  }

  private static @Nullable Boolean truth(String text) {
    return text.equals("true") || text.equals("false") ? Boolean.valueOf(text) : null;
  }

  private static <N extends Number> void requireRange(
      String label, N min, N max, N initial, N limit) {
    double low = min.doubleValue();
    double high = max.doubleValue();
    if (!(low <= initial.doubleValue() && initial.doubleValue() <= high)) {
      throw new IllegalArgumentException(
          "The slider '%s' starts at %s, which is not from %s to %s"
              .formatted(label, initial, min, max));
    }
    if (Math.max(-low, high) > limit.doubleValue()) {
      throw new IllegalArgumentException(
          "The ends of the slider '" + label + "' must be within " + limit + " of zero");
    }
  }
}
