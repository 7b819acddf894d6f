/** The {@code vulkan} device. */
package dev.weft.internal.vulkan;
