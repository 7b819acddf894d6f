/** The {@code opengl} device. */
package dev.weft.internal.opengl;
