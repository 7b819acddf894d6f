package dev.weft.internal.front.bytecode;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parsed class file of a loaded class. */
public final class ClassFiles {
  private static final Function<Class<?>, ClassFiles> LOADED =
      Redefinitions.cached(ClassFiles::new);

  private final Class<?> type;
  private final String sourceFile;
  private final Map<String, Method> methods = new HashMap<>();
  private final Map<String, Class<?>> resolved = new ConcurrentHashMap<>();

  private ClassFiles(Class<?> type) {
    this.type = type;
    ClassModel model = ClassBytes.parse(type);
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
   * Reads a class, once for each time that it is defined.
   *
   * @throws Unreadable if its code cannot be known
   */
  public static ClassFiles of(Class<?> type) {
    return LOADED.apply(type);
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
