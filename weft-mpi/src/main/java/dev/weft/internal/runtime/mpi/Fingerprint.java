package dev.weft.internal.runtime.mpi;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.runtime.launch.Invocation;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.List;

/**
 * A hash of a launch's arguments that is equal on all processes, unless their host code has
 * diverged.
 */
final class Fingerprint {
  /** Hashing all of an array would cost as much as a kernel that reads it. */
  private static final int SAMPLES = 16;

  /** The arguments that a program computes with, addresses apart. */
  private final int[] arguments;

  private final long kernel;

  Fingerprint(Program program, String name) {
    var used = new BitSet();
    Region body = program.iteration().body();
    body.forEachNested(
        each -> {
          if (each.op() instanceof Op.Argument argument) {
            used.set(argument.number());
          }
        });
    used.clear(0, Abi.CAPTURED);
    used.set(
        Abi.RANDOM_KEY,
        body.contains(
            each -> each.op() instanceof Op.Argument(int number, _) && number == Abi.RANDOM_KEY));
    program.arrays().arguments().forEach(used::clear);
    arguments = used.stream().toArray();
    kernel = RandomStream.absorb(name.hashCode(), body.size());
  }

  long of(Invocation launch, List<SplitTree> trees) {
    long hash = RandomStream.absorb(kernel, launch.cells());
    for (int argument : arguments) {
      hash = RandomStream.absorb(hash, launch.words()[argument]);
    }
    for (SplitTree tree : trees) {
      hash = RandomStream.absorb(hash, tree.number);
    }
    for (ArrayCopies.Argument argument : launch.arrays()) {
      Object array = argument.array();
      Class<?> element = array.getClass().getComponentType();
      int length = (element != null && element.isPrimitive()) ? Array.getLength(array) : 0;
      for (long at = 0; at < length; at += Math.ceilDiv(length, SAMPLES)) {
        hash = RandomStream.absorb(hash, Array.get(array, (int) at).hashCode());
      }
    }
    return hash;
  }
}
