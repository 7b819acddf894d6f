/** The public API as the host runs it, shared by every device that keeps trees in host memory. */
package dev.weft.internal.model;
