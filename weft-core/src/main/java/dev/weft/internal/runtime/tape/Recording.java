package dev.weft.internal.runtime.tape;

import dev.weft.Field;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.FieldPart;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostField;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.runtime.model.Recorder;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.tape.Operation.Pending;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.transform.autodiff.Parts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns what a device does into operations, and runs them in the user's world. */
final class Recording implements Recorder {
  final HostDevice device;

  /** Whether derivatives wait for the backward pass, rather than being applied at once. */
  final boolean reverse;

  /** Whether it is a tape that tangents were open round when it began. */
  final boolean twice;

  final Store store;
  final Launches launches;
  final DerivativeTrees derivatives;
  final List<Pending> pending = new ArrayList<>();

  /** The custom block that this thread is in. */
  final ScopedValue<Custom> block = ScopedValue.newInstance();

  /** The block whose rule is running. */
  @Nullable Custom ruling;

  /** True in the user's own {@code constant}, and false in the forward half of a custom block. */
  private final ScopedValue<Boolean> constant = ScopedValue.newInstance();

  private final TapeTrees world;
  private final Map<Tree, Track> tracks = new LinkedHashMap<>();
  private final List<Track> wrapped = new ArrayList<>();

  /** The segments that are open, the outermost first. */
  private final List<Segment> segments = new ArrayList<>();

  private final long firstNewTree;
  private long clock;
  private @Nullable Throwable failure;
  private boolean closed;

  /**
   * Whether a tape has been run backward. It then only keeps what it needs from being overwritten.
   */
  private boolean ended;

  /** The tape that is open inside these tangents. */
  private @Nullable Recording inner;

  /** A tape can take over the store of the one before it, and can be inside some tangents. */
  Recording(
      Differentiator differentiator, boolean reverse, Store store, @Nullable Recording outer) {
    twice = outer != null;
    if (outer != null) {
      outer.inner = this;
    }
    device = differentiator.device;
    this.reverse = reverse;
    this.store = store;
    store.faults = this::fail;
    store.carrier = outer == null ? null : new Carrier(outer);
    derivatives = new DerivativeTrees(store);
    world = new TapeTrees(store, true);
    launches = new Launches(differentiator, this);
    firstNewTree = device.treesAllocated();
  }

  /** An exception whose message ends with the user's line. */
  static IllegalStateException refusal(String message) {
    return new IllegalStateException(Faults.located(message, new Throwable().getStackTrace()));
  }

  /** The number of the last operation. */
  long clock() {
    return clock;
  }

  boolean isConstant() {
    return constant.isBound();
  }

  /** Whether what happens now will be run again. */
  boolean isReplayed() {
    return !segments.isEmpty();
  }

  void constant(Runnable code) {
    ScopedValue.where(constant, true).run(code);
  }

  <T> T constant(Supplier<T> code) {
    return ScopedValue.where(constant, true).call(code::get);
  }

  void custom(Custom custom, Runnable forward) {
    ScopedValue.where(block, custom).where(constant, false).run(forward);
  }

  /** The custom block whose results depend on what this thread reads now, if any. */
  @Nullable Custom blockOfReads() {
    return block.isBound() && !constant.get() ? block.get() : null;
  }

  /** Stops recording, since what has happened to the fields is no longer known. */
  void fail(Throwable why) {
    if (failure != null) {
      return;
    }
    failure = why;
    detach();
    for (Recording other : Arrays.asList(inner, outer())) {
      if (other != null) {
        other.fail(why);
      }
    }
  }

  /** The tangents that are open round this tape. */
  @Nullable Recording outer() {
    return store.carrier == null ? null : store.carrier.tangents;
  }

  /** Whether a tape is open inside these tangents. */
  boolean hasInner() {
    return inner != null;
  }

  boolean hasEnded() {
    return ended;
  }

  void attach() {
    if (failure == null && !closed) {
      device.record(this);
    }
  }

  /** Leaves the device to the tangents round it, if there are any. */
  void detach() {
    if (equals(device.recorder())) {
      device.record(null);
      if (outer() instanceof Recording outer) {
        outer.attach();
      }
    }
  }

  private void leave() {
    detach();
    if (outer() instanceof Recording outer) {
      outer.inner = null;
    }
    store.carrier = null;
  }

  void requireWhole() {
    if (closed) {
      throw refusal("The " + (reverse ? "tape is" : "tangents are") + " closed");
    } else if (failure != null) {
      throw new IllegalStateException(
          "There is no derivative, since something failed while it was being taken: " + failure,
          failure);
    }
  }

  /** Leaves the device to another tape, after which it cannot be run backward again. */
  void supersede() {
    leave();
    failure = new IllegalStateException("Another tape, or tangents, were opened after this one");
  }

  /** Runs an action that the recording does not see. */
  void unseen(Runnable action) {
    Recorder recorder = device.recorder();
    device.record(null);
    try {
      action.run();
    } finally {
      device.record(failure == null ? recorder : null);
    }
  }

  /** Checks that a field is this device's. */
  <T> HostField<T> own(Field<T> field) {
    if (field instanceof FieldPart) {
      throw new IllegalArgumentException(
          field
              + " is a region or a slice: name the whole field, and take the part of its derivative");
    }
    if (!(field instanceof HostField<T> own) || !own.device().equals(device)) {
      throw new IllegalArgumentException(Faults.otherDevice(field.toString()));
    }
    return own;
  }

  /** Checks also that it can have a derivative. */
  <T> HostField<T> differentiable(Field<T> field) {
    HostField<T> own = own(field);
    if (own.selection().type().background() != null) {
      throw new IllegalArgumentException(
          field + " has a background, so it has no derivative: use a field without one");
    }
    if (own.selection().type().packing() != null) {
      throw new IllegalArgumentException(
          field + " is packed, so it has no derivative: use a Float field");
    }
    if (own.selection().type().schema().leaves().stream()
        .noneMatch(leaf -> leaf == float.class || leaf == double.class)) {
      throw new IllegalArgumentException(
          field + " holds no floats or doubles, so it has no derivative");
    }
    return own;
  }

  @Nullable Track known(Tree tree) {
    return tracks.get(tree);
  }

  Track track(Tree tree) {
    Track track = tracks.get(tree);
    if (track == null) {
      track = new Track(tree);
      tracks.put(tree, track);
      if (track.wrapped) {
        wrapped.add(track);
      } else if (reverse && !ended && tree.number() >= firstNewTree) {
        perform(new Operations.Birth(track));
      }
    }
    return track;
  }

  /**
   * Takes note of a new tree that was filled unseen, and so is not the zeros that others start as.
   */
  void admit(Tree tree) {
    tracks.computeIfAbsent(tree, Track::new);
  }

  /** Has the values that a field holds now count as varying, and returns their parts. */
  BitSet watch(HostField<?> field) {
    field.requireOpen();
    Track track = track(field.tree());
    BitSet parts = track.floats(field);
    if (track.wrapped) {
      var _ = world.need(track, track.all);
    }
    track.varying.or(parts);
    return parts;
  }

  /** Ends a tape's recording. From now on, nothing varies. */
  void settle() {
    ended = true;
    for (Track track : tracks.values()) {
      track.results.or(track.varying);
      track.varying.clear();
    }
  }

  /**
   * Lets a backward pass find the gradient by what has just been written, if nothing follows it.
   */
  void markWrite(Track track, BitSet writes) {
    if (!reverse || writes.isEmpty()) {
      return;
    }
    BitSet parts = Track.common(writes, track.varying);
    if (!ended) {

      track.lastWrites.forEach(earlier -> earlier.andNot(writes));
      track.lastWrites.removeIf(BitSet::isEmpty);
    }
    if (!parts.isEmpty()) {
      track.lastWrites.add(parts);
      perform(
          new Operations.Point(
              derivatives -> {
                BitSet asked = derivatives.asked.get(track);
                if (asked != null && asked.intersects(parts)) {
                  derivatives.keep(track, Track.common(asked, parts));
                }
              }));
    }
  }

  /** Runs an operation of the user's. */
  void submit(Operation operation) {
    List<Touch> touches = operation.touches();
    for (Touch touch : touches) {
      refuseOverlap(touch, touches);
      notice(touch);
    }
    perform(operation);
    clock++;
    for (Touch touch : touches) {
      if (!touch.writes().isEmpty()) {
        touch.track().written = clock;
        if (ended && ruling == null) {
          touch.track().outdated.or(touch.writes());
        }
      }
    }
  }

  private void notice(Touch touch) {
    if (ruling != null) {
      ruling.admit(touch);
    } else if (block.isBound()) {
      block.get().note(touch);
    }
  }

  /** Derivatives belong to trees, so they cannot follow a value from one to another over it. */
  private void refuseOverlap(Touch touch, List<Touch> touches) {
    for (Track other : touch.track().wrapped && !ended ? wrapped : List.<Track>of()) {
      boolean written =
          !touch.writes().isEmpty() && touches.stream().anyMatch(t -> t.track().equals(other));
      if (!other.equals(touch.track())
          && (written || !other.varying.isEmpty())
          && other.tree.overlaps(touch.track().tree)) {
        throw refusal(
            "Two fields wrap the same memory, and a gradient cannot pass between them: use one");
      }
    }
  }

  /** Runs an operation, and keeps what its derivative or its replay will need. */
  void perform(Operation operation) {
    try {
      for (Touch touch : wrapped.isEmpty() ? List.<Touch>of() : operation.touches()) {
        lookAtWrapped(touch.track());
      }
      if (segments.isEmpty()) {
        operation.run(world, pending, true);
      } else if (operation.isRepeatable()) {
        note(operation);
        operation.run(world, null, true);
        segments.getLast().add(operation);
      } else {
        keep(operation);
      }
      if (!reverse) {
        pending.forEach(step -> step.apply(derivatives));
        pending.clear();
        world.release();
      }
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  /** Notices what the user may have written directly to wrapped memory. */
  private void lookAtWrapped(Track track) {
    if (track.wrapped && (isReplayed() || !track.varying.isEmpty())) {
      Version version = world.need(track, track.all);
      if (isReplayed()) {
        add(new Operations.Kept(Map.of(track, version), List.of()));
      }
    }
  }

  private void keep(Operation operation) {
    List<Pending> left = new ArrayList<>();
    operation.run(world, left, true);
    Map<Track, Version> results = new LinkedHashMap<>();
    for (Touch touch : operation.touches()) {
      if (!touch.writes().isEmpty()) {
        results.put(touch.track(), world.need(touch.track(), touch.track().all));
      }
    }
    add(new Operations.Kept(results, left));
  }

  private void add(Operation operation) {
    note(operation);
    segments.getLast().add(operation);
  }

  private void note(Operation operation) {
    for (Touch touch : operation.touches()) {
      for (int s = 0; s < segments.size(); s++) {
        segments.get(s).note(touch, s == 0 ? world : null);
      }
    }
  }

  void openSegment() {
    segments.add(new Segment());
  }

  void closeSegment() {
    Segment segment = segments.removeLast();
    if (segments.isEmpty()) {
      pending.add(segment.pending());
    } else {
      segments.getLast().add(segment);
    }
  }

  @Override
  public @Nullable Object launch(Launch launch, long randomKey) {
    return launches.run(launch, randomKey);
  }

  @Override
  public void reading(HostField<?> field) {
    if (outer() instanceof Recording outer) {
      outer.reading(field);
    }
    Track track = tracks.get(field.tree());
    if (track == null) {
      return;
    }
    notice(Touch.reading(track));
    Custom custom = blockOfReads();
    if (custom != null) {
      custom.noteRead(track, field, track.all);
    }
    if (!isConstant() && !track.varying.isEmpty() && track.varying.intersects(track.parts(field))) {
      throw refusal(
          field.name()
              + " depends on a watched field, so reading it on the host would cut its gradient;"
              + " read it inside constant"
              + (reverse ? ", or after backward" : ", or after close"));
    }
  }

  @Override
  public void overwrite(HostField<?> field, Runnable action) {
    Track track = track(field.tree());
    BitSet parts = track.parts(field);
    BitSet cut = Track.common(parts, track.varying);
    parts.set(Parts.ACTIVITY, !field.layout().isAlwaysActive());
    boolean total = parts.equals(track.all) && field.layout().isAlwaysActive();
    Recording outer = outer();
    submit(
        new Operations.Overwrite(
            new Touch(track, parts, total),
            cut,
            outer == null ? () -> unseen(action) : () -> outer.overwrite(field, action)));
    track.varying.andNot(cut);
    markWrite(track, parts);
  }

  @Override
  public void deactivateAll(Tree tree, NodeLayout node) {
    Track track = track(tree);
    if (track.all.get(Parts.ACTIVITY)) {
      var deactivation = Operations.Deactivation.of(track, node);
      submit(deactivation);
      track.varying.andNot(deactivation.touch().writes());
      markWrite(track, deactivation.touch().writes());
    }
  }

  @Override
  public void freeing(Tree tree) {
    evacuate(tree);
    if (outer() instanceof Recording outer) {
      outer.freeing(tree);
    }
  }

  private void evacuate(Tree tree) {
    Track track = tracks.get(tree);
    if (track == null || track.freed) {
      return;
    }
    track.freed = true;
    wrapped.remove(track);
    try {
      world.evacuate(track);
    } catch (IllegalStateException e) {
      // Closing must succeed; the backward pass will say what went wrong.
      fail(e);
    }
    if (!reverse) {
      derivatives.drop(track);
      tracks.remove(tree);
    }
  }

  @Override
  public boolean isDifferentiating() {
    return !ended || ruling != null || outer() != null;
  }

  @Override
  public void stopGuarding() {
    if (!isDifferentiating()) {
      fail(new IllegalStateException("A field's memory was lent after backward"));
    }
  }

  @Override
  public void freeingAll() {
    fail(new IllegalStateException("The root was closed, and the tape's memory with it"));
  }

  /** Frees all that it holds. */
  void close() {
    closed = true;
    detach();
    store.freeAll();
    leave();
    if (inner != null) {
      inner.store.carrier = null;
      inner = null;
    }
    pending.clear();
    tracks.clear();
  }
}
