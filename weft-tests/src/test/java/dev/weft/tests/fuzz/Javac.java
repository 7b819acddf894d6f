package dev.weft.tests.fuzz;

import dev.weft.Device;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles sources in memory, against Weft's API. */
final class Javac implements AutoCloseable {
  /** The sources are not legal Java. */
  static final class Rejected extends Exception {
    Rejected(String errors) {
      super(errors);
    }
  }

  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final StandardJavaFileManager files =
      compiler.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);

  Javac() {
    try {
      URI weft = Device.class.getProtectionDomain().getCodeSource().getLocation().toURI();
      files.setLocationFromPaths(StandardLocation.CLASS_PATH, List.of(Path.of(weft)));
    } catch (IOException | URISyntaxException e) {
      throw new IllegalStateException("Weft's classes cannot be found", e);
    }
  }

  /** Compiles sources, given by the names of their classes, in one run. */
  ClassLoader compile(Map<String, String> sources) throws Rejected {
    Map<String, ByteArrayOutputStream> classes = new HashMap<>();
    JavaFileManager output =
        new ForwardingJavaFileManager<>(files) {
          @Override
          public JavaFileObject getJavaFileForOutput(
              Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:///" + name), kind) {
              @Override
              public OutputStream openOutputStream() {
                return classes.computeIfAbsent(name + ".class", _ -> new ByteArrayOutputStream());
              }
            };
          }
        };
    List<JavaFileObject> units =
        sources.entrySet().stream()
            .map(
                e ->
                    SimpleJavaFileObject.forSource(
                        URI.create("memory:///" + e.getKey() + ".java"), e.getValue()))
            .toList();
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    var log = new StringWriter();
    List<String> options = List.of("-proc:none", "-nowarn", "-Xlint:none");
    if (!compiler.getTask(log, output, diagnostics, options, null, units).call()) {
      throw new Rejected(
          diagnostics.getDiagnostics().stream()
                  .filter(d -> d.getKind() == Diagnostic.Kind.ERROR)
                  .map(d -> "line " + d.getLineNumber() + ": " + d.getMessage(Locale.ROOT) + "\n")
                  .collect(Collectors.joining())
              + log);
    }
    return new Loader(classes);
  }

  @Override
  public void close() {
    try {
      files.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Serves class files as resources too, since that is how Weft reads a kernel. */
  private static final class Loader extends ClassLoader {
    private final Map<String, ByteArrayOutputStream> classes;

    Loader(Map<String, ByteArrayOutputStream> classes) {
      super(Device.class.getClassLoader());
      this.classes = classes;
      setDefaultAssertionStatus(true);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      ByteArrayOutputStream file = classes.get(name + ".class");
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      return defineClass(name, file.toByteArray(), 0, file.size());
    }

    @Override
    public InputStream getResourceAsStream(String name) {
      ByteArrayOutputStream file = classes.get(name);
      return file == null
          ? super.getResourceAsStream(name)
          : new ByteArrayInputStream(file.toByteArray());
    }
  }
}
