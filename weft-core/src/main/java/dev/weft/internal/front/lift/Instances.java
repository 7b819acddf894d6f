package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** Makes objects, and reads and writes their fields. */
final class Instances {
  private Instances() {}

  /** The value of a variable that has not been assigned. */
  static Val zero(Class<?> type) {
    return type.isPrimitive()
        ? new Val.Num(Value.constant(Type.of(Scalar.computing(type)), 0))
        : Val.Null.NULL;
  }

  /** An object whose constructor has yet to run. */
  static Val.Mutable allocate(Context cx, Class<?> named) {
    Class<?> type = GrowableCalls.toMake(cx, named);
    if (type == String.class) {
      throw cx.refuse(
          "a kernel cannot construct a String; join strings with +, or use String.valueOf");
    }
    Hosts.initialiseForUse(cx, type);
    List<Val> contents = new ArrayList<>();
    if (type == StringBuilder.class) {
      contents.add(Hosts.constant(cx, ""));
    } else if (!Throwable.class.isAssignableFrom(type)) {
      ClassFields.of(type).instance.forEach(field -> contents.add(zero(field.getType())));
    }
    return create(cx, type, contents);
  }

  static Val.Mutable create(Context cx, Class<?> type, List<Val> contents) {
    var object = new Val.Mutable(cx.nextId++, type);
    cx.world.heap.put(object.id(), contents);
    return object;
  }

  /** {@code new} and a constructor together. */
  static Val construct(Context cx, Method constructor, List<Val> arguments) {
    return initialise(cx, allocate(cx, constructor.owner()), constructor, arguments);
  }

  /** A record of these components, whose constructor is taken to have run already. */
  static Val.Struct record(Context cx, Class<?> type, List<Val> components) {
    return new Val.Struct(new Kind.Fields(type), components, newIdentity(cx));
  }

  static Val.Identity newIdentity(Context cx) {
    return new Val.Identity(cx.world.epoch, Value.i32(cx.nextId++));
  }

  /** Runs a constructor, and returns what stands for the object from now on. */
  static Val initialise(Context cx, Val.Mutable object, Method constructor, List<Val> arguments) {
    Class<?> type = object.type();
    if (type == StringBuilder.class) {
      for (Val argument : arguments) {
        if (argument instanceof Val.Num(Value capacity)) {
          cx.check(
              cx.b.less(Value.i32(-1), capacity),
              NegativeArraySizeException::new,
              "A negative capacity");
        } else {
          Val start = cx.nonNull(argument, "start a StringBuilder with");
          cx.world.set(object, 0, Reports.text(cx, List.of(Object.class), List.of(start)));
        }
      }
      return object;
    }
    if (Boxes.isBox(type) && arguments.getFirst() instanceof Val.Num(Value number)) {
      return Hosts.box(type, new Val.Num(cx.b.cast(Scalar.computing(Boxes.unwrap(type)), number)));
    }
    if (Throwable.class.isAssignableFrom(type)) {
      cx.world.heap.remove(object.id());
      return Reports.exception(cx, constructor, arguments);
    }
    if (GrowableCalls.apparent(type) == constructor.owner() && type != constructor.owner()) {
      return initialise(cx, object, GrowableCalls.select(cx, type, constructor), arguments);
    }
    ClassFields fields = ClassFields.of(type);
    boolean outermost = cx.constructing.add(object.id());
    if (outermost && fields.storesOnly && constructor == fields.canonical) {
      cx.constructing.remove(object.id());
      cx.world.heap.remove(object.id());
      return record(cx, type, arguments);
    }
    if (constructor.owner() != Object.class && constructor.owner() != Record.class) {
      List<Val> all = new ArrayList<>(List.of(object));
      all.addAll(arguments);
      var _ = Calls.inline(cx, constructor, all);
    }
    if (!outermost) {
      return object;
    }
    cx.constructing.remove(object.id());
    if (!fields.allFinal || hasEscaped(cx, object)) {
      return object;
    }
    List<Val> contents = cx.world.contents(object);
    cx.world.heap.remove(object.id());
    return record(cx, type, contents);
  }

  /** {@link Object#clone} of an object that is no array. */
  static Val copy(Context cx, Val object) {
    if (!References.is(object, Cloneable.class)) {
      throw cx.fail(CloneNotSupportedException::new, (_, _) -> "The object is not Cloneable");
    }
    return create(
        cx,
        object.type(),
        ClassFields.of(object.type()).instance.stream()
            .map(field -> read(cx, object, field))
            .toList());
  }

  private static boolean hasEscaped(Context cx, Val.Mutable object) {
    boolean[] found = {false};
    cx.world.forEachReachable(
        List.of(), Integer.MAX_VALUE, part -> found[0] |= object.equals(part));
    return found[0];
  }

  static Val read(Context cx, Val reference, Field field) {
    if (reference instanceof Val.Struct struct && struct.kind() instanceof Kind.Fields) {
      return struct.parts().get(position(field));
    }
    return cx.onObject(
        reference, "read field " + field.getName() + " of", object -> readOf(cx, object, field));
  }

  private static Val readOf(Context cx, Val object, Field field) {
    if (object instanceof Val.Host host) {
      return Hosts.read(cx, host, field);
    } else if (object instanceof Val.Mutable mutable) {
      return cx.world.contents(mutable).get(position(field));
    }
    var struct = (Val.Struct) object;
    if (struct.kind() instanceof Kind.Constant) {
      return Hosts.forEachConstant(cx, struct, constant -> Hosts.read(cx, constant, field));
    } else if (struct.kind() instanceof Kind.Row) {
      return cx.columns.read(struct, field);
    } else if (struct.kind() instanceof Kind.Box) {
      return struct.parts().getFirst();
    } else if (struct.kind() instanceof Kind.Fields) {
      return struct.parts().get(position(field));
    }
    throw cx.refuse(
        "a kernel cannot look inside a "
            + GrowableCalls.nameOf(struct.type())
            + " that it made or caught; it can only pass it on, print it or throw it");
  }

  private static int position(Field field) {
    return ClassFields.of(field.getDeclaringClass()).instance.indexOf(field);
  }

  static void write(Context cx, Val reference, Field field, Val value) {
    var _ =
        cx.onObject(
            reference,
            "assign field " + field.getName() + " of",
            object -> {
              if (object instanceof Val.Struct struct && struct.kind() instanceof Kind.Thrown) {
                throw cx.refuse(
                    "a kernel cannot change an exception; give the value to its constructor");
              }
              if (!(object instanceof Val.Mutable mutable)) {
                String owner = field.getDeclaringClass().getSimpleName();
                throw cx.refuse(
                    Faults.isLibrary(field.getDeclaringClass().getName())
                        ? "a kernel cannot change a captured "
                            + owner
                            + "; keep shared state in a Field, and draw random numbers from Maths"
                        : "a kernel cannot assign "
                            + owner
                            + "."
                            + field.getName()
                            + " of a captured object; keep the value in a Field, or make the object inside the kernel");
              }
              if (cx.phases.shares(mutable)) {
                throw cx.phases.changed(mutable.id());
              }
              cx.world.set(mutable, position(field), value);
              return Val.Struct.NOTHING;
            });
  }
}
