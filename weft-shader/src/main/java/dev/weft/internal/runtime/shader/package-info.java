/** What the two devices that run shaders share, between the GPU runtime and each API. */
package dev.weft.internal.runtime.shader;
