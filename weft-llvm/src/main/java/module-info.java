/**
 * The {@code cpu} and {@code cuda} devices. It needs native access.
 *
 * @provides dev.weft.DeviceProvider
 */
module dev.weft.llvm {
  requires dev.weft;
  requires jdk.management;

  provides dev.weft.DeviceProvider with
      dev.weft.internal.runtime.cpu.CpuProvider,
      dev.weft.internal.runtime.cuda.CudaProvider;
  provides dev.weft.internal.runtime.compiled.ProgramSink with
      dev.weft.internal.runtime.cuda.PtxSink;
}
