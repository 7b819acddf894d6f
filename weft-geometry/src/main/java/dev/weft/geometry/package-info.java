/**
 * Searches in space: {@link dev.weft.geometry.Neighbours points within a radius}, {@link
 * dev.weft.geometry.NearestPoints the nearest points}, {@link dev.weft.geometry.Bvh any things with
 * boxes} and {@link dev.weft.geometry.TriangleMesh triangles}; and {@link
 * dev.weft.geometry.Isosurface surfaces} from fields.
 *
 * <p>The host makes a structure and rebuilds it when its things have moved. Queries are methods to
 * call in your own kernels, or on the host, and see the things as they were at the last build.
 * Builds do not count as launches or move the random numbers. A structure must not be built while
 * another thread uses it.
 *
 * <p>A field of points or triangles has rank 1 and any layout, and may be a list or a view. Cells
 * that are inactive or not finite are never found. Results name a thing by its index in its field.
 *
 * <p>This package is kernels on Weft's public API, so it works on every device. No build depends on
 * the order of a launch's iterations, so results repeat. None lets a float reach the host, so a
 * tape can differentiate queries by the places of the things.
 */
package dev.weft.geometry;
