/** Every device, the file formats and the viewer. */
module dev.weft.all {
  requires transitive dev.weft;
  requires transitive dev.weft.geometry;
  requires transitive dev.weft.io;
  requires transitive dev.weft.solve;
  requires transitive dev.weft.view;
  requires dev.weft.llvm;
  requires dev.weft.mpi;
  requires dev.weft.shader;
}
