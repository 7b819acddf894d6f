/**
 * A simulated CUDA driver, which interprets PTX. The device {@code cudasim} is the {@code cuda}
 * device on it.
 *
 * <p>It is stricter than a card. Whatever NVIDIA's documents leave undefined, or a card might get
 * away with, throws a {@link dev.weft.tests.cudasim.Violation}, and {@code SimulatorTest} plants a
 * fault for each such check. Work on the stream is put off until the host waits. Threads of several
 * blocks are interleaved at random, from a fixed seed, at each atomic and volatile access.
 *
 * <p>It models no caches, no weak memory order and no speed, and it does not check the types of
 * registers, which {@code ptxas} does in {@code TranslationTest}.
 */
package dev.weft.tests.cudasim;
