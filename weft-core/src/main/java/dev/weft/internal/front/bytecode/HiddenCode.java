package dev.weft.internal.front.bytecode;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.Instruction;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks into the classes that the JVM makes for lambdas. They have no class file and cannot be
 * retransformed, but JVMTI gives their constants and their bytecode.
 */
final class HiddenCode {
  // Numbers from the JVMTI specification, which counts functions from one.
  private static final int TOOL_VERSION = 0x30010200;
  private static final int DEALLOCATE = 47;
  private static final int GET_BYTECODES = 75;
  private static final int GET_CONSTANT_POOL = 146;
  private static final int ADD_CAPABILITIES = 142;
  private static final long CAN_GET_BYTECODES_AND_CONSTANTS = 1L << 3 | 1L << 35;

  // Numbers from the JNI specification.
  static final int JNI_VERSION = 0x10008;
  private static final int GET_METHOD_ID = 33;

  /** It is never disposed of, for the reason that {@link Tool} gives. */
  private static long tool;

  private HiddenCode() {}

  /** The instructions of one of a class's instance methods; null if the JVM will not give them. */
  static @Nullable List<Instruction> instructions(Class<?> type, String name, String descriptor) {
    byte[] file = Inspector.ask(jni -> read(jni, type, name, descriptor));
    return file == null
        ? null
        : ClassFile.of()
            .parse(file)
            .methods()
            .getFirst()
            .code()
            .orElseThrow()
            .elementStream()
            .filter(Instruction.class::isInstance)
            .map(Instruction.class::cast)
            .toList();
  }

  private static synchronized long tool(Jni jni) {
    if (tool == 0) {
      tool = jni.environment(TOOL_VERSION);
    }
    Jni.require(
        Jni.call(tool, ADD_CAPABILITIES - 1, jni.words(CAN_GET_BYTECODES_AND_CONSTANTS, 0)));
    return tool;
  }

  private static byte[] read(Jni jni, Class<?> type, String name, String descriptor) {
    long env = tool(jni);
    long reference = jni.reference(type);
    try (var arena = Arena.ofConfined()) {
      long method =
          Jni.call(
              jni.environment(JNI_VERSION),
              GET_METHOD_ID,
              reference,
              arena.allocateFrom(name).address(),
              arena.allocateFrom(descriptor).address());
      long out = jni.words(0, 0, 0);
      Jni.require(Jni.call(env, GET_BYTECODES - 1, method, out, out + 8));
      byte[] code = take(env, out);
      MemorySegment function =
          MemorySegment.ofAddress(Jni.word(Jni.word(env) + 8L * (GET_CONSTANT_POOL - 1)));
      Jni.require(
          (long)
              Linker.nativeLinker()
                  .downcallHandle(
                      function,
                      FunctionDescriptor.of(
                          JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG))
                  .invokeExact(env, reference, out + 16, out, out + 8));
      return classFile((int) Jni.word(out + 16), take(env, out), descriptor, code);
    } catch (Throwable e) {
      throw new Jni.Unsupported(e);
    }
  }

  /** Copies and frees the bytes whose count and address JVMTI has left in two words. */
  private static byte[] take(long env, long out) {
    int count = (int) Jni.word(out);
    byte[] bytes = Jni.memory(Jni.word(out + 8), count).toArray(JAVA_BYTE);
    var _ = Jni.call(env, DEALLOCATE - 1, Jni.word(out + 8));
    return bytes;
  }

  /** The least class file that holds some constants and one method's code. */
  private static byte[] classFile(int count, byte[] constants, String descriptor, byte[] code)
      throws IOException {
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    out.writeInt(ClassFile.MAGIC_NUMBER);
    out.writeInt(ClassFile.JAVA_25_VERSION);
    out.writeShort(count + 2);
    out.write(constants);
    for (String text : List.of("Code", descriptor)) {
      out.writeByte(PoolEntry.TAG_UTF8);
      out.writeUTF(text);
    }
    // The class has no flags, names, interfaces or fields. Its method is named "Code" too.
    for (int number : new int[] {0, 0, 0, 0, 0, 1, 0, count, count + 1, 1, count}) {
      out.writeShort(number);
    }
    out.writeInt(12 + code.length);
    out.writeInt(0);
    out.writeInt(code.length);
    out.write(code);
    // There are no handlers, and neither the code nor the class has attributes.
    out.write(new byte[6]);
    return bytes.toByteArray();
  }
}
