/**
 * What passes between the Java heap and a compiled kernel.
 *
 * <p>As the lifter follows a lambda's captured objects, {@link
 * dev.weft.internal.front.capture.Captures} records each read as a step. The steps are the kernel's
 * {@link dev.weft.internal.front.capture.LaunchPlan}: replaying them on another lambda object fills
 * in the arguments, or shows that the kernel does not fit it. So a compilation is keyed by exactly
 * what it looked at.
 */
package dev.weft.internal.front.capture;
