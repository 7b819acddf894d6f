package dev.weft.internal.front.lift;

import dev.weft.Components;
import dev.weft.internal.front.bytecode.Unreadable;
import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.capture.Site.Recipe;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Boxes;
import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.layout.Records;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Describes values so that the host can make them again from the scalars that a site reports. */
final class Recipes {
  private final Context cx;
  private final List<Value> details = new ArrayList<>();

  Recipes(Context cx) {
    this.cx = cx;
  }

  /** The scalars that the recipes so far need. */
  List<Value> details() {
    return details;
  }

  /** Whether a reference is plain data that cannot change before the host sees it. */
  static boolean canRebuild(Val value) {
    if (value instanceof Val.Choice choice) {
      return choice.options().stream().allMatch(option -> canRebuild(option.value()));
    } else if (value instanceof Val.Struct struct) {
      Kind kind = struct.kind();
      boolean data =
          kind instanceof Kind.Box
              || kind instanceof Kind.Constant
              || kind instanceof Kind.Text
              || kind instanceof Kind.Rendered
              || kind instanceof Kind.Elements
              || kind instanceof Kind.Described
              || kind instanceof Kind.Message
              || kind instanceof Kind.Row
              || kind instanceof Kind.Thrown
              || Unwinding.isRaised(struct)
              || (kind instanceof Kind.Fields && Components.isComposite(kind.type()));
      return data && struct.parts().stream().allMatch(Recipes::canRebuild);
    }
    return !(value instanceof Val.Mutable);
  }

  /** The recipe for a value of a static type. It holds on to no captured object. */
  Recipe of(Val value, Class<?> type) {
    if (value instanceof Val.Num number) {
      int at = detail(number.value());
      return (numbers, _) -> Boxes.box(type, numbers[at]);
    } else if (value instanceof Val.Host host) {
      int slot = host.slot();
      return (_, binding) -> binding.object(slot);
    } else if (value instanceof Val.Choice choice) {
      int[] guards = choice.options().stream().mapToInt(option -> detail(option.guard())).toArray();
      List<Recipe> options =
          choice.options().stream().map(option -> of(option.value(), type)).toList();
      return (numbers, binding) -> {
        int taken = 0;
        while (taken < guards.length - 1 && numbers[guards[taken]] == 0) {
          taken++;
        }
        return options.get(taken).build(numbers, binding);
      };
    } else if (Columns.isRow(value)) {
      int at = detail(((Val.Struct) value).value(0));
      int objects = cx.columns.objects();
      return (numbers, binding) -> ((Object[]) binding.object(objects))[(int) numbers[at]];
    } else if (value == Val.Null.NULL) {
      return (_, _) -> null;
    } else if (value instanceof Val.Struct struct && struct.kind() instanceof Kind.Elements) {
      return array(value.type().getComponentType(), struct.parts());
    } else if (value.type().isArray()) {
      return array(value.type().getComponentType(), ArrayAccess.elements(cx, value));
    } else if (value instanceof Val.Struct struct) {
      return struct(struct);
    }
    throw unsupported(value);
  }

  private Recipe struct(Val.Struct struct) {
    Kind kind = struct.kind();
    Class<?> type = kind.type();
    if (kind instanceof Kind.Box) {
      return of(struct.parts().getFirst(), Boxes.unwrap(type));
    } else if (kind instanceof Kind.Constant) {
      int at = detail(struct.value(0));
      return (numbers, _) -> type.getEnumConstants()[(int) numbers[at]];
    } else if (kind instanceof Kind.Text text) {
      List<Recipe> parts = parts(struct, text.types());
      return guarded(
          struct,
          (numbers, binding) -> {
            var joined = new StringBuilder();
            parts.forEach(part -> joined.append(part.build(numbers, binding)));
            return joined.toString();
          });
    } else if (kind instanceof Kind.Described) {
      List<Recipe> parts = parts(struct, List.of(type, type));
      return (numbers, binding) ->
          new Descriptions.StandIn(
              parts.get(0).build(numbers, binding), parts.get(1).build(numbers, binding));
    } else if (kind instanceof Kind.Rendered rendered) {
      return guarded(struct, rendering(rendered, struct));
    } else if (kind instanceof Kind.Thrown thrown) {
      Recipe made = construction(thrown.constructor(), struct);
      return type == AssertionError.class ? guarded(struct, made) : made;
    } else if (kind instanceof Kind.Raised) {
      return raised(struct);
    } else if (kind instanceof Kind.Message) {
      Recipe exception = of(struct.parts().getFirst(), Throwable.class);
      return (numbers, binding) ->
          ((Throwable) Objects.requireNonNull(exception.build(numbers, binding))).getMessage();
    } else if (kind instanceof Kind.Suppressing) {
      List<Recipe> parts = parts(struct, List.of(type, type));
      return (numbers, binding) -> {
        var first = (Throwable) Objects.requireNonNull(parts.get(0).build(numbers, binding));
        first.addSuppressed(
            (Throwable) Objects.requireNonNull(parts.get(1).build(numbers, binding)));
        return first;
      };
    } else if (kind instanceof Kind.Fields && Components.isComposite(type)) {
      Records records;
      try {
        records = Records.of(type);
      } catch (InaccessibleObjectException e) {
        throw Unreadable.closed(type, e);
      }
      List<Recipe> parts =
          parts(struct, ClassFields.of(type).instance.stream().map(Field::getType).toList());
      return orCaptured(struct, (numbers, binding) -> records.make(build(parts, numbers, binding)));
    }
    throw unsupported(struct);
  }

  /** The recipe for some text, guarded if the host must describe objects in it. */
  private Recipe guarded(Val.Struct text, Recipe recipe) {
    List<Val> objects = new ArrayList<>();
    text.parts().forEach(part -> addDescribedByHost(part, objects));
    if (objects.isEmpty()) {
      return recipe;
    }
    List<Integer> slots =
        objects.stream()
            .filter(Val.Host.class::isInstance)
            .map(one -> ((Val.Host) one).slot())
            .toList();
    return cx.captures().changes().guard(recipe, slots, Trace.frames(cx.trace));
  }

  private static void addDescribedByHost(Val value, List<Val> objects) {
    if (value instanceof Val.Choice choice) {
      choice.options().forEach(option -> addDescribedByHost(option.value(), objects));
    } else if (value instanceof Val.Host host && host.type() != String.class) {
      // The methods of a record around it may look inside any object.
      if (!Descriptions.showsNoState(host.type())
          || objects.stream().anyMatch(Val.Struct.class::isInstance)) {
        objects.add(host);
      }
    } else if (value instanceof Val.Struct struct && struct.type() != String.class) {
      if (Descriptions.runsUserCode(struct.type())) {
        objects.add(struct);
      }
      struct.parts().forEach(part -> addDescribedByHost(part, objects));
    }
  }

  /** A record that is held by value may be one of the captured ones, which is then the result. */
  private Recipe orCaptured(Val.Struct record, Recipe made) {
    Val.Identity identity = record.identity();
    if (identity == null || identity.number().isConstant()) {
      return made;
    }
    int at = detail(identity.number());
    List<Integer> slots = cx.captures().identified();
    return (numbers, binding) ->
        (int) numbers[at] < 0
            ? binding.object(slots.get(-1 - (int) numbers[at]))
            : made.build(numbers, binding);
  }

  private Recipe raised(Val.Struct struct) {
    List<Site> sites = cx.sites;
    int from = details.size();
    details.addAll(struct.values());
    int to = details.size();
    return (numbers, binding) ->
        sites.get((int) numbers[from]).fault(Arrays.copyOfRange(numbers, from + 1, to), binding);
  }

  private Recipe rendering(Kind.Rendered method, Val.Struct struct) {
    List<Recipe> parts = parts(struct, method.signature().parameterList());
    return (numbers, binding) -> {
      try {
        return MethodHandles.publicLookup()
            .findStatic(method.owner(), method.name(), method.signature())
            .asFixedArity()
            .invokeWithArguments(build(parts, numbers, binding));
      } catch (Throwable e) {
        throw Handles.unchecked(e);
      }
    };
  }

  private Recipe construction(Constructor<?> constructor, Val.Struct struct) {
    List<Recipe> parts = parts(struct, List.of(constructor.getParameterTypes()));
    return (numbers, binding) -> {
      try {
        return constructor.newInstance(build(parts, numbers, binding));
      } catch (InvocationTargetException e) {
        throw Handles.unchecked(Objects.requireNonNull(e.getCause()));
      } catch (ReflectiveOperationException e) {
        throw Handles.unchecked(e);
      }
    };
  }

  private Recipe array(Class<?> component, List<Val> elements) {
    List<Recipe> parts = elements.stream().map(element -> of(element, component)).toList();
    return (numbers, binding) -> {
      Object array = Array.newInstance(component, parts.size());
      for (int e = 0; e < parts.size(); e++) {
        Array.set(array, e, parts.get(e).build(numbers, binding));
      }
      return array;
    };
  }

  private List<Recipe> parts(Val.Struct struct, List<? extends Class<?>> types) {
    List<Recipe> parts = new ArrayList<>();
    for (Val part : struct.parts()) {
      parts.add(of(part, types.get(parts.size())));
    }
    return parts;
  }

  private static @Nullable Object[] build(List<Recipe> parts, long[] numbers, Binding binding) {
    @Nullable Object[] objects = new Object[parts.size()];
    Arrays.setAll(objects, p -> parts.get(p).build(numbers, binding));
    return objects;
  }

  private int detail(Value value) {
    details.add(value);
    return details.size() - 1;
  }

  private RuntimeException unsupported(Val value) {
    return cx.refuse(
        "a "
            + GrowableCalls.nameOf(value.type())
            + " that a kernel made cannot outlive its iteration; return or throw numbers, strings, enums, records or arrays");
  }
}
