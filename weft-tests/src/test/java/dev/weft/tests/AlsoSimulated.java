package dev.weft.tests;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Adds {@code cudasim} and {@code opengl} to the usual devices of a test, or of all in a class.
 * Both are slow without a card, so only a share of the tests has this. {@code
 * -Dweft.devices=cudasim} runs any on that.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
public @interface AlsoSimulated {}
