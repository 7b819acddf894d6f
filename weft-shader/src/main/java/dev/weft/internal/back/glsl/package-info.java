/** Writes kernels as GLSL compute shaders, for OpenGL and Vulkan alike. */
package dev.weft.internal.back.glsl;
