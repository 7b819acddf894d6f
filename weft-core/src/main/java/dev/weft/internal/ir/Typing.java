package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The type rules of every operation but those that hold regions. */
final class Typing {
  private final Op op;
  private final List<Value> operands;

  private Typing(Op op, List<Value> operands) {
    this.op = op;
    this.operands = operands;
  }

  /**
   * The types of an operation's results.
   *
   * @throws IllegalStateException if it cannot take these operands
   */
  static List<Type> results(Op op, List<Value> operands) {
    var typing = new Typing(op, operands);
    return switch (op) {
      case Op.Pure pure -> List.of(typing.pure(pure));
      case Op.Memory memory -> typing.memory(memory);
      case Op.LoadBits load ->
          List.of(typing.same(0, 2).equals(Type.I64) ? Type.of(load.scalar()) : typing.fail());
      case Op.StoreBits _ ->
          typing.nothing(typing.type(1).equals(Type.I64) && !typing.same(2, 3).isVector());
      case Op.Effectful effect -> typing.effect(effect);
      case FieldOp field -> typing.field(field);
      case GridOp grid -> typing.grid(grid);
      case Op.Control _ -> throw typing.wrong();
    };
  }

  private Type pure(Op.Pure pure) {
    return switch (pure) {
      case Op.Unary unary -> {
        Type type = same(0, 1);
        require(
            switch (unary) {
              case NEGATE, ABS -> type.scalar() != Scalar.BOOL;
              case SQRT, FLOOR, CEIL, RINT -> type.scalar().isFloat();
              case NOT, BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> !type.scalar().isFloat();
            });
        yield type;
      }
      case Op.Binary binary -> {
        Type type = same(0, 2);
        require(
            switch (binary) {
              case ADD, SUB, MUL, DIV, MIN, MAX -> type.scalar() != Scalar.BOOL;
              case SUM -> type.scalar().isFloat();
              case BINNED -> type.scalar() == Scalar.I64;
              case AND, OR, XOR -> !type.scalar().isFloat();
              case REM, UNSIGNED_DIV, UNSIGNED_REM, SHIFT_LEFT, SHIFT_RIGHT, UNSIGNED_SHIFT_RIGHT ->
                  type.scalar() == Scalar.I32 || type.scalar() == Scalar.I64;
            });
        yield type;
      }
      case Op.Compare compare -> {
        boolean unsigned =
            compare == Op.Compare.UNSIGNED_LESS || compare == Op.Compare.UNSIGNED_LESS_EQUAL;
        require(!(unsigned && type(0).scalar().isFloat()));
        yield same(0, 2).with(Scalar.BOOL);
      }
      case Op.Ternary ternary -> {
        Type type = same(ternary == Op.Ternary.FMA ? 0 : 1, 3);
        require(
            ternary == Op.Ternary.FMA
                ? type.scalar().isFloat()
                : type(0).equals(Type.BOOL) || type(0).equals(type.with(Scalar.BOOL)));
        yield type;
      }
      case Op.Convert(var how, var to) -> {
        Scalar from = same(0, 1).scalar();
        require(
            switch (how) {
              case SIGNED -> from != Scalar.BOOL && to != Scalar.BOOL;
              case BITS -> from.bits() == to.bits();
              case UNSIGNED, INDEX -> !from.isFloat() && !to.isFloat() && from.bits() <= to.bits();
            });
        yield type(0).with(to);
      }
      case Op.Argument argument -> Type.of(argument.scalar());
      case Op.Splat splat -> {
        require(!same(0, 1).isVector());
        yield new Type(type(0).scalar(), splat.lanes());
      }
      case Op.BitsMask mask ->
          same(0, 1).equals(Type.I64) ? new Type(Scalar.BOOL, mask.lanes()) : fail();
      case Op.Iota iota -> iota.type();
      case Op.Lanes lanes -> {
        require(type(0).isVector());
        Type element = Type.of(type(0).scalar());
        yield switch (lanes) {
          case MASK_BITS -> element.equals(Type.BOOL) ? Type.I64 : fail();
          case SUM, MIN -> element;
          case RUNNING_SUM -> type(0);
          case ZIP_LOW, ZIP_HIGH -> type(0).lanes() >= 4 ? same(0, 2) : fail();
          case PERMUTE -> type(1).equals(type(0).with(Scalar.I32)) ? type(0) : fail();
          case EXTRACT -> type(1).equals(Type.I32) ? element : fail();
          case INSERT -> type(1).equals(Type.I32) && type(2).equals(element) ? type(0) : fail();
        };
      }
    };
  }

  private List<Type> memory(Op.Memory memory) {
    require(type(0).equals(Type.I64) && type(1).scalar() == Scalar.I64);
    boolean vector = memory instanceof Op.VectorLoad || memory instanceof Op.VectorStore;
    require(
        vector
            ? type(2).isVector() && type(2).scalar() == Scalar.BOOL
            : memory instanceof Op.AddTo || !type(1).isVector());
    return switch (memory) {
      case Op.Load load -> Collections.nCopies(load.count(), Type.of(load.scalar()));
      case Op.VectorLoad load -> Collections.nCopies(load.count(), type(2).with(load.scalar()));
      case Op.IndirectLoad load ->
          Collections.nCopies(load.count(), load.indices().with(load.scalar()));
      case Op.Store _ -> nothing(!same(2, operands.size()).isVector());
      case Op.VectorStore _ -> nothing(same(3, operands.size()).lanes() == type(2).lanes());
      case Op.Prefetch _ -> nothing(operands.size() == 2);
      case Op.Atomic _ -> List.of(same(2, 3));
      case Op.CompareAndSet _ -> List.of(same(2, 4).with(Scalar.BOOL));
      case Op.AddTo add ->
          nothing(
              type(2).equals(Type.I32)
                  && type(3).lanes() == type(1).lanes()
                  && operands.size() == 3 + add.count() + (type(1).isVector() ? 1 : 0));
    };
  }

  private List<Type> effect(Op.Effectful effect) {
    if (effect instanceof Op.Accumulate accumulate) {
      return nothing(same(0, 1).equals(accumulate.into().type()));
    }
    operands.forEach(operand -> require(!operand.type().isVector()));
    return switch (effect) {
      case Op.Check _ -> nothing(type(0).equals(Type.BOOL));
      case Op.Report _, Op.Accumulate _ -> List.of();
      case Op.Signal signal ->
          nothing(signal == Op.Signal.ZERO ? same(0, 2).equals(Type.I64) : operands.isEmpty());
      case Op.Call(var routine, _) -> {
        require(types(operands).equals(types(routine.body().parameters())));
        yield types(routine.body().yields());
      }
      case Op.CallIndirect _ -> List.of(Type.I64);
      case Op.CallC call -> call.returns() ? List.of(Type.I64) : List.of();
      case Op.LeastOfLanes _, Op.Scan _ -> List.of(same(0, 1));
      case Op.CountOfLanes _ -> {
        require(types(operands).equals(List.of(Type.BOOL)));
        yield List.of(Type.I32);
      }
      case Op.Total total -> List.of(Type.of(total.of().type().scalar()));
    };
  }

  private List<Type> field(FieldOp field) {
    return switch (field) {
      case FieldOp.CellOp cell -> cell(cell);
      case FieldOp.LocalLoad(var array) ->
          List.of(same(0, 1).equals(Type.I32) ? Type.of(array.scalar()) : fail());
      case FieldOp.LocalStore(var array) ->
          nothing(type(0).equals(Type.I32) && same(1, 2).scalar() == array.scalar());
      case FieldOp.LocalUpdate(var array, _) -> {
        require(type(0).equals(Type.I32) && same(1, 2).scalar() == array.scalar());
        yield List.of(type(1));
      }
      case FieldOp.LocalSwap(var array) -> {
        require(type(0).equals(Type.I32) && same(1, 3).scalar() == array.scalar());
        yield List.of(Type.BOOL);
      }
      case FieldOp.PhaseStart _ -> nothing(same(0, 2).equals(Type.I32));
      case FieldOp.Contribute _ -> nothing(same(0, 1).scalar() == Scalar.F64);
    };
  }

  private List<Type> grid(GridOp grid) {
    require(grid instanceof GridOp.Shuffle || operands.isEmpty() || type(0).equals(Type.I32));
    return switch (grid) {
      case GridOp.Where _, GridOp.BoundLoad _ -> List.of(Type.I32);
      case GridOp.Sync _ -> nothing(operands.isEmpty());
      case GridOp.Shuffle _ -> List.of(same(0, 1));
      case GridOp.SharedLoad(var array) -> List.of(same(0, 1).with(array.scalar()));
      case GridOp.SharedStore(var array) -> nothing(same(1, 2).scalar() == array.scalar());
      case GridOp.SharedAdd(var array) ->
          nothing(same(1, 2).scalar() == array.scalar() && array.scalar().bits() == 32);
      case GridOp.BoundStore _ -> nothing(same(0, 2).equals(Type.I32));
      case GridOp.BoundAtomic _, GridOp.SharedAtomic _ -> List.of(same(1, 2));
      case GridOp.BoundSwap _, GridOp.SharedSwap _ -> List.of(same(1, 3));
    };
  }

  private List<Type> cell(FieldOp.CellOp cell) {
    int rank = cell.place().node().rank();
    require(operands.size() >= rank);
    operands.subList(0, rank).forEach(coordinate -> require(coordinate.type().equals(Type.I32)));
    List<Type> given = types(operands.subList(rank, operands.size()));
    List<Type> stored = new ArrayList<>();
    for (Slot slot : cell.slots()) {
      stored.add(Type.of(slot.scalar()));
    }
    require(
        switch (cell) {
          case FieldOp.Write _, FieldOp.Add _, FieldOp.Update _, FieldOp.Append _ ->
              given.equals(stored);
          case FieldOp.Swap _ -> given.equals(Collections.nCopies(2, stored.getFirst()));
          case FieldOp.TableRoom _ -> given.equals(List.of(Type.I64));
          case FieldOp.TableKey _ -> given.equals(List.of(Type.I64, Type.I64));
          default -> given.isEmpty();
        });
    return switch (cell) {
      case FieldOp.Read _, FieldOp.Update _ -> stored;
      case FieldOp.Write _, FieldOp.Add _, FieldOp.Activate _, FieldOp.Deactivate _ -> List.of();
      case FieldOp.Swap _, FieldOp.IsActive _ -> List.of(Type.BOOL);
      case FieldOp.Append _, FieldOp.Length _, FieldOp.TableKey _ -> List.of(Type.I32);
      case FieldOp.Table _, FieldOp.TableRoom _ -> List.of(Type.I64);
    };
  }

  static List<Type> types(List<Value> values) {
    List<Type> types = new ArrayList<>(values.size());
    for (Value value : values) {
      types.add(value.type());
    }
    return types;
  }

  private Type type(int operand) {
    require(operand < operands.size());
    return operands.get(operand).type();
  }

  /** The one type of the operands from {@code from}, of which there are {@code count} in all. */
  private Type same(int from, int count) {
    require(operands.size() == count);
    for (int at = from + 1; at < count; at++) {
      require(type(at).equals(type(from)));
    }
    return type(from);
  }

  private List<Type> nothing(boolean provided) {
    require(provided);
    return List.of();
  }

  private void require(boolean holds) {
    if (!holds) {
      throw wrong();
    }
  }

  private Type fail() {
    throw wrong();
  }

  private IllegalStateException wrong() {
    return new IllegalStateException("Ill-typed IR: " + op + " of " + types(operands));
  }
}
