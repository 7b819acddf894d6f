package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Method;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Schemas;
import dev.weft.math.DMat2;
import dev.weft.math.DMat3;
import dev.weft.math.Mat2;
import dev.weft.math.Mat3;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The rules of {@link Derivatives} for the singular value, polar and eigen decompositions.
 *
 * <p>Where two singular values meet, their vectors have no derivative, although {@code U f(S) V'}
 * has one: the limit of a quotient of differences. Dropping that term would be wrong and computing
 * it gives noise, so derivatives are taken at a matrix whose values are moved apart by the square
 * root of the precision. They are then right to about that.
 */
final class Decompositions {
  private static final Set<Class<?>> MATRICES =
      Set.of(Mat2.class, Mat3.class, DMat2.class, DMat3.class);
  private static final Set<String> NAMES = Set.of("svd", "polar", "symmetricEigen");

  private final Builder b;
  private final int n;
  private final Type type;

  /** The least distance between two values, relative to their size. */
  private final double gap;

  private interface Entries {
    Value at(int row, int column);
  }

  private Decompositions(Builder b, int n, Type type) {
    this.b = b;
    this.n = n;
    this.type = type;
    gap = type.scalar() == Scalar.F32 ? 0x1p-11 : 0x1p-26;
  }

  static boolean hasRule(Method method) {
    return MATRICES.contains(method.owner()) && NAMES.contains(method.name());
  }

  static Val call(Context cx, Method method, Val matrix) {
    Schema schema = Schemas.ofField(method.owner());
    List<Value> a = Leaves.flatten(cx, schema, matrix);
    List<Value> fixed = a.stream().map(entry -> Derivatives.fixed(cx.b, entry)).toList();
    Val result = Activation.call(cx, method, List.of(Leaves.build(cx, schema, fixed)));
    Schema parts = Schemas.ofField(result.type());
    List<Value> exact = Leaves.flatten(cx, parts, result);
    var rules = new Decompositions(cx.b, a.size() == 4 ? 2 : 3, a.getFirst().type());
    List<Value> hinted =
        switch (method.name()) {
          case "svd" -> rules.svd(a, exact);
          case "polar" -> rules.polar(a, exact);
          default -> rules.eigen(a, exact);
        };
    return Leaves.build(cx, parts, hinted);
  }

  /** With P = U' dA V: dS is P's diagonal, and the rest of P turns U and V. */
  private List<Value> svd(List<Value> a, List<Value> parts) {
    List<Value> u = parts.subList(0, n * n);
    List<Value> sigma = apart(parts.subList(n * n, n * n + n), true);
    List<Value> v = parts.subList(n * n + n, parts.size());
    List<Value> p = product(product(transpose(u), a), v);
    Entries together =
        (i, j) -> half(b.add(at(p, i, j), at(p, j, i)), b.sub(sigma.get(j), sigma.get(i)));
    Entries against =
        (i, j) -> half(b.sub(at(p, i, j), at(p, j, i)), b.add(sigma.get(j), sigma.get(i)));
    List<Value> hinted = new ArrayList<>();
    along(hinted, u, product(u, skew((i, j) -> b.add(together.at(i, j), against.at(i, j)))));
    along(hinted, sigma, diagonal(p));
    along(hinted, v, product(v, skew((i, j) -> b.sub(together.at(i, j), against.at(i, j)))));
    return hinted;
  }

  /** The linear rule, taken half way along the change, is right to second order. */
  private List<Value> polar(List<Value> a, List<Value> parts) {
    List<Value> linear = polarRule(a, parts);
    List<Value> midway = new ArrayList<>();
    for (int e = 0; e < parts.size(); e++) {
      Value half = b.mul(linear.get(e), number(0.5));
      midway.add(Hint.ALONG.on(b, parts.get(e), half, half));
    }
    List<Value> curved =
        polarRule(a.stream().map(entry -> Derivatives.change(b, entry)).toList(), midway);
    List<Value> hinted = new ArrayList<>();
    for (int e = 0; e < parts.size(); e++) {
      hinted.add(Hint.ALONG.on(b, parts.get(e), linear.get(e), curved.get(e)));
    }
    return hinted;
  }

  /** With P = R' dA and dR = R W: W S + S W = P - P', and dS = P - W S. */
  private List<Value> polarRule(List<Value> a, List<Value> parts) {
    List<Value> r = parts.subList(0, n * n);
    List<Value> s = parts.subList(n * n, parts.size());
    List<Value> p = product(transpose(r), a);
    Value trace = diagonal(s).stream().reduce(b::add).orElseThrow();
    Entries twist = (i, j) -> b.sub(at(p, i, j), at(p, j, i));
    List<Value> w = n == 2 ? skew((i, j) -> over(twist.at(i, j), trace)) : spin(s, trace, twist);
    List<Value> turned = product(w, s);
    List<Value> linear = new ArrayList<>(product(r, w));
    linear.addAll(symmetric(matrix((i, j) -> b.sub(at(p, i, j), at(turned, i, j)))));
    return linear;
  }

  /** In three dimensions, W's axis solves (trace(S) I - S) w = the twist's axis. */
  private List<Value> spin(List<Value> s, Value trace, Entries twist) {
    List<Value> g = matrix((i, j) -> over(b.sub(i == j ? trace : number(0), at(s, i, j)), trace));
    List<Value> cofactors =
        matrix(
            (i, j) ->
                b.sub(
                    b.mul(at(g, i + 1, j + 1), at(g, i + 2, j + 2)),
                    b.mul(at(g, i + 1, j + 2), at(g, i + 2, j + 1))));
    Value determinant = at(product(g, cofactors), 0, 0);
    Value scale = over(number(1), b.mul(determinant, trace));
    List<Value> axis = product(cofactors, matrix((i, _) -> twist.at(i + 2, i + 1)));
    return skew((i, j) -> b.mul(at(axis, 3 - i - j, 0), j == i + 1 ? negative(scale) : scale));
  }

  private List<Value> eigen(List<Value> a, List<Value> parts) {
    List<Value> values = apart(parts.subList(0, n), false);
    List<Value> q = parts.subList(n, parts.size());
    List<Value> p = product(product(transpose(q), symmetric(a)), q);
    List<Value> hinted = new ArrayList<>();
    along(hinted, values, diagonal(p));
    along(
        hinted,
        q,
        product(q, skew((i, j) -> over(at(p, i, j), b.sub(values.get(j), values.get(i))))));
    return hinted;
  }

  /** Raises each of some falling values that is too near the next, or the next's magnitude. */
  private List<Value> apart(List<Value> values, boolean byMagnitude) {
    Value largest = max(abs(values.getFirst()), abs(values.getLast()));
    Value norm = b.select(b.equal(largest, number(0)), number(1), largest);
    // Values far below the largest are partly its rounding error.
    Value floor = b.mul(norm, number(Math.sqrt(gap)));
    List<Value> moved = new ArrayList<>(values);
    Value below = values.getLast();
    for (int i = n - 2; i >= 0; i--) {
      Value least = b.mul(max(abs(below), floor), number(gap));
      below = max(values.get(i), b.add(byMagnitude ? abs(below) : below, least));
      moved.set(i, Hint.NUDGED.on(b, values.get(i), below));
    }
    return moved;
  }

  private void along(List<Value> hinted, List<Value> values, List<Value> linear) {
    for (int e = 0; e < values.size(); e++) {
      hinted.add(Hint.ALONG.on(b, values.get(e), linear.get(e)));
    }
  }

  private List<Value> matrix(Entries entries) {
    List<Value> matrix = new ArrayList<>();
    for (int e = 0; e < n * n; e++) {
      matrix.add(entries.at(e / n, e % n));
    }
    return matrix;
  }

  /** Indices wrap round. */
  private Value at(List<Value> matrix, int row, int column) {
    return matrix.get(row % n * n + column % n);
  }

  private List<Value> transpose(List<Value> m) {
    return matrix((i, j) -> at(m, j, i));
  }

  private List<Value> symmetric(List<Value> m) {
    return matrix((i, j) -> b.mul(b.add(at(m, i, j), at(m, j, i)), number(0.5)));
  }

  /** The skew matrix with these entries above its diagonal. */
  private List<Value> skew(Entries upper) {
    return matrix((i, j) -> i == j ? number(0) : i < j ? upper.at(i, j) : negative(upper.at(j, i)));
  }

  private List<Value> diagonal(List<Value> m) {
    return matrix((_, j) -> at(m, j, j)).subList(0, n);
  }

  private List<Value> product(List<Value> left, List<Value> right) {
    return matrix(
        (i, j) -> {
          Value sum = b.mul(at(left, i, 0), at(right, 0, j));
          for (int k = 1; k < n; k++) {
            sum = b.add(sum, b.mul(at(left, i, k), at(right, k, j)));
          }
          return sum;
        });
  }

  private Value half(Value p, Value q) {
    return b.mul(p, over(number(0.5), q));
  }

  private Value number(double value) {
    return Value.floating(type, value);
  }

  private Value over(Value p, Value q) {
    return b.binary(Op.Binary.DIV, p, q);
  }

  private Value negative(Value p) {
    return b.unary(Op.Unary.NEGATE, p);
  }

  private Value abs(Value p) {
    return b.unary(Op.Unary.ABS, p);
  }

  private Value max(Value p, Value q) {
    return b.binary(Op.Binary.MAX, p, q);
  }
}
