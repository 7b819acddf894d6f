package dev.weft.internal.lower;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The program that adds what a {@link SumTree} holds for one node to another tree. It leaves
 * always-active sums zero; the host deactivates the rest. Its one site is for exhausted memory.
 *
 * @param from the tree that it loops over
 */
public record Merging(Program program, TreeRef from, TreeRef to) {
  /** Builds the program that adds to the target. */
  public static Merging intoTarget(SumTree sums, NodeLayout node) {
    TreeRef target = sums.target();
    var to = new TreeRef(0, target.layout(), Abi.CAPTURED, target.isWrapped());
    List<Slot> slots = List.copyOf(Objects.requireNonNull(sums.scatter.slots().get(node)));
    var place = new FieldOp.Place(to, node, 0);
    return of(
        sums,
        node,
        to,
        (b, index, words) -> {
          Value inside = Value.TRUE;
          for (int axis = 0; sums.isTiled() && axis < index.size(); axis++) {
            inside = b.and(inside, b.less(index.get(axis), to.size(b, node, axis)));
          }
          if (target.isWrapped()) {
            // Other threads may be using the cells that this launch has not added to.
            inside =
                b.and(
                    inside,
                    isUsed(
                        b,
                        slots.stream()
                            .flatMap(slot -> sums.words(slot).stream())
                            .map(words::get)
                            .toList()));
          }
          b.when(
              inside,
              () -> {
                List<Value> operands = new ArrayList<>(index);
                List<Value> olds = b.emit(new FieldOp.Read(place, slots, false), index);
                for (int s = 0; s < slots.size(); s++) {
                  Slot slot = slots.get(s);
                  operands.add(
                      Summation.of(slot.scalar(), sums.exact)
                          .plus(
                              b, olds.get(s), sums.words(slot).stream().map(words::get).toList()));
                }
                var _ = b.emit(new FieldOp.Write(place, slots, false), operands);
              });
        });
  }

  private static Value isUsed(Builder b, List<Value> words) {
    return words.stream().map(word -> b.nonZero(b.bits(word))).reduce(Value.FALSE, b::or);
  }

  /** Builds the program that adds to another tree of the same exact sums, and so rounds nothing. */
  public static Merging intoTwin(SumTree sums, NodeLayout node) {
    NodeLayout own = sums.node(node);
    var to = new TreeRef(0, sums.layout().twin(), Abi.CAPTURED, false);
    NodeLayout twin = to.layout().nodes().get(own.id());
    var place = new FieldOp.Place(to, twin, 0);
    return of(
        sums,
        node,
        to,
        (b, index, words) -> {
          List<Value> olds = b.emit(new FieldOp.Read(place, slotsOf(twin), false), index);
          List<Value> operands = new ArrayList<>(index);
          for (Slot slot :
              SumTree.inOrder(Objects.requireNonNull(sums.scatter.slots().get(node)))) {
            for (Slot word : sums.words(slot)) {
              operands.add(
                  b.binary(
                      Summation.of(slot.scalar(), true).how(),
                      olds.get(slotsOf(own).indexOf(word)),
                      Objects.requireNonNull(words.get(word))));
            }
          }
          var _ = b.emit(new FieldOp.Write(place, slotsOf(twin), false), operands);
        });
  }

  /** Builds what is done with the words of one cell. */
  private interface Use {
    void build(Builder b, List<Value> index, Map<Slot, Value> words);
  }

  private static Merging of(SumTree sums, NodeLayout target, TreeRef to, Use use) {
    var from =
        new TreeRef(1, sums.layout(), Abi.CAPTURED + TreeRef.argumentCount(to.layout()), false);
    NodeLayout node = sums.node(target);
    var b = new Builder();
    List<Value> index =
        IntStream.range(0, node.rank()).mapToObj(_ -> b.parameter(Type.I32)).toList();
    var place = new FieldOp.Place(from, node, 0);
    List<Slot> slots = slotsOf(node);
    Map<Slot, Value> words = new HashMap<>();
    List<Value> zeroed = new ArrayList<>(index);
    for (Value word : b.emit(new FieldOp.Read(place, slots, false), index)) {
      words.put(slots.get(words.size()), word);
      zeroed.add(word.like(0));
    }
    use.build(b, index, words);
    if (node.isAlwaysActive()) {
      var _ = b.emit(new FieldOp.Write(place, slots, false), zeroed);
    }
    return new Merging(
        new Program(b.finish("merge", List.of()), new Program.Cells(from, node), 0), from, to);
  }

  private static List<Slot> slotsOf(NodeLayout node) {
    return node.fields().stream().flatMap(field -> field.slots().stream()).toList();
  }

  /** The arguments of a launch. */
  public long[] words(Storage source, Storage target) {
    long[] words = new long[from.firstArgument() + TreeRef.argumentCount(from.layout())];
    to.fill(words, target.base(), target.topSizes());
    from.fill(words, source.base(), source.topSizes());
    return words;
  }

  /** The cells of the shape that it loops over. */
  public long cells(Storage source) {
    return (long) source.capacity(((Program.Cells) program.space()).node());
  }
}
