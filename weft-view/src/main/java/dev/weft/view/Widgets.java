package dev.weft.view;

import dev.weft.view.Widget.Button;
import dev.weft.view.Widget.Slider;
import dev.weft.view.Widget.Text;
import dev.weft.view.Widget.Toggle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** The values of a viewer's widgets, and the list of those that this frame has called. */
final class Widgets {
  /** The first values that were asked for, and that no widget has taken yet. */
  private final Map<String, String> settings;

  private final Map<String, Widget> byLabel = new LinkedHashMap<>();
  private final List<Widget> shown = new ArrayList<>();

  Widgets(Map<String, String> settings) {
    this.settings = new LinkedHashMap<>(settings);
  }

  void startFrame() {
    shown.clear();
  }

  List<Widget> shown() {
    return shown;
  }

  /** Writes the value of each widget that is shown, as a double. */
  void write(ByteBuffer out) {
    for (Widget widget : shown) {
      out.putDouble(
          switch (widget) {
            case Slider slider -> slider.value;
            case Toggle toggle -> toggle.on ? 1 : 0;
            case Button button -> button.clicked ? 1 : 0;
            case Text _ -> 0;
          });
    }
  }

  /** Takes the values that another process has written for the same widgets. */
  void read(ByteBuffer in) {
    for (Widget widget : shown) {
      double value = in.getDouble();
      switch (widget) {
        case Slider slider -> slider.value = value;
        case Toggle toggle -> toggle.on = value != 0;
        case Button button -> button.clicked = value != 0;
        case Text _ -> {}
      }
    }
  }

  List<String> texts() {
    return shown.stream().filter(Text.class::isInstance).map(w -> ((Text) w).line()).toList();
  }

  /** The numbers are all {@code Float}s or all {@code Integer}s. */
  double slider(String label, Number min, Number max, Number initial) {
    if (!isWithin(initial, min, max)) {
      throw new IllegalArgumentException(
          "The slider '%s' starts at %s, which is not from %s to %s"
              .formatted(label, initial, min, max));
    }
    boolean whole = initial instanceof Integer;
    // Dear ImGui stops the process at a range that it cannot subtract.
    double limit = whole ? Integer.MAX_VALUE / 2.0 : Float.MAX_VALUE / 2.0;
    if (Math.max(-min.doubleValue(), max.doubleValue()) > limit) {
      throw new IllegalArgumentException(
          "The ends of the slider '" + label + "' must be within half of their type's range");
    }
    Slider slider =
        show(label, Slider.class, () -> new Slider(label, firstNumber(label, min, max, initial)));
    slider.whole = whole;
    slider.min = min.doubleValue();
    slider.max = max.doubleValue();
    slider.value = Math.clamp(slider.value, slider.min, slider.max);
    return slider.value;
  }

  boolean toggle(String label, boolean initial) {
    return show(label, Toggle.class, () -> new Toggle(label, firstTruth(label, initial))).on;
  }

  boolean button(String label) {
    return show(label, Button.class, () -> new Button(label, firstTruth(label, false))).clicked;
  }

  void text(String line) {
    shown.add(new Text(Objects.requireNonNull(line, "line")));
  }

  /** Forgets this frame's clicks, and refuses a setting whose label was never called. */
  void finishFrame() {
    for (Widget widget : byLabel.values()) {
      if (widget instanceof Button button) {
        button.clicked = false;
      }
    }
    if (!settings.isEmpty()) {
      throw new ViewerOptionException(
          "cannot set '%s': the first frame's widgets are %s"
              .formatted(settings.keySet().iterator().next(), byLabel.keySet()));
    }
  }

  private <W extends Widget> W show(String label, Class<W> kind, Supplier<W> create) {
    // Dear ImGui takes what follows ## as an identifier, and stops the process at an empty one.
    if (label.isBlank() || label.contains("##") || label.contains("\0")) {
      throw new IllegalArgumentException(
          "A label must not be blank, or hold ## or a NUL, as '" + label + "' does");
    }
    Widget widget = byLabel.computeIfAbsent(label, _ -> create.get());
    if (!kind.isInstance(widget)) {
      throw new IllegalArgumentException("'" + label + "' already labels another kind of widget");
    }
    if (!shown.contains(widget)) {
      shown.add(widget);
    }
    return kind.cast(widget);
  }

  private double firstNumber(String label, Number min, Number max, Number initial) {
    String text = settings.remove(label);
    if (text == null) {
      return initial.doubleValue();
    }
    boolean whole = initial instanceof Integer;
    double value;
    try {
      value = whole ? (double) Integer.parseInt(text) : (double) Float.parseFloat(text);
    } catch (NumberFormatException _) {
      value = Double.NaN;
    }
    if (!isWithin(value, min, max)) {
      throw new ViewerOptionException(
          "'%s' needs a %s from %s to %s, not '%s'"
              .formatted(label, whole ? "whole number" : "number", min, max, text));
    }
    return value;
  }

  private boolean firstTruth(String label, boolean initial) {
    String text = settings.remove(label);
    return switch (text) {
      case null -> initial;
      case "true" -> true;
      case "false" -> false;
      default ->
          throw new ViewerOptionException(
              "'" + label + "' needs true or false, not '" + text + "'");
    };
  }

  private static boolean isWithin(Number value, Number min, Number max) {
    return min.doubleValue() <= value.doubleValue() && value.doubleValue() <= max.doubleValue();
  }
}
