package dev.weft.internal.back.llvm;

import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** The text of one LLVM function, as it is written. */
final class Code {
  /** An LLVM value with its type. */
  record Term(String type, String name) {
    @Override
    public String toString() {
      return type + " " + name;
    }
  }

  private static final Term FIRST_THREE = new Term("<4 x i1>", "<i1 1, i1 1, i1 1, i1 0>");

  final Module module;
  private final StringBuilder entry = new StringBuilder();

  /** The body, in pieces, since a loop's phis are known only after its blocks. */
  private final List<StringBuilder> pieces = new ArrayList<>(List.of(new StringBuilder()));

  private final Map<Value, Term> terms = new HashMap<>();
  final WideMasks masks = new WideMasks(this);

  private int names;
  private String block = "%entry";
  private final Map<Boolean, Term> spares = new HashMap<>();

  Code(Module module) {
    this.module = module;
  }

  String finish(String header) {
    var text = new StringBuilder(header).append(" #0 {\nentry:\n").append(entry);
    pieces.forEach(text::append);
    return text.append("}\n").toString();
  }

  Term fresh(String type) {
    return new Term(type, "%v" + names++);
  }

  String label() {
    return "%b" + names++;
  }

  /** The label of the block that is being written. */
  String block() {
    return block;
  }

  void start(String label) {
    pieces.getLast().append(label, 1, label.length()).append(":\n");
    block = label;
  }

  /** A place here for text that is written later. */
  StringBuilder gap() {
    var gap = new StringBuilder();
    pieces.add(gap);
    pieces.add(new StringBuilder());
    return gap;
  }

  /** Writes into a {@link #gap}. */
  Term into(StringBuilder gap, Supplier<Term> writer) {
    pieces.add(gap);
    Term result = writer.get();
    pieces.removeLast();
    return result;
  }

  /** Writes an instruction without a result. */
  void line(Object... parts) {
    StringBuilder out = pieces.getLast().append("  ");
    for (Object part : parts) {
      out.append(part);
    }
    out.append('\n');
  }

  /** Writes an instruction whose result has a type. */
  Term assign(String type, Object... parts) {
    Term result = fresh(type);
    StringBuilder out = pieces.getLast().append("  ").append(result.name()).append(" = ");
    for (Object part : parts) {
      out.append(part);
    }
    out.append('\n');
    return result;
  }

  /** A variable on the stack. */
  Term variable(String type, String initial) {
    Term address = fresh("ptr");
    entry
        .append("  ")
        .append(address.name())
        .append(" = alloca ")
        .append(type)
        .append(", align 64\n");
    if (!initial.isEmpty()) {
      entry
          .append("  store ")
          .append(type)
          .append(' ')
          .append(initial)
          .append(", ")
          .append(address)
          .append(", align 64\n");
    }
    return address;
  }

  void jump(String label) {
    line("br label ", label);
  }

  void branch(Term condition, String then, String otherwise, String weights) {
    line("br ", condition, ", label ", then, ", label ", otherwise, weights);
  }

  void bind(Value value, Term term) {
    if (masks.covers(value)) {
      masks.bind(value, term);
    } else {
      terms.put(value, term);
    }
  }

  /** An undefined value is zero: poison could reach a mask, and then a branch. */
  Term of(Value value) {
    if (value.region() != null && masks.covers(value)) {
      return masks.narrow(value);
    }
    Term term = terms.get(value);
    return term != null ? term : new Term(Module.type(value.type()), Module.constant(value));
  }

  /** A value in the form that a phi should take it in. It can be bound in that form. */
  Term leaving(Value value) {
    return masks.covers(value) ? masks.wide(value) : of(value);
  }

  Term binary(String op, Term a, Term b) {
    return assign(a.type(), op, " ", a, ", ", b.name());
  }

  Term compare(String op, Type type, Term a, Term b) {
    return assign(
        Module.type(type.with(dev.weft.internal.storage.layout.Scalar.BOOL)),
        op,
        " ",
        a,
        ", ",
        b.name());
  }

  Term select(Term condition, Term a, Term b) {
    return assign(a.type(), "select ", condition, ", ", a, ", ", b);
  }

  Term cast(String op, Term a, String to) {
    return a.type().equals(to) ? a : assign(to, op, " ", a, " to ", to);
  }

  Term load(String type, Term address, int alignment) {
    return assign(type, "load ", type, ", ", address, ", align ", alignment);
  }

  /** Loads so many scalars that lie side by side. Three come as four, of which the last is any. */
  Term loadRecord(Scalar scalar, int count, Term address) {
    if (count != 3) {
      return load(Module.vector(scalar, count), address, 1);
    }
    Type four = new Type(scalar, 4);
    if (module.target.masksAreCheap()) {
      return call(
          Module.type(four),
          "llvm.masked.load." + Module.suffix(four) + ".p0",
          address,
          i32(1),
          FIRST_THREE,
          of(Value.constant(four, 0)));
    }
    Term three = load(Module.vector(scalar, 3), address, 1);
    return shuffle(three, three, 4, element -> element < 3 ? element : -1);
  }

  /**
   * The address of 64 bytes that hold nothing. Loads have their own, since they would otherwise
   * wait for every store before them.
   */
  Term spare(boolean forStores) {
    return spares.computeIfAbsent(forStores, _ -> variable("<8 x i64>", "zeroinitializer"));
  }

  /** Stores what {@link #loadRecord} gives. */
  void storeRecord(Scalar scalar, int count, Term record, Term address) {
    if (count == 3 && module.target.masksAreCheap()) {
      var _ =
          call(
              "void",
              "llvm.masked.store." + Module.suffix(new Type(scalar, 4)) + ".p0",
              record,
              address,
              i32(1),
              FIRST_THREE);
    } else {
      store(count == 3 ? shuffle(record, record, 3, element -> element) : record, address, 1);
    }
  }

  void store(Term value, Term address, int alignment) {
    line("store ", value, ", ", address, ", align ", alignment);
  }

  /** An address so many bytes further on; a vector of them if the offset is one. */
  Term advance(Term address, Term offset) {
    return offset.name().equals("0")
        ? address
        : assign(offset.type().replace("i64", "ptr"), "getelementptr i8, ", address, ", ", offset);
  }

  static Term i64(long value) {
    return new Term("i64", Long.toString(value));
  }

  static Term i32(int value) {
    return new Term("i32", Integer.toString(value));
  }

  /**
   * A vector whose lane {@code n} is lane {@code source(n)} of the two together, or any if
   * negative.
   */
  Term shuffle(Term a, Term b, int lanes, IntUnaryOperator source) {
    var picks = new StringJoiner(", ", "<", ">");
    for (int lane = 0; lane < lanes; lane++) {
      picks.add("i32 " + (source.applyAsInt(lane) < 0 ? "poison" : source.applyAsInt(lane)));
    }
    String type = "<" + lanes + a.type().substring(a.type().indexOf(' '));
    return assign(type, "shufflevector ", a, ", ", b, ", <", lanes, " x i32> ", picks);
  }

  /** Calls an intrinsic or a C function, and declares it. */
  Term call(String result, String function, Term... arguments) {
    var types = new StringJoiner(", ", "(", ")");
    for (Term argument : arguments) {
      types.add(argument.type());
    }
    return invoke(
        "",
        result,
        module.require(function, () -> "declare " + result + " @" + function + types),
        List.of(arguments));
  }

  Term invoke(String convention, String result, String function, List<Term> arguments) {
    var list = new StringJoiner(", ", "(", ")");
    arguments.forEach(argument -> list.add(argument.toString()));
    if (result.equals("void")) {
      line("call ", convention, "void ", function, list);
      return new Term("void", "");
    }
    return assign(result, "call ", convention, result, " ", function, list);
  }
}
