package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.transform.autodiff.Bulk;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The trees that operations run on: the user's, or those of a replay. Before a needed part is
 * overwritten, the user's world moves the old state to a copy. A replay's moves on to a new tree
 * instead, and so copies nothing for an operation that overwrites it all.
 */
final class TapeTrees {
  final Store store;

  /** Whether it is the user's. */
  final boolean real;

  private final Map<Track, Version> current = new LinkedHashMap<>();

  /** The versions of other worlds, which this one must not change. */
  private final Set<Version> borrowed = new LinkedHashSet<>();

  /**
   * A copy of each wrapped tree. The user can change those unseen, so no version is ever the live
   * one. The copy stands until it is found to differ.
   */
  private final Map<Track, Version> mirrors = new LinkedHashMap<>();

  private final List<Tree> taken = new ArrayList<>();

  TapeTrees(Store store, boolean real) {
    this.store = store;
    this.real = real;
  }

  /** Has a tree of the store given back with this world's. */
  Tree own(Tree tree) {
    taken.add(tree);
    return tree;
  }

  private Tree blank(Track track) {
    return own(store.take(track.layout, track.sizes));
  }

  private Version version(Track track) {
    return current.computeIfAbsent(track, _ -> new Version(real ? track.tree : blank(track)));
  }

  Tree read(Track track) {
    return real ? track.tree : version(track).tree;
  }

  /** The present state, of which these parts will be kept. */
  Version need(Track track, BitSet parts) {
    if (real && track.wrapped) {
      return mirror(track);
    }
    Version version = version(track);
    version.needed.or(parts);
    version.held = true;
    return version;
  }

  private Version mirror(Track track) {
    Version mirror = mirrors.get(track);
    if (mirror != null && !store.run(Bulk.COMPARE, track.tree, mirror.tree, track.all)) {
      return mirror;
    } else if (mirror != null && store.run(Bulk.COMPARE, track.tree, mirror.tree, track.varying)) {
      throw Recording.refusal(
          "The memory that a watched field wraps was changed directly, which a gradient cannot"
              + " follow: write to it through the field");
    }
    mirror = new Version(store.copyOf(track, track.tree));
    mirrors.put(track, mirror);
    return mirror;
  }

  /** The tree to make a change in. */
  Tree write(Touch touch) {
    Track track = touch.track();
    Version version = version(track);
    if (real && track.wrapped) {
      mirrors.remove(track);
    } else if (real && version.needed.intersects(touch.writes())) {
      version.tree = own(store.copyOf(track, track.tree));
      current.remove(track);
    } else if (borrowed.contains(version) || version.needed.intersects(touch.writes())) {
      Tree next = touch.total() ? blank(track) : own(store.copyOf(track, version.tree));
      current.put(track, new Version(next));
    }
    return read(track);
  }

  /** Has a replay go on from another world's state. */
  void adopt(Track track, Version version) {
    current.put(track, version);
    borrowed.add(version);
  }

  /** Saves what is needed of one of the user's trees, which is about to be freed. */
  void evacuate(Track track) {
    Version version = current.remove(track);
    if (version != null && version.held) {
      version.tree = version.needed.isEmpty() ? blank(track) : own(store.copyOf(track, track.tree));
    }
  }

  /** Gives back its trees, once nothing uses its versions. */
  void release() {
    taken.forEach(store::giveBack);
    taken.clear();
    current.clear();
  }
}
