package dev.weft.internal.back.llvm;

import dev.weft.internal.pipeline.CacheFolder;
import dev.weft.internal.storage.tree.SharedLibraries;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.SymbolLookup;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads LLVM: the one that {@code WEFT_LLVM} names, or else the one in its jar, unpacked once. */
final class Library {
  private static final String VERSION = "20.1.7";

  /** Counts the changes to {@link ElfPatches}, so that a library is unpacked again after each. */
  private static final int PATCHES = 2;

  private static final String INSTEAD = "set WEFT_LLVM to an installed LLVM's shared library";

  private Library() {}

  static Functions load() {
    String installed = System.getenv("WEFT_LLVM");
    return installed == null || installed.isBlank() ? packed() : installed(Path.of(installed));
  }

  /** Takes the library itself, or a folder that has it in its {@code lib} or {@code bin}. */
  static Functions installed(Path named) {
    Path file = Files.isDirectory(named) ? search(named) : named;
    SymbolLookup library;
    try {
      library = SharedLibraries.load(file.toAbsolutePath().toString());
    } catch (UnsatisfiedLinkError e) {
      throw new IllegalStateException(
          "The LLVM that WEFT_LLVM names cannot be loaded: " + e.getMessage(), e);
    }
    return new Functions.Exported(library);
  }

  private static Path search(Path prefix) {
    for (String folder : List.of("", "lib", "lib64", "bin")) {
      String[] names = prefix.resolve(folder).toFile().list();
      Optional<String> found =
          Stream.of(names == null ? new String[0] : names)
              .filter(name -> name.matches("(lib)?LLVM(-C|-[0-9.]+)?\\.(so[0-9.]*|dylib|dll)"))
              .max(Comparator.naturalOrder());
      if (found.isPresent()) {
        return prefix.resolve(folder).resolve(found.get());
      }
    }
    throw new IllegalStateException(
        "WEFT_LLVM names the folder " + prefix + ", which has no shared library of LLVM");
  }

  private static Functions packed() {
    String os = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
    String system = os.startsWith("mac") ? "macosx" : os.startsWith("windows") ? "windows" : os;
    String platform =
        system + (System.getProperty("os.arch", "").equals("aarch64") ? "-arm64" : "-x86_64");
    if (!system.equals("windows")) {
      return new Functions.Exported(unpack(platform, "LLVM"));
    }
    // Windows does not look beside a library for those that it imports, unless they are loaded.
    var _ = unpack(platform, "Remarks");
    var _ = unpack(platform, "LTO");
    return new JniWrappers(unpack(platform, "jniLLVM"));
  }

  /** Loads one of the jar's libraries. */
  static SymbolLookup unpack(String platform, String library) {
    String name = System.mapLibraryName(library);
    URL packed = find(platform, name);
    if (packed == null) {
      throw new IllegalStateException(
          "The cpu and cuda devices need LLVM: add the dependency org.bytedeco:llvm:%s-1.5.12 with classifier %s, or %s"
              .formatted(VERSION, platform, INSTEAD));
    }
    Path file;
    try {
      file =
          CacheFolder.ensure(
              Path.of("llvm-" + VERSION + "-" + PATCHES + "-" + platform, name),
              part -> {
                try (InputStream in = packed.openStream()) {
                  Files.copy(in, part);
                }
                if (platform.startsWith("linux")) {
                  ElfPatches.apply(part);
                }
              });
    } catch (IOException e) {
      throw new IllegalStateException(
          "LLVM cannot be unpacked (" + e + "): set WEFT_CACHE to a folder that can be written", e);
    }
    try {
      return SharedLibraries.load(file.toAbsolutePath().toString());
    } catch (UnsatisfiedLinkError e) {
      throw new IllegalStateException(
          "LLVM cannot be loaded: %s. If the folder may not hold programs, set WEFT_CACHE to another; if this system lacks what the library needs, %s"
              .formatted(e.getMessage(), INSTEAD),
          e);
    }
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
