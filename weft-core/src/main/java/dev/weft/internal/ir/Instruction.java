package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.List;

/** An operation with its operands, its results and the regions that it runs. */
public final class Instruction {
  /** The {@link #location} of code that stands for no line. */
  public static final int NOWHERE = -1;

  private final Op op;
  List<Value> operands;
  final List<Value> results = new ArrayList<>(1);
  private final List<Region> regions;
  Region region;
  int location = NOWHERE;

  Instruction(Op op, List<Value> operands, List<Region> regions, Region region) {
    this.op = op;
    this.operands = operands;
    this.regions = regions;
    this.region = region;
  }

  Value addResult(Type type) {
    Value result = Value.result(type, this);
    results.add(result);
    return result;
  }

  public Op op() {
    return op;
  }

  public List<Value> operands() {
    return operands;
  }

  public Value operand(int position) {
    return operands.get(position);
  }

  public List<Value> results() {
    return results;
  }

  /** The site whose line it comes from. Only kernels that are lifted to be checked have any. */
  public int location() {
    return location;
  }

  /** The only result. */
  public Value result() {
    return results.getFirst();
  }

  /** The region that it stands in. */
  public Region region() {
    return region;
  }

  public List<Region> regions() {
    return regions;
  }

  /** The only region, or the first of a branch. */
  public Region body() {
    return regions.getFirst();
  }
}
