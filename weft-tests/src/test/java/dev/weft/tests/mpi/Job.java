package dev.weft.tests.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** A program of the tests' own, run on several processes of this machine. */
record Job(int status, String output, String errors) {
  private static final int PATIENCE_SECONDS = 600;

  /** The folder of an MPI that a property names, or else of the one on the path. */
  static Path installation(String property) {
    String named = System.getProperty(property);
    if (named != null) {
      return Path.of(named);
    }
    Optional<Path> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(Path::of)
            .filter(folder -> Files.isExecutable(folder.resolve("mpiexec")))
            .findFirst();
    Assumptions.assumeTrue(found.isPresent(), "No MPI is installed: mpiexec is not on the path");
    return found.orElseThrow().getParent();
  }

  static Job run(int processes, Class<?> main, String... arguments) throws Exception {
    return run(installation("weft.mpich"), Map.of(), processes, main, arguments);
  }

  static Job run(
      Path mpi, Map<String, String> environment, int processes, Class<?> main, String... arguments)
      throws Exception {
    List<String> command = new ArrayList<>(List.of(mpi.resolve("bin/mpiexec").toString()));
    command.addAll(
        Files.exists(mpi.resolve("bin/ompi_info"))
            ? List.of(
                "--oversubscribe",
                "--bind-to",
                "none",
                "--allow-run-as-root",
                "--mca",
                "pml",
                "ob1",
                "--mca",
                "btl",
                "^tcp")
            : List.of("-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"));
    command.addAll(
        List.of("-n", "" + processes, ProcessHandle.current().info().command().orElseThrow()));
    command.addAll(
        List.of(
            "-ea",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    Path output = Files.createTempFile("weft-job", ".out");
    Path errors = Files.createTempFile("weft-job", ".err");
    var builder =
        new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(errors.toFile());
    builder
        .environment()
        .merge(
            "PATH",
            mpi.resolve("bin").toString(),
            (old, first) -> first + File.pathSeparator + old);
    builder.environment().put("UCX_NET_DEVICES", "lo");
    builder.environment().putAll(environment);
    Process job = builder.start();
    try {
      job.getOutputStream().close();
      assertThat(job.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)).as("the job has ended").isTrue();
      return new Job(job.exitValue(), Files.readString(output), Files.readString(errors));
    } finally {
      job.descendants().forEach(ProcessHandle::destroyForcibly);
      job.destroyForcibly();
      Files.delete(output);
      Files.delete(errors);
    }
  }
}
