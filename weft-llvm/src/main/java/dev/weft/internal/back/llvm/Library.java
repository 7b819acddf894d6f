package dev.weft.internal.back.llvm;

import dev.weft.internal.pipeline.CacheFolder;
import dev.weft.internal.pipeline.CheckedFile;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds LLVM's shared library in its jar, unpacks it once, and loads it. */
final class Library {
  static final String VERSION = "20.1.7";

  private Library() {}

  static SymbolLookup load() {
    String os = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
    String system = os.startsWith("mac") ? "macosx" : os.startsWith("windows") ? "windows" : os;
    String platform =
        system + (System.getProperty("os.arch", "").equals("aarch64") ? "-arm64" : "-x86_64");
    String name = system.equals("windows") ? "LLVM-C.dll" : System.mapLibraryName("LLVM");
    URL packed = find(platform, name);
    if (packed == null) {
      throw new IllegalStateException(
          "The cpu and cuda devices need LLVM: add the dependency org.bytedeco:llvm:"
              + VERSION
              + "-1.5.12 with classifier "
              + platform);
    }
    Path file =
        CacheFolder.root().resolve("llvm-" + VERSION + "-private-" + platform).resolve(name);
    try {
      CheckedFile.ensure(
          file,
          part -> {
            try (InputStream in = packed.openStream()) {
              Files.copy(in, part);
            }
            if (system.equals("linux")) {
              UniqueSymbols.weaken(part);
            }
          });
    } catch (IOException e) {
      throw new IllegalStateException(
          "LLVM cannot be unpacked to "
              + file
              + " ("
              + e
              + "): set WEFT_CACHE to a folder that can be written",
          e);
    }
    return SymbolLookup.libraryLookup(file, Arena.global());
  }

  /**
   * On the module path the jar is never resolved, so no loader serves it: its module's name depends
   * on the platform, and it requires JavaCPP's binding, which Weft leaves out.
   */
  private static @Nullable URL find(String platform, String name) {
    String resource = "org/bytedeco/llvm/" + platform + "/" + name;
    URL served = Library.class.getClassLoader().getResource(resource);
    String modulePath = System.getProperty("jdk.module.path");
    if (served != null || modulePath == null) {
      return served;
    }
    Path[] entries =
        Arrays.stream(modulePath.split(File.pathSeparator)).map(Path::of).toArray(Path[]::new);
    Optional<ModuleReference> module =
        ModuleFinder.of(entries).find("org.bytedeco.llvm." + platform.replace('-', '.'));
    if (module.isEmpty()) {
      return null;
    }
    try (ModuleReader reader = module.get().open()) {
      Optional<URI> found = reader.find(resource);
      return found.isPresent() ? found.get().toURL() : null;
    } catch (IOException e) {
      throw new IllegalStateException("LLVM's jar on the module path cannot be read: " + e, e);
    }
  }
}
