package dev.weft.view;

import dev.weft.math.Vec2;

/**
 * The mouse in one frame. A kernel can capture it. A button counts as held in the frame after a
 * click, however short that was.
 *
 * @param position in the {@linkplain Canvas#region canvas's units}
 * @param motion since the last frame, in the same units
 * @param pixel the row and column in the picture, as {@link Camera#direction} takes them
 * @param scroll the wheel's steps since the last frame, positive away from the user
 */
public record Mouse(
    Vec2 position,
    Vec2 motion,
    Vec2 pixel,
    float scroll,
    boolean left,
    boolean middle,
    boolean right) {}
