package dev.weft.solve;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.stream.IntStream;

/** Fields and other things that are closed together. */
final class Holder implements AutoCloseable {
  private final Deque<Runnable> closers = new ArrayDeque<>();

  /** Makes something that is to own a scope, which is closed if that fails. */
  static <R> R building(java.util.function.Function<Holder, R> maker) {
    var scope = new Holder();
    try {
      return maker.apply(scope);
    } catch (RuntimeException | Error e) {
      scope.close();
      throw e;
    }
  }

  <T> Field<T> own(Field<T> field) {
    closers.push(field::close);
    return field;
  }

  <E, T> SparseMatrix<E, T> own(SparseMatrix<E, T> matrix) {
    closers.push(matrix::close);
    return matrix;
  }

  <T> Preconditioner<T> own(Preconditioner<T> preconditioner) {
    closers.push(preconditioner::close);
    return preconditioner;
  }

  /** Zeros of some type, with the nodes, origin and active cells of a field. */
  <T> Field<T> like(Field<?> model, Class<T> type) {
    Device device = model.device();
    Node node = model.parent();
    boolean isPart = !Arrays.equals(model.shape(), node.shape());
    if (isPart && model.activeCount() < device.range(model.shape()).activeCount()) {
      throw new IllegalArgumentException(model + " has inactive cells: use a whole field");
    }
    boolean isPlain =
        isPart || (node.kind() == Node.Kind.DENSE && node.parent().equals(device.root()));
    Field<T> made = own(isPlain ? device.field(type, model.shape()) : copy(node).place(type));
    Field<T> field = made.withOrigin(origin(model));
    if (!isPlain) {
      activate(field, model);
    }
    return field;
  }

  <T> Scalars<T> like(Scalars<T> model) {
    return new Scalars<>(like(model.field, model.field.type()));
  }

  static int[] origin(Field<?> field) {
    return IntStream.range(0, field.rank()).map(field::origin).toArray();
  }

  /** Activates the cells that are active in another field of the same shape and origin. */
  static void activate(Field<?> field, Field<?> model) {
    Node node = field.parent();
    model.forEachIndex(at -> node.activate(at));
  }

  private static Node copy(Node node) {
    if (node.equals(node.device().root())) {
      return node;
    }
    Node above = copy(node.parent());
    return switch (node.kind()) {
      case DENSE -> above.dense(node.axes(), node.sizes());
      case BITMASKED -> above.bitmasked(node.axes(), node.sizes());
      case POINTER -> above.pointer(node.axes(), node.sizes());
      case HASH -> above.hash(node.axes(), node.sizes());
      case DYNAMIC -> above.dynamic(node.axes(), node.sizes()[0]);
    };
  }

  /** Closes them all, though on a GPU the first to close throws any launch's fault. */
  @Override
  public void close() {
    if (!closers.isEmpty()) {
      try {
        closers.pop().run();
      } finally {
        close();
      }
    }
  }
}
