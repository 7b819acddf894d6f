/**
 * The host's side of gradients: what is saved, when, and the order that derived programs run in.
 *
 * <p>Whatever changes a tree is an {@code Operation}. Running one leaves a {@code Pending} step,
 * which holds the {@code Version}s of the trees that its derivative reads. A version is the live
 * tree until something is about to overwrite a part that is needed, and only then a copy. The
 * backward pass therefore reads versions and never writes to the user's trees.
 *
 * <p>A {@code Segment} of steps keeps only the versions that it starts from. When its turn comes,
 * it runs its operations again in a {@code TapeTrees} of its own, from their recorded arguments:
 * the user's host code runs once. Forward mode is the same machinery, with each step taken at once.
 *
 * <p>After {@code backward}, a recording stays with its device only to copy what is about to be
 * overwritten, so that it can be run backward again. For second derivatives, a {@code Carrier}
 * takes the tangents round a tape through each thing that the tape does.
 *
 * <p>All of it runs with the device's lock held, and all of its memory is ordinary trees.
 *
 * <p>Sets and maps of trees keep their order, since the processes of a job must launch alike.
 */
package dev.weft.internal.runtime.tape;
