package dev.weft.internal.runtime.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.SharedLibraries;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An MPI library, with any of the three binary interfaces that are in use. */
final class MpiLibrary {
  private static final int MOST_ARGUMENTS = 9;

  // Every supported ABI ignores extra arguments, and passes an int in the place of a long.
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_INT,
                  Collections.nCopies(MOST_ARGUMENTS, JAVA_LONG).toArray(new MemoryLayout[0])));

  private static final List<String> MPICH =
      List.of("libmpi_abi.so.1", "libmpi.so.12", "libmpich.so.12", "libmpi.12.dylib");
  private static final List<String> OPEN_MPI = List.of("libmpi.so.40", "libmpi.40.dylib");

  /** The constants that differ between interfaces. */
  record Constants(long world, long bytes, long errorsReturn, long noStatus, long serialized) {}

  /** One of its functions. */
  final class Routine {
    private final String name;
    private final MemorySegment address;

    private Routine(String name) {
      this.name = name;
      address =
          symbols
              .find(name)
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          file + " lacks " + name + ": Weft needs MPI 3 or later"));
    }

    /** Throws with the library's reason if it fails. */
    void call(long... arguments) {
      int code = invoke(address, Arrays.copyOf(arguments, MOST_ARGUMENTS));
      if (code != 0) {
        throw new IllegalStateException(name + " failed: " + reason(code));
      }
    }
  }

  final String file;
  final Constants constants;
  private final SymbolLookup symbols;

  private MpiLibrary(String file) {
    this.file = file;
    symbols = SharedLibraries.load(file);
    if (symbols.find("ompi_mpi_comm_world").isPresent() && !isStandard()) {
      constants =
          new Constants(
              symbol("ompi_mpi_comm_world"),
              symbol("ompi_mpi_byte"),
              symbol("ompi_mpi_errors_return"),
              0,
              2);
    } else {
      constants =
          isStandard()
              ? new Constants(0x101, 0x247, 0x143, 0, 2048)
              : new Constants(0x44000000, 0x4c00010d, 0x54000001, 1, 2);
    }
  }

  private long symbol(String name) {
    return symbols.findOrThrow(name).address();
  }

  private boolean isStandard() {
    if (symbols.find("MPI_Abi_get_version").isEmpty()) {
      return false;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment version = arena.allocate(JAVA_INT, 2);
      routine("MPI_Abi_get_version").call(version.address(), version.address() + Integer.BYTES);
      return version.get(JAVA_INT, 0) >= 1;
    }
  }

  /**
   * Loads the library that {@code WEFT_MPI} names, or else one that suits the launcher: first from
   * beside each {@code mpiexec} on the path, then from the system.
   */
  static MpiLibrary find() {
    leaveSignals();
    String named = System.getenv("WEFT_MPI");
    boolean isNamed = named != null && !named.isBlank();
    List<String> reasons = new ArrayList<>();
    for (String file : isNamed ? List.of(named) : candidates()) {
      try {
        return new MpiLibrary(file);
      } catch (UnsatisfiedLinkError e) {
        reasons.add(e.getMessage());
      }
    }
    throw new IllegalArgumentException(
        (isNamed
                ? "The MPI library that WEFT_MPI names cannot be loaded: "
                : "The mpi device needs an MPI library: install MPICH or Open MPI, as with 'apt install mpich', or set WEFT_MPI to the library's path. ")
            + reasons.getFirst());
  }

  private static List<String> candidates() {
    List<String> names =
        System.getenv("OMPI_COMM_WORLD_SIZE") != null
            ? OPEN_MPI
            : System.getenv("PMI_SIZE") != null
                ? MPICH
                : Stream.concat(MPICH.stream(), OPEN_MPI.stream()).toList();
    Stream<String> beside =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(Objects.requireNonNullElse(System.getenv("PATH"), ""))
            .filter(folder -> new File(folder, "mpiexec").exists())
            .flatMap(folder -> names.stream().map(name -> new File(folder, "../lib/" + name)))
            .filter(File::exists)
            .map(File::getAbsolutePath);
    return Stream.concat(beside, names.stream()).toList();
  }

  /** The JVM runs on signals that these libraries would take for crashes. */
  private static void leaveSignals() {
    Optional<MemorySegment> setenv = Linker.nativeLinker().defaultLookup().find("setenv");
    try (Arena arena = Arena.ofConfined()) {
      Map.of(
              "UCX_ERROR_SIGNALS",
              "",
              "OMPI_MCA_opal_signal",
              "",
              "HFI_NO_BACKTRACE",
              "1",
              "IPATH_NO_BACKTRACE",
              "1")
          .forEach(
              (name, value) ->
                  setenv.ifPresent(
                      function ->
                          Libc.call(
                              function,
                              arena.allocateFrom(name).address(),
                              arena.allocateFrom(value).address(),
                              1)));
    }
  }

  Routine routine(String name) {
    return new Routine(name);
  }

  private static int invoke(MemorySegment function, long[] a) {
    try {
      return (int) CALL.invokeExact(function, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  private String reason(int code) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocate(4096);
      long[] arguments = {code, text.address(), arena.allocate(JAVA_INT).address()};
      int failed =
          invoke(symbols.findOrThrow("MPI_Error_string"), Arrays.copyOf(arguments, MOST_ARGUMENTS));
      return failed == 0 ? text.getString(0) : "error " + code;
    }
  }
}
