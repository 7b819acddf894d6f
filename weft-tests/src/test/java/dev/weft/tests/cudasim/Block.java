package dev.weft.tests.cudasim;

import java.util.Arrays;

/** A place on the card, where blocks of threads run one after another. */
final class Block {
  static final int WARP = 32;

  /** A thread lets others run after so many instructions, whatever they are. */
  private static final int TIME_SLICE = 10_000;

  final Launch launch;
  final SharedMemory shared;
  private final Decoded code;
  private final Lane[] lanes;
  private int exited;

  Block(Launch launch) {
    this.launch = launch;
    code = launch.code();
    shared = new SharedMemory(code.entry().sharedBytes);
    lanes = new Lane[launch.threads()];
    Arrays.setAll(lanes, number -> new Lane(this, number, code));
    exited = lanes.length;
  }

  boolean isIdle() {
    return exited == lanes.length;
  }

  void start(int number) {
    exited = 0;
    shared.startBlock();
    for (Lane lane : lanes) {
      System.arraycopy(code.registers(), 0, lane.registers, 0, lane.registers.length);
      lane.registers[Decoded.THREAD] = lane.number;
      lane.registers[Decoded.THREADS] = lanes.length;
      lane.registers[Decoded.BLOCK] = number;
      lane.registers[Decoded.BLOCKS] = launch.blocks();
      lane.local.fill((byte) Lane.GARBAGE);
      lane.next = 0;
      lane.state = Lane.State.YIELDED;
    }
  }

  void perhapsYield(Lane lane) {
    if (launch.random().nextBoolean()) {
      lane.state = Lane.State.YIELDED;
    }
  }

  /** Gives each thread a turn, and then lets those go on that have waited for each other. */
  void advance() {
    boolean moved = false;
    int first = launch.random().nextInt(lanes.length);
    for (int n = 0; n < lanes.length; n++) {
      Lane lane = lanes[(first + n) % lanes.length];
      if (lane.state == Lane.State.YIELDED) {
        run(lane);
        moved = true;
      }
    }
    for (int warp = 0; warp < lanes.length; warp += WARP) {
      moved |= meet(warp, Math.min(warp + WARP, lanes.length), Lane.State.AT_SHUFFLE);
    }
    if (meet(0, lanes.length, Lane.State.AT_BARRIER)) {
      shared.passBarrier();
    } else if (!moved) {
      Lane stuck =
          Arrays.stream(lanes)
              .filter(lane -> lane.state != Lane.State.EXITED)
              .findFirst()
              .orElseThrow();
      String what = stuck.state == Lane.State.AT_BARRIER ? "barrier" : "shuffle";
      throw located(stuck, "A " + what + " that only some threads reach");
    }
  }

  private void run(Lane lane) {
    Decoded.Step[] steps = code.steps();
    lane.state = Lane.State.RUNNING;
    try {
      for (int left = TIME_SLICE; left > 0 && lane.state == Lane.State.RUNNING; left--) {
        steps[lane.next++].run(lane);
      }
    } catch (Violation violation) {
      throw located(lane, violation.getMessage());
    }
    if (lane.state == Lane.State.RUNNING) {
      lane.state = Lane.State.YIELDED;
    }
    exited += lane.state == Lane.State.EXITED ? 1 : 0;
  }

  /** Releases a range of threads if all of them wait at one instruction, and says if they did. */
  private boolean meet(int from, int to, Lane.State waiting) {
    for (int n = from; n < to; n++) {
      if (lanes[n].state != waiting || lanes[n].next != lanes[from].next) {
        return false;
      }
    }
    for (int n = from; n < to; n++) {
      Lane lane = lanes[n];
      if (waiting == Lane.State.AT_SHUFFLE) {
        if (lane.source >= to) {
          throw located(lane, "A shuffle from a thread that the block lacks");
        }
        lane.registers[lane.destination] = lanes[lane.source].offered;
      }
      lane.state = Lane.State.YIELDED;
    }
    return true;
  }

  private Violation located(Lane lane, String what) {
    return new Violation(
        "%s, in thread %d of block %d, at `%s`"
            .formatted(
                what,
                lane.number,
                lane.registers[Decoded.BLOCK],
                code.entry().statements.get(lane.next - 1).text));
  }
}
