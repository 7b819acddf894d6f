package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.transform.autodiff.Parts;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The operations that are not launches. */
final class Operations {
  private Operations() {}

  /** A tree is first used, and was made since the recording began, so it is all zeros. */
  record Birth(Track track) implements Operation {
    @Override
    public List<Touch> touches() {
      return List.of(Touch.replacing(track));
    }

    @Override
    public boolean hasDerivative() {
      return true;
    }

    @Override
    public void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted) {
      if (wanted && !world.real) {
        world.store.zero(world.write(Touch.replacing(track)), track.all);
      }
      if (pending != null) {
        pending.add(derivatives -> derivatives.drop(track));
      }
    }
  }

  /** Every sparse cell at or below a node is deactivated. */
  record Deactivation(Touch touch, int node, boolean hasDerivative) implements Operation {
    static Deactivation of(Track track, NodeLayout node) {
      BitSet parts = Parts.below(track.layout, node);
      var touch = new Touch(track, parts, node.isTop() && parts.equals(track.all));
      return new Deactivation(touch, node.id(), parts.intersects(track.varying));
    }

    @Override
    public List<Touch> touches() {
      return List.of(touch);
    }

    @Override
    public void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted) {
      if (wanted) {
        world.store.deactivateAll(world.write(touch), node);
      }
      if (pending != null && hasDerivative) {
        pending.add(derivatives -> derivatives.deactivate(touch.track(), node));
      }
    }
  }

  /** The host replaces all of a field, of which the parts in {@code cut} varied. */
  record Overwrite(Touch touch, BitSet cut, Runnable action) implements Operation {
    @Override
    public List<Touch> touches() {
      return List.of(touch);
    }

    @Override
    public boolean hasDerivative() {
      return !cut.isEmpty();
    }

    @Override
    public boolean isRepeatable() {
      return false;
    }

    @Override
    public void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted) {
      var _ = world.write(touch);
      action.run();
      if (pending != null && hasDerivative()) {
        pending.add(zeroing(touch.track(), cut));
      }
    }

    /** It is static so as not to hold the action, and with that the host's data. */
    private static Pending zeroing(Track track, BitSet cut) {
      return derivatives -> {
        Tree tree = derivatives.find(track);
        if (tree != null) {
          derivatives.store.zero(tree, cut);
        }
      };
    }
  }

  /** Stands in replays for what cannot be repeated, with the states and the steps that it left. */
  record Kept(Map<Track, Version> results, List<Pending> left) implements Operation {
    @Override
    public List<Touch> touches() {
      return results.keySet().stream().map(Touch::replacing).toList();
    }

    @Override
    public boolean hasDerivative() {
      return !left.isEmpty();
    }

    @Override
    public void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted) {
      results.forEach(world::adopt);
      if (pending != null) {
        pending.addAll(left);
      }
    }
  }

  /** A point at which something is to be done to the derivatives. */
  record Point(Pending step) implements Operation {
    @Override
    public List<Touch> touches() {
      return List.of();
    }

    @Override
    public boolean hasDerivative() {
      return true;
    }

    @Override
    public void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted) {
      if (pending != null) {
        pending.add(step);
      }
    }
  }

  /** A point at which all of a tree's state is needed. */
  record Saving(Track track, Consumer<Version> holder) implements Operation {
    @Override
    public List<Touch> touches() {
      return List.of(Touch.reading(track));
    }

    @Override
    public boolean hasDerivative() {
      return true;
    }

    @Override
    public void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted) {
      if (pending != null) {
        holder.accept(world.need(track, track.all));
      }
    }
  }
}
