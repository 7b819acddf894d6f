package dev.weft.tests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The layering that docs/architecture.md describes. */
class ArchitectureTest {
  /** Each package may use only those before it. */
  private static final List<String> LAYERS =
      List.of(
          "dev.weft.internal.intrinsic",
          "dev.weft.math",
          "dev.weft",
          "dev.weft.internal.bytecode",
          "dev.weft.internal.layout",
          "dev.weft.internal.ir",
          "dev.weft.internal.analysis",
          "dev.weft.internal.opt",
          "dev.weft.internal.derive",
          "dev.weft.internal.memory",
          "dev.weft.internal.model",
          "dev.weft.internal.jvm",
          "dev.weft.internal.capture",
          "dev.weft.internal.lift",
          "dev.weft.internal.lower",
          "dev.weft.internal.vector",
          "dev.weft.internal.compile",
          "dev.weft.internal.tape",
          "dev.weft.internal.run",
          "dev.weft.internal.grid",
          "dev.weft.internal.gpu",
          "dev.weft.internal.llvm",
          "dev.weft.internal.cpu",
          "dev.weft.internal.cuda",
          "dev.weft.internal.glsl",
          "dev.weft.internal.shader",
          "dev.weft.internal.vulkan",
          "dev.weft.internal.opengl",
          "dev.weft.io",
          "dev.weft.view",
          "dev.weft.examples..",
          "dev.weft.benchmarks..");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("dev.weft");

  @Test
  void everyPackageHasALayerAndUsesOnlyThoseBelow() {
    classes().should().resideInAnyPackage(LAYERS.toArray(String[]::new)).check(CLASSES);
    List<String> allowed =
        new ArrayList<>(
            List.of(
                "", "java..", "javax..", "com.sun.management", "org.jspecify..", "org.lwjgl.."));
    for (String layer : LAYERS) {
      if (layer.equals("dev.weft.io")) {
        allowed.addAll(List.of("com.twelvemonkeys..", "org.w3c.dom"));
      }
      if (layer.equals("dev.weft.view")) {
        allowed.add("imgui..");
      }
      allowed.add(layer);
      classes()
          .that()
          .resideInAPackage(layer)
          .should()
          .onlyDependOnClassesThat()
          .resideInAnyPackage(allowed.toArray(String[]::new))
          .check(CLASSES);
    }
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.weft.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void theEmitterKnowsNoNodeKinds() {
    noClasses()
        .that()
        .resideInAPackage("dev.weft.internal.llvm")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(NodeKind|NodeLayout|TreeLayout|Traversal|Slot)")
        .check(CLASSES);
  }

  @Test
  void filesUseOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAPackage("dev.weft.io")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.weft.internal..")
        .check(CLASSES);
  }

  @Test
  void examplesAndBenchmarksUseOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.weft.view", "dev.weft.examples..", "dev.weft.benchmarks..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.weft.internal..")
        .check(CLASSES);
  }
}
