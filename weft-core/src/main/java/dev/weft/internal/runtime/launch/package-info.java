/** A launch as data, which a device runs at once, a batch holds back, and a tape runs again. */
package dev.weft.internal.runtime.launch;
