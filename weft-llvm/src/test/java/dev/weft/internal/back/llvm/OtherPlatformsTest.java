package dev.weft.internal.back.llvm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What Windows and Arm need, as far as Linux on x86-64 shows it. {@code tools/emulate} runs them.
 */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64", disabledReason = "It stands in for others")
class OtherPlatformsTest {
  private static final Dump NO_DUMP = new Dump(null, "");

  @TempDir Path folder;

  /** The jar for Linux has the same wrappers as the one for Windows. */
  private static Llvm throughWrappers() {
    Stream.of("LLVM", "Remarks", "LTO").forEach(name -> Library.unpack("linux-x86_64", name));
    return new Llvm(new JniWrappers(Library.unpack("linux-x86_64", "jniLLVM")));
  }

  @Test
  void jniWrappersCompileLinkAndReportErrors() {
    Llvm llvm = throughWrappers();
    assertThat(llvm.version).isEqualTo(Llvm.get().version);
    assertThat(llvm.host()).isEqualTo(Llvm.get().host());
    String text =
        """
        declare i64 @calloc(i64, i64)
        define i64 @weft_kernel(i64 %bytes) {
          %address = call i64 @calloc(i64 1, i64 %bytes)
          %place = inttoptr i64 %address to ptr
          store i64 %bytes, ptr %place
          ret i64 %address
        }
        """;
    try (var jit = new Jit(llvm, DiskCache.NONE, false)) {
      // A long text changes LLVM's options, and a dump makes it print.
      MemorySegment code = jit.load(text + " ".repeat(300_000), new Dump(folder, "wrapped"));
      long address = Libc.call(code, 24, 0, 0);
      assertThat(Raw.get(address)).isEqualTo(24);
      Libc.free(address);
      jit.unload(code);
      assertThatThrownBy(() -> jit.load("define nonsense", NO_DUMP))
          .hasMessageContaining("expected type");
      assertThatThrownBy(() -> jit.load("", NO_DUMP)).hasMessageContaining("Symbols not found");
    }
  }

  @ParameterizedTest
  @CsvSource({"'+neon,+lse', false", "'+neon,+lse,+sve', true"})
  void armCodeHasSveOnlyIfTheSystemReportsIt(String features, boolean sve) throws IOException {
    Llvm llvm = Llvm.get();
    for (String part : List.of("TargetInfo", "Target", "TargetMC", "AsmPrinter")) {
      llvm.run("LLVMInitializeAArch64" + part);
    }
    String division =
        """
        define <4 x i32> @divide(<4 x i32> %a, <4 x i32> %b) "tune-cpu"="neoverse-v2" {
          %quotient = sdiv <4 x i32> %a, %b
          ret <4 x i32> %quotient
        }
        """;
    Target target = Target.ofHost("aarch64-unknown-linux-gnu", "neoverse-v2", features);
    var _ = ObjectCompiler.compile(llvm, target, division, new Dump(folder, "arm"));
    try (Stream<Path> files = Files.walk(folder)) {
      Path assembly = files.filter(file -> file.toString().endsWith(".s")).findAny().orElseThrow();
      assertThat(Files.readString(assembly).contains("ptrue")).isEqualTo(sve);
    }
  }
}
