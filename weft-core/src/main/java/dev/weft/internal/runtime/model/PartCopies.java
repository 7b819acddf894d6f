package dev.weft.internal.runtime.model;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.tree.Cursor;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;

/** The copies to and from regions and slices. Those with the host go through a dense field. */
final class PartCopies {
  private PartCopies() {}

  private static <T> HostField<T> whole(Field<T> field) {
    return field instanceof FieldPart<T> part ? part.field : (HostField<T>) field;
  }

  private static void forEach(Field<?> field, Kernel.BodyN body) {
    if (field instanceof DomainPart part) {
      part.forEachUncounted(body);
    } else {
      ((HostDomain) field).forEachUncounted(body);
    }
  }

  /** A new field for another's values. A sparse one also has its background. */
  private static <T> HostField<T> like(Field<T> model, Device device, boolean sparse) {
    Axes axes = Axes.first(model.rank());
    Node root = device.root();
    Node node = sparse ? root.bitmasked(axes, model.shape()) : root.dense(axes, model.shape());
    ElementType type = whole(model).selection().type();
    Field<T> made =
        ((HostNode) node)
            .place(ElementType.of(type.schema()).on(sparse ? type.background() : null));
    return (HostField<T>) made.named(whole(model).name());
  }

  /** As {@link Field#copyFrom(Field)}, where either may be a part. */
  static <T> void copy(Field<T> target, Field<T> source) {
    if (!Arrays.equals(target.shape(), source.shape()) || target.type() != source.type()) {
      throw HostField.cannotCopy(
          source, target, target.type() == source.type() ? "shapes" : "types");
    }
    whole(target).requireBackgroundOf(whole(source));
    whole(target).requireWritable();
    Tree read = whole(source).tree();
    Tree written = whole(target).tree();
    boolean isForeign = !source.device().equals(target.device());
    if (!isForeign && !read.equals(written) && !read.overlaps(written)) {
      copyApart(target, source);
      return;
    }
    boolean sparse =
        whole(source).isSparse()
            && source.rank() > 0
            && Arrays.stream(source.shape()).allMatch(size -> size > 0);
    try (Field<T> there = like(source, source.device(), sparse);
        Field<T> here = like(source, target.device(), sparse)) {
      copyApart(there, source);
      if (isForeign) {
        here.copyFrom(there);
      }
      copyApart(target, isForeign ? here : there);
    }
  }

  private static <T> void copyApart(Field<T> target, Field<T> source) {
    Field<T> from = source.withOrigin(Cutout.origin(target));
    Kernel.BodyN copy = index -> target.copyCell(index, from, index);
    if (whole(source).isSparse()) {
      forEach(target, copy);
    }
    if (whole(target).isSparse() || !whole(source).isSparse()) {
      forEach(from, copy);
    }
  }

  /** Asks something of a dense copy of a part. */
  static <T, R> R read(FieldPart<T> part, Function<Field<T>, R> question) {
    try (Field<T> dense = like(part, part.device(), false)) {
      copyApart(dense, part);
      return question.apply(dense);
    }
  }

  static <T> void show(FieldPart<T> part, Consumer<Field<T>> reader) {
    var _ =
        read(
            part,
            dense -> {
              reader.accept(dense);
              return dense;
            });
  }

  /** Gives a part the values that are put into a dense field. The background activates nothing. */
  static <T> void fill(FieldPart<T> part, Consumer<Field<T>> writer) {
    part.field.requireWritable();
    HostField<T> dense = like(part, part.device(), false);
    try (Field<T> values = dense) {
      writer.accept(values);
      if (!part.field.isSparse()) {
        copyApart(part, values);
        return;
      }
      try (Field<Byte> differs = part.device().field(Byte.class, part.shape())) {
        differs.copyFrom(differences(dense, part.field));
        Field<T> target = part.withOrigin(new int[part.rank()]);
        dense.forEachUncounted(
            at -> {
              if (differs.get(at) != 0 || target.isActive(at)) {
                target.copyCell(at, values, at);
              }
            });
      }
    }
  }

  /** A flag for each cell whose value is not another field's background. */
  private static byte[] differences(HostField<?> dense, HostField<?> other) {
    byte[] flags = new byte[Transfer.arrayLength(dense.cellCount(), "A copy of " + dense)];
    other.requireOpen();
    dense.enter(true);
    try {
      Cursor cursor = dense.cursor();
      Consumer<int[]> each =
          at -> {
            var _ = cursor.seek(at);
            boolean same = other.values().isZero(dense.values().read(cursor));
            flags[(int) dense.number(at)] = (byte) (same ? 0 : 1);
          };
      dense.readBands(band -> dense.visitAll(band, each));
      return flags;
    } finally {
      dense.leave();
    }
  }
}
