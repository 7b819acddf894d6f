package dev.weft.io;

import dev.weft.Components;
import dev.weft.Length;
import dev.weft.math.Complex;
import dev.weft.math.DComplex;
import dev.weft.math.DMat2;
import dev.weft.math.DMat3;
import dev.weft.math.DMat4;
import dev.weft.math.DQuat;
import dev.weft.math.DVec2;
import dev.weft.math.DVec3;
import dev.weft.math.DVec4;
import dev.weft.math.IVec2;
import dev.weft.math.IVec3;
import dev.weft.math.IVec4;
import dev.weft.math.Mat2;
import dev.weft.math.Mat3;
import dev.weft.math.Mat4;
import dev.weft.math.Quat;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A field's element type, as files see it.
 *
 * @param axes that a vector or a matrix adds to an array's shape
 * @param struct its scalars in the C struct that bulk copies use
 */
record FileElement(Class<?> type, List<Long> axes, Row struct) {
  private static final Map<Class<?>, Primitive> SCALARS =
      Map.of(
          Boolean.class, Primitive.BOOL,
          Byte.class, Primitive.INT8,
          Short.class, Primitive.INT16,
          Character.class, Primitive.UINT16,
          Integer.class, Primitive.INT32,
          Long.class, Primitive.INT64,
          Float.class, Primitive.FLOAT32,
          Double.class, Primitive.FLOAT64);

  private static final List<Class<?>> VECTORS =
      List.of(
          Vec2.class,
          Vec3.class,
          Vec4.class,
          DVec2.class,
          DVec3.class,
          DVec4.class,
          IVec2.class,
          IVec3.class,
          IVec4.class);

  private static final List<Class<?>> MATRICES =
      List.of(Mat2.class, Mat3.class, Mat4.class, DMat2.class, DMat3.class, DMat4.class);

  static FileElement of(Class<?> type) {
    return new FileElement(type, axesOf(type), struct(type, "", new HashSet<>()));
  }

  /** The types that every program has. */
  static List<Class<?>> standardTypes() {
    return Stream.of(
            SCALARS.keySet(),
            VECTORS,
            MATRICES,
            List.<Class<?>>of(Quat.class, DQuat.class, Complex.class, DComplex.class))
        .flatMap(types -> types.stream())
        .toList();
  }

  /** Whether NumPy sees named members in it. */
  boolean isStructured() {
    return Components.isComposite(type) && axes.isEmpty();
  }

  Row packed() {
    return Row.packed(struct.columns());
  }

  /** What an array's header calls this type, apart from its {@link #axes}. */
  Object descr() {
    if (!isStructured()) {
      Primitive scalar = struct.columns().getFirst().type();
      return (scalar.bytes() == 1 ? "|" : "<") + scalar.code();
    }
    List<Object> members = new ArrayList<>();
    for (Field component : Components.of(type)) {
      FileElement member = of(elementOf(component));
      List<Object> entry = new ArrayList<>(List.of(component.getName(), member.descr()));
      List<Long> shape = new ArrayList<>(lengthOf(component));
      shape.addAll(member.axes);
      if (!shape.isEmpty()) {
        entry.add(new Literals.Tuple(shape));
      }
      members.add(new Literals.Tuple(entry));
    }
    return members;
  }

  /** The subscripts of the scalar at a row-major position among some axes, such as "[1][2]". */
  static String subscripts(List<Long> axes, long position) {
    var text = new StringBuilder();
    for (long size : axes.reversed()) {
      text.insert(0, "[" + position % size + "]");
      position /= size;
    }
    return text.toString();
  }

  static String join(String path, String member) {
    return path.isEmpty() ? member : path + "." + member;
  }

  private static List<Long> axesOf(Class<?> type) {
    if (VECTORS.contains(type)) {
      return List.of((long) type.getRecordComponents().length);
    }
    long side = MATRICES.indexOf(type) % 3 + 2L;
    return MATRICES.contains(type) ? List.of(side, side) : List.of();
  }

  private static Row struct(Class<?> type, String path, Set<Class<?>> enclosing) {
    if (type.isEnum()) {
      List<String> constants =
          Arrays.stream(type.getEnumConstants()).map(each -> ((Enum<?>) each).name()).toList();
      return new Row(List.of(new Column(path, Primitive.INT32, 0, false, constants)), 4);
    }
    Primitive scalar = SCALARS.get(MethodType.methodType(type).wrap().returnType());
    if (scalar != null) {
      return new Row(List.of(new Column(path, scalar, 0, false, List.of())), scalar.bytes());
    }
    if (!enclosing.add(type)) {
      throw new IllegalArgumentException(
          "A field cannot hold " + type.getTypeName() + ": it contains itself");
    }
    List<Long> axes = axesOf(type);
    List<Column> columns = new ArrayList<>();
    int end = 0;
    for (Field component : Components.of(type)) {
      String name =
          axes.isEmpty()
              ? join(path, component.getName())
              : path + subscripts(axes, columns.size());
      List<Long> length = lengthOf(component);
      for (int e = 0; e < NpyHeader.product(length); e++) {
        Row member = struct(elementOf(component), name + subscripts(length, e), enclosing);
        int start = align(end, member.columns());
        member.columns().forEach(column -> columns.add(column.at(start + column.offset())));
        end = start + member.bytes();
      }
    }
    enclosing.remove(type);
    return new Row(columns, align(end, columns));
  }

  /** The axis that a component has if it is an array of a fixed length. */
  private static List<Long> lengthOf(Field component) {
    return (component.getAnnotation(Length.class) instanceof Length length
            && component.getType().isArray())
        ? List.of((long) length.value())
        : List.of();
  }

  private static Class<?> elementOf(Field component) {
    Class<?> type = component.getType();
    return lengthOf(component).isEmpty() ? type : type.getComponentType();
  }

  private static int align(int offset, List<Column> columns) {
    int widest = columns.stream().mapToInt(column -> column.type().bytes()).max().orElse(1);
    return Math.ceilDiv(offset, widest) * widest;
  }

  @Override
  public String toString() {
    return type.getSimpleName();
  }
}
