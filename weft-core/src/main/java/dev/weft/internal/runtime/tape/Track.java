package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.transform.autodiff.Parts;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One of the user's trees, as a recording knows it. */
final class Track {
  final Tree tree;
  final TreeLayout layout;
  final int[] sizes;
  final BitSet all;
  final boolean wrapped;
  private final BitSet floats;

  /** The parts that depend on a watched field now. */
  final BitSet varying = new BitSet();

  /** The number of the last operation that wrote to it, or zero. */
  long written;

  /** The parts that varied when the recording ended, and those that have been written since. */
  final BitSet results = new BitSet();

  final BitSet outdated = new BitSet();

  /** For each recent write of varying values, the parts that nothing has written after it. */
  final List<BitSet> lastWrites = new ArrayList<>();

  boolean freed;

  Track(Tree tree) {
    this.tree = tree;
    layout = tree.storage().layout();
    sizes = tree.topSizes();
    all = Parts.all(layout);
    floats = Parts.floats(layout);
    wrapped = tree.storage().wrapped() != null;
  }

  BitSet parts(HostField<?> field) {
    return Parts.of(layout, field.element().slots());
  }

  /** The parts of a field that can have a derivative. */
  BitSet floats(HostField<?> field) {
    return common(parts(field), floats);
  }

  /** Its entry in a map that has one. */
  <T> T in(Map<Track, T> map) {
    return Objects.requireNonNull(map.get(this));
  }

  static BitSet common(BitSet one, BitSet other) {
    var both = (BitSet) one.clone();
    both.and(other);
    return both;
  }
}
