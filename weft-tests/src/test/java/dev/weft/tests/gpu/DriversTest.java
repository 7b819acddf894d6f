package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Devices beside each other, and on machines that lack what they need. */
@EnabledOnOs(OS.LINUX)
class DriversTest {
  // Between them they have loops, faults, fences, locks, shared memory and floats.
  private static final String ON_VULKAN =
      "EmulationTest#wide|FloatsTest#(nothing|division|zeros|denormals)|#aFaultEndsItsGroup";
  private static final String ON_OPENGL =
      "#aWriteRacingWithDeactivation|#addsNearTheLoopsCell|#aBadIndexNames";

  private static void inEitherOrder(DeviceName name, Map<String, String> environment)
      throws Exception {
    // The cache would let cpu do without most of LLVM.
    String cpu = "cpu:cache=off";
    String gpu = name.kind();
    assertThat(Programs.run(environment, Programs.java(Programs.class, cpu, gpu)).lines())
        .containsExactly("cpu 4950.0", "cpu 4950.0", gpu + " 4950.0");
    assertThat(Programs.run(environment, Programs.java(Programs.class, gpu, cpu)).lines())
        .containsExactly(gpu + " 4950.0", gpu + " 4950.0", "cpu 4950.0");
  }

  @OnGpus
  void cpuAndAGpuShareAProcess(DeviceName name) throws Exception {
    inEitherOrder(name, Map.of("XDG_RUNTIME_DIR", System.getProperty("java.io.tmpdir")));
  }

  @OnGpus
  void andDoSoOnACurrentMesa(DeviceName name, @TempDir Path folder) throws Exception {
    inEitherOrder(name, Programs.currentMesa(folder));
  }

  /** The property {@code weft.card} is a pattern that chooses other tests. */
  @OnGpus
  void theDialectOfCardsPassesOnACurrentMesa(DeviceName name, @TempDir Path folder)
      throws Exception {
    assumeFalse(name.isCuda(), "CUDA has no shaders");
    String tests =
        System.getProperty("weft.card", name.kind().equals("vulkan") ? ON_VULKAN : ON_OPENGL);
    List<String> command = Programs.java(Suite.class, name.kind() + ":dialect=card", tests);
    command.add(1, "-ea");
    assertThat(Programs.run(Programs.currentMesa(folder), command))
        .containsPattern("(?m)^[1-9]\\d* passed, 0 failed");
  }

  @Test
  void withoutDriversEachSaysWhatToInstallAndCpuGoesOn() throws Exception {
    Map<String, String> none =
        Map.of(
            "VK_DRIVER_FILES",
            "/none",
            "VK_ICD_FILENAMES",
            "/none",
            "__EGL_VENDOR_LIBRARY_FILENAMES",
            "/none",
            "CUDA_VISIBLE_DEVICES",
            "",
            "DISPLAY",
            "",
            "WAYLAND_DISPLAY",
            "none");
    assertThat(Programs.run(none, Programs.java(Programs.class, "vulkan", "opengl", "cuda", "cpu")))
        .containsSubsequence(
            "vulkan device cannot be opened",
            "libvulkan1",
            "opengl device cannot be opened",
            "libegl1",
            "cuda device cannot be opened",
            "NVIDIA's driver",
            "cpu 4950.0");
  }

  @OnGpus
  void withoutEglAHiddenWindowServes(DeviceName name) throws Exception {
    assumeTrue(
        name.kind().equals("opengl") && Files.exists(Path.of("/usr/bin/xvfb-run")),
        "It is for opengl, and needs xvfb-run");
    List<String> command = new ArrayList<>(List.of("xvfb-run", "--auto-servernum"));
    command.addAll(Programs.java(Programs.class, "opengl:egl=off"));
    assertThat(Programs.run(Map.of(), command)).contains("opengl 4950.0");
  }
}
