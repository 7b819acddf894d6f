package dev.weft.tests;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once on each of {@code jvm}, {@code cpu:lanes=1}, {@code cpu}, and {@code vulkan} and
 * {@code cuda} if this machine has them; or on those that the system property {@code weft.devices}
 * lists, separated by semicolons.
 *
 * <p>A {@link dev.weft.Device} parameter is a fresh device, which is closed afterwards. A {@link
 * DeviceName} parameter opens further devices of the same kind.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(Devices.class)
public @interface OnEveryDevice {}
