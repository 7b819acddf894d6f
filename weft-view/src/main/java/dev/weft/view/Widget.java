package dev.weft.view;

/** A control or a line of text. The program and the panel take turns to change a control. */
sealed interface Widget {
  /** Doubles hold both floats and ints exactly. */
  final class Slider implements Widget {
    final String label;
    boolean whole;
    double min;
    double max;
    double value;

    Slider(String label, double value) {
      this.label = label;
      this.value = value;
    }
  }

  final class Toggle implements Widget {
    final String label;
    boolean on;

    Toggle(String label, boolean on) {
      this.label = label;
      this.on = on;
    }
  }

  final class Button implements Widget {
    final String label;
    boolean clicked;

    Button(String label, boolean clicked) {
      this.label = label;
      this.clicked = clicked;
    }
  }

  record Text(String line) implements Widget {}
}
