package dev.weft.tests.fuzz;

import dev.weft.Device;
import dev.weft.Processes;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Runs the programs of a range of seeds on some devices, and shrinks those that fail. A device that
 * is named without options gets those that {@link DeviceOptions} draws for each seed.
 *
 * <p>The device {@code mpi} needs the fuzzer to be started on several processes.
 *
 * <p>For a long run, {@link #main} takes {@code FIRST_SEED COUNT [DEVICE...]} and these properties:
 *
 * <ul>
 *   <li>{@code weft.fuzz.out}: the folder for failing programs, {@code target/fuzz} by default
 *   <li>{@code weft.fuzz.shrink}: the seconds to spend on shrinking each, 30 by default
 *   <li>{@code weft.fuzz.without}: names of {@link Feature}s to leave out, with commas between
 * </ul>
 */
public final class Fuzzer implements AutoCloseable {
  /** Enough programs that starting javac costs little beside compiling them. */
  private static final int BATCH = 25;

  /** A program, and how it fails. */
  record Finding(Program program, Failure failure) {
    String headline() {
      return "seed " + program.seed() + ": " + failure.summary();
    }

    String report() {
      return String.join("\n", headline(), failure.detail(), program.standAlone(failure));
    }
  }

  private final Javac javac = new Javac();
  private final List<String> devices;
  private final Function<String, Device> open;
  private final Set<Feature> without;
  private int faulting;
  private int beyondJavac;

  Fuzzer(List<String> devices, Function<String, Device> open, Set<Feature> without) {
    this.devices = devices;
    this.open = open;
    this.without = without;
  }

  /** The features that the property {@code weft.fuzz.without} names. */
  static Set<Feature> excluded() {
    Set<Feature> features = EnumSet.noneOf(Feature.class);
    for (String name : System.getProperty("weft.fuzz.without", "").split(",", -1)) {
      if (!name.isBlank()) {
        features.add(Feature.valueOf(name.strip()));
      }
    }
    return features;
  }

  /** Tells {@code starting} of each program before it runs, and {@code found} of each failure. */
  void run(long first, int count, Consumer<Program> starting, Consumer<Finding> found) {
    compileEach(
        first,
        count,
        (program, compiled) -> {
          starting.accept(program);
          check(program, compiled, devices).ifPresent(f -> found.accept(new Finding(program, f)));
        });
  }

  /** Generates and compiles programs. The loader is null if javac rejected one of a batch. */
  void compileEach(long first, int count, BiConsumer<Program, ClassLoader> action) {
    for (int done = 0; done < count; done += BATCH) {
      List<Program> batch =
          LongStream.range(first + done, first + Math.min(done + BATCH, count))
              .mapToObj(seed -> Generator.generate(seed, without))
              .toList();
      Map<String, String> sources = new LinkedHashMap<>();
      batch.forEach(program -> sources.put(program.className(), program.source()));
      ClassLoader loader = compileOrNull(sources);
      batch.forEach(program -> action.accept(program, loader));
    }
  }

  private ClassLoader compileOrNull(Map<String, String> sources) {
    try {
      return javac.compile(sources);
    } catch (Javac.Rejected e) {
      return null;
    }
  }

  /** Loads a program, after compiling it by itself if there is no loader. */
  Class<?> load(Program program, ClassLoader loader) throws Javac.Rejected {
    String name = program.className();
    try {
      return Class.forName(
          name, true, loader != null ? loader : javac.compile(Map.of(name, program.source())));
    } catch (ClassNotFoundException e) {
      throw new LinkageError("javac did not write " + name, e);
    }
  }

  private Optional<Failure> check(Program program, ClassLoader loader, List<String> on) {
    Oracle oracle;
    try {
      oracle =
          new Oracle(
              load(program, loader),
              DeviceOptions.draw(on.getFirst(), program.seed()).contains("exact=on"));
    } catch (Javac.Rejected | RuntimeException | LinkageError e) {
      if (e instanceof Javac.Rejected
          && e.getMessage().contains("An exception has occurred in the compiler")) {
        // About one program in 500 crashes javac 25, in its code for switch expressions.
        beyondJavac++;
        return Optional.empty();
      }
      return Optional.of(new Failure("jvm", Failure.INVALID, false, Oracle.stackOf(e)));
    }
    faulting += loader != null && oracle.faults() ? 1 : 0;
    return on.stream()
        .flatMap(name -> oracle.judge(DeviceOptions.draw(name, program.seed()), open).stream())
        .findFirst();
  }

  Finding shrink(Finding finding, Duration budget) {
    Failure original = finding.failure();
    if (original.kind().equals(Failure.INVALID) || original.kind().equals(Failure.HANG)) {
      return finding;
    }
    Failure[] latest = {original};
    Program smallest =
        Shrinker.shrink(
            finding.program(),
            candidate -> {
              Optional<Failure> same =
                  check(candidate, null, List.of(original.device()))
                      .filter(failure -> failure.kind().equals(original.kind()));
              same.ifPresent(failure -> latest[0] = failure);
              return same.isPresent();
            },
            budget);
    return new Finding(smallest, latest[0]);
  }

  @Override
  public void close() {
    javac.close();
  }

  /** Exits with 1 if any program failed. */
  public static void main(String[] args) throws IOException {
    if (args.length < 2 || !args[0].matches("\\d{1,18}") || !args[1].matches("\\d{1,9}")) {
      System.err.println("usage: Fuzzer FIRST_SEED COUNT [DEVICE...]");
      System.exit(2);
    }
    long first = Long.parseLong(args[0]);
    int count = Integer.parseInt(args[1]);
    List<String> devices =
        args.length > 2 ? Arrays.asList(args).subList(2, args.length) : List.of("cpu");
    devices.forEach(name -> Device.open(name).close());
    Path folder =
        Files.createDirectories(Path.of(System.getProperty("weft.fuzz.out", "target/fuzz")));
    Duration budget = Duration.ofSeconds(Integer.getInteger("weft.fuzz.shrink", 30));
    // A wrong kernel can bring the JVM down, and this file then tells which one it was.
    Path running = folder.resolve("Running" + first + ".java");
    Map<String, Integer> kinds = new TreeMap<>();
    // A program that hangs never gives the standard stream back.
    PrintStream out = System.out;
    try (Fuzzer fuzzer = new Fuzzer(devices, Device::open, excluded())) {
      fuzzer.run(
          first,
          count,
          program -> {
            String device = DeviceOptions.draw(devices.getLast(), program.seed());
            Failure crash = new Failure(device, "crash", false, "if the run ended here");
            write(running, program.standAlone(crash));
            if (program.seed() > first && (program.seed() - first) % 100 == 0) {
              out.println("at seed " + program.seed() + ", failures: " + kinds);
            }
          },
          finding -> {
            kinds.merge(finding.failure().kind(), 1, Integer::sum);
            out.println(finding.headline());
            out.println("  " + save(fuzzer.shrink(finding, budget), folder));
          });
      out.println(
          count
              + " programs, "
              + fuzzer.faulting
              + " with faults, "
              + fuzzer.beyondJavac
              + " that crash javac; failures: "
              + kinds);
    }
    Processes.current().onFirst(() -> Files.deleteIfExists(running));
    System.exit(kinds.isEmpty() ? 0 : 1);
  }

  private static Path save(Finding finding, Path folder) {
    String name = finding.program().className();
    write(
        folder.resolve(name + ".txt"),
        finding.program().features() + "\n" + finding.failure().detail() + "\n");
    Path source = folder.resolve(name + ".java");
    write(source, finding.program().standAlone(finding.failure()));
    return source;
  }

  private static void write(Path file, String text) {
    try {
      Processes.current().onFirst(() -> Files.writeString(file, text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
