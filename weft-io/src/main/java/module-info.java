/** Fields in files: NumPy arrays, checkpoints, images, PLY and VTK. */
module dev.weft.io {
  requires transitive dev.weft;
  requires java.desktop;

  exports dev.weft.io;

  // Its lambdas are kernels.
  opens dev.weft.io to
      dev.weft;
}
