package dev.weft.internal.front.bytecode;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parsed class file of a loaded class. */
public final class ClassFiles {
  private static final Function<Class<?>, ClassFiles> LOADED =
      Redefinitions.cached(ClassFiles::new);

  private final Class<?> type;
  private final ClassModel model;
  private final String sourceFile;
  private final SourceMap sourceMap;
  private final Map<String, Method> methods = new HashMap<>();
  private final Map<String, Class<?>> resolved = new ConcurrentHashMap<>();

  private ClassFiles(Class<?> type) {
    this.type = type;
    model = ClassBytes.parse(type);
    sourceFile =
        model
            .findAttribute(Attributes.sourceFile())
            .map(attribute -> attribute.sourceFile().stringValue())
            .orElse(type.getName());
    sourceMap =
        new SourceMap(
            type.getName(),
            sourceFile,
            model
                .findAttribute(Attributes.sourceDebugExtension())
                .map(attribute -> new String(attribute.contents(), StandardCharsets.UTF_8))
                .orElse(""));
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

  /**
   * The frames that a line number in one of this class's methods stands for, innermost first. There
   * are two in a function that Kotlin has inlined.
   */
  public List<StackTraceElement> frames(String method, int line) {
    return sourceMap.frames(method, line);
  }

  /** A method that this class itself declares. */
  public @Nullable Method declared(String name, String descriptor) {
    return methods.get(name + descriptor);
  }

  /** The instructions and labels of its methods, but for the one that deserialises lambdas. */
  synchronized List<CodeElement> code() {
    return model.methods().stream()
        .filter(method -> !method.methodName().equalsString("$deserializeLambda$"))
        .flatMap(method -> method.code().stream())
        .flatMap(CodeModel::elementStream)
        .filter(element -> element instanceof Instruction || element instanceof LabelTarget)
        .toList();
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
