package dev.weft.solve;

import dev.weft.Field;

/**
 * What an operator made of a vector. A tape sees when a field changes before {@code backward}, but
 * only this shows a change in an array or a number that the operator captures.
 *
 * @param square the image's dot product with itself
 * @param along that with the vector
 * @param noise the relative change that means nothing
 */
record Response(double square, double along, double noise) {
  /** Takes the residual of the solve that found the vector. */
  static <T> Response of(Scalars<T> in, Scalars<T> out, double residual) {
    return new Response(out.dot(out), out.dot(in), 64 * in.epsilon() + Math.min(residual, 1e-3));
  }

  <T> void requireAgain(Operator<T> operator, Field<T> vector) {
    try (var holder = new Holder()) {
      var in = new Scalars<>(vector);
      Scalars<T> out = holder.like(in);
      operator.apply(in.field, out.field);
      if (Math.abs(out.dot(out) - square) > noise * square
          || Math.abs(out.dot(in) - along) > noise * Math.sqrt(square * in.dot(in))) {
        throw new IllegalStateException(
            "An operator has changed since its solve, so the gradient would be wrong: give each"
                + " solve an operator that keeps its own values");
      }
    }
  }
}
