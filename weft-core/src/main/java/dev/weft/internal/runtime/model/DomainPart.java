package dev.weft.internal.runtime.model;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.math.Index;
import java.util.List;

/** A region or a slice of a domain. It only moves indices, so kernels compile its methods. */
public sealed class DomainPart implements Domain permits FieldPart {
  final HostDomain whole;
  final Cutout cutout;

  DomainPart(HostDomain whole, Cutout cutout) {
    this.whole = whole;
    this.cutout = cutout;
    ((HostRange) cutout.box()).nameAfter(whole);
  }

  /** The region of a range or a node. */
  public static Domain regionOf(HostDomain whole, Index from, Index to) {
    Cutout cutout = Cutout.of(whole).region(from, to);
    return whole instanceof HostRange ? cutout.box() : new DomainPart(whole, cutout);
  }

  @Override
  public Domain region(Index from, Index to) {
    return new DomainPart(whole, cutout.region(from, to));
  }

  /** Checks an index, and gives the whole's. */
  final Index locate(Index index) {
    var _ = cutout.box().isActive(index);
    return cutout.toWhole(index);
  }

  /** Throws the fault of an index of the wrong rank. */
  final void requireRank(int rank) {
    var _ = contains(Index.of(new int[rank]));
  }

  final Cover cover() {
    whole.requireOpen();
    return Cover.of(whole, cutout);
  }

  @Override
  public final Device device() {
    return whole.device();
  }

  @Override
  public final int rank() {
    return cutout.box().rank();
  }

  @Override
  public final int size(int axis) {
    return cutout.box().size(axis);
  }

  @Override
  public final int origin(int axis) {
    return cutout.box().origin(axis);
  }

  @Override
  public final int[] shape() {
    return cutout.box().shape();
  }

  @Override
  public final boolean contains(Index index) {
    return cutout.box().contains(index);
  }

  @Override
  public final boolean isActive(Index index) {
    return whole.isActive(locate(index));
  }

  @Override
  public final long activeCount() {
    whole.requireOpen();
    if (!whole.isSparse()) {
      return cutout.box().activeCount();
    } else if (!whole.isOnHost()) {
      return (long) sumByIndex(_ -> 1);
    }
    long[] count = {0};
    device().aside(() -> count[0] = (long) sumByIndex(_ -> 1));
    return count[0];
  }

  @Override
  public final List<Index> activeIndices() {
    return (!whole.isSparse() || Cover.isBoxCheaper(whole, cutout))
        ? cutout.box().activeIndices().stream().filter(this::isActive).toList()
        : whole.activeIndices().stream().filter(cutout::shows).map(cutout::fromWhole).toList();
  }

  @Override
  public final Index rescale(Index index, Domain other) {
    requireRank(index.rank());
    return whole.rescale(cutout.toWhole(index), other);
  }

  @Override
  public final void forEachIndex(Kernel.BodyN body) {
    try (Cover cover = cover()) {
      cover.loop().forEachIndex(within(cover, body));
    }
  }

  final void forEachUncounted(Kernel.BodyN body) {
    try (Cover cover = cover()) {
      ((HostDomain) cover.loop()).forEachUncounted(within(cover, body));
    }
  }

  private static Kernel.BodyN within(Cover cover, Kernel.BodyN body) {
    return at -> {
      if (cover.has(at)) {
        body.run(cover.own(at));
      }
    };
  }

  private static <T> Kernel.ValueN<T> within(Cover cover, Kernel.ValueN<T> value, T outside) {
    return at -> cover.has(at) ? value.at(cover.own(at)) : outside;
  }

  @Override
  public final <T> T reduceByIndex(T identity, Kernel.ValueN<T> value, Kernel.Merge<T> merge) {
    try (Cover cover = cover()) {
      return cover.loop().reduceByIndex(identity, within(cover, value, identity), merge);
    }
  }

  @Override
  public final <T> void reduceIntoByIndex(
      Field<T> target, T identity, Kernel.ValueN<T> value, Kernel.Merge<T> merge) {
    try (Cover cover = cover()) {
      cover.loop().reduceIntoByIndex(target, identity, within(cover, value, identity), merge);
    }
  }

  @Override
  public final void forEach(Kernel.Body1 body) {
    requireRank(1);
    forEachIndex(at -> body.run(at.get(0)));
  }

  @Override
  public final void forEach(Kernel.Body2 body) {
    requireRank(2);
    forEachIndex(at -> body.run(at.get(0), at.get(1)));
  }

  @Override
  public final void forEach(Kernel.Body3 body) {
    requireRank(3);
    forEachIndex(at -> body.run(at.get(0), at.get(1), at.get(2)));
  }

  @Override
  public final double sum(Kernel.Term1 term) {
    requireRank(1);
    return sumByIndex(at -> term.at(at.get(0)));
  }

  @Override
  public final double sum(Kernel.Term2 term) {
    requireRank(2);
    return sumByIndex(at -> term.at(at.get(0), at.get(1)));
  }

  @Override
  public final double sum(Kernel.Term3 term) {
    requireRank(3);
    return sumByIndex(at -> term.at(at.get(0), at.get(1), at.get(2)));
  }

  @Override
  public final double sumByIndex(Kernel.TermN term) {
    try (Cover cover = cover()) {
      return cover.loop().sumByIndex(at -> cover.has(at) ? term.at(cover.own(at)) : 0);
    }
  }

  @Override
  public final double min(Kernel.Term1 term) {
    requireRank(1);
    return minByIndex(at -> term.at(at.get(0)));
  }

  @Override
  public final double min(Kernel.Term2 term) {
    requireRank(2);
    return minByIndex(at -> term.at(at.get(0), at.get(1)));
  }

  @Override
  public final double min(Kernel.Term3 term) {
    requireRank(3);
    return minByIndex(at -> term.at(at.get(0), at.get(1), at.get(2)));
  }

  @Override
  public final double minByIndex(Kernel.TermN term) {
    try (Cover cover = cover()) {
      return cover
          .loop()
          .minByIndex(at -> cover.has(at) ? term.at(cover.own(at)) : Double.POSITIVE_INFINITY);
    }
  }

  @Override
  public final double max(Kernel.Term1 term) {
    requireRank(1);
    return maxByIndex(at -> term.at(at.get(0)));
  }

  @Override
  public final double max(Kernel.Term2 term) {
    requireRank(2);
    return maxByIndex(at -> term.at(at.get(0), at.get(1)));
  }

  @Override
  public final double max(Kernel.Term3 term) {
    requireRank(3);
    return maxByIndex(at -> term.at(at.get(0), at.get(1), at.get(2)));
  }

  @Override
  public final double maxByIndex(Kernel.TermN term) {
    try (Cover cover = cover()) {
      return cover
          .loop()
          .maxByIndex(at -> cover.has(at) ? term.at(cover.own(at)) : Double.NEGATIVE_INFINITY);
    }
  }

  @Override
  public final String toString() {
    return cutout.box().toString();
  }
}
