/**
 * Fields in files: {@link dev.weft.io.Npy NumPy arrays}, {@link dev.weft.io.Checkpoint
 * checkpoints}, {@link dev.weft.io.Images images}, {@link dev.weft.io.Ply points and meshes} and
 * {@link dev.weft.io.Vtk grids for ParaView}.
 *
 * <p>A save goes through a {@link dev.weft.io.Draft}, so one that fails or is killed leaves the
 * earlier file whole. A load checks the file before it allocates or changes a field, and throws
 * {@link dev.weft.io.FileFormatException} with the cause; one that fails later is undone. Neither
 * moves a device's random numbers.
 *
 * <p>This package uses only Weft's public API, so it works on every device. Where a field's memory
 * is not laid out as the file is, values pass through a small dense field, which kernels fill or
 * empty a part at a time.
 */
package dev.weft.io;
