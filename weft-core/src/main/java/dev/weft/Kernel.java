package dev.weft;

import dev.weft.math.IVec2;
import dev.weft.math.IVec3;
import dev.weft.math.Index;
import java.io.Serializable;

/**
 * The shapes of lambda that Weft compiles. They are {@link Serializable} only because that is how a
 * lambda tells which method it runs; nothing is ever serialised.
 */
public interface Kernel extends Serializable {
  /** The body of a loop over one axis. */
  @FunctionalInterface
  interface Body1 extends Kernel {
    void run(int i);
  }

  /** The body of a loop over two axes. */
  @FunctionalInterface
  interface Body2 extends Kernel {
    void run(int i, int j);
  }

  /** The body of a loop over three axes. */
  @FunctionalInterface
  interface Body3 extends Kernel {
    void run(int i, int j, int k);
  }

  /** The body of a loop over any number of axes. */
  @FunctionalInterface
  interface BodyN extends Kernel {
    void run(Index index);
  }

  /** The body of a loop over two axes, which takes them as a vector. */
  @FunctionalInterface
  interface BodyIVec2 extends BodyN {
    void at(IVec2 index);

    @Override
    default void run(Index index) {
      at((IVec2) index);
    }
  }

  /** The body of a loop over three axes, which takes them as a vector. */
  @FunctionalInterface
  interface BodyIVec3 extends BodyN {
    void at(IVec3 index);

    @Override
    default void run(Index index) {
      at((IVec3) index);
    }
  }

  /** The body of a {@link Device#forEachGroup}. */
  @FunctionalInterface
  interface GroupBody extends Kernel {
    void run(Group group);
  }

  /** One term of a reduction over one axis. */
  @FunctionalInterface
  interface Term1 extends Kernel {
    double at(int i);
  }

  /** One term of a reduction over two axes. */
  @FunctionalInterface
  interface Term2 extends Kernel {
    double at(int i, int j);
  }

  /** One term of a reduction over three axes. */
  @FunctionalInterface
  interface Term3 extends Kernel {
    double at(int i, int j, int k);
  }

  /** One term of a reduction over any number of axes. */
  @FunctionalInterface
  interface TermN extends Kernel {
    double at(Index index);
  }

  /** One value of a {@link Domain#reduce} over one axis. */
  @FunctionalInterface
  interface Value1<T> extends Kernel {
    T at(int i);
  }

  /** One value of a {@link Domain#reduce} over two axes. */
  @FunctionalInterface
  interface Value2<T> extends Kernel {
    T at(int i, int j);
  }

  /** One value of a {@link Domain#reduce} over three axes. */
  @FunctionalInterface
  interface Value3<T> extends Kernel {
    T at(int i, int j, int k);
  }

  /** One value of a {@link Domain#reduce} over any number of axes. */
  @FunctionalInterface
  interface ValueN<T> extends Kernel {
    T at(Index index);
  }

  /** Combines two values of a {@link Domain#reduce}. It is associative and commutative. */
  @FunctionalInterface
  interface Merge<T> extends Kernel {
    T merge(T a, T b);
  }

  /** A one-thread kernel. */
  @FunctionalInterface
  interface Action extends Kernel {
    void run();
  }

  /** A one-thread kernel with a result. */
  @FunctionalInterface
  interface Query<T> extends Kernel {
    T get();
  }
}
