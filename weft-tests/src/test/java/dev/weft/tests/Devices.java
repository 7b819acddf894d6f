package dev.weft.tests;

import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;

import dev.weft.Device;
import dev.weft.tests.cudasim.SimulatorProvider;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** The extension behind {@link OnEveryDevice} and its kin. */
final class Devices implements TestTemplateInvocationContextProvider {
  private static final String DEFAULT = "jvm;cpu:lanes=1;cpu;cuda";

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return true;
  }

  @Override
  public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
    return !isAnnotated(context.getTestMethod(), OnEveryDevice.class);
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    boolean compiledOnly = !isAnnotated(context.getTestMethod(), OnEveryDevice.class);
    boolean onGpus = isAnnotated(context.getTestMethod(), OnGpus.class);
    boolean simulated =
        isAnnotated(context.getTestMethod(), AlsoSimulated.class)
            || isAnnotated(context.getTestClass(), AlsoSimulated.class);
    // OpenGL runs Vulkan's shaders under the same runtime, and Mesa is slow to compile them.
    String usual =
        DEFAULT
            + (isAnnotated(context.getTestMethod(), SlowInSoftware.class) ? "" : ";vulkan")
            + (onGpus || simulated ? ";opengl" : "")
            + (simulated ? ";" + SimulatorProvider.NAME : "");
    return Arrays.stream(System.getProperty("weft.devices", usual).split(";"))
        .map(text -> new DeviceName(text.strip()))
        .filter(name -> name.isCompiled() || !compiledOnly)
        .filter(name -> name.isGpu() || !onGpus)
        .map(Invocation::new);
  }

  private record Invocation(DeviceName name)
      implements TestTemplateInvocationContext, ParameterResolver, BeforeEachCallback {
    @Override
    public void beforeEach(ExtensionContext context) {
      name.assumePresent();
    }

    @Override
    public String getDisplayName(int invocationIndex) {
      return name.text();
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      Class<?> type = parameter.getParameter().getType();
      return type == Device.class || type == DeviceName.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      if (parameter.getParameter().getType() == DeviceName.class) {
        return name;
      }
      // The store closes what it holds when the test ends.
      return context
          .getStore(ExtensionContext.Namespace.create(Devices.class))
          .computeIfAbsent(parameter.getParameter(), _ -> name.open());
    }
  }
}
