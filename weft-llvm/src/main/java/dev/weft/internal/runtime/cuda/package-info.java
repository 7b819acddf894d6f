/** The {@code cuda} device, on NVIDIA's driver API. */
package dev.weft.internal.runtime.cuda;
