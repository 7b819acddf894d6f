/** The {@code vulkan} device. */
package dev.weft.internal.runtime.vulkan;
