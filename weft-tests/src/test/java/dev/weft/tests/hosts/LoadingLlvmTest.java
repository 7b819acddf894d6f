package dev.weft.tests.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.tests.gpu.Programs;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Where LLVM comes from, and what is said when it cannot be had. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "The libraries and messages are Linux's")
class LoadingLlvmTest {
  private static final String SUM = "4950.0";

  @TempDir Path folder;

  public static void main(String[] args) {
    try (Device device = Device.open("cpu")) {
      System.out.print(device.range(100).sum(i -> i));
    } catch (IllegalStateException e) {
      System.out.print(e.getMessage());
    }
  }

  private static String run(Map<String, String> environment, String... options) throws Exception {
    List<String> command = Programs.java(LoadingLlvmTest.class);
    command.addAll(1, List.of(options));
    return Programs.run(environment, command);
  }

  private static String with(Object llvm) throws Exception {
    return run(Map.of("WEFT_LLVM", llvm.toString()));
  }

  @Test
  void anInstalledLlvmNeedsNoJarAndNoUnpacking() throws Exception {
    Path prefix = Programs.folder("weft.mesa", "a folder with conda-forge's Mesa, and so its LLVM");
    assertThat(run(Map.of("WEFT_LLVM", prefix.toString(), "WEFT_CACHE", folder.toString())))
        .isEqualTo(SUM);
    assertThat(folder.toFile().list()).containsExactly("kernels");
  }

  @Test
  void whatIsNoLlvmIsRefusedWithTheCause() throws Exception {
    assertThat(with(folder)).endsWith(folder + ", which has no shared library of LLVM");
    Path text = Files.writeString(folder.resolve("libLLVM.so"), "x".repeat(999));
    assertThat(with(text))
        .endsWith(
            "The LLVM that WEFT_LLVM names cannot be loaded: " + text + ": invalid ELF header");
    assertThat(with(Path.of(System.getProperty("java.home"), "lib", "libzip.so")))
        .isEqualTo("Weft needs LLVM 18 or later, but WEFT_LLVM names another library");
  }

  @Test
  void aBrokenDependencyIsNamed() throws Exception {
    Path broken = Files.writeString(folder.resolve("libstdc++.so.6"), "x".repeat(999));
    String printed = run(Map.of("LD_LIBRARY_PATH", folder.toString()));
    assertThat(printed).startsWith("LLVM cannot be loaded: " + broken + ": invalid ELF header.");
  }

  @Test
  void gcc11sLibstdcxxIsEnough() throws Exception {
    Path lib = Programs.folder("weft.gcc11", "a folder with GCC 11's libstdc++").resolve("lib");
    assertThat(lib.resolve("libstdc++.so.6.0.29")).exists();
    assertThat(run(Map.of("LD_LIBRARY_PATH", lib.toString()))).isEqualTo(SUM);
  }

  /** Root can write anywhere, so the home is a file. */
  private String runWithoutAHome() throws Exception {
    return run(
        Map.of("WEFT_CACHE", "", "XDG_CACHE_HOME", ""),
        "-Duser.home=" + Files.writeString(folder.resolve("home"), ""),
        "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
  }

  @Test
  void aReadOnlyHomeGivesWayToAPrivateTemporaryFolder() throws Exception {
    assertThat(runWithoutAHome()).isEqualTo(SUM);
    assertThat(runWithoutAHome()).isEqualTo(SUM);
    File[] made = folder.resolve("tmp").toFile().listFiles();
    assertThat(made).hasSize(1);
    Path cache = made[0].toPath();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(cache)))
        .isEqualTo("rwx------");

    // One that others can write is not used.
    Files.move(cache, folder.resolve("old"));
    Files.setPosixFilePermissions(
        Files.createDirectory(cache), PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(runWithoutAHome()).isEqualTo(SUM);
    assertThat(cache).isEmptyDirectory();
  }
}
