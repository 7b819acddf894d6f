package dev.weft.tests.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec2;
import dev.weft.tests.gpu.Programs;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server deploys an application again and again, and the old ones must go. */
class ClassLoadersTest {
  private static final String SHARED = "shared";

  /** Touches what Weft keeps for a class or for the whole process. */
  public static final class Application implements Function<Object, Object> {
    record Point(float x, Vec2 y) {}

    @Override
    public Object apply(Object given) {
      if (given instanceof Device shared) {
        return use(shared);
      }
      try (Device device = Device.open((String) given)) {
        return use(device);
      }
    }

    private static double use(Device device) {
      int n = 100_000;
      float[] weights = new float[n];
      Arrays.fill(weights, 2);
      try (Field<Point> points =
          device.root().pointer(Axes.I, n / 100).dense(Axes.I, 100).place(Point.class)) {
        device.forEach(n, i -> points.set(i, new Point(weights[i], Vec2.ONE.mul(Math.abs(-1f)))));
        Field<Float> x = device.wrap(Arena.ofAuto().allocate(4L * n, 4), Float.class, n);
        x.copyFrom(points.member(Point::x));
        return points.sum(i -> x.get(i) + points.get(i).y().x());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jvm", "cpu:arrays=pinned,threads=2", SHARED})
  void anApplicationsLoaderIsCollected(String device) throws Exception {
    List<String> command = Programs.java(ClassLoadersTest.class, device);
    // The JDK's caches of method handles hold classes softly, and would let go only in time.
    command.add(1, "-XX:SoftRefLRUPolicyMSPerMB=0");
    assertThat(Programs.run(Map.of(), command).lines())
        .containsExactly("300000.0 collected", "300000.0 collected");
  }

  /**
   * Deploys the application twice. It brings its own Weft, and opens the named device; or it is
   * lent a device of the server's Weft, which is then closed.
   */
  public static void main(String[] args) throws Exception {
    for (int deployment = 0; deployment < 2; deployment++) {
      WeakReference<ClassLoader> loader = deploy(args[0]);
      for (int attempt = 0; attempt < 100 && !loader.refersTo(null); attempt++) {
        System.gc();
        Thread.sleep(100);
      }
      System.out.println(loader.refersTo(null) ? "collected" : "leaked");
    }
  }

  @SuppressWarnings("unchecked")
  private static WeakReference<ClassLoader> deploy(String name) throws Exception {
    ClassLoader server = ClassLoader.getSystemClassLoader();
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    boolean shares = name.equals(SHARED);
    var withoutTheApplication =
        new ClassLoader(server) {
          @Override
          protected Class<?> loadClass(String type, boolean resolve) throws ClassNotFoundException {
            if (type.startsWith(ClassLoadersTest.class.getName())) {
              throw new ClassNotFoundException(type);
            }
            return super.loadClass(type, resolve);
          }
        };
    try (var loader =
            new URLClassLoader(
                path.toArray(URL[]::new),
                shares ? withoutTheApplication : ClassLoader.getPlatformClassLoader());
        Device lent = shares ? Device.open("cpu:threads=2") : null) {
      Thread.currentThread().setContextClassLoader(loader);
      var application =
          (Function<Object, Object>)
              loader.loadClass(Application.class.getName()).getConstructor().newInstance();
      System.out.print(application.apply(shares ? lent : name) + " ");
      return new WeakReference<>(loader);
    } finally {
      Thread.currentThread().setContextClassLoader(server);
    }
  }
}
