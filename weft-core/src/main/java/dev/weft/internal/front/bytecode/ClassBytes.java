package dev.weft.internal.front.bytecode;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.LongEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.management.ManagementFactory;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.security.CodeSource;
import org.jspecify.annotations.Nullable;

/**
 * Finds the code that the JVM runs for a class. Its class file serves where that is sure to be what
 * was loaded. Otherwise the JVM is asked, since the file may have been rebuilt, or there is none.
 */
final class ClassBytes {
  private static final long START_MILLIS = ManagementFactory.getRuntimeMXBean().getStartTime();

  private ClassBytes() {}

  /**
   * Reads a class.
   *
   * @throws Unreadable if its code cannot be known
   */
  static ClassModel parse(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    boolean ofJdk = loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    if (ofJdk || (!Redefinitions.watch(type) && hasUntouchedFile(type))) {
      byte[] file = resource(type);
      if (file != null) {
        return ClassFile.of().parse(file);
      }
    }
    byte[] loaded = Inspector.classFile(type);
    if (loaded == null) {
      throw new Unreadable(
          "the JVM does not give the code of "
              + type.getName()
              + ", and it has no class file that is older than the program; restart the program");
    }
    ClassModel model = ClassFile.of().parse(loaded);
    return model.methods().stream().anyMatch(m -> m.methodName().equalsString("$jacocoInit"))
        ? withoutProbes(type, model)
        : model;
  }

  private static String nameOf(Class<?> type) {
    return "/" + type.getName().replace('.', '/') + ".class";
  }

  private static byte @Nullable [] resource(Class<?> type) {
    try (InputStream in = type.getResourceAsStream(nameOf(type))) {
      return in == null ? null : in.readAllBytes();
    } catch (IOException e) {
      throw new Unreadable("the bytecode of " + type.getName() + " cannot be read: " + e, e);
    }
  }

  /** The JVM does not tell when it loaded a class, so any change since it started counts. */
  private static boolean hasUntouchedFile(Class<?> type) {
    URL url = type.getResource(nameOf(type));
    if (url == null) {
      return false;
    } else if (url.getProtocol().equals("jrt") || url.getProtocol().startsWith("sourcelauncher-")) {
      return true;
    }
    CodeSource source = type.getProtectionDomain().getCodeSource();
    try {
      Path file = fileOf(url);
      Path origin = source == null ? null : fileOf(source.getLocation());
      // A loader may serve its parent's file for a class of its own, and a plug-in's whole folder
      // may be replaced by an older one.
      return file != null
          && origin != null
          && file.startsWith(origin)
          && isOld(file)
          && (ClassLoader.getSystemClassLoader().equals(type.getClassLoader()) || isOld(origin));
    } catch (IOException | URISyntaxException | IllegalArgumentException unknown) {
      return false;
    }
  }

  private static @Nullable Path fileOf(@Nullable URL url) throws IOException, URISyntaxException {
    URL file =
        url != null
                && url.getProtocol().equals("jar")
                && url.openConnection() instanceof JarURLConnection jar
            ? jar.getJarFileURL()
            : url;
    return file != null && file.getProtocol().equals("file")
        ? Path.of(file.toURI()).normalize()
        : null;
  }

  private static boolean isOld(Path file) throws IOException {
    return FileTimes.changed(file).toMillis() < START_MILLIS;
  }

  /**
   * JaCoCo adds probes to a class as it is loaded, which no kernel can run. It also adds the CRC-64
   * of the original, which shows whether the file is still that.
   */
  private static ClassModel withoutProbes(Class<?> type, ClassModel probed) {
    byte[] file = resource(type);
    if (file != null) {
      long checksum = crc64(file);
      for (PoolEntry entry : probed.constantPool()) {
        if (entry instanceof LongEntry constant && constant.longValue() == checksum) {
          return ClassFile.of().parse(file);
        }
      }
    }
    throw new Unreadable(
        type.getName()
            + " is measured by JaCoCo, and its class file is gone or has been rebuilt; restart the"
            + " program, or exclude the class from coverage");
  }

  private static long crc64(byte[] bytes) {
    long sum = 0;
    for (byte each : bytes) {
      sum ^= each & 0xFF;
      for (int bit = 0; bit < 8; bit++) {
        sum = (sum >>> 1) ^ (-(sum & 1) & 0xD800000000000000L);
      }
    }
    return sum;
  }
}
