/** Neighbours of points, bounding volume hierarchies, triangle meshes and marching cubes. */
module dev.weft.geometry {
  requires transitive dev.weft;

  exports dev.weft.geometry;

  // Its lambdas are kernels.
  opens dev.weft.geometry to
      dev.weft;
}
