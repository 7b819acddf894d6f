/**
 * Parallel kernels over dense and sparse fields. Start at {@link dev.weft.Device}.
 *
 * <p>Weft reads lambdas, what they capture and records by reflection, so a module must open the
 * packages that hold them: {@code opens my.simulation to dev.weft;}. It needs native access.
 */
@SuppressWarnings("module") // The back ends are compiled after this module.
module dev.weft {
  requires jdk.management;
  requires static transitive org.jspecify;

  exports dev.weft;
  exports dev.weft.math;
  exports dev.weft.internal.analysis to
      dev.weft.llvm,
      dev.weft.mpi,
      dev.weft.shader;
  exports dev.weft.internal.front.bytecode to
      dev.weft.llvm;
  exports dev.weft.internal.front.capture to
      dev.weft.llvm,
      dev.weft.mpi,
      dev.weft.shader;
  exports dev.weft.internal.front.lift to
      dev.weft.llvm,
      dev.weft.mpi;
  exports dev.weft.internal.pipeline to
      dev.weft.llvm,
      dev.weft.mpi,
      dev.weft.shader;
  exports dev.weft.internal.runtime.gpu to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.lower.simt to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.intrinsic to
      dev.weft.llvm,
      dev.weft.mpi;
  exports dev.weft.internal.ir to
      dev.weft.llvm,
      dev.weft.mpi,
      dev.weft.shader;
  exports dev.weft.internal.storage.layout to
      dev.weft.llvm,
      dev.weft.mpi,
      dev.weft.shader;
  exports dev.weft.internal.lower to
      dev.weft.llvm,
      dev.weft.mpi;
  exports dev.weft.internal.transform to
      dev.weft.llvm;
  exports dev.weft.internal.transform.tiling to
      dev.weft.llvm;
  exports dev.weft.internal.storage.tree to
      dev.weft.llvm,
      dev.weft.mpi;
  exports dev.weft.internal.runtime.model to
      dev.weft.llvm,
      dev.weft.mpi,
      dev.weft.shader;
  exports dev.weft.internal.runtime.launch to
      dev.weft.llvm,
      dev.weft.mpi;
  exports dev.weft.internal.runtime.compiled to
      dev.weft.llvm,
      dev.weft.mpi;
  exports dev.weft.internal.lower.simd to
      dev.weft.llvm;

  uses dev.weft.DeviceProvider;
  uses dev.weft.internal.runtime.compiled.ProgramSink;

  provides dev.weft.DeviceProvider with
      dev.weft.internal.runtime.jvm.JvmProvider;
}
