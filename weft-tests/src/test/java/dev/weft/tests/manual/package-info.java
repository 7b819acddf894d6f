/**
 * Compiles and runs each {@code java} block of the README and of docs/, in one JVM on {@code cpu}.
 *
 * <p>A block with a {@code main} method is a whole source file, and gets {@code --frames 2}. Any
 * other is a fragment: statements that can use the public API without imports, an open {@code
 * device}, and {@code args}.
 *
 * <ul>
 *   <li>What else a page's fragments take for granted is declared, as the members of a class, in
 *       the resource {@code PAGE.given} beside this package. Each fragment gets a new set. A
 *       section can have its own instead, as in {@code PAGE.some-heading.given}.
 *   <li>{@code <!-- continues -->} on the line before a block joins it to the previous one.
 *   <li>A comment that ends in {@code prints TEXT} requires that text in the output.
 * </ul>
 */
package dev.weft.tests.manual;
