package dev.weft.internal.runtime.mpi;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ObjIntConsumer;

/**
 * Rounds of messages between pairs of processes. A receiver knows who will write, but not how much.
 * So both ends remember the longest message between them: that much can arrive unasked, and any
 * more follows once the length has been read.
 */
final class Exchange {
  private static final int FIRST_ROOM = 4 << 10;
  private static final int MOST_ROOM = 4 << 20;

  /** MPI counts in ints. */
  private static final int LONGEST = 1 << 30;

  /** One direction between two processes. */
  private static final class Channel {
    final Parcel parcel = new Parcel();
    int room = FIRST_ROOM;
    long request;

    void fit(long length) {
      room = Math.clamp(2 * Long.highestOneBit(length), room, MOST_ROOM);
    }
  }

  private final Communicator all;
  private final Map<Integer, Channel> outward = new HashMap<>();
  private final Map<Integer, Channel> inward = new HashMap<>();
  private final SortedSet<Integer> receivers = new TreeSet<>();
  private final SortedSet<Integer> senders = new TreeSet<>();
  private final List<Long> sends = new ArrayList<>();

  long bytes;
  long messages;

  Exchange(Communicator all) {
    this.all = all;
  }

  private static Channel channel(Map<Integer, Channel> channels, int peer) {
    return channels.computeIfAbsent(peer, _ -> new Channel());
  }

  /** What this round sends to a process. */
  Parcel to(int peer) {
    receivers.add(peer);
    return channel(outward, peer).parcel;
  }

  void expect(int peer) {
    senders.add(peer);
  }

  /** Sets the round's messages going. */
  void start() {
    for (int peer : senders) {
      Channel in = channel(inward, peer);
      in.request = all.receive(in.parcel.reserve(in.room), in.room, peer);
    }
    for (int peer : receivers) {
      Channel out = channel(outward, peer);
      long length = out.parcel.seal();
      for (long sent = 0; sent < length; messages++) {
        int count = (int) Math.min(length - sent, sent == 0 ? out.room : LONGEST);
        sends.add(all.send(out.parcel.reserve(length) + sent, count, peer));
        sent += count;
      }
      bytes += length;
      out.fit(length);
    }
  }

  /**
   * Hands over each parcel in the order of the senders, and ends the round. The reader must not
   * throw.
   */
  void finish(ObjIntConsumer<Parcel> reader) {
    for (int peer : senders) {
      Channel in = channel(inward, peer);
      all.await(in.request);
      long length = in.parcel.length();
      for (long got = in.room; got < length; got += LONGEST) {
        int count = (int) Math.min(length - got, LONGEST);
        all.await(all.receive(in.parcel.reserve(length) + got, count, peer));
      }
      in.fit(length);
      reader.accept(in.parcel, peer);
      in.parcel.reset();
    }
    sends.forEach(all::await);
    receivers.forEach(peer -> channel(outward, peer).parcel.reset());
    sends.clear();
    senders.clear();
    receivers.clear();
  }
}
