/** Sparse matrices, linear solvers and optimisers. */
module dev.weft.solve {
  requires transitive dev.weft;

  exports dev.weft.solve;

  // Its lambdas are kernels.
  opens dev.weft.solve to
      dev.weft;
}
