package dev.weft.io;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes the archive of a checkpoint. */
final class CheckpointWriter {
  /** One time for every member, so that equal states give equal files. */
  private static final LocalDateTime TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private final Manifest manifest;
  private final ZipOutputStream zip;
  private final WritableByteChannel member;
  private final Map<Node, ActiveRows> activities = new HashMap<>();

  private CheckpointWriter(Manifest manifest, ZipOutputStream zip) {
    this.manifest = manifest;
    this.zip = zip;
    member = Channels.newChannel(zip);
  }

  static void write(Device device, Map<String, Field<?>> fields, FileSink file) throws IOException {
    try (var zip =
        new ZipOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 18))) {
      // Floats hardly compress. Unlike a stored member, this needs no checksum before the data.
      zip.setLevel(Deflater.NO_COMPRESSION);
      device.aside(() -> new CheckpointWriter(Manifest.of(device, fields), zip).write(fields));
      zip.finish();
      zip.flush();
      // A checkpoint is what is left after a power cut, so it reaches the disk before its name.
      file.force();
    }
  }

  private void write(Map<String, Field<?>> fields) throws IOException {
    start(Manifest.MEMBER);
    zip.write(manifest.toJson());
    for (Map.Entry<String, Field<?>> named : fields.entrySet()) {
      write(named.getKey(), named.getValue());
    }
  }

  private void write(String name, Field<?> field) throws IOException {
    NodePath branch = NodePath.of(field);
    for (Node node : branch.sparse()) {
      if (!activities.containsKey(node)) {
        ActiveRows activity = ActiveRows.of(node, field);
        activities.put(node, activity);
        start(manifest.activityArray(node) + Archive.SUFFIX);
        activity.write(member);
      }
    }
    NodePath.Contents contents = branch.contents(activities);
    write(name, field, contents);
    Manifest.Entry entry = Objects.requireNonNull(manifest.fields().get(name));
    for (int scalar = 0; scalar < entry.steppedScalars(FileElement.of(field.type())); scalar++) {
      write(Manifest.stepsArray(name, scalar), field.steps(scalar), contents);
    }
  }

  private void write(String array, Field<?> field, NodePath.Contents contents) throws IOException {
    start(array + Archive.SUFFIX);
    NpyArray.write(field, contents.cells(), contents.shape(), member);
  }

  private void start(String name) throws IOException {
    var entry = new ZipEntry(name);
    entry.setTimeLocal(TIME);
    zip.putNextEntry(entry);
  }
}
