package dev.weft.tests.fuzz;

import java.util.ArrayList;
import java.util.List;

/** Java source as a tree, with just the structure that the shrinker needs. */
sealed interface Code {
  List<Code> parts();

  Code withParts(List<Code> parts);

  void write(StringBuilder out);

  default Code withPart(int position, Code part) {
    List<Code> parts = new ArrayList<>(parts());
    parts.set(position, part);
    return withParts(parts);
  }

  default String source() {
    StringBuilder out = new StringBuilder();
    write(out);
    return out.toString();
  }

  static Code leaf(Type type, String text) {
    return new Text(type, List.of(text), List.of());
  }

  /** Statements, any of which may be dropped. The braces belong to the text around them. */
  record Block(List<Code> parts) implements Code {
    @Override
    public Code withParts(List<Code> others) {
      return new Block(others);
    }

    @Override
    public void write(StringBuilder out) {
      for (Code statement : parts) {
        statement.write(out);
        out.append('\n');
      }
    }
  }

  /**
   * Pieces of fixed text with a part between each two.
   *
   * @param type null unless any expression of this type may take its place
   */
  record Text(Type type, List<String> pieces, List<Code> parts) implements Code {
    @Override
    public Code withParts(List<Code> others) {
      return new Text(type, pieces, others);
    }

    @Override
    public void write(StringBuilder out) {
      for (int n = 0; n < parts.size(); n++) {
        out.append(pieces.get(n));
        parts.get(n).write(out);
      }
      out.append(pieces.getLast());
    }
  }
}
