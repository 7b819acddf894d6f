package dev.weft.internal.front.bytecode;

import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A method in a class file. */
public final class Method {
  private final ClassFiles owner;
  private final MethodModel model;
  private final String name;
  private final int flags;
  private volatile @Nullable FlowGraph graph;

  Method(ClassFiles owner, MethodModel model) {
    this.owner = owner;
    this.model = model;
    this.name = model.methodName().stringValue();
    this.flags = model.flags().flagsMask();
  }

  /** The method that a name and a descriptor select in a class, as the JVM links a call. */
  public static Method find(Class<?> type, String name, String descriptor) {
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> at = type; at != null; at = at.getSuperclass()) {
      Method method =
          at.isHidden() || at.isArray() ? null : ClassFiles.of(at).declared(name, descriptor);
      if (method != null) {
        return method;
      }
      collectInterfaces(at, interfaces);
    }
    Method best = null;
    for (Class<?> at : interfaces) {
      Method method = ClassFiles.of(at).declared(name, descriptor);
      if (method != null && !method.isStatic() && !method.isPrivate()) {
        best = best == null || method.isMoreSpecificThan(best) ? method : best;
      }
    }
    if (best == null && type.isInterface()) {
      return find(Object.class, name, descriptor);
    }
    if (best == null) {
      throw new Unreadable(
          type.getName()
              + " has no method "
              + name
              + descriptor
              + " in its class file; rebuild and restart the program");
    }
    return best;
  }

  private boolean isMoreSpecificThan(Method other) {
    return other.owner().isAssignableFrom(owner())
        || (other.isAbstract() && !owner().isAssignableFrom(other.owner()));
  }

  private static void collectInterfaces(Class<?> type, Set<Class<?>> into) {
    for (Class<?> extended : type.getInterfaces()) {
      if (into.add(extended)) {
        collectInterfaces(extended, into);
      }
    }
  }

  /** The method that a virtual call of this one runs on an object of a class. */
  public Method selectIn(Class<?> receiver) {
    if (isPrivate()) {
      return this;
    }
    boolean packageOnly = (flags & (ClassFile.ACC_PUBLIC | ClassFile.ACC_PROTECTED)) == 0;
    List<Method> candidates = new ArrayList<>();
    for (Class<?> at = receiver;
        packageOnly && at != null && at != owner();
        at = at.getSuperclass()) {
      Method method = ClassFiles.of(at).declared(name, descriptor());
      if (method != null) {
        candidates.addFirst(method);
      }
    }
    // A method without an access modifier is overridden only from within its own package.
    for (Method method : candidates) {
      if (method.owner().getPackageName().equals(owner().getPackageName())) {
        return method.selectIn(receiver);
      }
    }
    return packageOnly ? this : find(receiver, name, descriptor());
  }

  public Class<?> owner() {
    return owner.type();
  }

  public ClassFiles classFile() {
    return owner;
  }

  public String name() {
    return name;
  }

  public String descriptor() {
    return model.methodType().stringValue();
  }

  public MethodTypeDesc signature() {
    return model.methodTypeSymbol();
  }

  public boolean isStatic() {
    return (flags & ClassFile.ACC_STATIC) != 0;
  }

  public boolean isPrivate() {
    return (flags & ClassFile.ACC_PRIVATE) != 0;
  }

  public boolean isAbstract() {
    return (flags & ClassFile.ACC_ABSTRACT) != 0;
  }

  public boolean isNative() {
    return (flags & ClassFile.ACC_NATIVE) != 0;
  }

  public boolean isSynchronized() {
    return (flags & ClassFile.ACC_SYNCHRONIZED) != 0;
  }

  /** The code of a method that is neither abstract nor native. */
  public FlowGraph graph() {
    FlowGraph known = graph;
    if (known == null) {
      // A class model parses lazily and is not documented as safe for threads.
      synchronized (owner) {
        known = new FlowGraph(model.code().orElseThrow());
      }
      graph = known;
    }
    return known;
  }

  @Override
  public String toString() {
    return owner().getName() + "." + name;
  }
}
