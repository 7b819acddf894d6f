package dev.weft.internal.front.lift;

import dev.weft.KernelCompileException;
import dev.weft.internal.front.bytecode.Unreadable;
import dev.weft.internal.front.capture.Binding;
import dev.weft.internal.front.capture.CapturedDomains;
import dev.weft.internal.front.capture.Captures;
import dev.weft.internal.front.capture.HostFailure;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.LaunchPlan;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.transform.BranchMerging;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a launch's lambda into a program. */
public final class Lifter {
  /** The most instructions that a kernel may have once its calls are inlined. */
  public static final int MAX_INSTRUCTIONS = 100_000;

  /**
   * A program, with all that the host needs in order to run it.
   *
   * @param name the place of its first line
   * @param steps the work that lifting it took
   */
  public record Lifted(Program program, LaunchPlan plan, List<Site> sites, String name, int steps) {
    /** The refusal of the code at a site, for a reason that ends with its remedy. */
    public KernelCompileException refuse(int site, String reason) {
      return Lifter.refuse(sites.get(site).trace(), reason);
    }
  }

  private Lifter() {}

  /** The refusal of the code that some calls lead to, for a reason that ends with its remedy. */
  public static KernelCompileException refuse(List<StackTraceElement> trace, String reason) {
    return Context.refusal(reason, trace);
  }

  /**
   * Lifts a launch, for a thread that holds the device's lock.
   *
   * @throws KernelCompileException if the kernel is refused
   */
  public static Lifted lift(HostDevice device, Launch launch) {
    return LargeStack.run(() -> liftOrRefuse(device, launch, false));
  }

  /** As {@link #lift}, with the {@link dev.weft.internal.ir.Hint}s that differentiation needs. */
  public static Lifted liftWithHints(HostDevice device, Launch launch) {
    return LargeStack.run(() -> liftOrRefuse(device, launch, true));
  }

  private static Lifted liftOrRefuse(HostDevice device, Launch launch, boolean hinting) {
    var lessons = new Lessons(hinting);
    while (true) {
      var cx = new Context(new Captures(device, launch), lessons);
      cx.hinting = hinting;
      if (device.hasChecks()) {
        cx.locateAll();
      }
      try {
        return lift(cx, launch);
      } catch (Unwind unwind) {
        unwind.require(Unwind.Reason.RESTART);
      } catch (KernelCompileException refusal) {
        // Objects that are compiled for one by one can do more than rows, if they are few enough.
        if (lessons.refusedWithTable != null || !cx.columns.areUsed()) {
          throw Objects.requireNonNullElse(lessons.refusedWithTable, refusal);
        }
        lessons.refusedWithTable = refusal;
      } catch (HostFailure e) {
        throw e.failure();
      } catch (Unreadable e) {
        throw refusal(cx, String.valueOf(e.getMessage()), e.getCause());
      } catch (StackOverflowError e) {
        throw cx.refuse(
            "this kernel's calls, branches or objects nest too deeply; flatten them, or launch it outside a static initialiser");
      } catch (LinkageError e) {
        throw refusal(
            cx,
            "a class that this line needs cannot be loaded (" + e + "); check the class path",
            e);
      } catch (RuntimeException e) {
        throw refusal(
            cx,
            "Weft failed to compile this line ("
                + e
                + "); write it another way, and please report it",
            e);
      }
    }
  }

  private static KernelCompileException refusal(
      Context cx, String reason, @Nullable Throwable cause) {
    KernelCompileException refusal = cx.refuse(reason);
    refusal.initCause(cause);
    return refusal;
  }

  private static Lifted lift(Context cx, Launch launch) {
    Program.Space space = launch.domain() == null ? new Program.Once() : enter(cx);
    Launch.Form form = launch.form();
    List<Val> arguments = new ArrayList<>(List.of(Hosts.captured(cx, Binding.KERNEL)));
    if (form.rank < 0) {
      arguments.add(View.index(cx, cx.loopIndex));
    } else {
      cx.loopIndex.forEach(coordinate -> arguments.add(new Val.Num(coordinate)));
    }
    try {
      Val result =
          Calls.virtual(cx, form.type, form.method, form.descriptor, arguments.toArray(new Val[0]));
      if (launch.reduction() != null) {
        cx.b.effect(new FieldOp.Contribute(launch.reduction()), result.value());
      } else if (form == Launch.Form.QUERY) {
        throw Reports.stop(cx, Site.Purpose.RETURN, result, Object.class);
      }
    } catch (Unwind unwind) {
      unwind.require(Unwind.Reason.STOPPED);
    }
    cx.columns.finish();
    JdkObjects.linkViews(cx);
    Function whole = cx.b.finish("kernel", List.of());
    Set<Object> calledUpdates = cx.calledUpdates.in(whole);
    Function iteration = DeadCode.remove(whole);
    if (iteration.body().size() > MAX_INSTRUCTIONS) {
      throw cx.inlining.tooLarge();
    }
    var program =
        new Program(iteration, space, (int) cx.memory.bytes())
            .with(new Program.Arrays(cx.captures().arrayArguments(), false))
            .withOrigins(cx.captures().domains().originArguments());
    List<Site> sites = List.copyOf(cx.sites);
    try {
      return new Lifted(
          program,
          cx.captures().plan(RaceRefusal.check(program, sites, calledUpdates)),
          sites,
          cx.name,
          cx.steps());
    } catch (BranchMerging.TooLarge e) {
      throw cx.inlining.tooLarge();
    }
  }

  /** Gives the function its index. */
  private static Program.Space enter(Context cx) {
    View domain = View.of(cx, Hosts.captured(cx, Binding.DOMAIN));
    List<Value> index = new ArrayList<>();
    List<Value> offsets = new ArrayList<>();
    for (int axis = 0; axis < domain.rank(); axis++) {
      Value offset = cx.b.parameter(Type.I32);
      cx.b.assume(cx.b.within(offset, domain.sizes().get(axis)));
      offsets.add(offset);
      index.add(cx.b.add(offset, domain.origin().get(axis)));
    }
    cx.loopIndex = index;
    CapturedDomains.Captured captured = cx.captures().domains().get(Binding.DOMAIN);
    CapturedDomains.Cells cells = captured.cells();
    cx.innerLoops.launch(cells, offsets);
    return cells != null
        ? new Program.Cells(cells.tree(), cells.node())
        : new Program.Box(
            IntStream.range(0, domain.rank()).mapToObj(axis -> captured.sizes() + axis).toList());
  }
}
