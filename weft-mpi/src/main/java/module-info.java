/**
 * The {@code mpi} device. It needs native access.
 *
 * @provides dev.weft.DeviceProvider
 */
module dev.weft.mpi {
  requires dev.weft;
  requires jdk.management;

  provides dev.weft.DeviceProvider with
      dev.weft.internal.runtime.mpi.MpiProvider;
}
