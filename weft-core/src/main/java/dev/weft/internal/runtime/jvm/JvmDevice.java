package dev.weft.internal.runtime.jvm;

import dev.weft.Kernel;
import dev.weft.Profile;
import dev.weft.internal.intrinsic.PhaseLoop;
import dev.weft.internal.intrinsic.RandomStream;
import dev.weft.internal.runtime.model.AccessObserver;
import dev.weft.internal.runtime.model.Faults;
import dev.weft.internal.runtime.model.HostDevice;
import dev.weft.internal.runtime.model.HostDomain;
import dev.weft.internal.runtime.model.HostSums;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.runtime.model.Modes;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.math.Index;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs each iteration in turn on the calling thread, so breakpoints work. It refuses nothing. */
final class JvmDevice extends HostDevice {
  private @Nullable JvmChecker checker;
  private @Nullable HostSums sums;

  JvmDevice(Options options) {
    super(options.bytes("memory", 0), Modes.of(options));
  }

  @Override
  protected @Nullable AccessObserver observer() {
    return checker;
  }

  @Override
  protected @Nullable HostSums sums() {
    return isInterpreting() ? sums : null;
  }

  @Override
  public String name() {
    return "jvm";
  }

  @Override
  protected long compilations() {
    return 0;
  }

  @Override
  protected List<Profile.Entry> kernels() {
    return List.of();
  }

  @Override
  protected void release() {}

  @Override
  protected @Nullable Object execute(Launch launch, long randomKey) {
    if (isInterpreting()) {
      // A loop inside a kernel is part of the iteration that it is in, and draws from its stream.
      return run(launch, null, randomKey);
    }
    var stream = new RandomStream();
    JvmChecker own = checks() ? new JvmChecker(launch.kernel()) : null;
    checker = own;
    var added = new HostSums(modes().exact());
    sums = added;
    try {
      Object result =
          interpreting()
              .where(RandomStream.CURRENT, stream)
              .where(
                  PhaseLoop.CURRENT,
                  new PhaseLoop(stream, own == null ? List.of(added) : List.of(added, own)))
              .<@Nullable Object, RuntimeException>call(() -> run(launch, stream, randomKey));
      if (own != null) {
        own.finish();
      }
      return result;
    } catch (ArithmeticException e) {
      throw located(e, "/ by zero", ArithmeticException::new);
    } catch (ArrayIndexOutOfBoundsException e) {
      throw located(e, "Index ", ArrayIndexOutOfBoundsException::new);
    } catch (NullPointerException e) {
      throw located(e, "Cannot ", NullPointerException::new);
    } finally {
      checker = null;
      sums = null;
      added.finish();
    }
  }

  /** Adds the source line to a fault that the JVM itself raised, as compiled devices do. */
  private static RuntimeException located(
      RuntimeException fault, String start, Function<String, RuntimeException> constructor) {
    String message = fault.getMessage();
    if (message == null || !message.startsWith(start)) {
      return fault;
    }
    RuntimeException result = constructor.apply(Faults.located(message, fault.getStackTrace()));
    result.setStackTrace(fault.getStackTrace());
    result.initCause(fault.getCause());
    for (Throwable suppressed : fault.getSuppressed()) {
      result.addSuppressed(suppressed);
    }
    return result.getClass() == fault.getClass() ? result : fault;
  }

  private @Nullable Object run(Launch launch, @Nullable RandomStream stream, long randomKey) {
    HostDomain domain = launch.domain();
    if (domain == null) {
      if (stream != null) {
        stream.restart(randomKey);
      }
      if (launch.form() == Launch.Form.QUERY) {
        return ((Kernel.Query<?>) launch.kernel()).get();
      }
      ((Kernel.Action) launch.kernel()).run();
      return null;
    }
    Combiner reduction = launch.reduction() == null ? Combiner.ADD : launch.reduction();
    double[] total = {reduction.identity()};
    int[] index = new int[domain.rank()];
    domain.visit(
        at -> {
          long key = randomKey;
          for (int axis = 0; axis < index.length; axis++) {
            index[axis] = at[axis] + domain.origin(axis);
            key = RandomStream.absorb(key, index[axis]);
          }
          if (stream != null) {
            stream.restart(key);
            Objects.requireNonNull(sums).nextIteration();
          }
          if (stream != null && checker != null) {
            checker.begin(index);
          }
          double term = iterate(launch, index);
          if (stream != null && checker != null) {
            checker.contributed(term);
          }
          total[0] = reduction.apply(total[0], term);
        });
    return launch.reduction() == null ? null : total[0];
  }

  private static double iterate(Launch launch, int[] i) {
    Kernel kernel = launch.kernel();
    double term = 0;
    switch (launch.form()) {
      case BODY1 -> ((Kernel.Body1) kernel).run(i[0]);
      case BODY2 -> ((Kernel.Body2) kernel).run(i[0], i[1]);
      case BODY3 -> ((Kernel.Body3) kernel).run(i[0], i[1], i[2]);
      case BODY_N -> ((Kernel.BodyN) kernel).run(Index.of(i));
      case TERM1 -> term = ((Kernel.Term1) kernel).at(i[0]);
      case TERM2 -> term = ((Kernel.Term2) kernel).at(i[0], i[1]);
      case TERM3 -> term = ((Kernel.Term3) kernel).at(i[0], i[1], i[2]);
      case TERM_N -> term = ((Kernel.TermN) kernel).at(Index.of(i));
      case ACTION, QUERY -> throw new IllegalStateException(launch.form() + " is not a loop");
    }
    return term;
  }
}
