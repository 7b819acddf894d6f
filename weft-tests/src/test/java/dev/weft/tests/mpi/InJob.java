package dev.weft.tests.mpi;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Marks cases that every process of a job runs, which {@link JobsTest} starts. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@EnabledIfSystemProperty(
    named = "weft.devices",
    matches = "mpi.*",
    disabledReason = "They need a job of several processes")
public @interface InJob {}
