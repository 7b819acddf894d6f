/** The public API as the host runs it, shared by every device. */
package dev.weft.internal.runtime.model;
