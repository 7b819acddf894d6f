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
      dev.weft.shader;
  exports dev.weft.internal.bytecode to
      dev.weft.llvm;
  exports dev.weft.internal.capture to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.compile to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.gpu to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.grid to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.ir to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.layout to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.lower to
      dev.weft.llvm;
  exports dev.weft.internal.opt to
      dev.weft.llvm;
  exports dev.weft.internal.memory to
      dev.weft.llvm;
  exports dev.weft.internal.model to
      dev.weft.llvm,
      dev.weft.shader;
  exports dev.weft.internal.run to
      dev.weft.llvm;
  exports dev.weft.internal.vector to
      dev.weft.llvm;

  uses dev.weft.DeviceProvider;
  uses dev.weft.internal.run.ProgramSink;

  provides dev.weft.DeviceProvider with
      dev.weft.internal.jvm.JvmProvider;
}
