package dev.weft.internal.analysis;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An integer as a constant plus a sum of products of <em>atoms</em>, which are values that are not
 * taken apart further. It wraps as its type does, so it equals the value that it stands for.
 *
 * <p>An index such as {@code (i * n + j) * 3 + 1} is affine in {@code i} and {@code j}, but its
 * coefficients are not constants. {@link #affine} gives them, once the caller has said which atoms
 * stay fixed.
 */
public final class Polynomial {
  /** Some atoms multiplied together, in any order. */
  public record Product(List<Value> atoms) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Product that
          && atoms.size() == that.atoms.size()
          && atoms.stream()
              .allMatch(
                  atom ->
                      Collections.frequency(atoms, atom)
                          == Collections.frequency(that.atoms, atom));
    }

    @Override
    public int hashCode() {
      int hash = 0;
      for (Value atom : atoms) {
        hash += atom.hashCode();
      }
      return hash;
    }

    private Product times(Product other) {
      List<Value> all = new ArrayList<>(atoms);
      all.addAll(other.atoms);
      return new Product(all);
    }
  }

  /**
   * {@code offset} plus each variable times its coefficient. Only the variables are not fixed.
   *
   * @param coefficients in the order in which the variables first occur
   */
  public record Affine(Map<Value, Polynomial> coefficients, Polynomial offset) {}

  private static final int MOST_TERMS = 24;
  private static final int HIGHEST_DEGREE = 5;

  private final Scalar scalar;

  /** No factor is zero. The order is that of first occurrence, so code is the same on every run. */
  private final Map<Product, Long> terms;

  private final long constant;

  private Polynomial(Scalar scalar, Map<Product, Long> terms, long constant) {
    this.scalar = scalar;
    this.terms = terms;
    this.constant = scalar.normalise(constant);
  }

  public static Polynomial constant(Scalar scalar, long value) {
    return new Polynomial(scalar, Map.of(), value);
  }

  /** A value as a whole. */
  public static Polynomial atom(Value value) {
    return value.isConstant()
        ? constant(value.scalar(), value.bits())
        : new Polynomial(value.scalar(), Map.of(new Product(List.of(value)), 1L), 0);
  }

  public Scalar scalar() {
    return scalar;
  }

  /** The factor of each product. */
  public Map<Product, Long> terms() {
    return terms;
  }

  public long constant() {
    return constant;
  }

  public boolean isConstant() {
    return terms.isEmpty();
  }

  /** Whether it is this constant. */
  public boolean is(long value) {
    return isConstant() && constant == value;
  }

  public Set<Value> atoms() {
    Set<Value> atoms = new LinkedHashSet<>();
    terms.keySet().forEach(product -> atoms.addAll(product.atoms()));
    return atoms;
  }

  /** Whether it is worth keeping apart. The limits bound the work for each value of a kernel. */
  public boolean isSmall() {
    return terms.size() <= MOST_TERMS
        && terms.keySet().stream().allMatch(product -> product.atoms().size() <= HIGHEST_DEGREE);
  }

  /** The factor of an atom that stands alone; zero if it does not. */
  public long factor(Value atom) {
    return terms.getOrDefault(new Product(List.of(atom)), 0L);
  }

  public Polynomial withoutConstant() {
    return new Polynomial(scalar, terms, 0);
  }

  public Polynomial plus(Polynomial other) {
    return plus(other, 1);
  }

  public Polynomial minus(Polynomial other) {
    return plus(other, -1);
  }

  public Polynomial times(long factor) {
    return constant(scalar, 0).plus(this, factor);
  }

  private Polynomial plus(Polynomial other, long times) {
    Map<Product, Long> sum = new LinkedHashMap<>(terms);
    other.terms.forEach((product, factor) -> add(sum, product, factor * times));
    return new Polynomial(scalar, sum, constant + other.constant * times);
  }

  public Polynomial times(Polynomial other) {
    Map<Product, Long> sum = new LinkedHashMap<>();
    terms.forEach(
        (left, a) -> {
          other.terms.forEach((right, c) -> add(sum, left.times(right), a * c));
          add(sum, left, a * other.constant);
        });
    other.terms.forEach((right, c) -> add(sum, right, constant * c));
    return new Polynomial(scalar, sum, constant * other.constant);
  }

  private void add(Map<Product, Long> sum, Product product, long factor) {
    long total = scalar.normalise(sum.getOrDefault(product, 0L) + factor);
    if (total == 0) {
      sum.remove(product);
    } else {
      sum.put(product, total);
    }
  }

  /** The constant and the terms whose atoms all pass a test. */
  public Polynomial part(Predicate<Value> test) {
    Map<Product, Long> chosen = new LinkedHashMap<>(terms);
    chosen.keySet().removeIf(product -> !product.atoms().stream().allMatch(test));
    return new Polynomial(scalar, chosen, constant);
  }

  /** Its affine form in the atoms that are not fixed; null if a product has two of them. */
  public @Nullable Affine affine(Predicate<Value> isFixed) {
    Map<Value, Polynomial> coefficients = new LinkedHashMap<>();
    for (Map.Entry<Product, Long> term : terms.entrySet()) {
      List<Value> fixed = new ArrayList<>();
      List<Value> variables = new ArrayList<>();
      term.getKey().atoms().forEach(atom -> (isFixed.test(atom) ? fixed : variables).add(atom));
      if (variables.size() > 1) {
        return null;
      } else if (variables.size() == 1) {
        coefficients.merge(
            variables.getFirst(),
            fixed.isEmpty()
                ? constant(scalar, term.getValue())
                : new Polynomial(scalar, Map.of(new Product(fixed), term.getValue()), 0),
            Polynomial::plus);
      }
    }
    return new Affine(coefficients, part(isFixed));
  }

  /**
   * Builds it in some type, given what stands for each atom there. In a narrower type that gives
   * its low bits. What is defined furthest out comes first in each sum and product, so that the
   * builder can take it out of loops.
   */
  public Value build(Builder b, Type type, UnaryOperator<Value> atoms) {
    Comparator<Value> outermostFirst = Comparator.comparingInt(Builder::depth);
    List<Value> products = new ArrayList<>();
    terms.forEach(
        (product, factor) ->
            products.add(
                product.atoms().stream()
                    .map(atoms)
                    .sorted(outermostFirst)
                    .reduce(Value.constant(type, factor), b::mul)));
    products.sort(outermostFirst);
    Value sum = Value.constant(type, 0);
    for (Value product : products) {
      boolean negated = product.isA(Op.Binary.MUL) && product.operand(1).is(-1);
      sum = negated ? b.sub(sum, product.operand(0)) : b.add(sum, product);
    }
    return b.add(sum, constant);
  }

  /** Builds it in its own type. */
  public Value build(Builder b, UnaryOperator<Value> atoms) {
    return build(b, Type.of(scalar), atoms);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Polynomial that
        && scalar == that.scalar
        && constant == that.constant
        && terms.equals(that.terms);
  }

  @Override
  public int hashCode() {
    return 31 * terms.hashCode() + Long.hashCode(constant);
  }

  /** The same sum in some type, with a polynomial of that type in place of each atom. */
  public Polynomial substitute(Scalar type, java.util.function.Function<Value, Polynomial> atoms) {
    Polynomial sum = constant(type, constant);
    for (Map.Entry<Product, Long> term : terms.entrySet()) {
      Polynomial product = constant(type, term.getValue());
      for (Value atom : term.getKey().atoms()) {
        product = product.times(atoms.apply(atom));
      }
      sum = sum.plus(product);
    }
    return sum;
  }

  /** The greatest common divisor of its factors and its constant; one, if it is zero. */
  public long commonFactor() {
    BigInteger common = BigInteger.valueOf(constant);
    for (long factor : terms.values()) {
      common = common.gcd(BigInteger.valueOf(factor));
    }
    return Math.max(common.abs().longValue(), 1);
  }

  /** Takes a divisor of its {@link #commonFactor}. */
  public Polynomial dividedBy(long divisor) {
    Map<Product, Long> quotients = new LinkedHashMap<>(terms);
    quotients.replaceAll((_, factor) -> factor / divisor);
    return new Polynomial(scalar, quotients, constant / divisor);
  }

  /** The terms, the constant among them, whose factors a number does not divide. */
  public Polynomial withoutMultiplesOf(long divisor) {
    Map<Product, Long> rest = new LinkedHashMap<>(terms);
    rest.values().removeIf(factor -> factor % divisor == 0);
    return new Polynomial(scalar, rest, constant % divisor == 0 ? 0 : constant);
  }
}
