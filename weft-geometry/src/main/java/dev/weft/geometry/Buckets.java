package dev.weft.geometry;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import java.io.Serializable;

/**
 * Sorts the numbers below a count into buckets, keeping their order within each, and finds where
 * each bucket starts.
 *
 * <p>It is a counting sort in two passes, with no atomics. The first deals the numbers to groups of
 * consecutive buckets. The second sorts each group within the cache, and its counts are the starts,
 * which a general sort would leave to be searched for.
 */
final class Buckets {
  /** Gives the bucket of a number, from 0 to the count of buckets, both included. */
  interface Hash extends Serializable {
    int bucketOf(int number);
  }

  private record Dealt(int bucket, int number) {}

  /** There are at least 2 to this power of buckets, and a group has as many. */
  static final int LEAST_BITS = 10;

  private final Device device;
  private final Holdings holdings;
  private Field<Integer> keys;
  private Field<Dealt> dealt;
  private Field<Integer> groupStarts;
  private Field<Integer> starts;
  private Field<Dealt> sorted;

  Buckets(Device device, Holdings holdings) {
    this.device = device;
    this.holdings = holdings;
    keys = holdings.field(Integer.class, 0);
    dealt = holdings.field(Dealt.class, 0);
    groupStarts = holdings.field(Integer.class, 0);
    starts = holdings.field(Integer.class, 0);
    sorted = holdings.field(Dealt.class, 0);
  }

  /** The first slot of a bucket, which is where the one before it ends. */
  int start(int bucket) {
    return starts.get(bucket);
  }

  int numberAt(int slot) {
    return sorted.get(slot).number;
  }

  int bucketAt(int slot) {
    return sorted.get(slot).bucket;
  }

  /** Sorts into 2 to the power {@code bits} buckets, and one more after them. */
  void sort(int count, int bits, Hash hash) {
    int shift = Math.max(LEAST_BITS, Math.ceilDiv(bits, 2));
    int groups = (1 << (bits - shift)) + 1;
    // Long enough to pay for its counts, and no power of two, so that runs share no cache sets.
    int run = 16 * groups + 2048;
    int runs = Math.ceilDiv(count, run);
    keys = holdings.fit(keys, count);
    dealt = holdings.fit(dealt, count);
    sorted = holdings.fit(sorted, count);
    starts = holdings.fit(starts, groups << shift);
    groupStarts = holdings.fit(groupStarts, groups * runs + 1);
    device.forEach(count, i -> keys.set(i, hash.bucketOf(i)));
    deal(count, shift, groups, run, runs);
    device.forEach(groups, group -> sortGroup(group, shift, runs));
  }

  /** The counts go by group and then by run, which is the order that their numbers must take. */
  private void deal(int count, int shift, int groups, int run, int runs) {
    int room = (1 << shift) + 1;
    device.forEach(
        runs,
        r -> {
          int[] seen = new int[device.constant(room)];
          for (int i = r * run, end = Math.min(i + run, count); i < end; i++) {
            seen[keys.get(i) >>> shift]++;
          }
          for (int group = 0; group < groups; group++) {
            groupStarts.set(group * runs + r, seen[group]);
          }
        });
    var _ = Algorithms.exclusivePrefixSum(groupStarts, groupStarts);
    device.forEach(
        runs,
        r -> {
          int[] next = new int[device.constant(room)];
          for (int group = 0; group < groups; group++) {
            next[group] = groupStarts.get(group * runs + r);
          }
          for (int i = r * run, end = Math.min(i + run, count); i < end; i++) {
            int bucket = keys.get(i);
            dealt.set(next[bucket >>> shift]++, new Dealt(bucket, i));
          }
        });
  }

  private void sortGroup(int group, int shift, int runs) {
    int width = 1 << device.constant(shift);
    int from = groupStarts.get(group * runs);
    int to = groupStarts.get((group + 1) * runs);
    int[] next = new int[width];
    for (int at = from; at < to; at++) {
      next[dealt.get(at).bucket & (width - 1)]++;
    }
    for (int bucket = 0, slot = from; bucket < width; bucket++) {
      int size = next[bucket];
      next[bucket] = slot;
      starts.set(group * width + bucket, slot);
      slot += size;
    }
    for (int at = from; at < to; at++) {
      Dealt each = dealt.get(at);
      sorted.set(next[each.bucket & (width - 1)]++, each);
    }
  }
}
