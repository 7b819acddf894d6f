package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.benchmarks.Benchmarks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The machine instructions that NVIDIA's assembler makes of two workloads, for sm_90. */
class InstructionCountsTest {
  private static final int INSTRUCTION_BYTES = 16;
  private static final int OPCODE = 0xFFF;
  private static final int NOP = 0x918;
  private static final int EXECUTABLE_SECTION = 4;

  /** The instructions in a cubin, which is a 64-bit ELF file, without those that pad it. */
  private static int instructions(Path cubin) throws IOException {
    ByteBuffer elf = ByteBuffer.wrap(Files.readAllBytes(cubin)).order(ByteOrder.LITTLE_ENDIAN);
    int count = 0;
    for (int section = 0; section < elf.getShort(0x3C); section++) {
      int header = elf.getInt(0x28) + section * elf.getShort(0x3A);
      int bytes = (elf.getInt(header + 8) & EXECUTABLE_SECTION) == 0 ? 0 : elf.getInt(header + 32);
      for (int at = 0; at < bytes; at += INSTRUCTION_BYTES) {
        count += (elf.getShort(elf.getInt(header + 24) + at) & OPCODE) == NOP ? 0 : 1;
      }
    }
    return count;
  }

  /** The instructions of the one kernel in a folder whose PTX has some text so many times. */
  private static int instructions(Path ptxas, Path folder, String text, int times)
      throws Exception {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".ptx")).toList()) {
        if (Files.readString(file).lines().filter(line -> line.contains(text)).count() == times) {
          found.add(file);
        }
      }
    }
    assertThat(found).as("kernels with %d of %s", times, text).hasSize(1);
    Path cubin = folder.resolve("kernel.cubin");
    List<String> command =
        List.of(
            ptxas.toString(),
            "-v",
            "-arch",
            "sm_90",
            "-o",
            cubin.toString(),
            found.getFirst().toString());
    assertThat(Programs.run(Map.of(), command)).contains(" 0 bytes spill stores");
    return instructions(cubin);
  }

  @Test
  void theStencilAndTheScatterStayShort(@TempDir Path folder) throws Exception {
    Path ptxas = Programs.folder("weft.cuda", "CUDA's compiler tools").resolve("bin/ptxas");
    Programs.run(
        Map.of("WEFT_DEVICE", "cpu", "WEFT_DUMP_PTX", folder.toString()),
        Programs.java(Benchmarks.class, "--small", "jacobi", "mpm3d"));
    // It takes four cells to a thread, and this count includes the code for the edges.
    assertThat(instructions(ptxas, folder, "ld.global.nc.v4.", 3)).isBetween(40, 4 * 40);
    assertThat(instructions(ptxas, folder, "atom.global.add.f64", 27 * 4)).isBetween(500, 1500);
  }
}
