package dev.weft.tests;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Leaves {@code vulkan} out of a test's usual ones, since Mesa's software driver takes over ten
 * seconds to compile or run it. {@code -Dweft.devices=vulkan} runs it there.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface SlowInSoftware {}
