package dev.weft.io;

import static dev.weft.io.FileFormatException.naming;
import static dev.weft.io.FileFormatException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.DMat4;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Fields of rank 3 as the sparse grids of a NanoVDB file. Instances are immutable.
 *
 * {@snippet :
 * NanoVdb.of("density", density).with("velocity", velocity).withSpacing(dx).save(path);
 * Field<Float> back = NanoVdb.load(device, path, "density", Float.class).field();
 * }
 *
 * <p>A field's active cells are a grid's active voxels, at the same indices. Its type is {@code
 * Float}, {@code Double}, {@code Integer}, {@code Long}, {@code Vec3} or {@code DVec3}.
 */
public final class NanoVdb {
  /** A grid that has been loaded. Closing it frees its field. */
  public static final class Grid<T> implements AutoCloseable {
    private final Field<T> field;
    private final Node top;
    private final DMat4 transform;
    private final T background;

    private Grid(Field<T> field, DMat4 transform, T background) {
      this.field = field;
      top = NodePath.of(field).nodes().getFirst();
      this.transform = transform;
      this.background = background;
    }

    /** A sparse field, whose inactive cells read as zero and not as the {@link #background}. */
    public Field<T> field() {
      return field;
    }

    /** Takes an index to its place in the world. */
    public DMat4 transform() {
      return transform;
    }

    /** What the file gives to empty space. */
    public T background() {
      return background;
    }

    @Override
    public void close() {
      top.close();
    }
  }

  /** The width is zero unless it is a level set. */
  record Member(String name, Field<?> field, float width) {}

  private final List<Member> members;
  private final double spacing;

  private NanoVdb(List<Member> members, double spacing) {
    this.members = members;
    this.spacing = spacing;
  }

  /** A grid whose background is the field's, or zero. */
  public static NanoVdb of(String name, Field<?> field) {
    return new NanoVdb(List.of(), 1).with(name, field);
  }

  /**
   * A level set, from a band of signed distances round a closed surface. Empty space is saved as
   * {@code width} outside the surface, and as its negative inside.
   */
  public static NanoVdb ofLevelSet(String name, Field<Float> band, float width) {
    requirePositive("width", width);
    return new NanoVdb(List.of(), 1).adding(new Member(name, band, width));
  }

  /** Adds another such grid. */
  public NanoVdb with(String name, Field<?> field) {
    return adding(new Member(name, field, 0));
  }

  /** A cell lies at its index times this, which is 1 at first. */
  public NanoVdb withSpacing(double spacing) {
    requirePositive("spacing", spacing);
    return new NanoVdb(members, spacing);
  }

  private static void requirePositive(String role, double value) {
    if (!(value > 0 && Double.isFinite(value))) {
      throw new IllegalArgumentException("A grid's " + role + " must be positive, not " + value);
    }
  }

  private NanoVdb adding(Member member) {
    var _ = VdbLayout.of(member.field.type());
    if (member.field.rank() != 3) {
      throw new IllegalArgumentException("A grid has rank 3, unlike " + member.field);
    }
    if (member.name.getBytes(UTF_8).length >= VdbLayout.NAME_ROOM || member.name.contains("\0")) {
      throw new IllegalArgumentException(
          "A grid's name has at most 255 bytes and no zero, unlike " + quote(member.name));
    }
    if (members.stream().anyMatch(other -> other.name.equals(member.name))) {
      throw new IllegalArgumentException("There is already a grid called " + quote(member.name));
    }
    return new NanoVdb(Stream.concat(members.stream(), Stream.of(member)).toList(), spacing);
  }

  /** Saves the fields as they are now, without compression. */
  public void save(Path path) throws IOException {
    double least = 0;
    for (Member member : members) {
      least += (double) member.field.activeCount() * VdbLayout.of(member.field.type()).valueBytes;
    }
    Device first = members.getFirst().field.device();
    Output.replace(first, path, least, file -> first.aside(() -> write(file)));
  }

  private void write(FileSink file) throws IOException {
    for (Member member : members) {
      member
          .field
          .device()
          .aside(
              () -> {
                try (VdbLeaves<?> leaves = new VdbLeaves<>(member.field)) {
                  new VdbWriter(file, member, leaves, spacing).write();
                }
              });
    }
  }

  /** The names of a file's grids, in their order. */
  public static List<String> names(Path path) throws IOException {
    return naming(
        path,
        () -> {
          try (FileChannel file = FileChannel.open(Source.requireFile(path))) {
            return VdbEntry.list(file).stream().map(VdbEntry::name).toList();
          }
        });
  }

  /**
   * Loads the first grid of some name, as bitmasked blocks of 8^3 cells. The field's shape and
   * origin hold its active voxels, with a margin. Quantised grids load as {@code Float}.
   */
  public static <T> Grid<T> load(Device device, Path path, String name, Class<T> type)
      throws IOException {
    var _ = VdbLayout.of(type);
    List<Grid<T>> loaded = new ArrayList<>();
    return naming(
        path,
        () -> {
          try (FileChannel file = FileChannel.open(Source.requireFile(path));
              Arena arena = Arena.ofConfined()) {
            VdbEntry entry = find(VdbEntry.list(file), name);
            VdbReader grid =
                naming(quote(name), () -> new VdbReader(entry.contents(file, arena), type));
            device.aside(
                () -> {
                  T background = grid.background(device, type);
                  loaded.add(new Grid<>(grid.load(device, type), grid.transform(), background));
                });
            return loaded.getFirst();
          }
        });
  }

  private static VdbEntry find(List<VdbEntry> entries, String name) throws FileFormatException {
    List<String> names = entries.stream().map(VdbEntry::name).toList();
    if (!names.contains(name)) {
      throw new FileFormatException(
          "it has no grid called %s, only %s".formatted(quote(name), quote(names)));
    }
    return entries.get(names.indexOf(name));
  }
}
