/**
 * Pictures of fields, in a window or in files. Start with {@link dev.weft.view.Viewer}.
 *
 * <p>A picture is made in three steps. Kernels on the field's own device reduce it to what is to be
 * seen, which is a colour for each pixel or a place and a colour for each point, and one bulk copy
 * brings that to the host ({@code Readback}). Plain Java then rasterises it ({@code Canvas} and
 * {@code DepthBuffer}). Last, the finished pixels go to a {@code Window}, a {@code FrameWriter} or
 * both. So a frame needs no driver, and is the same in a file as on the screen.
 */
@NullMarked
package dev.weft.view;

import org.jspecify.annotations.NullMarked;
