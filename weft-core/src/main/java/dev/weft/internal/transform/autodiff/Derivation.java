package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A kernel's derivative, for one set of slots that vary before it runs. */
public final class Derivation {
  /**
   * The launch as a program that keeps a journal.
   *
   * @param words how many words each row needs, at least
   * @param grows whether it may need more, which it then says in {@link Log#SHORTFALL}
   */
  public record Journalling(Derived program, int words, boolean grows) {}

  /**
   * What to run: the audits, then the derivative.
   *
   * @param journalling what has to be launched in the kernel's place, if anything
   * @param depth a reduction that gives the depth of the stack, if the derivative needs one
   * @param rowsWord the argument that takes the number of iterations
   * @param firstRowWord the argument that takes the row at which the stack starts
   * @param steepnessWord the argument that takes an adjoint's infinite slope, as a float
   */
  public record Programs(
      @Nullable Journalling journalling,
      List<Derived> audits,
      @Nullable Derived depth,
      Derived derivative,
      int rowsWord,
      int firstRowWord,
      int steepnessWord) {
    /** Whether the derivative depends on {@link #steepnessWord}. */
    public boolean isSteep() {
      var argument = new Op.Argument(steepnessWord, Scalar.F32);
      return derivative.program().iteration().body().contains(i -> i.op().equals(argument));
    }
  }

  private final Primal source;
  private final Hazards accesses;
  private final Set<Slot> before = new HashSet<>();
  private final Activity dependence;
  private final Region body;
  private final @Nullable Refusal refusal;

  /** Takes the {@link Parts} that vary in each of the kernel's trees. */
  public Derivation(Primal source, List<BitSet> varying) {
    this.source = source;
    accesses = source.accesses;
    body = source.program.iteration().body();
    source.trees.forEach(
        (number, tree) -> before.addAll(Parts.slots(tree.layout(), varying.get(number))));
    dependence = new Activity(source.program, accesses, before, source.sites.results());
    refusal =
        dependence.refusal() == null && source.twice ? secondOrderRefusal() : dependence.refusal();
  }

  /** If there is one, nothing else here means anything. */
  public @Nullable Refusal refusal() {
    return refusal;
  }

  private @Nullable Refusal secondOrderRefusal() {
    List<Refusal> found = new ArrayList<>();
    body.forEachNested(
        instruction -> {
          if (Curvature.isMissing(instruction) && dependence.varies(instruction.result())) {
            found.add(Refusal.secondOfFunction());
          } else if (instruction.op() instanceof FieldOp.Update update
              && !Activity.adds(update)
              && dependence.changesDerivatives(instruction)) {
            found.add(Refusal.secondOfExtreme(update.place().site()));
          }
        });
    return found.isEmpty() ? null : found.getFirst();
  }

  /** The parts of a tree that the launch gives varying values. */
  public BitSet feeds(int tree) {
    TreeRef ref = source.trees.get(tree);
    return ref == null
        ? new BitSet()
        : Parts.of(ref.layout(), accesses.slots().stream().filter(dependence::feeds).toList());
  }

  /** Whether the launch leaves every derivative as it is. */
  public boolean isTrivial() {
    return !body.contains(dependence::changesDerivatives);
  }

  /**
   * Whether launching it again on the same values gives the same bits. A launch with a journal is
   * other code than the first, so it could sum its floats in another order.
   */
  public boolean isRepeatable() {
    return !body.contains(accesses::dependsOnOrder)
        && !accesses.addsInAnyOrder()
        && !(accesses.addsFloats() && body.contains(accesses::needsJournal))
        && !rearranges()
        && accesses.slots().stream()
            .allMatch(slot -> !mayRace(slot) || (!isTrivial() && isAudited(slot)));
  }

  /**
   * Whether data decide where values are written, as in a compaction. Iterations may then race for
   * a cell, and another could win in a replay.
   */
  private boolean rearranges() {
    var frames = new Frames(body, source.program.localBytes());
    Set<Value> foreseen = new HashSet<>(body.parameters());
    Predicate<Value> isForeseen = value -> value.region() == null || foreseen.contains(value);
    body.forEachNested(
        instruction -> {
          if (instruction.op() instanceof Op.Pure
              && instruction.operands().stream().allMatch(isForeseen)) {
            foreseen.add(instruction.result());
          } else if (instruction.op() == Op.Control.LOOP) {
            for (int p = 0; p < instruction.operands().size(); p++) {
              if (frames.step(instruction, p) != null && isForeseen.test(instruction.operand(p))) {
                foreseen.add(instruction.body().parameters().get(p));
              }
            }
          }
        });
    return body.contains(
        write ->
            write.op() instanceof FieldOp.Write
                && !Hazards.index(write).stream().allMatch(isForeseen)
                && !Hazards.values(write).stream().allMatch(accesses::isInvariant));
  }

  private boolean mayRace(Slot slot) {
    List<Instruction> touching = accesses.touching(slot);
    Instruction first = touching.getFirst();
    boolean commute =
        touching.stream().allMatch(access -> Activity.adds(access.op()))
            || touching.stream().allMatch(access -> access.op() instanceof FieldOp.Append)
            || touching.stream().allMatch(access -> isSameUpdate(access.op(), first.op()))
            || touching.stream().allMatch(access -> isSameWrite(access, first));
    return !commute && accesses.any(slot, op -> !op.isRemovable()) && !accesses.isPrivate(slot);
  }

  private static boolean isSameUpdate(Op one, Op other) {
    return one instanceof FieldOp.Update a
        && other instanceof FieldOp.Update b
        && a.how() == b.how();
  }

  private boolean isSameWrite(Instruction one, Instruction other) {
    return one.op() instanceof FieldOp.Write
        && Hazards.values(one).equals(Hazards.values(other))
        && Hazards.values(one).stream().allMatch(accesses::isInvariant);
  }

  /** A race matters to the derivative if it is over derivatives, or over what is read. */
  private boolean isAudited(Slot slot) {
    boolean writesOnly = !accesses.any(slot, op -> !(op instanceof FieldOp.Write));
    return mayRace(slot)
        && (dependence.feeds(slot)
            || (dependence.varies(slot) && !writesOnly)
            || accesses.any(slot, op -> op instanceof FieldOp.Read read && !read.atomic()));
  }

  /**
   * Builds the programs of a derivation that is not trivial.
   *
   * @param reverse whether for adjoints, rather than tangents
   * @param sampled the trees whose reads go in the journal, so that they need not be saved
   */
  public Programs programs(boolean reverse, BitSet sampled) {
    var linker = new Linker(source.words);
    int rows = linker.newWord();
    int firstRow = linker.newWord();
    int steepness = linker.newWord();
    var journal = new Journal(source.program, accesses, sampled, linker, source.sites);
    Journalling journalling = null;
    var subject =
        new Subject(source.program, accesses, dependence, linker, source.sites, source.twice);
    if (!journal.isEmpty()) {
      journalling =
          new Journalling(linker.link(journal.writer()), journal.fixedWords(), journal.grows());
      Program reader = journal.reader(rows);
      var own = new Hazards(reader);
      var found = new Activity(reader, own, before, source.sites.results());
      subject = new Subject(reader, own, found, linker, source.sites, source.twice);
    }
    Subject replayed = subject;
    List<Derived> audits =
        Audit.of(replayed.once(), accesses.slots().stream().filter(this::isAudited).toList());
    if (!reverse) {
      Derived tangent = Rerun.derive(redone -> new Tangent(replayed, redone, false));
      return new Programs(journalling, audits, null, tangent, rows, firstRow, steepness);
    }
    var frames = new Frames(replayed.body(), replayed.program().localBytes());
    Derived adjoint =
        Rerun.derive(redone -> new Reverse(replayed, redone, frames, firstRow, steepness));
    // A gradient has no bits of Java's to keep.
    adjoint = new Derived(adjoint.program().withPairwise(true), adjoint.uses(), adjoint.words());
    Derived depth =
        frames.isEmpty()
            ? null
            : Rerun.derive(redone -> new Sweep(replayed.once(), redone, frames));
    return new Programs(journalling, audits, depth, adjoint, rows, firstRow, steepness);
  }

  /**
   * A program that does what an adjoint does, and carries the tangents of its trees along. Its own
   * trees have the role {@code VALUE}, with their numbers in the adjoint.
   *
   * @param adjoint one that was derived for second derivatives, of a launch without races
   * @param varying the {@link Parts} that have tangents in each of its trees
   */
  public static Dual dual(Derived adjoint, List<BitSet> varying) {
    Program program = adjoint.program();
    Set<Slot> before = new HashSet<>();
    adjoint
        .uses()
        .forEach(
            use -> before.addAll(Parts.slots(use.ref().layout(), varying.get(use.ref().id()))));
    var accesses = new Hazards(program);
    var activity = new Activity(program, accesses, before, Set.of());
    var subject =
        new Subject(
            program,
            accesses,
            activity,
            new Linker(adjoint.words()),
            new Sites(0, Set.of()),
            false);
    Set<Object> memories = new HashSet<>();
    program.iteration().body().forEachNested(each -> memories.add(Rerun.memory(each.op())));
    List<Slot> fed = accesses.slots().stream().filter(activity::feeds).toList();
    return new Dual(
        Rerun.derive(_ -> new Tangent(subject, memories, true)),
        adjoint.uses().stream().map(use -> Parts.of(use.ref().layout(), fed)).toList());
  }

  /** See {@link #dual}. It gives tangents to the parts in {@code feeds}, for each of its trees. */
  public record Dual(Derived program, List<BitSet> feeds) {}
}
