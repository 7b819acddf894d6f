package dev.weft.tests.cudasim;

import dev.weft.tests.cudasim.Decoded.Step;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns statements into steps. Every operand becomes the number of a register. */
final class Decoder {
  private final PtxEntry entry;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final List<Long> initial = new ArrayList<>();

  private Decoder(PtxEntry entry) {
    this.entry = entry;
    // In the order of Decoded's constants.
    List.of("%tid.x", "%ntid.x", "%ctaid.x", "%nctaid.x").forEach(name -> define(name, 0));
  }

  static Decoded decode(PtxEntry entry) {
    var decoder = new Decoder(entry);
    Step[] steps = entry.statements.stream().map(decoder::guarded).toArray(Step[]::new);
    return new Decoded(entry, steps, decoder.initial.stream().mapToLong(each -> each).toArray());
  }

  private void define(String operand, long value) {
    numbers.put(operand, initial.size());
    initial.add(value);
  }

  private int register(String operand) {
    if (!numbers.containsKey(operand)) {
      define(operand, initialValue(operand));
    }
    return numbers.get(operand);
  }

  private long initialValue(String operand) {
    if (operand.matches("0[fdx]\\p{XDigit}+U?")) {
      return Long.parseUnsignedLong(operand.substring(2).replace("U", ""), 16);
    } else if (operand.matches("-?\\d+U?")) {
      return new BigInteger(operand.replace("U", "")).longValue();
    } else if (operand.matches("%[a-z]+\\d+|%SPL?|[\\w$]+")) {
      return entry.symbols.getOrDefault(operand, Lane.GARBAGE);
    }
    throw new InvalidPtx("The simulator does not know the operand " + operand);
  }

  /** The register of an operand, or one of zero if there are too few. */
  private int operand(Statement statement, int position) {
    return register(position < statement.operands.size() ? statement.operands.get(position) : "0");
  }

  private int[] vector(Statement statement, int position) {
    return statement.vector(position).stream().mapToInt(this::register).toArray();
  }

  private int label(String name) {
    Integer target = entry.labels.get(name);
    if (target == null) {
      throw new InvalidPtx("There is no label " + name);
    }
    return target;
  }

  private Step guarded(Statement statement) {
    Step step = step(statement);
    statement.requireUnderstood();
    if (statement.guard == null) {
      return step;
    }
    int predicate = register(statement.guard);
    long wanted = statement.guardIsNegated ? 0 : 1;
    return lane -> {
      if ((lane.registers[predicate] & 1) == wanted) {
        step.run(lane);
      }
    };
  }

  private Step step(Statement statement) {
    return switch (statement.opcode) {
      case "ld" -> load(statement);
      case "st" -> store(statement);
      case "atom", "red" -> atomic(statement);
      case "cvta" -> convertAddress(statement);
      case "bra" -> branch(statement);
      case "brx" -> indexedBranch(statement);
      case "shfl" -> shuffle(statement);
      case "ret", "exit" -> lane -> lane.state = Lane.State.EXITED;
      case "bar" -> {
        var _ = statement.take("sync");
        yield lane -> lane.state = Lane.State.AT_BARRIER;
      }
      case "membar" -> {
        var _ = statement.takeOneOf("gl", "cta");
        yield _ -> {};
      }
      default -> statement.text.contains("{") ? packOrUnpack(statement) : compute(statement);
    };
  }

  private Step compute(Statement statement) {
    if (statement.types.isEmpty()) {
      throw statement.refusal();
    }
    Arithmetic.Operation operation = Arithmetic.of(statement);
    int result = operand(statement, 0);
    int a = operand(statement, 1);
    int b = operand(statement, 2);
    int c = operand(statement, 3);
    int d = operand(statement, 4);
    return lane -> {
      long[] r = lane.registers;
      r[result] = operation.apply(r[a], r[b], r[c], r[d]);
    };
  }

  /** A {@code mov} between one register and several narrower ones. */
  private Step packOrUnpack(Statement statement) {
    if (!statement.opcode.equals("mov")) {
      throw statement.refusal();
    }
    int[] to = vector(statement, 0);
    int[] from = vector(statement, 1);
    int bits = statement.type().bits;
    return lane -> {
      long whole = 0;
      for (int part = 0, width = bits / from.length; part < from.length; part++) {
        whole |= lane.registers[from[part]] << -width >>> -width << (part * width);
      }
      for (int part = 0; part < to.length; part++) {
        lane.registers[to[part]] = whole >>> (part * (bits / to.length));
      }
    };
  }

  private Step branch(Statement statement) {
    var _ = statement.take("uni");
    int target = label(statement.operands.getFirst());
    return lane -> lane.next = target;
  }

  private Step indexedBranch(Statement statement) {
    var _ = statement.take("idx");
    int index = operand(statement, 0);
    int[] targets =
        entry.branchTables.get(statement.operands.get(1)).stream().mapToInt(this::label).toArray();
    return lane -> {
      long chosen = PtxType.U32.extend(lane.registers[index]);
      Violation.unless(chosen < targets.length, "A branch past the end of its table");
      lane.next = targets[(int) chosen];
    };
  }

  /** Only the exchange among all the lanes of a warp is known. */
  private Step shuffle(Statement statement) {
    if (!statement.take("sync") || !statement.take("bfly") || !statement.text.endsWith("31, -1")) {
      throw statement.refusal();
    }
    int result = operand(statement, 0);
    int value = operand(statement, 1);
    int bits = operand(statement, 2);
    return lane -> {
      lane.offered = lane.registers[value];
      lane.destination = result;
      lane.source = lane.number ^ ((int) lane.registers[bits] & (Block.WARP - 1));
      lane.state = Lane.State.AT_SHUFFLE;
    };
  }

  private Step convertAddress(Statement statement) {
    long shift = (statement.take("to") ? -1 : 1) * StateSpace.of(statement).window;
    int result = operand(statement, 0);
    int address = operand(statement, 1);
    return lane -> lane.registers[result] = lane.registers[address] + shift;
  }

  /** Reads an operand such as {@code [%rd1+-8]}, and the statement's state space. */
  private Address address(Statement statement, int position, int count, Address.Use use) {
    String[] terms = statement.operands.get(position).replaceAll("[\\[\\] ]", "").split("\\+", -1);
    var _ = count > 1 && statement.take("v" + count);
    return new Address(
        StateSpace.of(statement),
        register(terms[0]),
        terms.length > 1 ? initialValue(terms[1]) : 0,
        statement.type(),
        count,
        use);
  }

  private Step load(Statement statement) {
    int[] results = vector(statement, 0);
    Address.Use use = statement.take("nc") ? Address.Use.READ_CONSTANT : Address.Use.READ;
    Address address = address(statement, 1, results.length, use);
    return interleavedIf(
        statement.take("volatile"),
        lane -> {
          MemorySegment bytes = address.resolve(lane);
          for (int element = 0; element < results.length; element++) {
            lane.registers[results[element]] = address.get(bytes, element);
          }
        });
  }

  private Step store(Statement statement) {
    int[] values = vector(statement, 1);
    Address address = address(statement, 0, values.length, Address.Use.WRITE);
    return interleavedIf(
        statement.take("volatile"),
        lane -> {
          MemorySegment bytes = address.resolve(lane);
          for (int element = 0; element < values.length; element++) {
            address.set(bytes, element, lane.registers[values[element]]);
          }
        });
  }

  /** A {@code red} is an {@code atom} without a result. */
  private Step atomic(Statement statement) {
    int first = statement.opcode.equals("atom") ? 1 : 0;
    int result = register(first == 1 ? statement.operands.getFirst() : "_");
    Address address = address(statement, first, 1, Address.Use.UPDATE);
    Arithmetic.Operation change = change(statement, address.space());
    int b = operand(statement, first + 1);
    int c = operand(statement, first + 2);
    return interleavedIf(
        true,
        lane -> {
          MemorySegment bytes = address.resolve(lane);
          long old = address.get(bytes, 0);
          address.set(bytes, 0, change.apply(old, lane.registers[b], lane.registers[c], 0));
          lane.registers[result] = old;
        });
  }

  private static Arithmetic.Operation change(Statement statement, StateSpace space) {
    PtxType type = statement.type();
    String how = statement.takeOneOf("add", "and", "or", "xor", "min", "max", "exch", "cas");
    if (how.equals("exch")) {
      return (_, value, _, _) -> value;
    } else if (how.equals("cas")) {
      return (old, expected, value, _) -> type.compare(old, expected) == 0 ? value : old;
    }
    Arithmetic.Operation plain = Arithmetic.of(new Statement(how + "." + type));
    return type == PtxType.F32 && space != StateSpace.SHARED
        ? (old, term, _, _) -> flush(plain.apply(flush(old), flush(term), 0, 0))
        : plain;
  }

  /** An atomic add to global memory takes denormal floats for zeros. */
  private static long flush(long bits) {
    return (bits & 0x7F80_0000) == 0 ? bits & 0x8000_0000L : bits;
  }

  private static Step interleavedIf(boolean communicates, Step step) {
    return !communicates
        ? step
        : lane -> {
          step.run(lane);
          lane.block.perhapsYield(lane);
        };
  }
}
