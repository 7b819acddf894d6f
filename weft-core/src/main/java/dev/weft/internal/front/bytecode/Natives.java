package dev.weft.internal.front.bytecode;

import java.lang.invoke.MethodType;

/** Gives native methods code that is in no library. */
public final class Natives {
  private Natives() {}

  /**
   * Binds a native method to the address of a JNI function, and says whether the JVM allowed it.
   */
  public static boolean bind(Class<?> owner, String name, MethodType signature, long code) {
    return Inspector.ask(
            jni -> {
              jni.register(jni.reference(owner), name, signature, code);
              return true;
            })
        != null;
  }
}
