/**
 * Parallel kernels, written as Java lambdas, over fields whose layout is declared apart.
 *
 * <p>A {@link dev.weft.Device} makes {@link dev.weft.Field}s, either dense ones directly or through
 * a tree of {@link dev.weft.Node}s. Ranges, nodes and fields are all {@link dev.weft.Domain}s, and
 * a domain's loop methods launch a lambda as a kernel:
 *
 * {@snippet :
 * try (Device device = Device.open()) {
 *   Field<Float> x = device.field(Float.class, 1000);
 *   x.forEach(i -> x.set(i, i * 0.5f));
 *   double total = x.sum(i -> x.get(i));
 * }
 * }
 *
 * <p>An <em>index</em> is up to four plain {@code int}s or one {@link dev.weft.math.Index}, and an
 * <em>axis</em> is a position in it.
 */
package dev.weft;
