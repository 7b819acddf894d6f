package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Lambda;
import dev.weft.internal.front.capture.CapturedDomains;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Type;
import dev.weft.internal.runtime.model.HostCell;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Val.Struct} is, and what its parts are. Structs of equal kinds merge part by part.
 */
sealed interface Kind {
  Class<?> type();

  /** A record, or another object whose fields are all final. The parts are its fields. */
  record Fields(Class<?> type) implements Kind {}

  /** A box. The part is its value. */
  record Box(Class<?> type) implements Kind {}

  /** An enum constant. The part is its ordinal. */
  record Constant(Class<?> type) implements Kind {}

  /**
   * A lambda. The parts are what it captured.
   *
   * @param markers the interfaces that it has besides its functional one
   */
  record Closure(Lambda lambda, List<Class<?>> markers) implements Kind {
    @Override
    public Class<?> type() {
      return lambda.implemented();
    }
  }

  /** A string that is the parts, of these static types, one after another. */
  record Text(List<Class<?>> types) implements Kind {
    @Override
    public Class<?> type() {
      return String.class;
    }
  }

  /** The string that the host gets from a static method of the JDK. The parts are the arguments. */
  record Rendered(Class<?> owner, String name, MethodType signature) implements Kind {
    @Override
    public Class<?> type() {
      return String.class;
    }
  }

  /** What an array held when it was given to such a method. The parts are its elements. */
  record Elements(Class<?> type) implements Kind {}

  /** An argument of a format. The parts are its text, and its boxed hash or null. */
  record Described() implements Kind {
    @Override
    public Class<?> type() {
      return Object.class;
    }
  }

  /** An exception, which the host makes if it is thrown. The parts are the arguments. */
  record Thrown(Constructor<?> constructor) implements Kind {
    @Override
    public Class<?> type() {
      return constructor.getDeclaringClass();
    }
  }

  /**
   * An exception on its way through handlers. The parts are the number of the site that raised it,
   * and then that site's details, of these types.
   */
  record Raised(Class<?> type, List<Type> details) implements Kind {}

  /** Such an exception, and another that it has suppressed. */
  record Suppressing(Class<?> type) implements Kind {}

  /** The message of an exception, which may turn out to be null. The part is the exception. */
  record Message() implements Kind {
    @Override
    public Class<?> type() {
      return String.class;
    }
  }

  /**
   * A range, a node or a field. The parts are its origin and then its sizes.
   *
   * @param slot of the captured domain that it is, or is a view of; -1 for a range made here
   * @param suffix what messages add to that domain's name
   */
  record Domain(
      Class<?> type,
      int slot,
      String suffix,
      CapturedDomains.Status status,
      List<Integer> axes,
      CapturedDomains.@Nullable Cells cells)
      implements Kind {}

  /** A {@link dev.weft.Cell}. The parts are its field and then its checked index, from zero. */
  record Cell(Domain field) implements Kind {
    @Override
    public Class<?> type() {
      return HostCell.class;
    }
  }

  /** The copy of a captured array, or of a row in it. The parts are its address and its length. */
  record Copied(Class<?> type, int rootSlot) implements Kind {}

  /**
   * An array that the kernel made, or a row of one, in memory. The first part is where it starts.
   *
   * @param length {@link #VARYING} if that is the second part
   */
  record Local(Class<?> type, FieldOp.Local array, int length, Object allocation)
      implements InMemory {
    static final int VARYING = -1;

    @Override
    public List<FieldOp.Local> arrays() {
      return List.of(array);
    }
  }

  /** The same for an array of plain data, with an array of primitives for each leaf. */
  record LocalRecords(Class<?> type, List<FieldOp.Local> arrays, int length, Object allocation)
      implements InMemory {}

  /** An array in the iteration's memory, whose first part is where it starts there. */
  sealed interface InMemory extends Kind {
    List<FieldOp.Local> arrays();
  }

  /** A view of a captured buffer or segment. The parts are its start and its size, in bytes. */
  record Memory(Class<?> type, Val.Host owner) implements Kind {}

  /** One of many captured objects, whose fields lie in {@link Columns}. The part is its row. */
  record Row(Class<?> type) implements Kind {}

  /**
   * A stream. The parts are its {@link StreamStages.Source}, and an array that says if it is used.
   */
  record Stream(Class<?> type) implements Kind {}

  /** A function of some interface, as {@link StreamStages} calls it. The part is the function. */
  record Boxing(Class<?> type) implements Kind {}

  /** The memory of a collection that the kernel made. The parts are an array for each leaf. */
  record Cells(Class<?> type, Trace allocation) implements Kind {}

  /** A list that the kernel made and cannot change. The part is the array of its elements. */
  record Listed(Class<?> type) implements Kind {}

  /** An {@code int[]} that never changes, as those behind a switch on enums. It has no parts. */
  record Table(List<Integer> entries) implements Kind {
    @Override
    public Class<?> type() {
      return int[].class;
    }
  }

  /** The array in which a coverage tool marks what has run. Kernels drop what is stored in it. */
  record Probes() implements Kind {
    @Override
    public Class<?> type() {
      return boolean[].class;
    }
  }

  /** Several values of the lifter's own. */
  record Tuple(int size) implements Kind {
    @Override
    public Class<?> type() {
      return void.class;
    }
  }
}
