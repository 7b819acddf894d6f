package dev.weft.tests.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.tests.fuzz.Fuzzer;
import dev.weft.tests.gpu.Suite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starts jobs of several processes, on loopback. */
class JobsTest {
  private static final String SUM = "last 1\n2 processes: 44850.0\n";

  @Test
  void theCasesPassOnThreeProcesses() throws Exception {
    Job job = Job.run(3, Suite.class, "mpi", "Cases#", "mpi");
    assertThat(job.output())
        .as(job.errors())
        .containsPattern("(?m)^[1-9]\\d+ passed, 0 failed, 0 skipped$");
    assertThat(job.status()).isZero();
  }

  @Test
  void randomProgramsAgreeWithJvm(@TempDir Path folder) throws Exception {
    Job job =
        Job.run(
            Job.installation("weft.mpich"),
            Map.of("JDK_JAVA_OPTIONS", "-Dweft.fuzz.out=" + folder),
            2,
            Fuzzer.class,
            "0",
            "6",
            "mpi");
    assertThat(job.output()).as(job.errors()).endsWith("failures: {}\n");
  }

  /** The other tests use MPICH through the standard interface, where it has that. */
  @Test
  void mpichsOwnInterfaceWorks() throws Exception {
    Path mpich = Job.installation("weft.mpich");
    Path library = mpich.resolve("lib/libmpi.so.12");
    Assumptions.assumeTrue(
        Files.exists(library), "This MPI is not MPICH, or has only its own interface");
    Job job = Job.run(mpich, Map.of("WEFT_MPI", library.toString()), 2, JobPrograms.class, "sum");
    assertThat(job).isEqualTo(new Job(0, SUM, ""));
  }

  @Test
  void openMpiWorks() throws Exception {
    Job job = Job.run(Job.installation("weft.openmpi"), Map.of(), 2, JobPrograms.class, "sum");
    assertThat(job.output()).as(job.errors()).isEqualTo(SUM);
    assertThat(job.status()).isZero();
  }

  @Test
  void aMissingLibraryIsNamed() throws Exception {
    Job job =
        Job.run(
            Job.installation("weft.mpich"),
            Map.of("WEFT_MPI", "libnone.so"),
            1,
            JobPrograms.class,
            "sum");
    assertThat(job.errors())
        .contains("The MPI library that WEFT_MPI names cannot be loaded: libnone.so");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "launches | process 0 reached the launch of JobPrograms.java:\\d+, but process 1 reached the launch of JobPrograms.java:\\d+",
        "values | processes 0 and 1 both reached the host's change to a cell, but with different values",
        "exit | process 0 reached the host's use of a cell, but process 1 reached the end of the program"
      },
      quoteCharacter = '"')
  void processesThatDivergeThrow(String program, String message) throws Exception {
    Job job = Job.run(2, JobPrograms.class, program);
    assertThat(job.errors())
        .containsPattern("IllegalStateException: The processes have diverged: " + message);
    assertThat(job.status()).isNotZero();
  }

  @Test
  void aDeathEndsTheJobAndItsLastCheckpointResumesOnOtherProcesses(@TempDir Path folder)
      throws Exception {
    String file = folder.resolve("state.npz").toString();
    assertThat(Job.run(2, JobPrograms.class, "die", file).status()).isNotZero();
    assertThat(Job.run(3, JobPrograms.class, "resume", file)).isEqualTo(new Job(0, "5 299\n", ""));
  }
}
