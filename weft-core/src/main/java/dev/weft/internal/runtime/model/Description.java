package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.tree.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The text of {@link dev.weft.Device#describe}. */
final class Description {
  private Description() {}

  static String of(HostNode node) {
    node.requireOpen();
    var text = new StringBuilder();
    describe(node.tree(), node.spec, "", text);
    return text.toString();
  }

  static String ofAll(List<Tree> trees) {
    var text = new StringBuilder("root\n");
    trees.forEach(tree -> describe(tree, tree.top(), "  ", text));
    return text.toString();
  }

  private static void describe(Tree tree, NodeSpec spec, String indent, StringBuilder text) {
    Storage storage = tree.storage();
    NodeLayout node = tree.layoutOf(spec);
    long active =
        node.isAlwaysActive()
            ? Arrays.stream(spec.shape()).asLongStream().reduce(1, Math::multiplyExact)
            : tree.activeCount(node.id());
    long bytes =
        storage.linkedBytes(node) + (node.isTop() ? node.containerBytes(storage.cells(node)) : 0);
    String axes =
        Arrays.stream(spec.axes())
            .mapToObj(axis -> "IJKLMNOP".substring(axis, axis + 1))
            .collect(Collectors.joining());
    text.append(indent).append(spec.kind()).append(axes.isEmpty() ? "" : " " + axes).append(' ');
    text.append(Faults.tuple(spec.sizes())).append(": shape ").append(Faults.tuple(spec.shape()));
    text.append(String.format(Locale.ROOT, ", %,d active", active));
    if (node.isTop() || node.poolCount() > 0) {
      text.append(String.format(Locale.ROOT, ", %,d bytes", bytes));
    }
    if (!spec.fields().isEmpty()) {
      text.append(", fields ").append(spec.fields());
    }
    text.append('\n');
    spec.children().forEach(child -> describe(tree, child, indent + "  ", text));
  }
}
