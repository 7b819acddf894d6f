package dev.weft.benchmarks;

import dev.weft.Device;
import java.util.Locale;

/** The workloads. Each has a twin of the same name in {@code taichi_workloads.py}. */
public enum Workload {
  SAXPY,
  DOT,
  JACOBI,
  JULIA,
  NBODY,
  RAYMARCH,
  MPM2D,
  MPM3D,
  SHELL,
  SPLAT,
  BINS,
  LAUNCH,
  LIFE,
  PATHTRACE,
  SPMV,
  ADVECT,
  HISTOGRAM,
  LBM,
  SPH,
  CUBES,
  RIGID,
  FEM;

  /** Returns the name used on the command line and in results. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Makes and fills the workload's fields, which last until the device is closed. */
  public Run prepare(Device device, WorkloadSize size) {
    return switch (this) {
      case SAXPY -> Streaming.saxpy(device, size);
      case DOT -> Streaming.dot(device, size);
      case JACOBI -> Streaming.jacobi(device, size);
      case JULIA -> Arithmetic.julia(device, size);
      case NBODY -> Arithmetic.nbody(device, size);
      case RAYMARCH -> Arithmetic.raymarch(device, size);
      case MPM2D -> Mpm.mpm2d(device, size);
      case MPM3D -> Mpm.mpm3d(device, size);
      case SHELL -> Sparse.shell(device, size);
      case SPLAT -> Sparse.splat(device, size);
      case BINS -> Sparse.bins(device, size);
      case LAUNCH -> Streaming.launch(device, size);
      case LIFE -> LifeWorkload.life(device, size);
      case PATHTRACE -> PathTracerWorkload.pathtrace(device, size);
      case SPMV -> ConjugateGradient.spmv(device, size);
      case ADVECT -> Advection.advect(device, size);
      case HISTOGRAM -> Fusion.histogram(device, size);
      case LBM -> LatticeBoltzmann.lbm(device, size);
      case SPH -> ParticleFluid.sph(device, size);
      case CUBES -> MarchingCubes.cubes(device, size);
      case RIGID -> RigidBodies.rigid(device, size);
      case FEM -> ImplicitFem.fem(device, size);
    };
  }
}
