package dev.weft.view;

/** A control or a line of text. A value is in an array, which is how Dear ImGui changes it. */
sealed interface Widget {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Slider(String label, float min, float max, float[] value) implements Widget {}

  @SuppressWarnings("ArrayRecordComponent")
  record IntSlider(String label, int min, int max, int[] value) implements Widget {}

  @SuppressWarnings("ArrayRecordComponent")
  record Toggle(String label, boolean[] value) implements Widget {}

  @SuppressWarnings("ArrayRecordComponent")
  record Button(String label, boolean[] clicked) implements Widget {}

  record Text(String line) implements Widget {}
}
