package dev.weft.internal.lower.simt;

import dev.weft.KernelCompileException;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * A kernel that a GPU back end can take. It has no field operations but those on local arrays, no
 * vectors, and only the memory accesses that the device's {@link Abilities} claim.
 *
 * @param group the threads in a group
 * @param arguments the numbers of the arguments that it uses, in the order in which it is given
 *     them
 * @param buffers the arguments that are the bases of the buffers that it uses, in the order in
 *     which it is given those. Any other base leads into that of {@link Given#STAGING}.
 */
public record GridKernel(
    Function function,
    int group,
    List<Integer> arguments,
    List<Integer> buffers,
    MessageFormat format) {
  static GridKernel of(Function function, int group, Set<Integer> treeBases, MessageFormat format) {
    Set<Integer> arguments = new TreeSet<>();
    Set<Integer> buffers = new TreeSet<>();
    function
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof Op.Argument argument) {
                arguments.add(argument.number());
              } else if (instruction.op() instanceof Op.Memory) {
                boolean own =
                    instruction.operand(0).op() instanceof Op.Argument(int number, _)
                        && (number < 0 || treeBases.contains(number));
                buffers.add(
                    own
                        ? ((Op.Argument) Objects.requireNonNull(instruction.operand(0).op()))
                            .number()
                        : Given.STAGING.number());
              }
            });
    return new GridKernel(function, group, List.copyOf(arguments), List.copyOf(buffers), format);
  }

  /** The refusal by a device that takes only so many arguments. */
  public KernelCompileException tooManyArguments(int most) {
    return new KernelCompileException(
        "This kernel uses "
            + arguments.size()
            + " captured values, and the device allows "
            + most
            + "; keep them in an array or a field");
  }

  /** Which of the buffers a base leads into. */
  public int bufferOf(Value base) {
    int own = base.op() instanceof Op.Argument argument ? buffers.indexOf(argument.number()) : -1;
    return own >= 0 ? own : buffers.indexOf(Given.STAGING.number());
  }
}
