package dev.weft.internal.storage.layout;

import java.util.ArrayList;
import java.util.List;

/**
 * A schema laid out as C lays out a struct.
 *
 * @param offsets of each leaf, in bytes
 */
public record Struct(List<Integer> offsets, int bytes, int alignment) {
  public static Struct of(Schema schema) {
    return switch (schema) {
      case Schema.Primitive _, Schema.Enumeration _ ->
          scalar(Schema.storage(schema.leaves().getFirst()));
      case Schema.Aggregate record ->
          sequence(record.components().stream().map(part -> of(part.schema())).toList());
      case Schema.Union union -> {
        List<Struct> members = new ArrayList<>(List.of(scalar(Scalar.I8)));
        union.alternatives().forEach(alternative -> members.add(of(alternative)));
        yield sequence(members);
      }
    };
  }

  private static Struct scalar(Scalar scalar) {
    return new Struct(List.of(0), scalar.bytes(), scalar.bytes());
  }

  private static Struct sequence(List<Struct> members) {
    List<Integer> offsets = new ArrayList<>();
    int end = 0;
    int alignment = 1;
    for (Struct member : members) {
      int start = (int) align(end, member.alignment);
      member.offsets.forEach(offset -> offsets.add(start + offset));
      end = start + member.bytes;
      alignment = Math.max(alignment, member.alignment);
    }
    return new Struct(List.copyOf(offsets), (int) align(end, alignment), alignment);
  }

  /** Rounds up to a multiple of a power of two. */
  public static long align(long bytes, long alignment) {
    return Math.addExact(bytes, alignment - 1) & -alignment;
  }
}
