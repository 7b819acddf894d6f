package dev.weft.internal.bytecode;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The parsed class file of a loaded class. */
public final class ClassFiles {
  private static final long CLOCK_SLACK_MILLIS = 2000;

  private static final ClassValue<ClassFiles> LOADED =
      new ClassValue<>() {
        @Override
        protected ClassFiles computeValue(Class<?> type) {
          return new ClassFiles(type);
        }
      };

  private final Class<?> type;
  private final String sourceFile;
  private final Map<String, Method> methods = new HashMap<>();
  private final Map<String, Class<?>> resolved = new ConcurrentHashMap<>();

  private ClassFiles(Class<?> type) {
    this.type = type;
    ClassModel model = ClassFile.of().parse(bytes(type));
    sourceFile =
        model
            .findAttribute(Attributes.sourceFile())
            .map(attribute -> attribute.sourceFile().stringValue())
            .orElse(type.getName());
    for (MethodModel method : model.methods()) {
      methods.put(
          method.methodName().stringValue() + method.methodType().stringValue(),
          new Method(this, method));
    }
  }

  /**
   * Reads a class once.
   *
   * @throws Unreadable if its loader does not give its bytes, or they have changed since the start
   */
  public static ClassFiles of(Class<?> type) {
    return LOADED.get(type);
  }

  private static byte[] bytes(Class<?> type) {
    String resource = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream in = type.getResourceAsStream(resource)) {
      if (in == null) {
        throw new Unreadable(
            "the bytecode of "
                + type.getName()
                + " is not a resource of its class loader;"
                + " use a class that was compiled from source");
      }
      byte[] bytes = in.readAllBytes();
      if (ClassLoader.getSystemClassLoader().equals(type.getClassLoader())) {
        requireUnchanged(type, type.getResource(resource));
      }
      return bytes;
    } catch (IOException | URISyntaxException e) {
      throw new Unreadable("the bytecode of " + type.getName() + " cannot be read: " + e, e);
    }
  }

  /**
   * Compiling a class file that was rebuilt after its class was loaded would give a wrong kernel.
   * The JVM does not tell when it loaded a class, so any change since it started counts. Other
   * loaders may serve classes that the program itself has just compiled.
   */
  private static void requireUnchanged(Class<?> type, @Nullable URL url)
      throws IOException, URISyntaxException {
    if (url == null) {
      return;
    }
    URLConnection connection = url.openConnection();
    URL file = connection instanceof JarURLConnection jar ? jar.getJarFileURL() : url;
    long modified = file.getProtocol().equals("file") ? new File(file.toURI()).lastModified() : 0;
    // A time in the future comes from another machine's clock, and no restart would cure it.
    if (modified > Start.MILLIS && modified <= System.currentTimeMillis() + CLOCK_SLACK_MILLIS) {
      throw new Unreadable(
          type.getName() + " was compiled again after the program started; restart the program");
    }
  }

  private static final class Start {
    static final long MILLIS = ManagementFactory.getRuntimeMXBean().getStartTime();
  }

  public Class<?> type() {
    return type;
  }

  public String sourceFile() {
    return sourceFile;
  }

  /** A method that this class itself declares. */
  public @Nullable Method declared(String name, String descriptor) {
    return methods.get(name + descriptor);
  }

  /** The one method of this name that this class itself declares. */
  public Method named(String name) {
    return methods.values().stream()
        .filter(method -> method.name().equals(name))
        .findAny()
        .orElseThrow();
  }

  /** The class that a name in this class file means. It is not initialised. */
  public Class<?> resolve(ClassDesc name) {
    return resolved.computeIfAbsent(name.descriptorString(), d -> resolve("()" + d).returnType());
  }

  public MethodType resolve(MethodTypeDesc signature) {
    return resolve(signature.descriptorString());
  }

  private MethodType resolve(String descriptor) {
    try {
      return MethodType.fromMethodDescriptorString(descriptor, type.getClassLoader());
    } catch (TypeNotPresentException e) {
      throw new Unreadable("class " + e.typeName() + " is missing; add it to the class path", e);
    }
  }
}
