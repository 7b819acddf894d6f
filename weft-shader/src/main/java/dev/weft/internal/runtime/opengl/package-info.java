/** The {@code opengl} device. */
package dev.weft.internal.runtime.opengl;
