/** Fields in files: NumPy arrays, checkpoints, images, PLY and VTK. */
@SuppressWarnings("requires-automatic") // TwelveMonkeys has no descriptors.
module dev.weft.io {
  requires transitive dev.weft;
  requires transitive java.desktop;
  requires com.twelvemonkeys.imageio.core;
  requires com.twelvemonkeys.imageio.jpeg;
  requires com.twelvemonkeys.imageio.metadata;
  requires com.twelvemonkeys.imageio.tiff;

  exports dev.weft.io;

  // Its lambdas are kernels.
  opens dev.weft.io to
      dev.weft;
}
