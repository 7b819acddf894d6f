package dev.weft;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The length of an array that is a component of a record, so that a field can hold the record.
 * Storing the record copies the elements, and reading it gives a new array.
 *
 * {@snippet :
 * record Site(@Length(9) float[] f, int kind) {}
 * }
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Length {
  int value();
}
