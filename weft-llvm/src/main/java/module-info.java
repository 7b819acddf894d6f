/**
 * The {@code cpu} and {@code cuda} devices. It needs native access.
 *
 * @provides dev.weft.DeviceProvider
 */
module dev.weft.llvm {
  requires dev.weft;
  requires jdk.management;

  provides dev.weft.DeviceProvider with
      dev.weft.internal.cpu.CpuProvider,
      dev.weft.internal.cuda.CudaProvider;
  provides dev.weft.internal.run.ProgramSink with
      dev.weft.internal.cuda.PtxSink;
}
