package dev.weft.io;

import static dev.weft.io.FileFormatException.quote;
import static dev.weft.io.Literals.as;
import static dev.weft.io.Literals.listOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.RandomState;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint says about its arrays. This is a stored format, which docs/files.md defines:
 * every later release must read what an earlier one wrote.
 *
 * @param nodes parents before their children, and none a view
 */
record Manifest(RandomState random, List<Node> nodes, Map<String, Entry> fields) {
  static final String MEMBER = "weft/manifest.json";

  /** Version 2 adds backgrounds. A file without any is written as version 1. */
  private static final long VERSION = 2;

  private static final int MAX_BYTES = 1 << 24;
  private static final int MAX_DEPTH = 256;

  /**
   * A saved field.
   *
   * @param background its C struct in hexadecimal
   * @param enums the constants of each scalar that is an enum
   */
  record Entry(
      String type,
      Node node,
      List<Long> origin,
      Quant.@Nullable Format packing,
      @Nullable String background,
      Map<String, List<String>> enums) {

    static Entry of(Field<?> field) {
      Map<String, List<String>> enums = new LinkedHashMap<>();
      for (Column column : FileElement.of(field.type()).struct().columns()) {
        if (!column.constants().isEmpty()) {
          enums.put(column.name(), column.constants());
        }
      }
      return new Entry(
          field.type().getSimpleName(),
          NodePath.of(field).nodes().getLast(),
          IntStream.range(0, field.rank()).mapToObj(axis -> (long) field.origin(axis)).toList(),
          field.packing().orElse(null),
          Backgrounds.struct(field).map(HexFormat.of()::formatHex).orElse(null),
          enums);
    }

    /** How many scalars are also saved as steps, because a float cannot tell all of them apart. */
    int steppedScalars(FileElement element) {
      return packing instanceof Quant.Fixed fixed && fixed.bits() > 23
          ? element.struct().columns().size()
          : 0;
    }
  }

  static Manifest of(Device device, Map<String, Field<?>> fields) {
    List<Node> nodes =
        fields.values().stream()
            .flatMap(field -> NodePath.of(field).nodes().stream())
            .distinct()
            .toList();
    Map<String, Entry> entries = new LinkedHashMap<>();
    fields.forEach((name, field) -> entries.put(name, Entry.of(field)));
    return new Manifest(device.randomState(), nodes, entries);
  }

  String activityArray(Node node) {
    return "weft/active/" + nodes.indexOf(node);
  }

  static String stepsArray(String field, int scalar) {
    return "weft/steps/" + field + "/" + scalar;
  }

  byte[] toJson() {
    Map<String, Object> entries = new LinkedHashMap<>();
    fields.forEach((name, field) -> entries.put(name, toJson(field)));
    boolean hasBackground = fields.values().stream().anyMatch(field -> field.background != null);
    Map<String, Object> json = object("version", hasBackground ? VERSION : 1);
    json.put("random", object("seed", random.seed(), "launches", random.launches()));
    json.put("nodes", nodes.stream().map(this::toJson).toList());
    json.put("fields", entries);
    return (Literals.write(json) + "\n").getBytes(UTF_8);
  }

  private Object toJson(Node node) {
    Map<String, Object> json = object("parent", nodes.indexOf(node.parent()));
    json.put("kind", node.kind().name().toLowerCase(Locale.ROOT));
    json.put("axes", NpyHeader.longs(node.axes().toArray()));
    json.put("sizes", NpyHeader.longs(node.sizes()));
    return json;
  }

  private Object toJson(Entry field) {
    Map<String, Object> json =
        object("type", field.type, "node", nodes.indexOf(field.node), "origin", field.origin);
    if (field.packing != null) {
      json.put("packing", toJson(field.packing));
    }
    if (field.background != null) {
      json.put("background", field.background);
    }
    json.put("enums", field.enums);
    return json;
  }

  private static List<Object> toJson(Quant.Format packing) {
    return switch (packing) {
      case Quant.Integral(int bits, boolean signed) ->
          List.of(signed ? "signed" : "unsigned", bits);
      case Quant.Fixed(int bits, float max) -> List.of("fixed", bits, (double) max);
      case Quant.Floating(int exponent, int fraction) -> List.of("floating", exponent, fraction);
      case Quant.SharedExponent(int count, int exponent, int digits) ->
          List.of("sharedExponent", count, exponent, digits);
    };
  }

  private static Map<String, Object> object(Object... keysAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int n = 0; n < keysAndValues.length; n += 2) {
      object.put((String) keysAndValues[n], keysAndValues[n + 1]);
    }
    return object;
  }

  /**
   * Reads a manifest. Its nodes are declared on the device, which checks their sizes and allocates
   * nothing until they are used.
   */
  static Manifest read(Archive archive, Device device) throws IOException {
    if (!archive.has(MEMBER)) {
      throw new FileFormatException(
          "it is not a checkpoint, since it has no " + MEMBER + "; Npy.load reads plain arrays");
    }
    return FileFormatException.naming(MEMBER, () -> parse(text(archive.member(MEMBER)), device));
  }

  private static String text(Source source) throws IOException {
    if (source.size() > MAX_BYTES) {
      throw new FileFormatException("it is too large");
    }
    source.verify();
    byte[] bytes = new byte[(int) source.size()];
    source.from(0).read(MemorySegment.ofArray(bytes));
    return new String(bytes, UTF_8);
  }

  private static Manifest parse(String text, Device device) throws FileFormatException {
    Map<?, ?> json = Literals.parse(text, "it");
    long version = as(Long.class, json.get("version"), "the version");
    if (version < 1 || version > VERSION) {
      throw new FileFormatException(
          "it has version %s, and this release of Weft reads only 1 to %s"
              .formatted(version, VERSION));
    }
    try {
      Map<?, ?> random = as(Map.class, json.get("random"), "the random state");
      List<Node> nodes = new ArrayList<>();
      for (Map<?, ?> node : listOf(Map.class, json.get("nodes"), "the list of nodes")) {
        int parent = integer(node.get("parent"), "a node's parent");
        nodes.add(declare(parent == -1 ? device.root() : node(nodes, parent), node));
      }
      Map<String, Entry> fields = new LinkedHashMap<>();
      Map<?, ?> entries = as(Map.class, json.get("fields"), "the map of fields");
      for (Map.Entry<?, ?> field : entries.entrySet()) {
        fields.put(
            as(String.class, field.getKey(), "a field's name"),
            entry(as(Map.class, field.getValue(), "a field"), nodes));
      }
      return new Manifest(
          new RandomState(
              as(Long.class, random.get("seed"), "the seed"),
              as(Long.class, random.get("launches"), "the count of launches")),
          nodes,
          fields);
    } catch (IllegalArgumentException e) {
      throw new FileFormatException("its layout is not valid: " + e.getMessage(), e);
    }
  }

  private static Node node(List<Node> nodes, int number) throws FileFormatException {
    if (number < 0 || number >= nodes.size()) {
      throw new FileFormatException("it refers to node " + number + ", which is not declared");
    }
    return nodes.get(number);
  }

  private static Node declare(Node parent, Map<?, ?> json) throws FileFormatException {
    Axes axes = Axes.of(integers(json.get("axes"), "a node's axes"));
    int[] sizes = integers(json.get("sizes"), "a node's sizes");
    String kind = as(String.class, json.get("kind"), "a node's kind");
    if (sizes.length != axes.count() || NodePath.to(parent).nodes().size() >= MAX_DEPTH) {
      throw new FileFormatException("a node cannot be " + quote(json));
    }
    return switch (kind) {
      case "dense" -> parent.dense(axes, sizes);
      case "bitmasked" -> parent.bitmasked(axes, sizes);
      case "pointer" -> parent.pointer(axes, sizes);
      case "hash" -> parent.hash(axes, sizes);
      case "dynamic" -> parent.dynamic(axes, sizes.length == 0 ? 0 : sizes[0]);
      default -> throw new FileFormatException("a node's kind cannot be " + quote(kind));
    };
  }

  private static Entry entry(Map<?, ?> json, List<Node> nodes) throws FileFormatException {
    Node node = node(nodes, integer(json.get("node"), "a field's node"));
    int[] origin = integers(json.get("origin"), "a field's origin");
    // This checks the origin's rank and range.
    node.withOrigin(origin).close();
    Map<String, List<String>> enums = new LinkedHashMap<>();
    Map<?, ?> listed = as(Map.class, json.get("enums"), "a field's enums");
    for (Map.Entry<?, ?> scalar : listed.entrySet()) {
      enums.put(
          as(String.class, scalar.getKey(), "a member's name"),
          listOf(String.class, scalar.getValue(), "an enum's constants"));
    }
    return new Entry(
        as(String.class, json.get("type"), "a field's type"),
        node,
        NpyHeader.longs(origin),
        json.containsKey("packing") ? packing(json.get("packing")) : null,
        json.containsKey("background")
            ? as(String.class, json.get("background"), "a field's background")
            : null,
        enums);
  }

  private static Quant.Format packing(@Nullable Object json) throws FileFormatException {
    String what = "a field's packing";
    List<?> parts = as(List.class, json, what);
    int first = parts.size() > 1 ? integer(parts.get(1), what) : 0;
    return switch (parts.isEmpty() ? "" : parts.getFirst() + "/" + (parts.size() - 1)) {
      case "signed/1" -> new Quant.Integral(first, true);
      case "unsigned/1" -> new Quant.Integral(first, false);
      case "fixed/2" -> new Quant.Fixed(first, as(Number.class, parts.get(2), what).floatValue());
      case "floating/2" -> new Quant.Floating(first, integer(parts.get(2), what));
      case "sharedExponent/3" ->
          new Quant.SharedExponent(first, integer(parts.get(2), what), integer(parts.get(3), what));
      default -> throw new FileFormatException(what + " cannot be " + quote(json));
    };
  }

  private static int integer(@Nullable Object json, String what) throws FileFormatException {
    long number = as(Long.class, json, what);
    if (number != (int) number) {
      throw new FileFormatException(what + " cannot be " + number);
    }
    return (int) number;
  }

  private static int[] integers(@Nullable Object json, String what) throws FileFormatException {
    List<?> items = as(List.class, json, what);
    int[] numbers = new int[items.size()];
    for (int n = 0; n < numbers.length; n++) {
      numbers[n] = integer(items.get(n), what);
    }
    return numbers;
  }
}
