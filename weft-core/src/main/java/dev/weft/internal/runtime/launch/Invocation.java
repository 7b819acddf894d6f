package dev.weft.internal.runtime.launch;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.tree.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a compiled program.
 *
 * @param words its arguments, which the device completes, and may keep
 * @param trees the memory of each tree, by its number in the program
 * @param cells how many cells the loop's shape has; unused if its traversal has entries
 */
public record Invocation(
    @SuppressWarnings("ArrayRecordComponent") long[] words,
    List<Storage> trees,
    List<ArrayCopies.Argument> arrays,
    long cells,
    @Nullable Combiner reduction,
    Messages messages) {}
