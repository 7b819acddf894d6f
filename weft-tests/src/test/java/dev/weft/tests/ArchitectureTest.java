package dev.weft.tests;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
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
          "dev.weft.internal.front.bytecode",
          "dev.weft.internal.storage.layout",
          "dev.weft.internal.ir",
          "dev.weft.internal.analysis",
          "dev.weft.internal.transform",
          "dev.weft.internal.transform.tiling",
          "dev.weft.internal.transform.autodiff",
          "dev.weft.internal.storage.tree",
          "dev.weft.internal.runtime.model",
          "dev.weft.internal.runtime.jvm",
          "dev.weft.internal.front.capture",
          "dev.weft.internal.front.lift",
          "dev.weft.internal.lower",
          "dev.weft.internal.lower.simd",
          "dev.weft.internal.pipeline",
          "dev.weft.internal.runtime.launch",
          "dev.weft.internal.runtime.tape",
          "dev.weft.internal.runtime.compiled",
          "dev.weft.internal.lower.simt",
          "dev.weft.internal.runtime.gpu",
          "dev.weft.internal.back.llvm",
          "dev.weft.internal.runtime.cpu",
          "dev.weft.internal.runtime.cuda",
          "dev.weft.internal.back.glsl",
          "dev.weft.internal.runtime.shader",
          "dev.weft.internal.runtime.vulkan",
          "dev.weft.internal.runtime.opengl",
          "dev.weft.internal.lower.spmd",
          "dev.weft.internal.runtime.mpi",
          "dev.weft.geometry",
          "dev.weft.solve",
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
  void passesKnowNeitherBytecodeNorRuntimes() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..internal.ir",
            "..internal.analysis",
            "..internal.transform..",
            "..internal.lower",
            "..internal.lower.simd")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("..internal.front..", "..internal.runtime..", "..internal.back..")
                // It gives the IR of the routines that Weft has written in Java.
                .and(not(simpleName("Routines"))))
        .check(CLASSES);
  }

  @Test
  void aClassNameOccursOnce() {
    assertThat(
            CLASSES.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void theEmitterKnowsNoNodeKinds() {
    noClasses()
        .that()
        .resideInAPackage("dev.weft.internal.back.llvm")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(NodeKind|NodeLayout|TreeLayout|Traversal|Slot)")
        .check(CLASSES);
  }

  @Test
  void librariesUseOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.weft.io", "dev.weft.geometry", "dev.weft.solve")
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
